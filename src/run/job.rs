//! What a thread does with one batch of an input: read it, solve it, and encode the results.

use std::marker::PhantomData;
use std::mem::swap;

use super::Stage;
use super::plan::Plan;
use super::summary::Summary;
use crate::batch::{Batch, NumberedBatch, Position};
use crate::format::Format;
use crate::game::{Play, Solver};
use crate::input::{InputStatus, ReadContext, Task};
use crate::ordered::{Job, Scheduler, Worked};
use crate::output::{EncodeError, Encoded, Scored, encode_rejects};
use crate::text::source::Block;

pub(super) struct ScoreJob<'p, 'a> {
    plan: &'p Plan,
    inputs: PhantomData<fn() -> Task<'a>>,
}

#[derive(Default)]
pub(super) struct Scratch {
    block: Block,
    solver: Solver,
    /// Lent to each batch, so that one which waits to be written holds no tiles.
    tiles: Vec<u32>,
}

#[derive(Default)]
pub(super) struct ScoredBatch {
    pub status: InputStatus,
    pub batch: Batch,
    pub plays: Vec<Play>,
    pub summary: Summary,
    pub results: Encoded,
    pub rejects: Encoded,
}

impl ScoredBatch {
    pub fn numbered(&self, before: Position) -> NumberedBatch<'_> {
        NumberedBatch { batch: &self.batch, file: &self.status.label.name, before }
    }

    pub fn share(&self) -> Total {
        let position = Position { records: self.batch.count(), lines: self.batch.lines };
        Total { position, ends_input: self.status.stats.is_last }
    }
}

#[derive(Clone, Copy, Default)]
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

    /// Puts the kept fields in the order of the output's columns.
    fn arrange(&self, batch: &mut Batch, status: &mut InputStatus) {
        if let Err(error) = status.label.supply(batch, &self.plan.settings.rules.wanted) {
            batch.clear();
            status.stats.failure = Some(error);
            status.parquet = None;
        }
        if let Some(carried) = &self.plan.carried {
            if let Some(columns) = &mut status.parquet {
                columns.arrange(&carried.places(&batch.headings), carried.names.len());
            }
            carried.arrange(batch);
        }
        if self.plan.file.format != Format::Jsonl {
            batch.notices.retain(|(_, notice)| !notice.concerns_only_json());
        }
    }

    /// Encodes the results and the rejects. It returns `false` if they need what came `before`.
    fn encode(&self, scored: &mut ScoredBatch, before: Option<Position>) -> bool {
        let ScoredBatch { status, batch, plays, results, rejects, .. } = scored;
        let file = &status.label.name;
        if let Some(compression) = self.plan.rejects.filter(|_| !batch.bad.is_empty()) {
            let Some(before) = before else { return false };
            encode_rejects(NumberedBatch { batch, file, before }, rejects);
            rejects.text.seal(compression);
        }
        if let Some(encoder) = &self.plan.encoder
            && self.plan.last_stage == Stage::Write
            && !plays.is_empty()
        {
            match encoder.encode(
                Scored { batch, plays, file, before, parquet: status.parquet.as_ref() },
                results,
            ) {
                Ok(()) => results.text.seal(self.plan.file.compression),
                Err(EncodeError::NeedsPosition) => {
                    results.clear();
                    return false;
                }
                Err(EncodeError::Failed(error)) => status.stats.failure = Some(error),
            }
        }
        status.parquet = None;
        // These cells grow as rows times columns, and the emitter reads only those of `--keep`.
        if self.plan.carried.is_some() {
            batch.drop_kept();
        }
        true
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
        scored: &mut ScoredBatch,
        scheduler: &dyn Scheduler<Task<'a>>,
    ) -> Worked<Total> {
        let ScoredBatch { status, batch, plays, summary, .. } = scored;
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
        self.arrange(batch, status);
        plays.clear();
        if self.plan.last_stage >= Stage::Solve {
            scratch.solver.solve_batch(
                &batch.tiles,
                &batch.records,
                |record| record.tiles.clone(),
                plays,
            );
        }
        *summary = Summary::of(batch, plays, self.plan.settings.rules.wanted.check);
        if borrows_tiles {
            swap(&mut batch.tiles, &mut scratch.tiles);
        }
        Worked { needs_total: !self.encode(scored, None), share: scored.share() }
    }

    fn add(total: &mut Total, share: Total) {
        total.add(share);
    }

    fn finish(&self, scored: &mut ScoredBatch, before: Total) {
        self.encode(scored, Some(before.position));
    }

    fn weight(scored: &ScoredBatch) -> usize {
        let ScoredBatch { status, batch, plays, results, rejects, .. } = scored;
        let columns = status.parquet.as_ref().map_or(0, |columns| columns.weight());
        size_of::<ScoredBatch>()
            + batch.weight()
            + plays.capacity() * size_of::<Play>()
            + columns
            + results.weight()
            + rejects.weight()
    }
}
