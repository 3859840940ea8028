//! One place that turns a stream of bytes into UTF-8: decompression, then decoding.

use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::GzDecoder;

use crate::error::Error;
use crate::format::Compression;

type Reader<'a> = Box<dyn Read + Send + 'a>;

/// A decoder that meets damage loses what it has unpacked in the same call, so calls are short.
const UNPACKED_AT_ONCE: usize = 64 << 10;

/// What the text is packed in.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Wrapping {
    pub compression: Compression,
    /// `None` is UTF-8, which is passed through so that invalid bytes are seen.
    pub encoding: Option<&'static Encoding>,
}

impl Wrapping {
    /// What the first four bytes tell. A byte-order mark overrides the `chosen` encoding.
    pub(super) fn of(start: &[u8], chosen: Option<&'static Encoding>) -> Self {
        let compression = match start {
            [0x1F, 0x8B, ..] => Compression::Gzip,
            // The second opening is a skippable frame, which pzstd writes first.
            [0x28, 0xB5, 0x2F, 0xFD] | [0x50..=0x5F, 0x2A, 0x4D, 0x18] => Compression::Zstd,
            _ => Compression::None,
        };
        let marked = Encoding::for_bom(start).map(|(marked, _)| marked);
        Self { compression, encoding: marked.or(chosen).filter(|&encoding| encoding != UTF_8) }
    }
}

/// UTF-8 text from a reader that blocks.
pub(super) struct Stream<'a> {
    name: Arc<str>,
    reader: Reader<'a>,
    meter: Arc<Meter>,
    pub wrapping: Wrapping,
}

impl<'a> Stream<'a> {
    pub fn new(
        name: Arc<str>,
        raw: Reader<'a>,
        chosen: Option<&'static Encoding>,
    ) -> Result<Self, Error> {
        let meter = Arc::new(Meter::default());
        let metered = Box::new(Metered { raw, meter: Arc::clone(&meter) });
        let (start, raw) =
            peek(metered).map_err(|cause| meter.error(&name, Compression::None, cause))?;
        let compression = Wrapping::of(&start, chosen).compression;
        let (start, plain) = decompressed(raw, compression)
            .and_then(peek)
            .map_err(|cause| meter.error(&name, compression, cause))?;
        let wrapping = Wrapping { compression, ..Wrapping::of(&start, chosen) };
        let mut decoder = DecodeReaderBytesBuilder::new();
        let reader =
            decoder.encoding(wrapping.encoding).utf8_passthru(true).strip_bom(true).build(plain);
        Ok(Self { name, reader: Box::new(reader), meter, wrapping })
    }

    /// The bytes taken so far, before decompression.
    pub fn raw_bytes(&self) -> u64 {
        self.meter.bytes.load(Relaxed)
    }

    pub fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Error> {
        let compression = self.wrapping.compression;
        let most = if compression == Compression::None { usize::MAX } else { UNPACKED_AT_ONCE };
        let most = most.min(buffer.len());
        let read = self.reader.read(&mut buffer[..most]);
        read.map_err(|cause| self.meter.error(&self.name, compression, cause))
    }
}

pub(crate) fn decompressed<'a>(
    raw: Reader<'a>,
    compression: Compression,
) -> io::Result<Reader<'a>> {
    Ok(match compression {
        Compression::None => raw,
        Compression::Gzip => {
            let raw = BufReader::with_capacity(UNPACKED_AT_ONCE, raw);
            Box::new(GzipMembers(Some(GzDecoder::new(raw))))
        }
        Compression::Zstd => {
            let mut decoder = zstd::Decoder::new(raw)?;
            // The largest that `zstd --long` writes. Memory is taken only as the window fills.
            decoder.window_log_max(if cfg!(target_pointer_width = "64") { 31 } else { 30 })?;
            Box::new(decoder)
        }
    })
}

/// Reads every member of a gzip file. As gzip itself does, it ignores zero bytes after one.
struct GzipMembers<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if buffer.is_empty() {
            return Ok(0);
        }
        while let Some(member) = &mut self.0 {
            if let count @ 1.. = member.read(buffer)? {
                return Ok(count);
            }
            match member.get_mut().fill_buf()? {
                [] => self.0 = None,
                rest @ [0, ..] => {
                    let zeros = rest.iter().take_while(|&&byte| byte == 0).count();
                    member.get_mut().consume(zeros);
                }
                _ => self.0 = self.0.take().map(|ended| GzDecoder::new(ended.into_inner())),
            }
        }
        Ok(0)
    }
}

/// The first four bytes, and a reader that still starts with them.
fn peek(mut reader: Reader<'_>) -> io::Result<(Vec<u8>, Reader<'_>)> {
    let mut start = Vec::new();
    reader.by_ref().take(4).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(reader))))
}

/// What is known of the raw bytes, from outside the decompressor that owns their reader.
#[derive(Default)]
struct Meter {
    bytes: AtomicU64,
    has_failed: AtomicBool,
}

impl Meter {
    fn error(&self, name: &str, compression: Compression, cause: io::Error) -> Error {
        match compression {
            kind @ (Compression::Gzip | Compression::Zstd) if !self.has_failed.load(Relaxed) => {
                let message = format!("the {kind} archive is truncated or damaged ({cause})");
                Error::input_in(name, message)
            }
            _ => Error::Read { file: name.to_owned(), cause },
        }
    }
}

struct Metered<'a> {
    raw: Reader<'a>,
    meter: Arc<Meter>,
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.raw.read(buffer) {
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                Err(cause) => {
                    self.meter.has_failed.store(true, Relaxed);
                    return Err(cause);
                }
                Ok(count) => {
                    self.meter.bytes.fetch_add(count as u64, Relaxed);
                    return Ok(count);
                }
            }
        }
    }
}
