//! Reads CSV and JSON: first the opening, and then one block after another.

use std::sync::Arc;

use super::opening::{Halt, OpeningReader};
use super::reader::{Opened, Reader, Visit};
use crate::error::Error;
use crate::layout::{Guess, Layout};
use crate::parse::{self, Dialect};
use crate::source::{Blocks, Claims, Limits, Source, Stop};
use crate::syntax::lines::count_line_ends;

/// A text whose layout is not known yet.
pub(super) struct Unopened<'a> {
    source: Source<'a>,
    skipped: u64,
}

impl<'a> Unopened<'a> {
    pub fn new(source: Source<'a>) -> Self {
        Self { source, skipped: 0 }
    }

    /// Hands back what a pipe has sent so far, to try again when it has sent more.
    fn wait(mut self: Box<Self>, visit: &mut Visit<'_, 'a>) {
        visit.block.keep(0, &mut self.source);
        visit.news.cut.is_paused = true;
        visit.turn.pass_on(self);
    }
}

impl<'a> Reader<'a> for Unopened<'a> {
    fn read(mut self: Box<Self>, visit: &mut Visit<'_, 'a>) -> Result<(), Error> {
        let (settings, turn) = (visit.settings, visit.turn);
        let hold = &|bytes| turn.hold(bytes);
        visit.news.file = Arc::clone(&self.source.name);
        visit.block.clear();
        let Self { source, skipped } = &mut *self;
        let mut opening =
            OpeningReader { source, skipped, block: visit.block, settings, hold, stop: Stop::Full };
        let Guess { layout, body, doubts } = match opening.guess() {
            Ok(guess) => guess,
            Err(Halt::Failed(error)) => return Err(error),
            Err(Halt::Paused) => {
                self.wait(visit);
                return Ok(());
            }
        };
        let doubts =
            doubts.into_iter().map(|at| (opening.lines_above(at.offset) + 1, at.what)).collect();
        visit.batch.lines = opening.lines_above(body);
        let stop = opening.stop;
        let is_empty = stop == Stop::End && visit.block.text().trim_ascii().is_empty();
        visit.news.opened = (!is_empty).then(|| opened(&layout, &self.source, doubts));

        visit.block.drop_first(body);
        let block_size = block_size(visit.block.text()).min(settings.block_size);
        let limits = Limits { block_size, max_record_size: settings.rules.max_record_size };
        let dialect = Arc::new(dialect(layout, &self.source));
        let mut blocks = Blocks::new(self.source, dialect.layout.framing(), limits);
        visit.news.cut = blocks.first(visit.block, stop, hold);
        if !visit.news.cut.is_last {
            let (name, dialect) = (Arc::clone(&visit.news.file), Arc::clone(&dialect));
            turn.pass_on(Box::new(Body { name, dialect, claims: Claims::new(blocks) }));
        }
        parse_block(&dialect, visit);
        Ok(())
    }
}

/// The rest of a text whose layout is known.
struct Body<'a> {
    name: Arc<str>,
    dialect: Arc<Dialect>,
    claims: Claims<'a>,
}

impl<'a> Reader<'a> for Body<'a> {
    fn read(mut self: Box<Self>, visit: &mut Visit<'_, 'a>) -> Result<(), Error> {
        let (dialect, claim, turn) = (Arc::clone(&self.dialect), self.claims.next(), visit.turn);
        visit.news.file = Arc::clone(&self.name);
        let mut rest = Some(self);
        if let Some(rest) = rest.take_if(|_| claim.is_in_mid_file()) {
            turn.pass_on(rest);
        }
        visit.news.cut = claim.read(visit.block, &|bytes| turn.hold(bytes));
        if let Some(rest) = rest.filter(|_| !visit.news.cut.is_last && !visit.news.cut.is_past_end)
        {
            turn.pass_on(rest);
        }
        parse_block(&dialect, visit);
        Ok(())
    }
}

fn parse_block(dialect: &Dialect, visit: &mut Visit) {
    if visit.settings.parses {
        parse::fill(visit.batch, visit.block, dialect, &visit.settings.rules, &|bytes| {
            visit.turn.hold(bytes)
        });
    }
}

fn dialect(layout: Layout, source: &Source) -> Dialect {
    Dialect { layout, is_transcoded: source.wrapping().encoding.is_some() }
}

fn opened(layout: &Layout, source: &Source, doubts: Vec<(u64, crate::record::Doubt)>) -> Opened {
    let wrapping = source.wrapping();
    let wrappers = [wrapping.encoding.map(|encoding| encoding.name()), wrapping.compression];
    let description =
        wrappers.iter().flatten().fold(layout.to_string(), |so_far, name| so_far + ", " + name);
    Opened { description, may_have_expected: layout.may_have_expected(), doubts }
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
