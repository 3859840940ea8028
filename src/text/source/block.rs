//! A stretch of an input's text.

use std::ops::Range;

use csv::ByteRecord;

use super::text::{Source, Stop};

/// Whole records, in a buffer that is reused.
#[derive(Default)]
pub(crate) struct Block {
    /// Never shrinks, so it is zeroed only once.
    buffer: Vec<u8>,
    pub(super) filled: Range<usize>,
    /// No record came before it.
    pub is_first: bool,
    pub ending: Ending,
    /// The expected scores of its sets, if it is from a judge's file that has those.
    pub answers: Option<ByteRecord>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Ending {
    #[default]
    MoreFollows,
    EndOfInput,
    /// The block is the start of one record that is over the limit, and reading has stopped.
    Overlong,
}

impl Block {
    /// A block that stands for a whole input.
    pub fn whole(text: &[u8]) -> Self {
        let buffer = text.to_vec();
        let filled = 0..text.len();
        Self { buffer, filled, is_first: true, ending: Ending::EndOfInput, answers: None }
    }

    /// A copy of what follows the first few `records`, from `start` on.
    pub fn rest(&self, records: usize, start: usize) -> Self {
        let answers = self.answers.as_ref().map(|answers| answers.iter().skip(records).collect());
        Self { is_first: false, ending: self.ending, answers, ..Self::whole(&self.text()[start..]) }
    }

    pub fn text(&self) -> &[u8] {
        &self.buffer[self.filled.clone()]
    }

    pub fn clear(&mut self) {
        self.filled = 0..0;
        self.ending = Ending::MoreFollows;
        self.answers = None;
    }

    pub fn read_more(&mut self, source: &mut Source, bytes: usize) -> Stop {
        let end = self.filled.end;
        let (count, stop) = source.fill(self.room(end..end + bytes));
        self.filled.end += count;
        stop
    }

    /// Keeps the first `length` bytes, and hands the rest back to be read again.
    pub fn keep(&mut self, length: usize, source: &mut Source) {
        source.unread(&self.text()[length..]);
        self.filled.end = self.filled.start + length;
    }

    pub fn drop_first(&mut self, bytes: usize) {
        self.filled.start += bytes;
    }

    /// Moves the text to the front of the buffer, so that what was dropped takes no room.
    pub fn compact(&mut self) {
        self.buffer.copy_within(self.filled.clone(), 0);
        self.filled = 0..self.filled.len();
    }

    /// Where to put `size` bytes from this `offset` of a file. As much room before them takes the
    /// start of their first record. They get the alignment that they have in the page cache,
    /// because some AMD processors copy several times slower if it is off by a few bytes.
    pub(super) fn place_for_stretch(&mut self, offset: u64, size: usize) -> Range<usize> {
        const CACHE_LINE: usize = 64;
        let address = self.room(size..2 * size + CACHE_LINE).as_ptr().addr();
        let start = size + (offset as usize).wrapping_sub(address) % CACHE_LINE;
        start..start + size
    }

    /// Part of the buffer, which grows to have it.
    pub(super) fn room(&mut self, part: Range<usize>) -> &mut [u8] {
        if self.buffer.len() < part.end {
            self.buffer.reserve_exact(part.end - self.buffer.len());
            self.buffer.resize(part.end, 0);
        }
        &mut self.buffer[part]
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_stretch_is_aligned_as_it_is_in_its_file() {
        let mut block = super::Block::default();
        for offset in [0, 1, 63, 4038] {
            let place = block.place_for_stretch(offset, 100);
            assert!(place.start >= 100 && place.len() == 100);
            assert_eq!(block.room(place).as_ptr().addr() % 64, offset as usize % 64);
        }
    }
}
