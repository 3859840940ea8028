//! One place that turns a stream of bytes into UTF-8: decompression, then decoding.

use std::io::{self, BufReader, Cursor, ErrorKind, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::gzip::Members;
use super::raw::Raw;
use crate::error::{Error, Remark};

type Reader<'a> = Box<dyn Read + Send + 'a>;

/// A decoder that meets damage loses what it has unpacked in the same call, so calls are short.
const SIP: usize = 64 << 10;

/// Why reading stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stop {
    Full,
    /// A pipe has nothing more for now.
    Paused,
    End,
    Failed,
}

/// What the text is packed in.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Wrapping {
    pub compression: Option<&'static str>,
    /// `None` is UTF-8, which is passed through so that invalid bytes are seen.
    pub encoding: Option<&'static Encoding>,
}

impl Wrapping {
    /// What the first four bytes tell. A byte-order mark overrides the `chosen` encoding.
    pub(super) fn of(start: &[u8], chosen: Option<&'static Encoding>) -> Self {
        let compression = match start {
            [0x1F, 0x8B, ..] => Some("gzip"),
            // The second opening is a skippable frame, which pzstd writes first.
            [0x28, 0xB5, 0x2F, 0xFD] | [0x50..=0x5F, 0x2A, 0x4D, 0x18] => Some("zstd"),
            _ => None,
        };
        let marked = Encoding::for_bom(start).map(|(marked, _)| marked);
        Self { compression, encoding: marked.or(chosen).filter(|&encoding| encoding != UTF_8) }
    }
}

pub(super) struct Stream<'a> {
    reader: Reader<'a>,
    /// Text that was read and handed back.
    handed_back: Cursor<Vec<u8>>,
    meter: Arc<Meter>,
    pub wrapping: Wrapping,
}

impl<'a> Stream<'a> {
    pub fn new(name: &str, raw: Raw<'a>, chosen: Option<&'static Encoding>) -> Result<Self, Error> {
        let meter = Arc::new(Meter { is_live: matches!(raw, Raw::Live(_)), ..Meter::default() });
        let raw: Reader = match raw {
            Raw::Stored(stored) => Box::new(stored),
            Raw::Live(live) => Box::new(live),
            Raw::Reader(reader) => reader,
        };
        let metered = Box::new(Metered { raw, meter: Arc::clone(&meter) });
        let (start, raw) = peek(metered, &meter).map_err(|cause| meter.error(name, None, cause))?;
        let compression = Wrapping::of(&start, chosen).compression;
        let (start, plain) = (unpacked(raw, compression).and_then(|plain| peek(plain, &meter)))
            .map_err(|cause| meter.error(name, compression, cause))?;
        let wrapping = Wrapping { compression, ..Wrapping::of(&start, chosen) };
        let mut decoder = DecodeReaderBytesBuilder::new();
        let reader =
            decoder.encoding(wrapping.encoding).utf8_passthru(true).strip_bom(true).build(plain);
        Ok(Self { reader: Box::new(reader), handed_back: Cursor::default(), meter, wrapping })
    }

    pub fn raw_bytes(&self) -> u64 {
        self.meter.bytes.load(Relaxed)
    }

    pub fn replay(&mut self, buffer: &mut [u8]) -> usize {
        self.handed_back.read(buffer).unwrap_or_default()
    }

    /// `None` is a pause.
    pub fn read(&mut self, name: &str, buffer: &mut [u8]) -> Result<Option<usize>, Error> {
        let most =
            if self.wrapping.compression.is_some() { SIP.min(buffer.len()) } else { buffer.len() };
        match self.reader.read(&mut buffer[..most]) {
            Err(cause) if self.meter.is_pause(&cause) => Ok(None),
            read => read
                .map(Some)
                .map_err(|cause| self.meter.error(name, self.wrapping.compression, cause)),
        }
    }

    pub fn unread(&mut self, text: &[u8]) {
        let replayed = self.handed_back.position() as usize;
        let waiting = &self.handed_back.get_ref()[replayed..];
        if !waiting.is_empty() && text.len() <= replayed {
            self.handed_back.set_position((replayed - text.len()) as u64);
        } else {
            self.handed_back = Cursor::new([text, waiting].concat());
        }
    }
}

fn unpacked<'a>(raw: Reader<'a>, compression: Option<&str>) -> io::Result<Reader<'a>> {
    Ok(match compression {
        None => raw,
        Some("gzip") => Box::new(Members::new(BufReader::with_capacity(SIP, raw))),
        Some(_) => {
            let mut decoder = zstd::Decoder::new(raw)?;
            // The largest that `zstd --long` writes. Memory is taken only as the window fills.
            decoder.window_log_max(if cfg!(target_pointer_width = "64") { 31 } else { 30 })?;
            Box::new(decoder)
        }
    })
}

/// The first four bytes, and a reader that still starts with them.
fn peek<'a>(mut reader: Reader<'a>, meter: &Meter) -> io::Result<(Vec<u8>, Reader<'a>)> {
    let mut start = Vec::new();
    while let Err(cause) = reader.by_ref().take(4 - start.len() as u64).read_to_end(&mut start) {
        if !meter.is_pause(&cause) {
            return Err(cause);
        }
    }
    Ok((start.clone(), Box::new(Cursor::new(start).chain(reader))))
}

/// What is known of the raw bytes, from outside the decompressor that owns their reader.
#[derive(Default)]
struct Meter {
    bytes: AtomicU64,
    has_failed: AtomicBool,
    is_live: bool,
}

impl Meter {
    fn is_pause(&self, cause: &io::Error) -> bool {
        self.is_live && cause.kind() == ErrorKind::WouldBlock
    }

    fn error(&self, name: &str, compression: Option<&str>, cause: io::Error) -> Error {
        match compression {
            Some(kind) if !self.has_failed.load(Relaxed) => {
                let message = format!("the {kind} archive is truncated or damaged ({cause})");
                Error::Input(Remark::new(name, None, message))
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
                    self.meter.has_failed.store(!self.meter.is_pause(&cause), Relaxed);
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
