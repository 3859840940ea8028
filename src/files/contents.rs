//! The hash of a file's bytes, by which a mark knows them.

use std::fs::File;
use std::hash::Hasher;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use twox_hash::XxHash64;

/// The hash of all that its writers have written.
#[derive(Clone, Default)]
pub(super) struct ContentsHash(Arc<Mutex<XxHash64>>);

impl ContentsHash {
    /// Hash of the bytes that a file has now.
    pub fn of_file(path: &Path) -> io::Result<u64> {
        let hash = Self::default();
        io::copy(&mut File::open(path)?, &mut hash.writer(io::sink()))?;
        Ok(hash.value())
    }

    pub fn writer<Out: Write>(&self, out: Out) -> impl Write + use<Out> {
        HashingWriter { out, hash: self.clone() }
    }

    pub fn value(&self) -> u64 {
        self.0.lock().finish()
    }
}

struct HashingWriter<Out> {
    out: Out,
    hash: ContentsHash,
}

impl<Out: Write> Write for HashingWriter<Out> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.out.write(bytes)?;
        self.hash.0.lock().write(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
