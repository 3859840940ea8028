//! Where the batches of an input go.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::plan::Plan;
use super::scored::ScoredBatch;
use crate::data_set::Input;

/// What a sink wants after it has taken a batch.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wants {
    MoreBatches,
    /// The rest of its input is dropped, and the run goes on.
    NextInput,
    EndOfRun,
}

type Take<'s> = Box<dyn FnMut(&Plan, &mut ScoredBatch) -> Wants + Send + 's>;

/// One input has one sink, which it may share with others.
pub(super) struct Sink<'s> {
    pub plan: Plan,
    take: Mutex<Take<'s>>,
    has_ended: AtomicBool,
}

impl<'s> Sink<'s> {
    /// A sink that hands each batch to `take`, in order.
    pub fn new(
        plan: Plan,
        take: impl FnMut(&Plan, &mut ScoredBatch) -> Wants + Send + 's,
    ) -> Arc<Self> {
        Arc::new(Self { plan, take: Mutex::new(Box::new(take)), has_ended: AtomicBool::new(false) })
    }

    pub fn is_open(&self) -> bool {
        !self.has_ended.load(Relaxed)
    }

    pub fn take(&self, scored: &mut ScoredBatch) -> Wants {
        let wants = self.take.lock()(&self.plan, scored);
        self.has_ended.store(wants != Wants::MoreBatches, Relaxed);
        wants
    }
}

/// Finds the sink of the input that has this number, on a worker. An input may have none.
pub(super) type Begin<'b, 's> = &'b (dyn Fn(usize, &mut Input) -> Option<Arc<Sink<'s>>> + Sync);
