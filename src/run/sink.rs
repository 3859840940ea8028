//! Where the batches of an input go.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::plan::Plan;
use super::scored::ScoredBatch;
use crate::data_set::Input;

/// One input has one sink, which it may share with others.
pub(super) trait Sink: Send + Sync {
    fn plan(&self) -> &Plan;

    /// Once it wants no more, the rest of its input is dropped, and the run goes on.
    fn wants_more(&self) -> bool {
        true
    }

    /// Takes the next batch. A break ends the whole run.
    fn take(&self, scored: &mut ScoredBatch) -> ControlFlow<()>;
}

/// Finds the sink of the input that has this number, on a worker. An input may have none.
pub(super) type Begin<'b, 's> =
    &'b (dyn Fn(usize, &mut Input) -> Option<Arc<dyn Sink + 's>> + Sync);
