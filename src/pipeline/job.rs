//! What a thread does with one piece of an input: read it, solve it, and encode the results.

use std::marker::PhantomData;
use std::mem::swap;
use std::sync::Arc;

use super::plan::{Learnt, Plan};
use super::probe::Stage;
use super::summary::Summary;
use crate::game::{Play, Solver};
use crate::input::{InputStatus, ReadContext, Task};
use crate::layout::OPENING_ROWS;
use crate::ordered::{Job, Scheduler, Worked};
use crate::output::{Encoded, EncodedText, Scored, encode_rejects};
use crate::record::{Batch, Field, NumberedBatch, Position};
use crate::source::Block;

pub(super) struct ScoreJob<'p, 'a> {
    plan: &'p Plan,
    inputs: PhantomData<fn() -> Task<'a>>,
}

#[derive(Default)]
pub(super) struct Scratch {
    block: Block,
    solver: Solver,
    /// Lent to each batch, so that a piece which waits for its turn holds no tiles.
    tiles: Vec<u32>,
}

#[derive(Default)]
pub(super) struct ScoredBatch {
    pub status: InputStatus,
    /// The columns that its opening suggests.
    learnt: Option<Arc<Learnt>>,
    pub batch: Batch,
    pub plays: Vec<Play>,
    /// The first tile of each of the first sets, since the batch does not keep its tiles.
    pub first_tiles: Vec<u32>,
    pub summary: Summary,
    pub results: Encoded,
    pub rejects: EncodedText,
}

impl ScoredBatch {
    pub fn scored(&self, before: Position) -> Scored<'_> {
        Scored {
            numbered: NumberedBatch { batch: &self.batch, file: &self.status.label.name, before },
            plays: &self.plays,
        }
    }

    pub fn share(&self) -> Total {
        let position = Position { records: self.batch.count(), lines: self.batch.lines };
        Total { position, ends_input: self.status.stats.is_last, learnt: self.learnt.clone() }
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
    type Task = Task<'a>;
    type Scratch = Scratch;
    type Output = ScoredBatch;
    type Total = Total;

    fn work(
        &self,
        task: Task<'a>,
        scratch: &mut Scratch,
        piece: &mut ScoredBatch,
        scheduler: &dyn Scheduler<Task<'a>>,
    ) -> Worked<Total> {
        let ScoredBatch { status, batch, plays, first_tiles, learnt, .. } = piece;
        let borrows_tiles = self.plan.encoder.is_some();
        if borrows_tiles {
            swap(&mut batch.tiles, &mut scratch.tiles);
        }
        batch.clear();
        *status = InputStatus::default();
        let context = &mut ReadContext {
            settings: &self.plan.settings,
            scheduler,
            block: &mut scratch.block,
            batch,
            status,
        };
        if let Err(error) = task.read(context) {
            status.stats.failure = Some(error);
        }
        status.label.supply(batch, &self.plan.settings.rules.wanted);
        *learnt = self.plan.learn(status);
        first_tiles.clear();
        first_tiles
            .extend(batch.records.iter().take(OPENING_ROWS).map(|record| batch.tiles(record)[0]));
        plays.clear();
        if self.plan.last_stage >= Stage::Solve {
            plays.extend(
                batch.records.iter().map(|record| scratch.solver.solve_valid(batch.tiles(record))),
            );
        }
        if borrows_tiles {
            swap(&mut batch.tiles, &mut scratch.tiles);
        }
        let needs_total = self.plan.learns_columns || self.shows_position(&piece.batch);
        if !needs_total {
            self.finish(piece, Total::default());
        }
        Worked { share: piece.share(), needs_total }
    }

    fn add(total: &mut Total, share: Total) {
        total.add(share);
    }

    fn finish(&self, piece: &mut ScoredBatch, before: Total) {
        let ScoredBatch { status, batch, plays, summary, results, rejects, learnt, .. } = piece;
        let learnt = before.learnt.as_ref().or(learnt.as_ref());
        if let Some(carried) = learnt.and_then(|learnt| learnt.carried.as_ref()) {
            carried.arrange(batch);
        }
        let columns = learnt.map_or(&self.plan.columns, |learnt| &learnt.columns);
        let scored = Scored {
            numbered: NumberedBatch { batch, file: &status.label.name, before: before.position },
            plays,
        };
        *summary = Summary::of(scored);
        if let Some(encoder) = self
            .plan
            .encoder
            .as_ref()
            .filter(|_| self.plan.last_stage == Stage::Write && !plays.is_empty())
        {
            encoder.encode(columns, scored.rows(), Some(scored.numbered), results, |_| {});
            encoder.seal(results);
        }
        if let Some(compression) = self.plan.rejects {
            encode_rejects(scored.numbered, compression, rejects);
        }
    }

    fn weight(piece: &ScoredBatch) -> usize {
        let plays = piece.plays.capacity() * size_of::<Play>();
        size_of::<ScoredBatch>()
            + piece.batch.weight()
            + plays
            + piece.results.weight()
            + piece.rejects.weight()
    }
}
