//! What a thread does with one piece of an input: read it, solve it, and encode the results.

use std::marker::PhantomData;
use std::mem::swap;
use std::sync::Arc;

use super::plan::{Learnt, Plan};
use super::probe::Stage;
use super::summary::Summary;
use crate::game::{Play, Solver};
use crate::input::{Lane, News, Visit};
use crate::layout::OPENING_ROWS;
use crate::ordered::{Job, Turn, Worked};
use crate::output::{Encoded, Packet, Scored, encode_rejects};
use crate::record::{Batch, Field, Placed, Position};
use crate::source::Block;

pub(super) struct ScoreJob<'p, 'a> {
    plan: &'p Plan,
    inputs: PhantomData<fn() -> Lane<'a>>,
}

#[derive(Default)]
pub(super) struct Desk {
    block: Block,
    solver: Solver,
    /// Lent to each batch, so that a piece which waits for its turn holds no tiles.
    tiles: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Piece {
    pub news: News,
    /// The columns that its opening suggests.
    learnt: Option<Arc<Learnt>>,
    pub batch: Batch,
    pub plays: Vec<Play>,
    /// The first tile of each of the first sets, since the batch does not keep its tiles.
    pub first_tiles: Vec<u32>,
    pub summary: Summary,
    pub results: Encoded,
    pub rejects: Packet,
}

impl Piece {
    pub fn scored(&self, before: Position) -> Scored<'_> {
        Scored {
            placed: Placed { batch: &self.batch, file: &self.news.label.name, before },
            plays: &self.plays,
        }
    }

    pub fn share(&self) -> Total {
        let position = Position { records: self.batch.count(), lines: self.batch.lines };
        Total { position, ends_input: self.news.cut.is_last, learnt: self.learnt.clone() }
    }
}

#[derive(Clone, Default)]
pub(super) struct Total {
    pub position: Position,
    ends_input: bool,
    /// The columns that the first opening gave.
    pub learnt: Option<Arc<Learnt>>,
}

impl Total {
    pub fn add(&mut self, share: Self) {
        self.learnt = self.learnt.take().or(share.learnt);
        let Position { records, lines } = &mut self.position;
        *records += share.position.records;
        *lines = if share.ends_input { 0 } else { *lines + share.position.lines };
    }
}

impl<'p> ScoreJob<'p, '_> {
    pub fn new(plan: &'p Plan) -> Self {
        Self { plan, inputs: PhantomData }
    }

    /// Whether the encoded rows show the number or the line of any record.
    fn shows_position(&self, batch: &Batch) -> bool {
        self.plan.columns.source
            || self.plan.rejects.is_some() && !batch.bad.is_empty()
            || batch.records.iter().any(|record| matches!(record.id, Field::Missing))
    }
}

impl<'a> Job for ScoreJob<'_, 'a> {
    type Lane = Lane<'a>;
    type Desk = Desk;
    type Piece = Piece;
    type Total = Total;

    fn work(
        &self,
        lane: Lane<'a>,
        desk: &mut Desk,
        piece: &mut Piece,
        turn: &dyn Turn<Lane<'a>>,
    ) -> Worked<Total> {
        let Piece { news, batch, plays, first_tiles, learnt, .. } = piece;
        let borrows_tiles = self.plan.encoder.is_some();
        if borrows_tiles {
            swap(&mut batch.tiles, &mut desk.tiles);
        }
        batch.clear();
        *news = News::default();
        let visit =
            &mut Visit { settings: &self.plan.settings, turn, block: &mut desk.block, batch, news };
        if let Err(error) = lane.read(visit) {
            news.cut.failure = Some(error);
        }
        news.label.supply(batch, &self.plan.settings.rules.wanted);
        *learnt = self.plan.learn(news);
        first_tiles.clear();
        first_tiles
            .extend(batch.records.iter().take(OPENING_ROWS).map(|record| batch.tiles(record)[0]));
        plays.clear();
        if self.plan.last_stage >= Stage::Solve {
            plays.extend(
                batch.records.iter().map(|record| desk.solver.solve_valid(batch.tiles(record))),
            );
        }
        if borrows_tiles {
            swap(&mut batch.tiles, &mut desk.tiles);
        }
        Worked {
            share: piece.share(),
            needs_total: self.plan.learns_columns || self.shows_position(&piece.batch),
        }
    }

    fn add(total: &mut Total, share: Total) {
        total.add(share);
    }

    fn finish(&self, piece: &mut Piece, before: Total) {
        let Piece { news, batch, plays, summary, results, rejects, learnt, .. } = piece;
        let learnt = before.learnt.as_ref().or(learnt.as_ref());
        if let Some(carried) = learnt.and_then(|learnt| learnt.carried.as_ref()) {
            carried.arrange(batch);
        }
        let columns = learnt.map_or(&self.plan.columns, |learnt| &learnt.columns);
        let scored = Scored {
            placed: Placed { batch, file: &news.label.name, before: before.position },
            plays,
        };
        *summary = Summary::of(scored);
        if let Some(encoder) = self
            .plan
            .encoder
            .as_ref()
            .filter(|_| self.plan.last_stage == Stage::Write && !plays.is_empty())
        {
            encoder.encode(columns, scored.rows(), Some(scored.placed), results, |_| {});
            encoder.seal(results);
        }
        if let Some(compression) = self.plan.rejects {
            encode_rejects(scored.placed, compression, rejects);
        }
    }

    fn weight(piece: &Piece) -> usize {
        let plays = piece.plays.capacity() * size_of::<Play>();
        size_of::<Piece>()
            + piece.batch.weight()
            + plays
            + piece.results.weight()
            + piece.rejects.weight()
    }
}
