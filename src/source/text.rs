//! An input as UTF-8 text, which can be read and handed back.

use std::io::Read;
use std::sync::Arc;

use encoding_rs::Encoding;

use super::raw::{Raw, StoredFile};
use super::stream::{Stop, Stream, Wrapping};
use crate::error::Error;
use crate::syntax::lines::BYTE_ORDER_MARK;

pub(crate) struct Source<'a> {
    pub name: Arc<str>,
    text: Text<'a>,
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
}

impl<'a> Source<'a> {
    pub fn new(
        name: Arc<str>,
        raw: Raw<'a>,
        encoding: Option<&'static Encoding>,
    ) -> Result<Self, Error> {
        let (text, counted) = match raw {
            Raw::Stored(stored)
                if Wrapping::of(stored.start(), encoding) == Wrapping::default() =>
            {
                let mark = if stored.start().starts_with(BYTE_ORDER_MARK) {
                    BYTE_ORDER_MARK.len()
                } else {
                    0
                };
                let (first, after_mark) = (stored.at, stored.at + mark as u64);
                (Text::Plain(stored.from(after_mark), after_mark), first)
            }
            raw => (Text::Stream(Stream::new(&name, raw, encoding)?), 0),
        };
        Ok(Self { name, text, last_stop: None, failure: None, counted })
    }

    pub fn wrapping(&self) -> Wrapping {
        match &self.text {
            Text::Plain(..) => Wrapping::default(),
            Text::Stream(stream) => stream.wrapping,
        }
    }

    /// The file at the next byte to be read, if its bytes are the text.
    pub fn plain_file(&self) -> Option<&StoredFile> {
        match &self.text {
            Text::Plain(stored, _) => Some(stored),
            Text::Stream(_) => None,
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
        };
        so_far - std::mem::replace(&mut self.counted, so_far)
    }

    /// Says why reading stopped with [`Stop::Failed`].
    pub fn take_failure(&mut self) -> Result<(), Error> {
        self.failure.take().map_or(Ok(()), Err)
    }

    /// Fills `buffer` unless the input stops first, so that nothing depends on how reads are
    /// chunked. Returns the number of bytes read.
    pub(super) fn fill(&mut self, buffer: &mut [u8]) -> (usize, Stop) {
        let mut filled = match &mut self.text {
            Text::Plain(..) => 0,
            Text::Stream(stream) => stream.replay(buffer),
        };
        while filled < buffer.len() {
            let read = match (&mut self.text, self.last_stop) {
                // A short read that reaches the known end needs no other to confirm it.
                (Text::Plain(stored, _), _) if filled > 0 && stored.at == stored.length => {
                    Ok(Some(0))
                }
                (Text::Plain(stored, furthest), _) => (stored.read(&mut buffer[filled..]))
                    .inspect(|_| *furthest = stored.at.max(*furthest))
                    .map(Some)
                    .map_err(|cause| Error::Read { file: self.name.to_string(), cause }),
                (Text::Stream(_), Some(stop)) => return (filled, stop),
                (Text::Stream(stream), None) => stream.read(&self.name, &mut buffer[filled..]),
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
        match &mut self.text {
            Text::Plain(stored, _) => stored.at -= text.len() as u64,
            Text::Stream(stream) => stream.unread(text),
        }
    }
}
