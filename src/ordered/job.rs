//! What a map works on, and what that work can ask of it.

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
    fn add(_total: &mut Self::Total, _share: Self::Total) {}

    /// Completes an output that has asked for the total of those `before` it.
    fn finish(&self, _output: &mut Self::Output, _before: Self::Total) {}

    /// Does what emitting an output has left to do, while the next is being emitted.
    fn follow_up(&self, _output: &mut Self::Output) {}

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
    /// Early, and on the thread that adds it, whose cache holds its state. That thread lets others
    /// have it only if it would otherwise wait, or if it adds another such task.
    OnThisThread,
}

/// A task that a running one adds. It may add one of each kind, and their outputs follow its own in
/// this order.
#[derive(Clone, Copy)]
pub(crate) enum Follower {
    /// What did not fit in this task's output. That task may in turn add only an overflow.
    Overflow,
    /// Work that this task leaves to another thread. That task may in turn add only an overflow.
    HandedOver,
    /// The rest of this section of the input.
    Rest(Start),
    /// The next section of the input, such as a row group. A section may add it once.
    Section,
}

/// What a running task can ask for.
pub(crate) trait Scheduler<Task> {
    fn add(&self, follower: Follower, task: Task);

    /// Whether threads that have no task of their own may soon have none to start.
    fn is_short_of_tasks(&self) -> bool;

    /// Waits until the task may hold this many bytes. It returns `false` if the map has stopped.
    fn reserve(&self, bytes: usize) -> bool;
}

/// Which outputs must keep their order.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    Whole,
    /// Only those of each input. Several inputs are then emitted at once, each with its own total.
    PerInput,
}
