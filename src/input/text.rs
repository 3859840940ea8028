//! Reads CSV and JSON: first the opening, and then one block after another.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::answers;
use super::label::Label;
use super::opening::{NoLayout, OpeningReader};
use super::preview::{Preview, keys_in};
use super::reader::{Opened, ReadContext, Reader};
use super::settings::Settings;
use crate::batch::{Heading, Notice};
use crate::error::{Error, Topic};
use crate::format::{Compression, Format};
use crate::ordered::Start;
use crate::text::layout::{Guess, JsonLayout, Layout, OPENING_ROWS, Opening, certain_lines};
use crate::text::parse::{self, Dialect, Judgement, first_records, judge_opening, missing_key};
use crate::text::source::{
    Block, Blocks, Claims, Ending, Limits, ReadStats, Reserve, Source, Stop,
};
use crate::text::syntax::framing::Framing;
use crate::text::syntax::lines::{count_line_ends, lines, without_end_mark};
use crate::text::syntax::total::possible_total;

const JSONL: Layout = Layout::Json(JsonLayout::Lines);

/// How long a pipe may pause in its opening before the user is told why nothing comes.
const QUIET_WAIT: Duration = Duration::from_millis(500);

/// A text whose layout is not known yet.
pub(super) struct Unopened<'a> {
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

impl<'a> Unopened<'a> {
    pub fn new(label: Label, source: Source<'a>) -> Self {
        let note_at = Some(Instant::now() + QUIET_WAIT);
        Self { label, source, opening: None, is_paused: false, skipped: 0, served: 0, note_at }
    }

    /// Reads on into `block`, and returns the layout with the reason why reading stopped.
    fn guess(
        &mut self,
        block: &mut Block,
        settings: &Settings,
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

    /// Reads the opening, and keeps it. JSONL from a pipe need send only `enough_lines`.
    pub fn preview(
        &mut self,
        settings: &Settings,
        enough_lines: usize,
        on_wait: &mut dyn FnMut(),
    ) -> Result<Preview, Error> {
        let mut block = Block::default();
        let (layout, body, stop) = loop {
            match self.guess(&mut block, settings, &|_| true) {
                Ok((Guess { layout, body, .. }, stop)) => {
                    break (layout, body..block.text().len(), stop);
                }
                Err(NoLayout::Failed(error)) => return Err(error),
                Err(NoLayout::Paused) => {}
            }
            let ready = self.ready_length(block.text(), settings);
            if lines(&block.text()[..ready]).count() >= enough_lines {
                break (JSONL, 0..ready, Stop::Paused);
            }
            if self.is_note_due(block.text()) {
                on_wait();
            }
            self.opening = Some(std::mem::take(&mut block));
            self.is_paused = true;
        };
        let body = &block.text()[body];
        let body = if stop == Stop::End { without_end_mark(body) } else { body };
        let sample = first_records(body, &layout, &self.label.rules(&settings.rules));
        let (format, headings) = match &layout {
            Layout::Json(_) => (Format::Jsonl, keys_in(&sample)),
            Layout::Csv(csv) if csv.style.delimiter == b'\t' => {
                (Format::Tsv, Arc::clone(&csv.headings))
            }
            Layout::Csv(csv) => (Format::Csv, Arc::clone(&csv.headings)),
            Layout::Judge => {
                let wanted = &settings.rules.wanted;
                let mut headings = (*sample.headings).clone();
                if wanted.keep_all && !wanted.check && answers::read(&self.label, wanted)?.is_some()
                {
                    headings.push(Heading::new(&wanted.expected.text));
                }
                (Format::Csv, Arc::new(headings))
            }
        };
        let is_empty =
            stop == Stop::End && sample.count() == 0 && lines(body).count() <= OPENING_ROWS;
        let is_blank = stop == Stop::End && block.text().trim_ascii().is_empty();
        let format = (!is_blank).then_some(format);
        let compression = self.source.wrapping().compression;
        let headings = if is_blank { Arc::default() } else { headings };
        self.opening = Some(block);
        Ok(Preview { compression, is_empty, headings, sample, ..Preview::new(&self.label, format) })
    }

    /// Reads the lines of a paused pipe that can only be JSONL, and keeps all that it has sent, to
    /// try again when it has sent more.
    fn pause(mut self: Box<Self>, context: &mut ReadContext<'_, 'a>) -> Result<(), Error> {
        let opening = std::mem::take(context.block);
        let ready = self.ready_length(opening.text(), context.settings);
        context.status.stats.is_paused = true;
        let guess = Guess { layout: JSONL, body: 0, titles: 0..0, notice: None };
        let judged = self.judge(&opening.text()[..ready], false, &guess, context.settings);
        // Until the opening is complete, a later line may change what its numbers mean.
        let judgement = match lines(&opening.text()[..ready]).nth(OPENING_ROWS - 1) {
            Some(_) => Some(judged?),
            None => judged.ok().filter(|judgement| !judgement.allows_points),
        };
        if let Some(judgement) = judgement.filter(|_| ready > self.served) {
            context.status.has_single_tiles = judgement.has_single_tiles;
            if self.served == 0 {
                context.status.opened = Some(self.opened(&JSONL, None));
                context.batch.lines = self.skipped;
            }
            *context.block = Block::whole(&opening.text()[self.served..ready]);
            context.block.ending = Ending::MoreFollows;
            self.served = ready;
            parse_block(&self.dialect(JSONL, judgement, context.settings)?, context);
        }
        context.status.is_awaited = self.is_note_due(opening.text());
        self.opening = Some(opening);
        self.is_paused = true;
        context.scheduler.pass_on(self, Start::WhenOldest);
        Ok(())
    }

    /// Refuses the opening `text` if its records raise a doubt.
    fn judge(
        &self,
        text: &[u8],
        is_whole: bool,
        guess: &Guess<Layout>,
        settings: &Settings,
    ) -> Result<Judgement, Error> {
        let length = text.len().min(guess.body + settings.opening_size);
        let is_whole = is_whole && length < guess.body + settings.opening_size;
        let opening = Opening {
            text: &text[..length],
            is_whole,
            skipped: self.skipped,
            ..Opening::default()
        };
        judge_opening(
            &opening,
            guess.titles.clone(),
            guess.body,
            &guess.layout,
            &self.label.rules(&settings.rules),
        )
        .map_err(|(line, doubt)| doubt.refusal(&self.label.name, Some(self.skipped + line + 1)))
    }

    /// How much of the `text` so far will be read in the same way whatever follows it.
    fn ready_length(&self, text: &[u8], settings: &Settings) -> usize {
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
        judgement: Judgement,
        settings: &Settings,
    ) -> Result<Arc<Dialect>, Error> {
        let mut rules = self.label.rules(&settings.rules).into_owned();
        rules.tiles.doubts_points &= !judgement.allows_points;
        let answers = match layout {
            Layout::Judge => answers::read(&self.label, &rules.wanted)?,
            _ => None,
        };
        Ok(Arc::new(Dialect {
            layout,
            rules,
            is_transcoded: self.source.wrapping().encoding.is_some(),
            added_size: settings.added_size(&self.label),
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
        let topic = match layout {
            Layout::Csv(csv) if csv.names.is_none() => Topic::WithoutHeader,
            Layout::Csv(csv) if csv.header.is_some() => Topic::WithHeader,
            _ => Topic::None,
        };
        Opened {
            description,
            topic,
            may_have_expected: layout.may_have_expected(),
            notice,
            other_cells: layout.other_cells(),
        }
    }
}

impl<'a> Reader<'a> for Unopened<'a> {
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
        let judgement = self.judge(context.block.text(), stop == Stop::End, &guess, settings)?;
        context.status.has_single_tiles = judgement.has_single_tiles;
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
        let block_size = block_size(context.block.text()).min(settings.block_size);
        let limits = Limits { block_size, max_record_size: settings.rules.max_record_size };
        let dialect = self.dialect(layout, judgement, settings)?;
        let mut blocks = Blocks::new(self.source, dialect.layout.framing(), limits);
        context.status.stats = blocks.first(context.block, stop, reserve);
        if !context.status.stats.is_last {
            let body = Body {
                label: self.label,
                dialect: Arc::clone(&dialect),
                claims: Claims::new(blocks),
            };
            scheduler.pass_on(Box::new(body), next_start(&context.status.stats));
        }
        parse_block(&dialect, context);
        Ok(())
    }
}

/// The rest of a text whose layout is known.
struct Body<'a> {
    label: Label,
    dialect: Arc<Dialect>,
    claims: Claims<'a>,
}

impl<'a> Reader<'a> for Body<'a> {
    fn read(mut self: Box<Self>, context: &mut ReadContext<'_, 'a>) -> Result<(), Error> {
        let dialect = Arc::clone(&self.dialect);
        let claim = self.claims.next();
        let scheduler = context.scheduler;
        context.status.label = self.label.clone();
        let mut rest = Some(self);
        if let Some(rest) = rest.take_if(|_| claim.is_in_mid_file()) {
            scheduler.pass_on(rest, Start::Early);
        }
        context.status.stats = claim.read(context.block, &|bytes| scheduler.reserve(bytes));
        if let Some(rest) =
            rest.filter(|_| !context.status.stats.is_last && !context.status.stats.is_past_end)
        {
            scheduler.pass_on(rest, next_start(&context.status.stats));
        }
        parse_block(&dialect, context);
        Ok(())
    }
}

/// After a pause, the next read may block.
fn next_start(stats: &ReadStats) -> Start {
    if stats.is_paused { Start::WhenOldest } else { Start::Early }
}

fn parse_block(dialect: &Arc<Dialect>, context: &mut ReadContext) {
    let ReadContext { settings, scheduler, block, batch, status } = context;
    if settings.parses
        && let Some(block) = parse::fill(batch, block, dialect)
    {
        // What ended the block comes after its last record.
        let stats = std::mem::take(&mut status.stats);
        scheduler.add_overflow(Box::new(Overflow {
            label: status.label.clone(),
            dialect: Arc::clone(dialect),
            block,
            stats,
        }));
    }
}

/// The part of a block that did not fit in its batch.
struct Overflow {
    label: Label,
    dialect: Arc<Dialect>,
    block: Block,
    stats: ReadStats,
}

impl<'a> Reader<'a> for Overflow {
    fn read(self: Box<Self>, context: &mut ReadContext<'_, 'a>) -> Result<(), Error> {
        context.status.label = self.label;
        context.status.stats = self.stats;
        *context.block = self.block;
        parse_block(&self.dialect, context);
        Ok(())
    }
}

/// Short lines get small blocks, so that a block's records and results stay in the cache too.
fn block_size(body: &[u8]) -> usize {
    const LINES: usize = 4096;
    const SMALLEST: usize = 32 << 10;
    match body.first_chunk::<SMALLEST>() {
        Some(start) => (SMALLEST * LINES / (count_line_ends(start) as usize + 1)).max(SMALLEST),
        None => SMALLEST,
    }
}
