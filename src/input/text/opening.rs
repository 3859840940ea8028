//! Reads the start of a text, far enough to tell its layout.

use crate::batch::Rules;
use crate::error::{Error, Remark};
use crate::fault::Fault;
use crate::input::ReadSettings;
use crate::syntax::framing::Framing;
use crate::syntax::lines::{count_line_ends, is_line_end, line_end, next_line, without_end_mark};
use crate::text::layout::{self, At, Guess, Hints, Layout, OPENING_ROWS, Opening};
use crate::text::parse::missing_key;
use crate::text::source::{Block, Reserve, Source, Stop};

type Outcome = Result<Guess<Layout>, At<String>>;

/// Why there is no layout yet.
pub(super) enum NoLayout {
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
    pub settings: &'o ReadSettings,
    /// The hints for this input, whose name may add to the flags.
    pub hints: &'o Hints,
    pub rules: &'o Rules,
    pub reserve: Reserve<'o>,
    pub stop: Stop,
}

impl OpeningReader<'_, '_> {
    pub fn guess(&mut self) -> Result<Guess<Layout>, NoLayout> {
        self.skip_lines()?;
        self.read_up_to(self.settings.opening_size);
        let outcome = match self.guess_from_first_rows() {
            Some(outcome) => outcome,
            None if self.stop == Stop::Paused && self.text().len() < self.settings.opening_size => {
                return Err(NoLayout::Paused);
            }
            None => self.guess_from_all()?,
        };
        outcome.or_else(|At { offset, what }| {
            self.report_failure()?;
            let cause = layout::likelier_cause(self.text(), self.hints, *self.skipped);
            Err(self.refuse(offset, cause.unwrap_or(what)))
        })
    }

    /// CSV is guessed from as few lines as hold enough rows. A pipe then need not send a megabyte,
    /// and how much more has come makes no difference.
    fn guess_from_first_rows(&self) -> Option<Outcome> {
        let text = &self.text()[..self.text().len().min(self.settings.opening_size)];
        let ends = Framing::Lines.boundaries(text).skip(OPENING_ROWS).zip(1usize..);
        ends.filter(|(_, extra)| extra.is_power_of_two()).find_map(|(end, _)| {
            let opening = self.opening(&text[..end], false);
            layout::guess_if_rows_suffice(&opening, self.hints, &self.rules.wanted)
        })
    }

    fn guess_from_all(&mut self) -> Result<Outcome, NoLayout> {
        let ReadSettings { opening_size, rules, .. } = self.settings;
        let outcome = self.guess_from(*opening_size);
        if self.text().len() < *opening_size {
            return Ok(outcome);
        }
        if outcome.is_err() && self.hints.records.is_some() {
            // Anything up to the size of a record may stand before the array.
            return Ok(self.read_and_guess(rules.max_record_size.max(*opening_size)));
        }
        // A line can be longer than the opening, and no columns are counted in part of one.
        let last_line = self.text()[..*opening_size]
            .iter()
            .rposition(|&byte| is_line_end(byte))
            .map_or(0, |at| at + 1);
        let depends_on_last_line = match &outcome {
            Ok(Guess { layout: Layout::Json(_) | Layout::Judge, .. }) => false,
            Ok(Guess { layout: Layout::Csv(layout), body, .. }) => {
                *body > last_line || *body == last_line && layout.takes_width_from_rows()
            }
            Err(refusal) => refusal.offset >= last_line,
        };
        if !depends_on_last_line {
            return Ok(outcome);
        }
        let next = self.finish_line(last_line)?;
        Ok(self.read_and_guess(next + opening_size))
    }

    /// Guesses from `length` bytes, however long a pipe takes to send them.
    fn read_and_guess(&mut self, length: usize) -> Outcome {
        self.read_up_to(length);
        while self.stop == Stop::Paused && self.text().len() < length {
            self.wait_if_paused();
            self.read_up_to(length);
        }
        self.guess_from(length)
    }

    fn wait_if_paused(&mut self) {
        if self.stop == Stop::Paused {
            self.source.wait(None);
            self.stop = Stop::Full;
        }
    }

    fn report_failure(&mut self) -> Result<(), NoLayout> {
        self.source.take_failure().map_err(NoLayout::Failed)
    }

    /// The lines of the input before an offset into the opening.
    fn lines_above(&self, offset: usize) -> u64 {
        *self.skipped + count_line_ends(&self.text()[..offset])
    }

    fn opening<'t>(&self, text: &'t [u8], is_whole: bool) -> Opening<'t> {
        let is_transcoded = self.source.wrapping().encoding.is_some();
        Opening { text, is_whole, skipped: *self.skipped, is_transcoded }
    }

    fn text(&self) -> &[u8] {
        self.block.text()
    }

    /// Looks at no more than `length` bytes, so that it makes no difference how many have come.
    fn guess_from(&self, length: usize) -> Outcome {
        let hints = self.hints;
        let rules = self.rules;
        let text = &self.text()[..self.text().len().min(length)];
        let is_whole = self.stop == Stop::End && text.len() < length;
        let text = if is_whole { without_end_mark(text) } else { text };
        let opening = self.opening(text, is_whole);
        let guess = layout::guess(&opening, hints, &self.rules.wanted)?;
        match missing_key(&text[guess.body..], &guess.layout, rules) {
            Some(what) => Err(At { offset: 0, what }),
            None => Ok(guess),
        }
    }

    /// Stops early at a pause or a failure. The records before a failure are still read.
    fn read_up_to(&mut self, length: usize) {
        while self.text().len() < length && self.stop == Stop::Full {
            // Growing in steps spares a small input the zeroing of a whole opening.
            let have = self.text().len();
            self.stop =
                self.block.read_more(self.source, (length - have).min(3 * have + (64 << 10)));
        }
    }

    /// Reads on to the end of the line that starts at `start`, and returns where the next starts.
    fn finish_line(&mut self, start: usize) -> Result<usize, NoLayout> {
        let limit = self.settings.rules.max_record_size;
        let mut end = start;
        loop {
            end = line_end(self.text(), end);
            if end - start > limit {
                return Err(self.refuse(start, Fault::TooLong { limit, hint: String::new() }));
            }
            // One byte past a CR tells whether it is half of a CRLF.
            let is_sure = end + 1 < self.text().len() || self.text().get(end) == Some(&b'\n');
            if is_sure || matches!(self.stop, Stop::End | Stop::Failed) {
                return Ok(next_line(self.text(), end));
            }
            let length = self.text().len();
            (self.reserve)(length + self.settings.opening_size);
            self.wait_if_paused();
            self.read_up_to(length + self.settings.opening_size);
        }
    }

    fn skip_lines(&mut self) -> Result<(), NoLayout> {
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

    fn refuse(&self, offset: usize, message: impl std::fmt::Display) -> NoLayout {
        let line = Some(self.lines_above(offset) + 1);
        NoLayout::Failed(Error::Input(Remark::new(&self.source.name, line, message)))
    }
}
