//! Reads CSV and JSON: first the opening, and then one block after another.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::label::Label;
use super::opening::{NoLayout, OpeningReader};
use super::reader::{Opened, ReadContext, Reader};
use super::settings::Settings;
use crate::error::Error;
use crate::layout::{Guess, JsonLayout, Layout, OPENING_ROWS, certain_lines};
use crate::ordered::Start;
use crate::parse::{self, Dialect, missing_key, opening_headings};
use crate::record::Doubt;
use crate::source::{Block, Blocks, Claims, Limits, ReadStats, Source, Stop};
use crate::syntax::framing::Framing;
use crate::syntax::lines::{count_line_ends, lines};

/// How long a pipe may pause in its opening before the user is told why nothing comes.
const QUIET_WAIT: Duration = Duration::from_millis(500);

/// A text whose layout is not known yet.
pub(super) struct Unopened<'a> {
    label: Label,
    source: Source<'a>,
    /// What a pipe had sent when it paused.
    opening: Option<Block>,
    /// Lines dropped from before the opening.
    skipped: u64,
    /// The bytes of the opening that were read as JSONL while a pipe paused.
    served: usize,
    /// When to say that the opening is awaited, unless that has been said.
    note_at: Option<Instant>,
}

impl<'a> Unopened<'a> {
    pub fn new(label: Label, source: Source<'a>) -> Self {
        Self {
            label,
            source,
            opening: None,
            skipped: 0,
            served: 0,
            note_at: Some(Instant::now() + QUIET_WAIT),
        }
    }

    /// Reads the lines of a paused pipe that can only be JSONL, and keeps all that it has
    /// sent, to try again when it has sent more.
    fn pause(mut self: Box<Self>, context: &mut ReadContext<'_, 'a>) {
        let (text, layout) = (context.block.text(), Layout::Json(JsonLayout::Lines));
        let ready = &text[..self.ready_length(text, context.settings)];
        if ready.len() > self.served {
            if self.served == 0 {
                context.status.opened =
                    Some(self.opened(&layout, ready, Vec::new(), context.settings));
                context.batch.lines = self.skipped;
            }
            let block = Block::whole(&ready[std::mem::replace(&mut self.served, ready.len())..]);
            parse::fill(
                context.batch,
                &block,
                &self.dialect(layout),
                &context.settings.rules,
                &|_| true,
            );
        } else if self.served == 0 && !text.is_empty() {
            context.status.is_awaited = self.note_at.take_if(|at| *at <= Instant::now()).is_some();
        }
        self.opening = Some(std::mem::take(context.block));
        context.status.stats.is_paused = true;
        context.scheduler.pass_on(self, Start::WhenOldest);
    }

    /// How much of the `text` so far will be read in the same way whatever follows it.
    fn ready_length(&self, text: &[u8], settings: &Settings) -> usize {
        let whole_lines = &text[..Framing::Lines.last_boundary(text).unwrap_or(0)];
        let ready = &text[..certain_lines(whole_lines, &settings.hints)];
        let must_wait = self.served == 0
            && (self.skipped < settings.skip_lines
                || settings.wants_headings() && lines(ready).count() < OPENING_ROWS
                || missing_key(ready, &Layout::Json(JsonLayout::Lines), &settings.rules).is_some());
        if must_wait { 0 } else { ready.len() }
    }

    fn dialect(&self, layout: Layout) -> Dialect {
        Dialect { layout, is_transcoded: self.source.wrapping().encoding.is_some() }
    }

    fn opened(
        &self,
        layout: &Layout,
        body: &[u8],
        doubts: Vec<(u64, Doubt)>,
        settings: &Settings,
    ) -> Opened {
        let wrapping = self.source.wrapping();
        let wrappers = [wrapping.encoding.map(|encoding| encoding.name()), wrapping.compression];
        Opened {
            description: wrappers
                .iter()
                .flatten()
                .fold(layout.to_string(), |so_far, name| so_far + ", " + name),
            types: Default::default(),
            may_have_expected: layout.may_have_expected(),
            doubts,
            headings: settings
                .wants_headings()
                .then(|| opening_headings(body, layout, &settings.rules)),
        }
    }
}

impl<'a> Reader<'a> for Unopened<'a> {
    fn read(mut self: Box<Self>, context: &mut ReadContext<'_, 'a>) -> Result<(), Error> {
        let (settings, scheduler) = (context.settings, context.scheduler);
        let reserve = &|bytes| scheduler.reserve(bytes);
        context.status.label = self.label.clone();
        context.block.clear();
        if let Some(opening) = self.opening.take() {
            let has_note = self.served == 0 && !opening.text().is_empty();
            self.source.wait(self.note_at.filter(|_| has_note));
            *context.block = opening;
        }
        let wanted = &self.label.wanted(&settings.rules.wanted);
        let Self { source, skipped, served, .. } = &mut *self;
        let mut opening = OpeningReader {
            source,
            skipped,
            block: context.block,
            settings,
            wanted,
            reserve,
            stop: Stop::Full,
        };
        let Guess { layout, body, doubts } = match opening.guess() {
            Ok(guess) => guess,
            Err(NoLayout::Failed(error)) => return Err(error),
            Err(NoLayout::Paused) => {
                self.pause(context);
                return Ok(());
            }
        };
        let doubts =
            doubts.into_iter().map(|at| (opening.lines_above(at.offset) + 1, at.what)).collect();
        if *served == 0 {
            context.batch.lines = opening.lines_above(body);
        }
        let (stop, text) = (opening.stop, context.block.text());
        if self.served == 0 && !(stop == Stop::End && text.trim_ascii().is_empty()) {
            context.status.opened = Some(self.opened(&layout, &text[body..], doubts, settings));
        }

        context.block.drop_first(body.max(self.served));
        let block_size = block_size(context.block.text()).min(settings.block_size);
        let limits = Limits { block_size, max_record_size: settings.rules.max_record_size };
        let dialect = Arc::new(self.dialect(layout));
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
        let (dialect, claim, scheduler) =
            (Arc::clone(&self.dialect), self.claims.next(), context.scheduler);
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

fn parse_block(dialect: &Dialect, context: &mut ReadContext) {
    if context.settings.parses {
        parse::fill(context.batch, context.block, dialect, &context.settings.rules, &|bytes| {
            context.scheduler.reserve(bytes)
        });
    }
}

/// Memory goes with the records in a block as well as its bytes, so short lines get small blocks.
fn block_size(body: &[u8]) -> usize {
    const LINES: usize = 4096;
    const SMALLEST: usize = 32 << 10;
    match body.first_chunk::<SMALLEST>() {
        Some(start) => (SMALLEST * LINES / (count_line_ends(start) as usize + 1)).max(SMALLEST),
        None => SMALLEST,
    }
}
