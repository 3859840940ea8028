//! What a thread does with one batch of an input: read it, solve it, and encode the results.

use std::marker::PhantomData;
use std::mem::swap;
use std::sync::Arc;

use super::plan::{Plan, Product};
use super::probe::Stage;
use super::scored::{ScoredBatch, Total};
use super::sink::{Begin, Sink, Wants};
use super::summary::Summary;
use crate::batch::{NumberedBatch, Position};
use crate::data_set::Input;
use crate::game::Solver;
use crate::input::Survey;
use crate::input::reader::{InputStatus, ReadContext, Task};
use crate::ordered::{Follower, Job, Order, Scheduler, Threads, Worked};
use crate::output::{Rows, encode_rejects};
use crate::text::source::Block;

/// Reads the `inputs` side by side, and hands their batches to their sinks in this `order`.
/// `before` is what came before the first of them.
pub(super) fn run<'i>(
    threads: &Threads,
    inputs: impl Iterator<Item = Input<'i>> + Send,
    order: Order,
    before: Total,
    begin: Begin,
) {
    let tasks = inputs.enumerate().map(|(number, input)| {
        let start = input.start();
        (ScoreTask::Begin(number, Box::new(input)), start)
    });
    let job = ScoreJob { begin, inputs: PhantomData };
    threads.map(&job, tasks, before, order, |Delivery { sink, scored }| {
        let wants = sink.take().filter(|sink| sink.is_open()).map(|sink| sink.take(scored));
        scored.results.clear();
        scored.rejects.clear();
        wants == Some(Wants::EndOfRun)
    });
}

struct ScoreJob<'b, 's, 'i> {
    begin: Begin<'b, 's>,
    inputs: PhantomData<fn() -> Task<'i>>,
}

enum ScoreTask<'s, 'i> {
    Begin(usize, Box<Input<'i>>),
    Read(Arc<Sink<'s>>, Task<'i>),
}

#[derive(Default)]
struct Delivery<'s> {
    sink: Option<Arc<Sink<'s>>>,
    scored: ScoredBatch,
}

#[derive(Default)]
struct Scratch {
    block: Block,
    solver: Solver,
    /// Lent to each batch, so that one which waits to be written holds no tiles.
    tiles: Vec<u32>,
}

impl<'s, 'i> Job for ScoreJob<'_, 's, 'i> {
    type Task = ScoreTask<'s, 'i>;
    type Scratch = Scratch;
    type Output = Delivery<'s>;
    type Total = Total;

    fn work(
        &self,
        task: Self::Task,
        scratch: &mut Scratch,
        Delivery { sink, scored }: &mut Delivery<'s>,
        scheduler: &dyn Scheduler<Self::Task>,
    ) -> Worked<Total> {
        let (found, reader): (_, Task) = match task {
            ScoreTask::Begin(number, mut input) => ((self.begin)(number, &mut input), input),
            ScoreTask::Read(sink, reader) => (Some(sink), reader),
        };
        *sink = found.filter(|sink| sink.is_open());
        let Some(sink) = sink else {
            return Worked { share: Total::default(), needs_total: false };
        };
        let plan = &sink.plan;

        swap(&mut scored.batch.tiles.items, &mut scratch.tiles);
        read(plan, reader, &mut scratch.block, scored, &ReaderScheduler { scheduler, sink });
        scored.first_tile = scored.batch.tiles.items.first().copied();
        scored.plays.clear();
        if plan.last_stage >= Stage::Solve {
            let tiles = &scored.batch.tiles;
            scratch.solver.solve_batch(&tiles.items, &tiles.offsets, &mut scored.plays);
        }
        scored.summary = Summary::of(&scored.batch, &scored.plays, &plan.settings.rules.wanted);
        let needs_total = needs_position(plan, scored);
        if !needs_total {
            make_product(plan, scored, Position::default());
        }
        let is_needed_later =
            matches!(plan.product, Product::Sets) || needs_total && needs_tiles(plan);
        if !is_needed_later {
            swap(&mut scored.batch.tiles.items, &mut scratch.tiles);
        }
        Worked { share: scored.share(), needs_total }
    }

    fn add(total: &mut Total, share: Total) {
        total.add(share);
    }

    fn finish(&self, Delivery { sink, scored }: &mut Delivery, before: Total) {
        if let Some(sink) = sink {
            make_product(&sink.plan, scored, before.position);
        }
    }

    fn follow_up(&self, delivery: &mut Delivery) {
        delivery.scored.results.do_deferred();
    }

    fn weight(delivery: &Delivery) -> usize {
        delivery.scored.weight()
    }
}

fn read<'i>(
    plan: &Plan,
    reader: Task<'i>,
    block: &mut Block,
    scored: &mut ScoredBatch,
    scheduler: &dyn Scheduler<Task<'i>>,
) {
    let ScoredBatch { status, batch, .. } = scored;
    batch.clear();
    *status = InputStatus::default();
    let Plan { settings, schema, .. } = plan;
    if let Err(error) =
        reader.read(&mut ReadContext { settings, schema, scheduler, block, batch, status })
    {
        status.stats.failure = Some(error);
    }
}

/// Whether the product shows lines or numbers, which depend on all the earlier batches.
fn needs_position(plan: &Plan, scored: &ScoredBatch) -> bool {
    plan.rejects.is_some() && !scored.batch.bad.is_empty()
        || !scored.plays.is_empty()
            && plan.encoding().is_some_and(|encoding| encoding.table.needs_position(&scored.batch))
}

/// Whether the product is made from the tiles, and not only from their plays.
fn needs_tiles(plan: &Plan) -> bool {
    let keeps_fields = plan.schema.is_open || !plan.schema.columns.is_empty();
    keeps_fields || plan.encoding().is_some_and(|encoding| encoding.table.needs_tiles())
}

fn make_product(plan: &Plan, scored: &mut ScoredBatch, before: Position) {
    let ScoredBatch { status, batch, plays, results, rejects, survey, .. } = scored;
    let file = &status.label.name;
    if let Some(compression) = plan.rejects {
        encode_rejects(NumberedBatch { batch, file, before }, &mut rejects.bytes);
        rejects.seal(compression);
    }
    match &plan.product {
        Product::Survey(depth) => *survey = Survey::of_batch(batch, file, &plan.settings, *depth),
        Product::Rows(encoding) if plan.last_stage == Stage::Write && !plays.is_empty() => {
            match encoding.encoder.encode(Rows { batch, plays, file, before }, results) {
                Ok(()) => results.text.seal(encoding.compression),
                Err(misfit) => batch.misfit = Some(misfit),
            }
        }
        _ => {}
    }
    batch.stored = None;
}

/// Gives each task that a reader adds the sink of that reader.
struct ReaderScheduler<'r, 's, 'i> {
    scheduler: &'r dyn Scheduler<ScoreTask<'s, 'i>>,
    sink: &'r Arc<Sink<'s>>,
}

impl<'i> Scheduler<Task<'i>> for ReaderScheduler<'_, '_, 'i> {
    fn add(&self, follower: Follower, task: Task<'i>) {
        self.scheduler.add(follower, ScoreTask::Read(Arc::clone(self.sink), task));
    }

    fn is_short_of_tasks(&self) -> bool {
        self.scheduler.is_short_of_tasks()
    }

    fn reserve(&self, bytes: usize) -> bool {
        self.scheduler.reserve(bytes)
    }
}
