//! Compressed output, as a run of members that the workers can make side by side.

use std::io::{self, Write};

use crate::format::Compression;

pub(crate) type Out<'a> = Box<dyn Write + Send + 'a>;

/// Less text compresses badly and costs a system call, so the writer gathers them first.
const SMALLEST_MEMBER: usize = 32 << 10;

impl Compression {
    /// Compresses `bytes` as one whole member.
    ///
    /// ```
    /// assert!(ellys_bounce::Compression::Gzip.compress(b"[7]")?.starts_with(&[0x1F, 0x8B]));
    /// # Ok::<(), std::io::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// It fails only if the compressor does, as when memory runs out.
    pub fn compress(self, bytes: &[u8]) -> io::Result<Vec<u8>> {
        match self {
            Self::None => Ok(bytes.to_vec()),
            Self::Gzip => {
                // On digits, higher levels cost several times as much and save little.
                let mut encoder =
                    flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(2));
                encoder.write_all(bytes)?;
                encoder.finish()
            }
            Self::Zstd => {
                let mut compressor = zstd::bulk::Compressor::new(1)?;
                compressor.include_checksum(true)?;
                compressor.compress(bytes)
            }
        }
    }
}

/// One batch's rows as text.
#[derive(Default)]
pub(crate) struct EncodedText {
    pub bytes: Vec<u8>,
    /// Fields that were given a leading `'`.
    pub guarded: u64,
    member: Option<io::Result<Vec<u8>>>,
}

impl EncodedText {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.guarded = 0;
        self.member = None;
    }

    pub fn weight(&self) -> usize {
        self.bytes.capacity() + self.member.iter().flatten().map(Vec::capacity).sum::<usize>()
    }

    /// Does the compressing here, on the worker's thread, if there is enough for a member.
    pub fn seal(&mut self, compression: Compression) {
        let is_worth_it = compression != Compression::None && self.bytes.len() >= SMALLEST_MEMBER;
        self.member = is_worth_it.then(|| compression.compress(&self.bytes));
    }
}

pub(crate) struct TextWriter<'a> {
    out: Out<'a>,
    compression: Compression,
    /// Text that has yet to be written, because it is too little for a member.
    gathered: Vec<u8>,
    is_empty: bool,
}

impl<'a> TextWriter<'a> {
    pub fn new(out: Out<'a>, compression: Compression, header: Vec<u8>) -> Self {
        Self { out, compression, gathered: header, is_empty: true }
    }

    /// Writes sealed text, and leaves it empty.
    pub fn write(&mut self, text: &mut EncodedText) -> io::Result<()> {
        if let Some(member) = text.member.take() {
            self.write_gathered()?;
            self.is_empty = false;
            self.out.write_all(&member?)?;
        } else if self.compression == Compression::None && text.bytes.len() >= SMALLEST_MEMBER {
            self.write_gathered()?;
            self.out.write_all(&text.bytes)?;
        } else {
            self.gathered.extend_from_slice(&text.bytes);
            if self.gathered.len() >= SMALLEST_MEMBER {
                self.write_gathered()?;
            }
        }
        text.clear();
        Ok(())
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.write_gathered()?;
        self.out.flush()
    }

    /// Flushes, and makes sure that even empty output is a valid archive.
    pub fn finish(&mut self) -> io::Result<()> {
        if self.is_empty && self.gathered.is_empty() {
            self.out.write_all(&self.compression.compress(&[])?)?;
        }
        self.flush()
    }

    fn write_gathered(&mut self) -> io::Result<()> {
        if !self.gathered.is_empty() {
            self.is_empty = false;
            let text = std::mem::take(&mut self.gathered);
            self.out.write_all(&self.compression.compress(&text)?)?;
        }
        Ok(())
    }
}
