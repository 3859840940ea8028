//! Reads a text up to the point where its layout is known.

mod answers;
mod body;
mod opening;
mod pause;
mod preview;

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::batch::{Cell, Schema};
use crate::error::Error;
use crate::fault::Notice;
use crate::format::Compression;
use crate::input::reader::{Opened, ReadContext, Reader};
use crate::input::{Label, ReadSettings};
use crate::syntax::lines::count_line_ends;
use crate::text::layout::{Guess, Layout, Opening};
use crate::text::parse::{Dialect, OpeningTraits, check_opening};
use crate::text::source::{Block, Reserve, Source, Stop};
use body::read_body;
use opening::{NoLayout, OpeningReader};

/// How long a pipe may pause in its opening before the user is told why nothing comes.
const QUIET_WAIT: Duration = Duration::from_millis(500);

/// A text whose layout is not known yet.
pub(crate) struct UnsniffedText<'a> {
    label: Label,
    source: Source<'a>,
    /// What has been read so far, after a preview or a pause.
    opening: Option<Block>,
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
        Self { label, source, opening: None, is_paused: false, skipped: 0, served: 0, note_at }
    }

    /// Reads on into `block`, and returns the layout with the reason why reading stopped.
    fn guess(
        &mut self,
        block: &mut Block,
        settings: &ReadSettings,
        reserve: Reserve,
    ) -> Result<(Guess<Layout>, Stop), NoLayout> {
        match self.opening.take() {
            Some(opening) => *block = opening,
            None => block.clear(),
        }
        if std::mem::take(&mut self.is_paused) {
            self.source.wait(self.note_at.filter(|_| self.served == 0 && !block.text().is_empty()));
        }
        let rules = &self.label.rules(&settings.rules);
        let hints = &settings.hints(&self.label);
        let Self { source, skipped, .. } = self;
        let mut opening = OpeningReader {
            source,
            skipped,
            block,
            settings,
            hints,
            rules,
            reserve,
            stop: Stop::Full,
        };
        opening.guess().map(|guess| (guess, opening.stop))
    }

    /// Refuses the opening `text` if its records raise a doubt.
    fn check_rows(
        &self,
        text: &[u8],
        is_whole: bool,
        guess: &Guess<Layout>,
        settings: &ReadSettings,
    ) -> Result<OpeningTraits, Error> {
        let length = text.len().min(guess.body + settings.opening_size);
        let is_whole = is_whole && length < guess.body + settings.opening_size;
        let opening = Opening {
            text: &text[..length],
            is_whole,
            skipped: self.skipped,
            ..Opening::default()
        };
        check_opening(
            &opening,
            guess.titles.clone(),
            guess.body,
            &guess.layout,
            &self.label.rules(&settings.rules),
        )
        .map_err(|(line, doubt)| doubt.refusal(&self.label.name, Some(self.skipped + line + 1)))
    }

    fn dialect(
        &self,
        layout: Layout,
        traits: OpeningTraits,
        settings: &ReadSettings,
        schema: &Arc<Schema>,
    ) -> Result<Arc<Dialect>, Error> {
        let mut rules = self.label.rules(&settings.rules).into_owned();
        rules.tiles.doubts_points &= !traits.allows_points;
        let answers = match layout {
            Layout::Judge => answers::read(&self.label, &rules.wanted)?,
            _ => None,
        };
        // A short row ends in empty cells, where a JSON record just lacks a key.
        let absent = if matches!(layout, Layout::Csv(_)) { Cell::Blank } else { Cell::Missing };
        let own = layout.headings(&rules.wanted, answers.is_some());
        Ok(Arc::new(Dialect {
            binding: self.label.bind(schema, &rules.wanted, &own, absent)?,
            layout,
            rules,
            is_transcoded: self.source.wrapping().encoding.is_some(),
            answers,
        }))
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
        let (guess, stop) = match self.guess(context.block, settings, reserve) {
            Ok(guess) => guess,
            Err(NoLayout::Failed(error)) => return Err(error),
            Err(NoLayout::Paused) => return self.pause(context),
        };
        let traits = self.check_rows(context.block.text(), stop == Stop::End, &guess, settings)?;
        context.status.has_single_tiles = traits.has_single_tiles;
        let Guess { layout, body, notice, .. } = guess;
        if self.served == 0 {
            let text = context.block.text();
            let lines_above = |offset| self.skipped + count_line_ends(&text[..offset]);
            context.batch.lines = lines_above(body);
            let notice = notice.map(|at| (Some(lines_above(at.offset) + 1), at.what));
            let is_blank = stop == Stop::End && text.trim_ascii().is_empty();
            context.status.opened = (!is_blank).then(|| self.opened(&layout, notice));
        }

        context.block.drop_first(body.max(self.served));
        let dialect = self.dialect(layout, traits, settings, context.schema)?;
        read_body(self.label, self.source, dialect, stop, context)
    }
}
