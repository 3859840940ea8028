//! A parallel map that keeps its order and bounds its memory. It knows nothing about tiles.
//!
//! A *task* is work that has not started, such as the rest of a file. Running one makes one
//! *output*, and may add further tasks. Outputs are emitted in order. No thread only reads or only
//! writes: each runs a task, and then emits whatever is next.
//!
//! # The invariant
//!
//! **The oldest output always advances.** No limit applies to it, and if every other thread waits
//! for room, the last one goes on regardless, so that it is free to take the oldest. Every other
//! output waits only for older ones. So the map cannot deadlock.
//!
//! # The limits
//!
//! Each has a test in `queue.rs` or `threads.rs` that fails without it.
//!
//! | Limit | Reason |
//! |---|---|
//! | `BUDGET` | Outputs pile up behind a slow one, and must not fill the memory. |
//! | `LATER_BUDGET` | Later work must leave room, or the oldest file or block would get only one thread. |
//! | `MOST_IDLE_TASKS` | Each task that has been passed on may hold a file open. |
//! | `STARTS_PER_EMIT` | While the reader of the results stalls, working ahead gains nothing. |
//! | `SPARE_OUTPUTS` | Reused buffers are outside the budget, so a thread keeps only a few small ones. |
//! | `MOST_THREADS` | A mistyped `-j` must not exhaust the system. |

mod queue;
mod threads;

pub(crate) use threads::Threads;

/// The work that the map shares out.
pub(crate) trait Job: Sync {
    type Task: Send;
    /// The buffers that one thread reuses.
    type Scratch: Default;
    /// What one task makes. Outputs are reused.
    type Output: Default + Send;
    /// What an output may need to know about all earlier ones, such as how many records they held.
    type Total: Clone + Send;

    /// Runs a task. It hands any further work to the scheduler as early as it can.
    fn work(
        &self,
        task: Self::Task,
        scratch: &mut Self::Scratch,
        output: &mut Self::Output,
        scheduler: &dyn Scheduler<Self::Task>,
    ) -> Worked<Self::Total>;

    /// Adds one output's share to the total. It is called in order.
    fn add(total: &mut Self::Total, share: Self::Total);

    /// Completes an output that has asked for the total of those `before` it.
    fn finish(&self, output: &mut Self::Output, before: Self::Total);

    /// About how many bytes an output holds.
    fn weight(output: &Self::Output) -> usize;
}

pub(crate) struct Worked<Total> {
    pub share: Total,
    /// The output is set aside until [`Job::finish`] can be called.
    pub needs_total: bool,
}

/// When a task may start.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Start {
    Early,
    /// Only when all earlier outputs are emitted. Such a task may block, as reading a pipe does.
    WhenOldest,
}

/// What a running task can ask for. It may add one task of each kind, and their outputs follow its
/// own in the order of these methods.
pub(crate) trait Scheduler<Task> {
    /// Adds what did not fit in this task's output. That task may in turn add only an overflow.
    fn add_overflow(&self, task: Task);

    /// Adds the rest of this section of the input.
    fn pass_on(&self, rest: Task, start: Start);

    /// Adds the next section of the input, such as a row group. A section may do so once.
    fn add_section(&self, task: Task);

    /// Waits until the task may hold this many bytes. It returns `false` if the map has stopped.
    fn reserve(&self, bytes: usize) -> bool;
}
