//! What a thread does with one piece of an input: read it, solve it, and encode the results.

use std::marker::PhantomData;
use std::mem::swap;

use super::probe::Stage;
use super::summary::Summary;
use crate::game::{Play, Solver};
use crate::input::{Lane, News, Settings, Visit};
use crate::layout::OPENING_ROWS;
use crate::ordered::{Job, Turn, Worked};
use crate::output::{Compression, Encoder, Packet, ResultColumns, Scored, encode_rejects};
use crate::record::{Batch, Field, Placed, Position};
use crate::source::Block;

/// What is the same for every piece of a run.
pub(super) struct Plan {
    pub settings: Settings,
    pub columns: ResultColumns,
    /// Without one, the output takes the records themselves.
    pub encoder: Option<Encoder>,
    pub rejects: Option<Compression>,
    pub last_stage: Stage,
}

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
    pub batch: Batch,
    pub plays: Vec<Play>,
    /// The first tile of each of the first sets, since the batch does not keep its tiles.
    pub first_tiles: Vec<u32>,
    pub summary: Summary,
    pub results: Packet,
    pub rejects: Packet,
}

impl Piece {
    pub fn scored(&self, before: Position) -> Scored<'_> {
        Scored {
            placed: Placed { batch: &self.batch, file: &self.news.file, before },
            plays: &self.plays,
        }
    }

    pub fn share(&self) -> Total {
        let position = Position { records: self.batch.count(), lines: self.batch.lines };
        Total { position, ends_input: self.news.cut.is_last }
    }
}

#[derive(Clone, Default)]
pub(super) struct Total {
    pub position: Position,
    ends_input: bool,
}

impl Total {
    pub fn add(&mut self, share: Self) {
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
        let Piece { news, batch, plays, first_tiles, .. } = piece;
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
        Worked { share: piece.share(), needs_total: self.shows_position(&piece.batch) }
    }

    fn add(total: &mut Total, share: Total) {
        total.add(share);
    }

    fn finish(&self, piece: &mut Piece, before: Total) {
        let Piece { news, batch, plays, summary, results, rejects, .. } = piece;
        let scored =
            Scored { placed: Placed { batch, file: &news.file, before: before.position }, plays };
        *summary = Summary::of(scored);
        if let Some(encoder) =
            self.plan.encoder.as_ref().filter(|_| self.plan.last_stage == Stage::Write)
        {
            encoder.encode(&self.plan.columns, scored.rows(), results, |_| {});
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
