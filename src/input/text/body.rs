//! Reads a text whose layout is known, one block after another.

use std::sync::Arc;

use crate::error::Error;
use crate::input::Label;
use crate::input::reader::{ReadContext, Reader};
use crate::ordered::{Follower, Start};
use crate::syntax::lines::count_line_ends;
use crate::text::parse::{self, Dialect};
use crate::text::source::{Answers, Block, Blocks, Claims, Limits, Source, Stop};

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
    let has_large_window = source.has_large_window();
    let mut blocks = Blocks::new(source, dialect.layout.framing(), limits);
    blocks.answers = answers;
    context.status.stats = blocks.first(context.block, stop, &|bytes| scheduler.reserve(bytes));
    let claims = Claims::new(blocks);
    let body = Body { label, dialect: Arc::clone(&dialect), has_large_window, claims };
    Box::new(body).pass_on(context);
    parse_block(dialect, context)
}

/// The rest of a text whose layout is known.
struct Body<'a> {
    label: Label,
    dialect: Arc<Dialect>,
    has_large_window: bool,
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
            return parse_block(dialect, context);
        }
        context.status.stats = claim.read(context.block, reserve);
        let keeps_rest = self.pass_on(context) == Some(Start::OnThisThread);
        // No budget counts a block that waits, so one that has grown stays here.
        let has_grown = context.block.text().len() > context.settings.block_size;
        if keeps_rest && !has_grown && scheduler.is_short_of_tasks() {
            leave_block(Follower::HandedOver, std::mem::take(context.block), dialect, context);
            return Ok(());
        }
        parse_block(dialect, context)
    }
}

impl<'a> Body<'a> {
    /// Adds the task of reading on after the `context`'s block, if more follows.
    fn pass_on(self: Box<Self>, context: &ReadContext<'_, 'a>) -> Option<Start> {
        let stats = &context.status.stats;
        let start = if stats.is_last || stats.is_past_end {
            return None;
        } else if stats.is_paused {
            // The next read may block.
            Start::WhenOldest
        } else if self.has_large_window {
            // A decoder is up to twice as slow if its window moves from one core to another.
            Start::OnThisThread
        } else {
            Start::Early
        };
        context.scheduler.add(Follower::Rest(start), self);
        Some(start)
    }
}

pub(super) fn parse_block(dialect: Arc<Dialect>, context: &mut ReadContext) -> Result<(), Error> {
    if context.settings.parses
        && let Some(rest) = parse::fill(context.batch, context.block, &dialect)
    {
        leave_block(Follower::Overflow, rest, dialect, context);
    }
    Ok(())
}

fn leave_block(follower: Follower, block: Block, dialect: Arc<Dialect>, context: &mut ReadContext) {
    context.leave_to(follower, |context| {
        *context.block = block;
        parse_block(dialect, context)
    });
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
