//! Reads the start of a text, far enough to tell its layout.

use super::UnsniffedText;
use crate::error::{Error, Remark};
use crate::fault::Fault;
use crate::input::ReadSettings;
use crate::syntax::framing::Framing;
use crate::syntax::lines::{is_line_end, line_end, next_line, without_end_mark};
use crate::text::layout::{self, At, Guess, Guessed, Hints, Layout, OPENING_ROWS};
use crate::text::parse::missing_key;
use crate::text::source::{Reserve, Stop};

/// Why there is no layout yet.
pub(super) enum NoLayout {
    /// A pipe has paused. What has come so far is kept.
    Paused,
    Failed(Error),
}

impl UnsniffedText<'_> {
    /// Reads on until the layout is known, or a pipe pauses.
    pub(super) fn guess(
        &mut self,
        settings: &ReadSettings,
        reserve: Reserve,
    ) -> Result<Guess<Layout>, NoLayout> {
        if std::mem::take(&mut self.is_paused) {
            let is_holding_back = self.served == 0 && !self.text().is_empty();
            self.source.wait(if is_holding_back { self.note_at } else { None });
        }
        self.stop = Stop::Full;
        self.skip_lines(settings, reserve)?;
        self.read_up_to(settings.opening_size);
        let hints = settings.hints(&self.label);
        let outcome = match self.guess_from_first_rows(&hints, settings.opening_size) {
            Some(outcome) => outcome,
            None if self.stop == Stop::Paused && self.text().len() < settings.opening_size => {
                self.is_paused = true;
                return Err(NoLayout::Paused);
            }
            None => self.guess_from_all(settings, reserve)?,
        };
        outcome.or_else(|At { offset, what }| {
            self.source.take_failure().map_err(NoLayout::Failed)?;
            let cause = layout::likelier_cause(self.text(), &hints, self.skipped);
            Err(self.refuse(offset, cause.unwrap_or(what)))
        })
    }

    /// CSV is guessed from as few lines as hold enough rows. A pipe then need not send a megabyte,
    /// and how much more has come makes no difference.
    fn guess_from_first_rows(&self, hints: &Hints, most: usize) -> Option<Guessed<Layout>> {
        let text = self.view(self.text().len(), most).text;
        let ends = Framing::Lines.boundaries(text).skip(OPENING_ROWS).zip(1usize..);
        let mut ends = ends.filter(|(_, extra)| extra.is_power_of_two());
        ends.find_map(|(end, _)| layout::guess_if_rows_suffice(&self.view(end, end), hints))
    }

    fn guess_from_all(
        &mut self,
        settings: &ReadSettings,
        reserve: Reserve,
    ) -> Result<Guessed<Layout>, NoLayout> {
        let size = settings.opening_size;
        let outcome = self.guess_from(size, settings);
        let Some(text) = self.text().get(..size) else { return Ok(outcome) };
        if outcome.is_err() && settings.hints.records.is_some() {
            // Anything up to the size of a record may stand before the array.
            return Ok(self.guess_from(settings.rules.max_record_size.max(size), settings));
        }
        // A line can be longer than the opening, and no columns are counted in part of one.
        let last_line = text.iter().rposition(|&byte| is_line_end(byte)).map_or(0, |at| at + 1);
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
        let next = self.finish_line(last_line, settings, reserve)?;
        Ok(self.guess_from(next + size, settings))
    }

    /// Guesses from `length` bytes, and waits for a pipe to send them. Any more are ignored.
    fn guess_from(&mut self, length: usize, settings: &ReadSettings) -> Guessed<Layout> {
        while self.text().len() < length && matches!(self.stop, Stop::Full | Stop::Paused) {
            self.wait_and_read(length);
        }
        let mut opening = self.view(self.text().len(), length);
        if opening.is_whole {
            opening.text = without_end_mark(opening.text);
        }
        let guess = layout::guess(&opening, &settings.hints(&self.label))?;
        let rules = self.label.rules(&settings.rules);
        let missing = missing_key(&opening.text[guess.body..], &guess.layout, &rules);
        match missing {
            Some(what) => Err(At { offset: 0, what }),
            None => Ok(guess),
        }
    }

    /// As [`Self::read_up_to`], after waiting for a pipe that has paused.
    pub(super) fn wait_and_read(&mut self, length: usize) {
        if self.stop == Stop::Paused {
            self.source.wait(None);
            self.stop = Stop::Full;
        }
        self.read_up_to(length);
    }

    /// Stops early at a pause or a failure. The records before a failure are still read.
    fn read_up_to(&mut self, length: usize) {
        while let have = self.text().len()
            && have < length
            && self.stop == Stop::Full
        {
            // Growing in steps spares a small input the zeroing of a whole opening.
            let more = (length - have).min(3 * have + (64 << 10));
            self.stop = self.opening.read_more(&mut self.source, more);
        }
    }

    /// Reads on to the end of the line that starts at `start`, and returns where the next starts.
    fn finish_line(
        &mut self,
        start: usize,
        settings: &ReadSettings,
        reserve: Reserve,
    ) -> Result<usize, NoLayout> {
        let limit = settings.rules.max_record_size;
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
            let length = self.text().len() + settings.opening_size;
            reserve(length);
            self.wait_and_read(length);
        }
    }

    fn skip_lines(&mut self, settings: &ReadSettings, reserve: Reserve) -> Result<(), NoLayout> {
        let mut dropped = 0;
        while self.skipped < settings.skip_lines {
            let next @ 1.. = self.finish_line(0, settings, reserve)? else { break };
            self.opening.drop_first(next);
            self.skipped += 1;
            dropped += next;
            if dropped > settings.opening_size {
                self.opening.compact();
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
