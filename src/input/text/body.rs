//! Reads a text whose layout is known, one block after another.

use std::sync::Arc;

use crate::error::Error;
use crate::input::Label;
use crate::input::reader::{ReadContext, Reader};
use crate::ordered::{Follower, Start};
use crate::syntax::lines::count_line_ends;
use crate::text::parse::{self, Dialect};
use crate::text::source::{Answers, Blocks, Claims, Limits, ReadStats, Source, Stop};

/// Fills the first batch, and passes on the rest. The context's block holds all that has been read
/// since the first record, up to `stop`.
pub(super) fn read_body<'a>(
    label: Label,
    source: Source<'a>,
    answers: Option<Answers>,
    dialect: Arc<Dialect>,
    stop: Stop,
    context: &mut ReadContext<'_, 'a>,
) -> Result<(), Error> {
    let scheduler = context.scheduler;
    let limits = Limits {
        block_size: block_size(context.block.text()).min(context.settings.block_size),
        max_record_size: context.settings.rules.max_record_size,
    };
    let mut blocks = Blocks::new(source, dialect.layout.framing(), limits);
    blocks.answers = answers;
    context.status.stats = blocks.first(context.block, stop, &|bytes| scheduler.reserve(bytes));
    if !context.status.stats.is_last {
        let body = Body { label, dialect: Arc::clone(&dialect), claims: Claims::new(blocks) };
        scheduler.add(Follower::Rest(next_start(&context.status.stats)), Box::new(body));
    }
    parse_block(dialect, context)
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
        let reserve = &|bytes| scheduler.reserve(bytes);
        if claim.is_in_mid_file() {
            scheduler.add(Follower::Rest(Start::Early), self);
            context.status.stats = claim.read(context.block, reserve);
        } else {
            context.status.stats = claim.read(context.block, reserve);
            let stats = &context.status.stats;
            if !stats.is_last && !stats.is_past_end {
                scheduler.add(Follower::Rest(next_start(stats)), self);
            }
        }
        parse_block(dialect, context)
    }
}

/// After a pause, the next read may block.
fn next_start(stats: &ReadStats) -> Start {
    if stats.is_paused { Start::WhenOldest } else { Start::Early }
}

pub(super) fn parse_block(dialect: Arc<Dialect>, context: &mut ReadContext) -> Result<(), Error> {
    if context.settings.parses
        && let Some(rest) = parse::fill(context.batch, context.block, &dialect)
    {
        context.overflow(|context| {
            *context.block = rest;
            parse_block(dialect, context)
        });
    }
    Ok(())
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
