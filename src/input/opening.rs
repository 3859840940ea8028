//! Reads the start of a text, far enough to tell its layout.

use super::settings::Settings;
use crate::error::{Error, Remark};
use crate::layout::{self, At, Guess, Layout, Opening};
use crate::parse::missing_key;
use crate::record::Fault;
use crate::source::{Block, Hold, Source, Stop};
use crate::syntax::lines::{count_line_ends, is_line_end, line_end, next_line};

/// Why there is no layout yet.
pub(super) enum Halt {
    /// A pipe has paused. What has come so far is in the block.
    Paused,
    Failed(Error),
}

pub(super) struct OpeningReader<'o, 'a> {
    pub source: &'o mut Source<'a>,
    /// Holds the opening.
    pub block: &'o mut Block,
    /// Lines dropped from before it.
    pub skipped: &'o mut u64,
    pub settings: &'o Settings,
    pub hold: Hold<'o>,
    pub stop: Stop,
}

impl OpeningReader<'_, '_> {
    pub fn guess(&mut self) -> Result<Guess<Layout>, Halt> {
        self.skip_lines()?;
        self.read_up_to(self.settings.opening_size)?;
        let mut outcome = self.guess_now();

        // A line can be longer than the opening, and no columns are counted in part of one.
        let last_line =
            self.text().iter().rposition(|&byte| is_line_end(byte)).map_or(0, |at| at + 1);
        let rests_on_last_line = match &outcome {
            Ok(Guess { layout: Layout::Json(_), .. }) => false,
            Ok(Guess { layout: Layout::Csv(layout), body, .. }) => {
                *body > last_line || *body == last_line && layout.takes_width_from_rows()
            }
            Err(refusal) => refusal.offset >= last_line,
        };
        if rests_on_last_line && self.stop == Stop::Full {
            let next = self.finish_line(last_line)?;
            self.read_up_to(next + self.settings.opening_size)?;
            outcome = self.guess_now();
        }
        outcome.map_err(|At { offset, what }| {
            let cause = layout::likelier_cause(self.text(), &self.settings.hints, *self.skipped);
            self.refuse(offset, cause.unwrap_or(what))
        })
    }

    /// The lines of the input before an offset into the opening.
    pub fn lines_above(&self, offset: usize) -> u64 {
        *self.skipped + count_line_ends(&self.text()[..offset])
    }

    fn text(&self) -> &[u8] {
        self.block.text()
    }

    fn guess_now(&self) -> Result<Guess<Layout>, At<String>> {
        let Settings { hints, rules, .. } = self.settings;
        let opening = Opening { text: self.text(), is_whole: self.stop == Stop::End };
        let guess = layout::guess(&opening, hints, &rules.wanted)?;
        match missing_key(&self.text()[guess.body..], &guess.layout, rules) {
            Some(what) => Err(At { offset: 0, what }),
            None => Ok(guess),
        }
    }

    fn read_up_to(&mut self, length: usize) -> Result<(), Halt> {
        while self.text().len() < length && self.stop == Stop::Full {
            // Growing in steps spares a small input the zeroing of a whole opening.
            let have = self.text().len();
            self.stop =
                self.block.read_more(self.source, (length - have).min(3 * have + (64 << 10)));
        }
        match self.stop {
            Stop::Paused => Err(Halt::Paused),
            Stop::Failed => self.source.take_failure().map_err(Halt::Failed),
            Stop::Full | Stop::End => Ok(()),
        }
    }

    /// Reads on to the end of the line that starts at `start`, and returns where the next starts.
    fn finish_line(&mut self, start: usize) -> Result<usize, Halt> {
        let (limit, mut end) = (self.settings.rules.max_record_size, start);
        loop {
            end = line_end(self.text(), end);
            if end - start > limit {
                return Err(self.refuse(start, Fault::TooLong { limit, in_quote: false }));
            }
            // One byte past a CR tells whether it is half of a CRLF.
            let is_sure = end + 1 < self.text().len() || self.text().get(end) == Some(&b'\n');
            if is_sure || self.stop == Stop::End {
                return Ok(next_line(self.text(), end));
            }
            let length = self.text().len();
            (self.hold)(length + self.settings.opening_size);
            if let Err(halt) = self.read_up_to(length + self.settings.opening_size)
                && (self.text().len() == length || matches!(halt, Halt::Failed(_)))
            {
                return Err(halt);
            }
        }
    }

    fn skip_lines(&mut self) -> Result<(), Halt> {
        let mut dropped = 0;
        while *self.skipped < self.settings.skip_lines {
            let next @ 1.. = self.finish_line(0)? else { break };
            self.block.drop_first(next);
            *self.skipped += 1;
            dropped += next;
            if dropped > self.settings.opening_size {
                self.block.compact();
                dropped = 0;
            }
        }
        Ok(())
    }

    fn refuse(&self, offset: usize, message: impl std::fmt::Display) -> Halt {
        let line = Some(self.lines_above(offset) + 1);
        Halt::Failed(Error::Input(Remark::new(&self.source.name, line, message)))
    }
}
