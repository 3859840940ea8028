//! Cuts an input into blocks of whole records.

use std::io::{Cursor, Read};

use super::layout::Framing;
use super::source::Source;
use crate::Error;

/// Whole records, in a buffer that is reused.
#[derive(Default)]
pub(crate) struct Block {
    /// Never shrinks, so it is zeroed only once.
    buffer: Vec<u8>,
    length: usize,
    pub(super) is_first: bool,
    pub(super) ending: Ending,
    /// Bytes taken from the input up to here, before decompression.
    pub raw_bytes: u64,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Ending {
    #[default]
    MoreFollows,
    EndOfInput,
    /// The block is the start of one record that is over the limit, and reading has stopped.
    Overlong,
}

impl Block {
    /// A block that stands for a whole input.
    pub(super) fn whole(text: &[u8]) -> Self {
        let (buffer, length) = (text.to_vec(), text.len());
        Self { buffer, length, is_first: true, ending: Ending::EndOfInput, raw_bytes: 0 }
    }

    pub fn text(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    fn room_up_to(&mut self, length: usize) -> &mut [u8] {
        if self.buffer.len() < length {
            self.buffer.resize(length, 0);
        }
        &mut self.buffer[self.length..length]
    }
}

pub(crate) struct Blocks<'a> {
    /// What was read to decide the layout, from the first record on.
    opening: Cursor<Vec<u8>>,
    source: Source<'a>,
    framing: Framing,
    block_size: usize,
    /// So many bytes with no boundary hold a record over the limit, even if they end in a CR.
    overlong: usize,
    /// The start of a record that the last block had no room for.
    carry: Vec<u8>,
    started: bool,
    finished: bool,
    /// Held back until the whole records before it are out.
    failure: Option<Error>,
}

impl<'a> Blocks<'a> {
    pub(super) fn new(
        opening: Cursor<Vec<u8>>,
        source: Source<'a>,
        framing: Framing,
        block_size: usize,
        max_record_size: usize,
    ) -> Self {
        Self {
            opening,
            source,
            framing,
            block_size,
            overlong: max_record_size.saturating_add(2),
            carry: Vec::new(),
            started: false,
            finished: false,
            failure: None,
        }
    }

    /// Fills `block` with the next records, or says that there are none.
    pub fn next(&mut self, block: &mut Block) -> bool {
        if self.finished {
            return false;
        }
        block.is_first = !std::mem::replace(&mut self.started, true);
        block.length = 0;
        block.room_up_to(self.carry.len()).copy_from_slice(&self.carry);
        block.length = self.carry.len();
        self.carry.clear();
        block.ending = self.fill(block);
        block.raw_bytes = self.source.raw_bytes();
        self.finished = block.ending != Ending::MoreFollows || self.failure.is_some();
        true
    }

    /// Why the blocks ended before the input did, if they did.
    pub fn finish(self) -> Result<(), Error> {
        self.failure.map_or(Ok(()), Err)
    }

    fn fill(&mut self, block: &mut Block) -> Ending {
        loop {
            // Doubling keeps the repeated searches through one long record linear in total.
            let doubled = block.length + block.length.max(self.block_size);
            let wanted = doubled.min(self.overlong.max(self.block_size));
            let room = block.room_up_to(wanted);
            let replayed = self.opening.read(room).unwrap_or_default();
            let (read, result) = self.source.fill(&mut room[replayed..]);
            block.length += replayed + read;
            self.failure = result.err();
            if block.length < wanted && self.failure.is_none() {
                return Ending::EndOfInput;
            }
            let boundary = self.framing.last_boundary(block.text());
            if let Some(boundary) = boundary.or(self.failure.is_some().then_some(0)) {
                self.carry.extend_from_slice(&block.text()[boundary..]);
                block.length = boundary;
                return Ending::MoreFollows;
            }
            if block.length >= self.overlong {
                return Ending::Overlong;
            }
        }
    }
}
