//! Reads a pipe on a thread of its own, so that no decoder ever sees a pause.
//!
//! The thread blocks in its reads, and sends the text over a channel. A pause is only a timeout on
//! that channel. The thread owns the pipe, so a run can end without waiting for it.

use std::io::Read;
use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::time::{Duration, Instant};

use encoding_rs::Encoding;

use super::stream::{Stream, Wrapping};
use crate::error::Error;

const CHUNK_SIZE: usize = 256 << 10;
const CHUNKS_AHEAD: usize = 4;

/// What one read of the pipe gave.
#[derive(Default)]
struct Chunk {
    buffer: Vec<u8>,
    unread: Range<usize>,
    /// The bytes taken from the pipe so far.
    raw_bytes: u64,
    wrapping: Wrapping,
    is_end: bool,
}

pub(super) struct LiveText {
    name: Arc<str>,
    chunks: Receiver<Result<Chunk, Error>>,
    /// Returns buffers to the thread.
    spent: Sender<Vec<u8>>,
    chunk: Chunk,
    /// Reading pauses this often, so that the results so far are delivered.
    pause_interval: Duration,
    next_pause: Instant,
}

impl LiveText {
    /// Waits for the first bytes, which tell what the text is packed in.
    pub fn new(
        name: Arc<str>,
        pipe: Box<dyn Read + Send>,
        encoding: Option<&'static Encoding>,
        pause_interval: Duration,
    ) -> Result<Self, Error> {
        let stream = Stream::new(Arc::clone(&name), pipe, encoding)?;
        let chunk = Chunk { wrapping: stream.wrapping, ..Chunk::default() };
        let (sender, chunks) = mpsc::sync_channel(CHUNKS_AHEAD);
        let (spent, buffers) = mpsc::channel();
        let thread = std::thread::Builder::new();
        thread.spawn(move || send_all(stream, &buffers, &sender)).map_err(Error::Threads)?;
        Ok(Self {
            name,
            chunks,
            spent,
            chunk,
            pause_interval,
            next_pause: Instant::now() + pause_interval,
        })
    }

    pub fn wrapping(&self) -> Wrapping {
        self.chunk.wrapping
    }

    pub fn raw_bytes(&self) -> u64 {
        self.chunk.raw_bytes
    }

    /// As an ordinary read, but `None` is a pause.
    pub fn read(&mut self, buffer: &mut [u8]) -> Result<Option<usize>, Error> {
        if !self.is_ready() && Instant::now() < self.next_pause {
            self.wait(Some(self.next_pause))?;
        }
        if !self.is_ready() {
            self.next_pause = Instant::now() + self.pause_interval;
            return Ok(None);
        }
        let Chunk { buffer: text, unread, .. } = &mut self.chunk;
        let count = unread.len().min(buffer.len());
        buffer[..count].copy_from_slice(&text[unread.start..][..count]);
        unread.start += count;
        Ok(Some(count))
    }

    /// Blocks until there is something to read, or until the deadline.
    pub fn wait(&mut self, deadline: Option<Instant>) -> Result<(), Error> {
        if self.is_ready() {
            return Ok(());
        }
        let now = Instant::now();
        match self.chunks.recv_timeout(deadline.map_or(Duration::MAX, |deadline| deadline - now)) {
            Ok(chunk) => _ = self.spent.send(std::mem::replace(&mut self.chunk, chunk?).buffer),
            Err(RecvTimeoutError::Timeout) => {}
            Err(lost) => return Err(Error::read(&self.name)(std::io::Error::other(lost))),
        }
        Ok(())
    }

    fn is_ready(&self) -> bool {
        !self.chunk.unread.is_empty() || self.chunk.is_end
    }
}

/// Reads until the text ends or fails, or no one wants it any more.
fn send_all(
    mut stream: Stream,
    buffers: &Receiver<Vec<u8>>,
    chunks: &SyncSender<Result<Chunk, Error>>,
) {
    loop {
        let mut buffer = buffers.try_recv().unwrap_or_default();
        buffer.resize(CHUNK_SIZE, 0);
        let chunk = stream.read(&mut buffer).map(|count| Chunk {
            buffer,
            unread: 0..count,
            raw_bytes: stream.raw_bytes(),
            wrapping: stream.wrapping,
            is_end: count == 0,
        });
        let goes_on = chunk.as_ref().is_ok_and(|chunk| !chunk.is_end);
        if chunks.send(chunk).is_err() || !goes_on {
            return;
        }
    }
}
