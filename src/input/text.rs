//! Reads a text up to the point where its layout is known.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::answers;
use super::label::Label;
use super::opening::{NoLayout, OpeningReader};
use super::preview::Preview;
use super::reader::{OpenInput, Opened, ReadContext, Reader};
use super::settings::ReadSettings;
use super::survey::{Depth, Survey};
use super::text_body::{parse_block, read_body};
use crate::batch::{Cell, Schema};
use crate::error::Error;
use crate::fault::Notice;
use crate::format::Compression;
use crate::ordered::Start;
use crate::syntax::framing::{EndSearch, Framing};
use crate::syntax::lines::{count_line_ends, lines, without_end_mark};
use crate::syntax::total::possible_total;
use crate::text::layout::{Guess, JsonLayout, Layout, OPENING_ROWS, Opening, certain_lines};
use crate::text::parse::{
    Dialect, OpeningTraits, Records, check_opening, missing_key, try_records,
};
use crate::text::source::{Block, Ending, Reserve, Source, Stop};
use crate::wording::some_of;

const JSONL: Layout = Layout::Json(JsonLayout::Lines);

/// A preview keeps what it reads, so it looks no further than this for a good record.
const MOST_PREVIEWED: usize = 64 << 20;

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

    /// Whether it is now time to say why nothing has come of this `text`.
    fn is_note_due(&mut self, text: &[u8]) -> bool {
        self.served == 0
            && !text.is_empty()
            && self.note_at.take_if(|at| *at <= Instant::now()).is_some()
    }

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
        let mut search = EndSearch::new(framing);
        while rows < depth.rows() && end - start < settings.opening_size {
            let rest = &block.text()[end..];
            if let Some(length) = search.resume(rest) {
                end += length;
                rows += 1;
                search = EndSearch::new(framing);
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

    /// Reads the lines of a paused pipe that can only be JSONL, and keeps all that it has sent, to
    /// try again when it has sent more.
    fn pause(mut self: Box<Self>, context: &mut ReadContext<'_, 'a>) -> Result<(), Error> {
        let opening = std::mem::take(context.block);
        let ready = self.ready_length(opening.text(), context.settings);
        context.status.stats.is_paused = true;
        let guess = Guess { layout: JSONL, body: 0, titles: 0..0, notice: None };
        let checked = self.check_rows(&opening.text()[..ready], false, &guess, context.settings);
        // Until the opening is complete, a later line may change what its numbers mean.
        let traits = match lines(&opening.text()[..ready]).nth(OPENING_ROWS - 1) {
            Some(_) => Some(checked?),
            None => checked.ok().filter(|traits| !traits.allows_points),
        };
        if let Some(traits) = traits.filter(|_| ready > self.served) {
            context.status.has_single_tiles = traits.has_single_tiles;
            if self.served == 0 {
                context.status.opened = Some(self.opened(&JSONL, None));
                context.batch.lines = self.skipped;
            }
            *context.block = Block::whole(&opening.text()[self.served..ready]);
            context.block.ending = Ending::MoreFollows;
            self.served = ready;
            parse_block(&self.dialect(JSONL, traits, context.settings, context.schema)?, context);
        }
        context.status.is_awaited = self.is_note_due(opening.text());
        self.opening = Some(opening);
        self.is_paused = true;
        context.scheduler.pass_on(self, Start::WhenOldest);
        Ok(())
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

    /// How much of the `text` so far will be read in the same way whatever follows it.
    fn ready_length(&self, text: &[u8], settings: &ReadSettings) -> usize {
        let whole_lines = &text[..Framing::Lines.last_boundary(text).unwrap_or(0)];
        let certain = &text[..certain_lines(whole_lines, &settings.hints(&self.label))];
        let ready = &text[..possible_total(certain, Framing::Lines).unwrap_or(certain.len())];
        let must_wait = self.served == 0
            && missing_key(ready, &JSONL, &self.label.rules(&settings.rules)).is_some();
        if must_wait { 0 } else { ready.len() }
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
        read_body(self.label, self.source, dialect, stop, context);
        Ok(())
    }
}
