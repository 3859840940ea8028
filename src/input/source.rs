//! One place that turns an input's bytes into UTF-8: decompression, then decoding.

use std::io::{self, Cursor, ErrorKind, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Error, Remark};

type Reader<'a> = Box<dyn Read + Send + 'a>;

pub(super) struct Source<'a> {
    reader: Reader<'a>,
    raw_bytes: Arc<AtomicU64>,
    pub name: &'a str,
    pub compression: Option<&'static str>,
    /// What the text is transcoded from, if it is.
    pub encoding: Option<&'static Encoding>,
}

impl<'a> Source<'a> {
    pub fn new(
        name: &'a str,
        raw: Reader<'a>,
        encoding: Option<&'static Encoding>,
    ) -> Result<Self, Error> {
        let raw_bytes = Arc::default();
        let counted = Box::new(Counted { raw, bytes: Arc::clone(&raw_bytes) });
        let (magic, raw) = peek(counted).map_err(|cause| failure(name, None, cause))?;
        let (compression, plain): (_, Reader) = match magic[..] {
            [0x1F, 0x8B, ..] => (Some("gzip"), Box::new(flate2::read::MultiGzDecoder::new(raw))),
            // The second opening is a skippable frame, which pzstd writes first.
            [0x28, 0xB5, 0x2F, 0xFD] | [0x50..=0x5F, 0x2A, 0x4D, 0x18] => {
                let decoder =
                    zstd::Decoder::new(raw).map_err(|cause| failure(name, None, cause))?;
                (Some("zstd"), Box::new(decoder))
            }
            _ => (None, raw),
        };
        let (start, plain) = peek(plain).map_err(|cause| failure(name, compression, cause))?;
        let encoding = (Encoding::for_bom(&start).map(|(marked, _)| marked).or(encoding))
            .filter(|&encoding| encoding != UTF_8);
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(plain);
        Ok(Self { reader: Box::new(decoded), raw_bytes, name, compression, encoding })
    }

    /// Bytes taken from the input so far, before decompression.
    pub fn raw_bytes(&self) -> u64 {
        self.raw_bytes.load(Relaxed)
    }

    /// Fills `buffer` unless the input ends or fails, so that nothing depends on how reads are
    /// chunked. Returns the bytes read, even beside an error.
    pub fn fill(&mut self, buffer: &mut [u8]) -> (usize, Result<(), Error>) {
        let mut filled = 0;
        while filled < buffer.len() {
            match self.reader.read(&mut buffer[filled..]) {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(cause) => return (filled, Err(failure(self.name, self.compression, cause))),
            }
        }
        (filled, Ok(()))
    }
}

/// An error that does not come from the system comes from the decompressor.
fn failure(name: &str, compression: Option<&str>, cause: io::Error) -> Error {
    match compression {
        Some(kind) if cause.raw_os_error().is_none() => {
            let message = format!("the {kind} archive is truncated or damaged ({cause})");
            Error::Input(Remark::new(name, None, message))
        }
        _ => Error::Read { file: name.to_owned(), cause },
    }
}

/// The first four bytes, and a reader that still starts with them.
fn peek(mut reader: Reader<'_>) -> io::Result<(Vec<u8>, Reader<'_>)> {
    let mut start = Vec::new();
    reader.by_ref().take(4).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(reader))))
}

struct Counted<'a> {
    raw: Reader<'a>,
    bytes: Arc<AtomicU64>,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.raw.read(buffer) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                result => {
                    return result
                        .inspect(|&count| _ = self.bytes.fetch_add(count as u64, Relaxed));
                }
            }
        }
    }
}
