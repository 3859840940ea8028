//! Cuts an input into blocks of whole records.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::answers::Answers;
use super::block::{Block, Ending};
use super::text::{Source, Stop};
use crate::error::Error;
use crate::syntax::framing::Framing;
use crate::syntax::lines::without_end_mark;
use crate::syntax::total::possible_total;

/// Tells the run how many bytes a task is about to hold, and waits until there is room for them.
/// It returns `false` if the run has ended, so that the block is no longer wanted.
pub(crate) type Reserve<'a> = &'a dyn Fn(usize) -> bool;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    /// The most bytes to read for a block, unless one record needs more.
    pub block_size: usize,
    pub max_record_size: usize,
}

/// How the reading of one batch went.
#[derive(Default)]
pub(crate) struct ReadStats {
    /// Bytes taken from the input, before decompression.
    pub raw_bytes: u64,
    /// How long the input was held, so that no other thread could read it.
    pub time: Duration,
    /// A pipe has paused, so the results so far are due. The next read may block.
    pub is_paused: bool,
    pub is_last: bool,
    /// An earlier block ran on to the end of the input, so this one is empty.
    pub is_past_end: bool,
    /// What ended the input. The whole records before it have all been given.
    pub failure: Option<Error>,
}

pub(crate) struct Blocks<'a> {
    pub(super) source: Source<'a>,
    pub(super) limits: Limits,
    framing: Framing,
    has_started: bool,
    /// For a judge's file, the sets of the block that is being cut, and the answers to all.
    sets: usize,
    pub answers: Option<Answers>,
    /// The last block ended in a pause, so the next is read by the oldest task.
    was_paused: bool,
    is_finished: bool,
}

impl<'a> Blocks<'a> {
    pub fn new(source: Source<'a>, framing: Framing, limits: Limits) -> Self {
        Self {
            source,
            framing,
            limits,
            has_started: false,
            sets: 0,
            answers: None,
            was_paused: false,
            is_finished: false,
        }
    }

    /// Makes the first block from what `block` holds: all that was read since the first record.
    pub fn first(&mut self, block: &mut Block, stop: Stop, reserve: Reserve) -> ReadStats {
        let started = Instant::now();
        match self.limits.block_size.checked_sub(block.text().len()) {
            Some(1..) if stop == Stop::End => self.cut(block, stop, started, reserve),
            Some(1..) => self.fill_and_cut(block, self.limits.block_size, reserve),
            _ => {
                block.keep(self.limits.block_size, &mut self.source);
                self.cut(block, Stop::Full, started, reserve)
            }
        }
    }

    pub(super) fn next(&mut self, block: &mut Block, reserve: Reserve) -> ReadStats {
        block.clear();
        self.fill_and_cut(block, self.limits.block_size, reserve)
    }

    /// Makes the next block from a `stretch` of a plain file that `block` holds already.
    pub(super) fn adopt(
        &mut self,
        block: &mut Block,
        stretch: Range<u64>,
        reserve: Reserve,
    ) -> ReadStats {
        let started = Instant::now();
        let ahead = block.filled.clone();
        let at = self.source.plain_file().map_or(stretch.end, |file| file.at);
        if at >= stretch.end || self.is_finished {
            // A long record before this stretch has run through it.
            block.clear();
            return ReadStats::default();
        }
        let Some(start) = ahead.end.checked_sub((stretch.end - at) as usize) else {
            block.clear();
            return self.fill_and_cut(block, (stretch.end - at) as usize, reserve);
        };
        block.filled = start..start;
        let stop = block.read_more(&mut self.source, ahead.start.saturating_sub(start));
        if stop == Stop::Full {
            self.source.skip(ahead.end - block.filled.end);
            block.filled.end = ahead.end;
        }
        self.cut(block, stop, started, reserve)
    }

    fn fill_and_cut(&mut self, block: &mut Block, length: usize, reserve: Reserve) -> ReadStats {
        if self.is_finished {
            return ReadStats { is_past_end: true, ..ReadStats::default() };
        }
        let started = Instant::now();
        let stop = block.read_more(&mut self.source, length - block.text().len());
        self.cut(block, stop, started, reserve)
    }

    /// So many bytes with no boundary hold a record over the limit, even if they end in a CR.
    fn overlong(&self) -> usize {
        self.limits.max_record_size.saturating_add(2)
    }

    /// Where the block's last whole record ends. If it has none, it grows until it has one.
    fn find_boundary(
        &mut self,
        block: &mut Block,
        stop: &mut Stop,
        reserve: Reserve,
    ) -> Option<usize> {
        let overlong = self.overlong();
        let framing = self.framing;
        let before_total = |text: &[u8], records: Range<usize>| match possible_total(
            &text[records.clone()],
            framing,
        )
        .map(|at| records.start + at)
        {
            Some(0) if text.len() < overlong => None,
            Some(start @ 1..) => Some(start),
            _ => Some(records.end),
        };
        let last_boundary = |text: &[u8]| before_total(text, framing.last_records(text)?);
        let mut boundary = match (*stop, framing) {
            (Stop::End, _) => None,
            (_, Framing::CountedSets) => {
                framing.boundaries(block.text()).inspect(|_| self.sets += 1).last()
            }
            _ => last_boundary(block.text()),
        };
        let mut search = framing.end_search();
        let mut first_end = None;
        while boundary.is_none() && block.text().len() < overlong {
            match *stop {
                Stop::Full => {}
                Stop::Paused if self.was_paused => self.source.wait(None),
                _ => break,
            }
            let length = block.text().len();
            let more = (length / 4).max(self.limits.block_size).min(overlong - length);
            if !reserve(length + more) {
                break;
            }
            *stop = block.read_more(&mut self.source, more);
            // The block grew for one record, so it takes in no others.
            let text = block.text();
            first_end = first_end.or_else(|| search(text));
            boundary = first_end
                .and_then(|end| before_total(text, 0..end).or_else(|| last_boundary(text)));
        }
        // A block that has grown holds one set.
        self.sets += usize::from(first_end.is_some());
        boundary
    }

    /// Ends a freshly read block at a boundary, and hands the rest back to the source.
    fn cut(
        &mut self,
        block: &mut Block,
        mut stop: Stop,
        started: Instant,
        reserve: Reserve,
    ) -> ReadStats {
        self.sets = 0;
        let boundary = self.find_boundary(block, &mut stop, reserve);
        let length = block.text().len();
        let (ending, kept) = match (boundary, stop) {
            (Some(boundary), _) => (Ending::MoreFollows, boundary),
            (None, Stop::End) => (Ending::EndOfInput, length),
            (None, _) if length >= self.overlong() => (Ending::Overlong, length),
            (None, _) => (Ending::MoreFollows, 0),
        };
        block.keep(kept, &mut self.source);
        if ending == Ending::EndOfInput {
            block.filled.end = block.filled.start + without_end_mark(block.text()).len();
        }
        block.ending = ending;
        block.is_first = !self.has_started;
        self.has_started |= kept > 0;
        let has_failed = boundary.is_none() && stop == Stop::Failed;
        let mut failure =
            if has_failed { self.source.take_failure() } else { self.source.check_unchanged() }
                .err();
        if let Some(answers) = &mut self.answers {
            failure = failure.or(answers.give(block, self.sets).err());
        }
        if failure.is_some() {
            // Half of a record may be old text, and half new.
            block.clear();
        }
        self.is_finished = has_failed || failure.is_some() || ending != Ending::MoreFollows;
        self.was_paused = stop == Stop::Paused;
        ReadStats {
            raw_bytes: self.source.take_raw_bytes(),
            time: started.elapsed(),
            is_paused: self.was_paused,
            is_last: self.is_finished,
            is_past_end: false,
            failure,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::Raw;

    fn blocks(text: &str, block_size: usize, max_record_size: usize) -> Vec<(String, Ending)> {
        let source =
            Source::new("in".into(), Raw::Reader(Box::new(text.as_bytes())), None, Duration::ZERO)
                .unwrap();
        let mut blocks =
            Blocks::new(source, Framing::Lines, Limits { block_size, max_record_size });
        let mut block = Block::default();
        let mut cut = Vec::new();
        while !blocks.is_finished {
            blocks.next(&mut block, &|_| true);
            cut.push((String::from_utf8(block.text().to_vec()).unwrap(), block.ending));
        }
        cut
    }

    #[test]
    fn a_block_that_grew_for_one_record_takes_in_no_others() {
        let texts = blocks("1,2,3,4,5\n1\n2\n3\n4", 4, 99).into_iter().map(|(text, _)| text);
        assert_eq!(texts.collect::<Vec<_>>(), ["1,2,3,4,5\n", "1\n2\n", "3\n4"]);
    }

    #[test]
    fn reading_stops_just_past_the_limit() {
        let cut = blocks("1\n1,2,3,4,5,6,7,8,9\n2\n", 4, 5);
        assert_eq!(
            cut,
            [("1\n".into(), Ending::MoreFollows), ("1,2,3,4".into(), Ending::Overlong)]
        );
    }
}
