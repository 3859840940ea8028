//! 64-bit FNV-1a. Saved benchmarks hold it, so it must not change.

use std::hash::Hasher;
use std::io;

/// A hash of the bytes that are written to it.
#[derive(Default)]
pub(super) struct Checksum(pub fnv::FnvHasher);

impl Checksum {
    pub fn to_hex(&self) -> String {
        format!("{:016x}", self.0.finish())
    }
}

impl io::Write for Checksum {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
