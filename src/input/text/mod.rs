//! Reads a text up to the point where its layout is known.

mod body;
mod opening;
mod pause;
mod preview;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::batch::{Cell, Schema};
use crate::error::Error;
use crate::fault::Notice;
use crate::format::{Compression, answers_path};
use crate::input::reader::{Opened, ReadContext, Reader};
use crate::input::{Label, ReadSettings};
use crate::syntax::lines::count_line_ends;
use crate::text::layout::{Guess, Layout, Opening};
use crate::text::parse::{Dialect, OpeningTraits, check_opening};
use crate::text::source::{Answers, Block, Source, Stop};
use body::read_body;
use opening::NoLayout;

/// How long a pipe may pause in its opening before the user is told why nothing comes.
const QUIET_WAIT: Duration = Duration::from_millis(500);

/// A text whose layout is not known yet.
pub(crate) struct UnsniffedText<'a> {
    label: Label,
    source: Source<'a>,
    /// What has been read so far, and why reading stopped there.
    opening: Block,
    stop: Stop,
    /// The opening has paused before its layout was known.
    is_paused: bool,
    /// Lines dropped from before the opening.
    skipped: u64,
    /// The bytes of the opening that were read as JSONL while a pipe paused.
    served: usize,
    /// When to say that the opening is awaited, unless that has been said.
    note_at: Option<Instant>,
}

impl<'a> UnsniffedText<'a> {
    pub fn new(label: Label, source: Source<'a>) -> Self {
        let note_at = Some(Instant::now() + QUIET_WAIT);
        let (opening, stop) = (Block::default(), Stop::Full);
        Self { label, source, opening, stop, is_paused: false, skipped: 0, served: 0, note_at }
    }

    fn text(&self) -> &[u8] {
        self.opening.text()
    }

    /// The lines of the input before an offset into the opening.
    fn lines_above(&self, offset: usize) -> u64 {
        self.skipped + count_line_ends(&self.text()[..offset])
    }

    /// Refuses the first `length` bytes of the opening if their records raise a doubt.
    fn check_rows(
        &self,
        length: usize,
        guess: &Guess<Layout>,
        settings: &ReadSettings,
    ) -> Result<OpeningTraits, Error> {
        let opening = self.view(length, guess.body + settings.opening_size);
        let checked = check_opening(&opening, guess, &self.label.rules(&settings.rules));
        checked
            .map_err(|(line, doubt)| doubt.refusal(&self.label.name, Some(self.skipped + line + 1)))
    }

    /// The first `length` bytes of the opening, but no more than `most`.
    fn view(&self, length: usize, most: usize) -> Opening<'_> {
        let text = &self.text()[..length.min(most)];
        let is_whole = self.stop == Stop::End && length == self.text().len() && length < most;
        let is_transcoded = self.source.wrapping().encoding.is_some();
        Opening { text, is_whole, skipped: self.skipped, is_transcoded }
    }

    fn dialect(
        &self,
        layout: Layout,
        traits: OpeningTraits,
        settings: &ReadSettings,
        schema: &Arc<Schema>,
    ) -> Result<Dialect, Error> {
        let mut rules = self.label.rules(&settings.rules).into_owned();
        rules.tiles.doubts_points &= !traits.allows_points;
        let has_answers = self.answers_path(&layout, settings).is_some();
        // A short row ends in empty cells, where a JSON record just lacks a key.
        let absent = if matches!(layout, Layout::Csv(_)) { Cell::Blank } else { Cell::Missing };
        let own = layout.headings(&rules.wanted, has_answers);
        Ok(Dialect {
            binding: self.label.bind(schema, &rules.wanted, &own, absent)?,
            layout,
            rules,
            is_transcoded: self.source.wrapping().encoding.is_some(),
        })
    }

    /// The file with the expected scores of a judge's sets, if there is one and the run reads it.
    fn answers_path(&self, layout: &Layout, settings: &ReadSettings) -> Option<PathBuf> {
        if !matches!(layout, Layout::Judge) || !settings.rules.wanted.reads_expected() {
            return None;
        }
        answers_path(self.label.path.as_deref()?)
    }

    fn open_answers(
        &self,
        layout: &Layout,
        settings: &ReadSettings,
    ) -> Result<Option<Answers>, Error> {
        self.answers_path(layout, settings).map(|path| Answers::open(&path)).transpose()
    }

    fn opened(&self, layout: &Layout, notice: Option<(Option<u64>, Notice)>) -> Opened {
        let wrapping = self.source.wrapping();
        let compression =
            (wrapping.compression != Compression::None).then(|| wrapping.compression.to_string());
        let wrappers = [wrapping.encoding.map(|encoding| encoding.name()), compression.as_deref()];
        let description =
            wrappers.iter().flatten().fold(layout.to_string(), |so_far, name| so_far + ", " + name);
        Opened {
            description,
            is_compressed: compression.is_some(),
            may_have_expected: layout.may_have_expected(),
            notice,
            other_cells: layout.other_cells(),
        }
    }
}

impl<'a> Reader<'a> for UnsniffedText<'a> {
    fn read(mut self: Box<Self>, context: &mut ReadContext<'_, 'a>) -> Result<(), Error> {
        let settings = context.settings;
        let scheduler = context.scheduler;
        let reserve = &|bytes| scheduler.reserve(bytes);
        context.status.label = self.label.clone();
        if self.text().is_empty() {
            // The thread's buffer has been cleared once, which counts among many small files.
            std::mem::swap(&mut self.opening, context.block);
            self.opening.clear();
        }
        let guess = match self.guess(settings, reserve) {
            Ok(guess) => guess,
            Err(NoLayout::Failed(error)) => return Err(error),
            Err(NoLayout::Paused) => return self.pause(context),
        };
        let traits = self.check_rows(self.text().len(), &guess, settings)?;
        context.status.has_single_tiles = traits.has_single_tiles;
        let Guess { layout, body, notice, .. } = guess;
        if self.served == 0 {
            context.batch.lines = self.lines_above(body);
            let notice = notice.map(|at| (Some(self.lines_above(at.offset) + 1), at.what));
            let is_blank = self.stop == Stop::End && self.text().trim_ascii().is_empty();
            context.status.opened = (!is_blank).then(|| self.opened(&layout, notice));
        }
        let answers = self.open_answers(&layout, settings)?;
        let dialect = self.dialect(layout, traits, settings, context.schema)?;
        *context.block = self.opening;
        context.block.drop_first(body.max(self.served));
        read_body(self.label, self.source, answers, dialect.into(), self.stop, context)
    }
}
