//! Looks at the first records of a text before the run, and keeps them for it.

use std::sync::Arc;

use super::UnsniffedText;
use super::opening::NoLayout;
use super::pause::JSONL;
use crate::batch::Schema;
use crate::error::Error;
use crate::input::reader::OpenInput;
use crate::input::{Depth, Preview, ReadSettings, Survey};
use crate::syntax::framing::Framing;
use crate::syntax::lines::{lines, without_end_mark};
use crate::text::layout::{Guess, Layout};
use crate::text::parse::{Dialect, OpeningTraits, Records, try_records};
use crate::text::source::{Block, Ending, Stop};
use crate::wording::some_of;

/// A preview keeps what it reads, so it looks no further than this for a good record.
const MOST_PREVIEWED: usize = 64 << 20;

impl<'a> OpenInput<'a> for UnsniffedText<'a> {
    /// Reads the opening, and keeps it.
    fn preview(
        &mut self,
        settings: &ReadSettings,
        depth: Depth,
        on_wait: &mut dyn FnMut(),
    ) -> Result<Preview, Error> {
        let mut block = Block::default();
        let (layout, body, mut stop) =
            self.wait_for_layout(&mut block, settings, depth, on_wait)?;
        let is_blank = stop == Stop::End && without_end_mark(block.text()).trim_ascii().is_empty();
        let dialect =
            self.dialect(layout, OpeningTraits::default(), settings, &Arc::new(Schema::open()))?;
        let mut start = body;
        let mut sets_before = 0;
        let (sample, is_empty) = loop {
            let end = self.read_rows(
                &mut block,
                start,
                dialect.layout.framing(),
                &mut stop,
                depth,
                settings,
            );
            let is_last = stop == Stop::End && end == block.text().len();
            let text = &block.text()[start..end];
            let records = Records {
                text: if is_last { without_end_mark(text) } else { text },
                is_first: start == body,
                ending: if is_last { Ending::EndOfInput } else { Ending::MoreFollows },
                sets_before,
            };
            let sample = try_records(records, &dialect);
            // Records that will be skipped say nothing about the columns.
            let is_void = sample.rows() == 0
                && !sample.ends_run()
                && (sample.bad.is_empty() || settings.rules.skip_bad);
            if !is_void || is_last || end == start || depth == Depth::Format || end > MOST_PREVIEWED
            {
                break (sample, is_void && is_last);
            }
            start = end;
            sets_before += sample.bad.len();
        };

        let Dialect { binding, rules, layout, .. } = &*dialect;
        let tiles = &rules.wanted.tiles.text;
        let mut survey = Survey::of_input(binding, tiles, None);
        survey.join(Survey::of_batch(&sample, &self.label.name, settings, depth));
        if sample.rows() == 0 {
            survey.add_constants(binding, &self.label.name, settings);
        }
        let preview = Preview {
            format: (!is_blank).then(|| layout.nearest_format()),
            compression: self.source.wrapping().compression,
            is_empty,
            columns: some_of(layout.names()),
            survey: if is_blank { Survey::default() } else { survey },
            is_mostly_good: sample.rows() >= sample.bad.len().max(1),
        };
        self.opening = Some(block);
        Ok(preview)
    }
}

impl UnsniffedText<'_> {
    /// The layout, where the first records are in `block`, and why reading stopped.
    fn wait_for_layout(
        &mut self,
        block: &mut Block,
        settings: &ReadSettings,
        depth: Depth,
        on_wait: &mut dyn FnMut(),
    ) -> Result<(Layout, usize, Stop), Error> {
        loop {
            match self.guess(block, settings, &|_| true) {
                Ok((Guess { layout, body, .. }, stop)) => return Ok((layout, body, stop)),
                Err(NoLayout::Failed(error)) => return Err(error),
                Err(NoLayout::Paused) => {}
            }
            let ready = self.ready_length(block.text(), settings);
            if lines(&block.text()[..ready]).count() >= depth.rows() {
                return Ok((JSONL, 0, Stop::Paused));
            }
            if self.is_note_due(block.text()) {
                on_wait();
            }
            self.opening = Some(std::mem::take(block));
            self.is_paused = true;
        }
    }

    /// Reads on until `block` has enough rows from `start` for this `depth`, and returns their end.
    fn read_rows(
        &mut self,
        block: &mut Block,
        start: usize,
        framing: Framing,
        stop: &mut Stop,
        depth: Depth,
        settings: &ReadSettings,
    ) -> usize {
        let mut end = start;
        let mut rows = 0;
        let mut search = framing.end_search();
        while rows < depth.rows() && end - start < settings.opening_size {
            let rest = &block.text()[end..];
            if let Some(length) = search(rest) {
                end += length;
                rows += 1;
                search = framing.end_search();
                continue;
            }
            // A long record is read outside the run's budget here, so only if its fields are wanted.
            let is_wanted = depth > Depth::Format && rest.len() <= settings.rules.max_record_size;
            let more = settings.opening_size.max(rest.len() / 4);
            match stop {
                Stop::Full if is_wanted => {}
                Stop::Paused if is_wanted => self.source.wait(None),
                _ => return block.text().len(),
            }
            *stop = block.read_more(&mut self.source, more);
        }
        end
    }
}
