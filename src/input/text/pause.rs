//! Answers the first lines of a pipe that pauses before its layout is known.

use std::time::Instant;

use super::UnsniffedText;
use super::body::parse_block;
use crate::error::Error;
use crate::input::ReadSettings;
use crate::input::reader::ReadContext;
use crate::ordered::{Follower, Start};
use crate::syntax::framing::Framing;
use crate::syntax::lines::lines;
use crate::syntax::total::possible_total;
use crate::text::layout::{Guess, JsonLayout, Layout, OPENING_ROWS, certain_lines};
use crate::text::parse::missing_key;
use crate::text::source::{Block, Ending};

/// The only layout in which a line can be read before the lines after it have come.
pub(super) const JSONL: Layout = Layout::Json(JsonLayout::Lines);

impl<'a> UnsniffedText<'a> {
    /// Reads the lines of a paused pipe that can only be JSONL, and keeps all that it has sent, to
    /// try again when it has sent more.
    pub(super) fn pause(
        mut self: Box<Self>,
        context: &mut ReadContext<'_, 'a>,
    ) -> Result<(), Error> {
        let ready = self.ready_length(context.settings);
        context.status.stats.is_paused = true;
        let guess = Guess { layout: JSONL, body: 0, titles: 0..0, notice: None };
        let checked = self.check_rows(ready, &guess, context.settings);
        // Until the opening is complete, a later line may change what its numbers mean.
        let traits = match lines(&self.text()[..ready]).nth(OPENING_ROWS - 1) {
            Some(_) => Some(checked?),
            None => checked.ok().filter(|traits| !traits.allows_points),
        };
        if let Some(traits) = traits
            && ready > self.served
        {
            context.status.has_single_tiles = traits.has_single_tiles;
            if self.served == 0 {
                context.status.opened = Some(self.opened(&JSONL, None));
                context.batch.lines = self.skipped;
            }
            *context.block = Block::whole(&self.text()[self.served..ready]);
            context.block.ending = Ending::MoreFollows;
            self.served = ready;
            parse_block(
                self.dialect(JSONL, traits, context.settings, context.schema)?.into(),
                context,
            )?;
        }
        context.status.is_awaited = self.is_note_due();
        context.scheduler.add(Follower::Rest(Start::WhenOldest), self);
        Ok(())
    }

    /// How much of the text so far will be read in the same way whatever follows it.
    pub(super) fn ready_length(&self, settings: &ReadSettings) -> usize {
        let text = self.text();
        let whole_lines = &text[..Framing::Lines.last_boundary(text).unwrap_or(0)];
        let certain = &text[..certain_lines(whole_lines, &settings.hints(&self.label))];
        let ready = &text[..possible_total(certain, Framing::Lines).unwrap_or(certain.len())];
        let must_wait = self.served == 0
            && missing_key(ready, &JSONL, &self.label.rules(&settings.rules)).is_some();
        if must_wait { 0 } else { ready.len() }
    }

    /// Whether it is now time to say why nothing has come of the text so far.
    pub(super) fn is_note_due(&mut self) -> bool {
        self.served == 0
            && !self.text().is_empty()
            && self.note_at.take_if(|at| *at <= Instant::now()).is_some()
    }
}
