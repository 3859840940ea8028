//! An input as UTF-8 text, which can be read and handed back.

use std::io::{Cursor, Read};
use std::sync::Arc;
use std::time::{Duration, Instant};

use encoding_rs::Encoding;

use super::live::LiveText;
use super::stream::{Stream, Wrapping};
use crate::error::Error;
use crate::files::{Raw, StoredFile};
use crate::format::Compression;
use crate::syntax::lines::BYTE_ORDER_MARK;

/// Why reading stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stop {
    Full,
    /// The input is a pipe, and it is time to deliver the results so far.
    Paused,
    End,
    Failed,
}

pub(crate) struct Source<'a> {
    pub name: Arc<str>,
    text: Text<'a>,
    /// The file that the text comes from, if it is a regular one.
    file: Option<StoredFile>,
    /// Text that was read and handed back. A plain file steps back instead.
    handed_back: Cursor<Vec<u8>>,
    /// `End` or `Failed`, once the stream has said so.
    last_stop: Option<Stop>,
    failure: Option<Error>,
    /// The raw bytes that have been reported.
    counted: u64,
}

enum Text<'a> {
    /// A file that is the text itself, and how far it has ever been read.
    Plain(StoredFile, u64),
    Stream(Stream<'a>),
    Live(LiveText),
}

impl<'a> Source<'a> {
    /// Reading a pipe pauses at every `pause_interval`.
    pub fn new(
        name: Arc<str>,
        raw: Raw<'a>,
        encoding: Option<&'static Encoding>,
        pause_interval: Duration,
    ) -> Result<Self, Error> {
        let file = if let Raw::Stored(file) = &raw { Some(file.clone()) } else { None };
        let stream = |raw| Stream::new(Arc::clone(&name), raw, encoding).map(Text::Stream);
        let (text, counted) = match raw {
            Raw::Stored(file) if Wrapping::of(file.start(), encoding) == Wrapping::default() => {
                let has_mark = file.start().starts_with(BYTE_ORDER_MARK);
                let after_mark = file.at + if has_mark { BYTE_ORDER_MARK.len() as u64 } else { 0 };
                (Text::Plain(file.from(after_mark), after_mark), file.at)
            }
            Raw::Stored(file) => (stream(Box::new(file))?, 0),
            Raw::Reader(reader) => (stream(reader)?, 0),
            Raw::Live(pipe) => {
                (Text::Live(LiveText::new(Arc::clone(&name), pipe, encoding, pause_interval)?), 0)
            }
        };
        let handed_back = Cursor::default();
        Ok(Self { name, text, file, handed_back, last_stop: None, failure: None, counted })
    }

    pub fn wrapping(&self) -> Wrapping {
        match &self.text {
            Text::Plain(..) => Wrapping::default(),
            Text::Stream(stream) => stream.wrapping,
            Text::Live(live) => live.wrapping(),
        }
    }

    /// Whether the thread that reads it keeps a window of megabytes, as zstd does. A pipe is
    /// unpacked by a thread of its own.
    pub fn has_large_window(&self) -> bool {
        matches!(&self.text, Text::Stream(stream) if stream.wrapping.compression == Compression::Zstd)
    }

    /// Fails if the input is a file that has been written to since it was opened.
    pub(super) fn check_unchanged(&self) -> Result<(), Error> {
        let Some(file) = &self.file else { return Ok(()) };
        file.check_unchanged(&self.name)
    }

    /// Blocks until a paused pipe has sent more, or until the deadline. Only the oldest task of a
    /// run may do so, since the run cannot end meanwhile.
    pub fn wait(&mut self, deadline: Option<Instant>) {
        if let (Text::Live(live), None) = (&mut self.text, self.last_stop)
            && let Err(failure) = live.wait(deadline)
        {
            self.failure = Some(failure);
            self.last_stop = Some(Stop::Failed);
        }
    }

    /// The file at the next byte to be read, if its bytes are the text.
    pub fn plain_file(&self) -> Option<&StoredFile> {
        match &self.text {
            Text::Plain(stored, _) => Some(stored),
            _ => None,
        }
    }

    /// Steps over bytes of a plain file that were read elsewhere.
    pub(super) fn skip(&mut self, bytes: usize) {
        if let Text::Plain(stored, furthest) = &mut self.text {
            stored.at += bytes as u64;
            *furthest = stored.at.max(*furthest);
        }
    }

    /// Bytes taken from the input since the last call, before decompression.
    pub fn take_raw_bytes(&mut self) -> u64 {
        let so_far = match &self.text {
            Text::Plain(_, furthest) => *furthest,
            Text::Stream(stream) => stream.raw_bytes(),
            Text::Live(live) => live.raw_bytes(),
        };
        so_far - std::mem::replace(&mut self.counted, so_far)
    }

    /// Says why reading stopped with [`Stop::Failed`].
    pub fn take_failure(&mut self) -> Result<(), Error> {
        match self.failure.take() {
            Some(failure) => Err(failure),
            None => Ok(()),
        }
    }

    /// Fills `buffer` unless the input stops first, so that nothing depends on how reads are
    /// chunked. Returns the number of bytes read.
    pub(super) fn fill(&mut self, buffer: &mut [u8]) -> (usize, Stop) {
        let mut filled = self.handed_back.read(buffer).unwrap_or_default();
        while filled < buffer.len() {
            let read = match (&mut self.text, self.last_stop) {
                // A short read that reaches the known end needs no other to confirm it.
                (Text::Plain(stored, _), _) if filled > 0 && stored.at == stored.length => {
                    Ok(Some(0))
                }
                (Text::Plain(stored, furthest), _) => (stored.read(&mut buffer[filled..]))
                    .inspect(|_| *furthest = stored.at.max(*furthest))
                    .map(Some)
                    .map_err(Error::read(&self.name)),
                (_, Some(stop)) => return (filled, stop),
                (Text::Stream(stream), None) => stream.read(&mut buffer[filled..]).map(Some),
                (Text::Live(live), None) => live.read(&mut buffer[filled..]),
            };
            match read {
                Ok(None) => return (filled, Stop::Paused),
                Ok(Some(0)) => return (filled, *self.last_stop.insert(Stop::End)),
                Ok(Some(count)) => filled += count,
                Err(failure) => {
                    self.failure = Some(failure);
                    return (filled, *self.last_stop.insert(Stop::Failed));
                }
            }
        }
        (filled, Stop::Full)
    }

    /// Hands back the last bytes that were read, so that they are read again.
    pub(super) fn unread(&mut self, text: &[u8]) {
        let replayed = self.handed_back.position() as usize;
        let waiting = &self.handed_back.get_ref()[replayed..];
        if let Text::Plain(stored, _) = &mut self.text {
            stored.at -= text.len() as u64;
        } else if !waiting.is_empty() && text.len() <= replayed {
            self.handed_back.set_position((replayed - text.len()) as u64);
        } else {
            self.handed_back = Cursor::new([text, waiting].concat());
        }
    }
}
