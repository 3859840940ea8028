//! Looks at the first records of a text before the run, and keeps them for it.

use std::sync::Arc;

use super::UnsniffedText;
use super::opening::NoLayout;
use super::pause::JSONL;
use crate::batch::{Batch, Schema};
use crate::error::Error;
use crate::input::reader::OpenInput;
use crate::input::{Depth, Preview, ReadSettings, Survey};
use crate::syntax::framing::Framing;
use crate::syntax::lines::{lines, without_end_mark};
use crate::text::layout::Guess;
use crate::text::parse::{Dialect, OpeningTraits, fill};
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
        let (layout, body) = loop {
            match self.guess(settings, &|_| true) {
                Ok(Guess { layout, body, .. }) => break (layout, body),
                Err(NoLayout::Failed(error)) => return Err(error),
                Err(NoLayout::Paused) => {}
            }
            if lines(&self.text()[..self.ready_length(settings)]).count() >= depth.rows() {
                self.is_paused = false;
                break (JSONL, 0);
            }
            if self.is_note_due() {
                on_wait();
            }
        };
        let is_blank =
            self.stop == Stop::End && without_end_mark(self.text()).trim_ascii().is_empty();
        let mut dialect =
            self.dialect(layout, OpeningTraits::default(), settings, &Arc::new(Schema::open()))?;
        dialect.rules = dialect.rules.for_trial();
        let mut start = body;
        let mut answers = self.open_answers(&dialect.layout, settings)?;
        let (sample, is_empty) = loop {
            let end = self.read_rows(start, dialect.layout.framing(), depth, settings);
            let is_last = self.stop == Stop::End && end == self.text().len();
            let text = &self.text()[start..end];
            let mut block = Block::whole(if is_last { without_end_mark(text) } else { text });
            block.is_first = start == body;
            block.ending = if is_last { Ending::EndOfInput } else { Ending::MoreFollows };
            if let Some(answers) = &mut answers {
                let ends = Framing::CountedSets.boundaries(&self.text()[start..]);
                answers
                    .give(&mut block, ends.take_while(|&length| length <= text.len()).count())?;
            }
            let mut sample = Batch::default();
            fill(&mut sample, &block, &dialect);
            // Records that will be skipped say nothing about the columns.
            let is_void = sample.rows() == 0
                && !sample.ends_run()
                && (sample.bad.is_empty() || settings.rules.skip_bad);
            if !is_void || is_last || end == start || depth == Depth::Format || end > MOST_PREVIEWED
            {
                break (sample, is_void && is_last);
            }
            start = end;
        };

        let Dialect { binding, rules, layout, .. } = &dialect;
        let tiles = &rules.wanted.tiles.text;
        let mut survey = Survey::of_input(binding, tiles, None);
        survey.join(Survey::of_batch(&sample, &self.label.name, settings, depth));
        if sample.rows() == 0 {
            survey.add_constants(binding, &self.label.name, settings);
        }
        Ok(Preview {
            format: (!is_blank).then(|| layout.nearest_format()),
            compression: self.source.wrapping().compression,
            is_empty,
            other_cells: layout.other_cells(),
            columns: some_of(layout.names()),
            survey: if is_blank { Survey::default() } else { survey },
            is_mostly_good: sample.rows() >= sample.bad.len().max(1),
        })
    }
}

impl UnsniffedText<'_> {
    /// Reads on until there are enough rows from `start` for this `depth`, and returns their end.
    fn read_rows(
        &mut self,
        start: usize,
        framing: Framing,
        depth: Depth,
        settings: &ReadSettings,
    ) -> usize {
        let mut end = start;
        let mut rows = 0;
        let mut search = framing.end_search();
        while rows < depth.rows() && end - start < settings.opening_size {
            let rest = &self.text()[end..];
            if let Some(length) = search(rest) {
                end += length;
                rows += 1;
                search = framing.end_search();
                continue;
            }
            // This is outside the run's budget, so a long record is read only for its fields.
            let is_wanted = depth > Depth::Format && rest.len() <= settings.rules.max_record_size;
            if !is_wanted || matches!(self.stop, Stop::End | Stop::Failed) {
                return self.text().len();
            }
            self.wait_and_read(self.text().len() + settings.opening_size.max(rest.len() / 4));
        }
        end
    }
}
