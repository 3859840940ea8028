//! What the ordered map asks of the work that it shares out.

/// Work that comes in tasks, such as files, each of which gives outputs one after another.
pub(crate) trait Job: Sync {
    type Task: Send;
    /// The buffers that one thread reuses.
    type Scratch: Default;
    /// A result on its way out. Pieces are reused.
    type Output: Default + Send;
    /// What a output may need to know about all earlier ones, such as how many records they held.
    type Total: Clone + Default + Send;

    /// Makes the task's next output. If more follow, it passes the task on as early as it can.
    fn work(
        &self,
        task: Self::Task,
        scratch: &mut Self::Scratch,
        output: &mut Self::Output,
        turn: &dyn Scheduler<Self::Task>,
    ) -> Worked<Self::Total>;

    /// Adds one output's share to the total. It is called in order.
    fn add(total: &mut Self::Total, share: Self::Total);

    /// Completes a output. `before` is right only if the output asked for it.
    fn finish(&self, output: &mut Self::Output, before: Self::Total);

    /// About how many bytes a output holds.
    fn weight(output: &Self::Output) -> usize;
}

pub(crate) struct Worked<Total> {
    pub share: Total,
    /// The output is set aside until the total of all earlier ones is known.
    pub needs_total: bool,
}

/// When a task may start.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Start {
    Early,
    /// Once all earlier outputs are out, since reading a pipe may block and cannot be undone.
    InTurn,
}

/// What a thread can do while it works on a output.
pub(crate) trait Scheduler<Task> {
    /// Lets another thread start on the task's next output.
    fn pass_on(&self, rest: Task);

    /// Adds a task whose outputs follow all of this one's. A task may do so once.
    #[cfg_attr(not(feature = "parquet"), allow(dead_code))]
    fn start_beside(&self, task: Task);

    /// Waits until the output may hold this many bytes. It returns `false` if the map has stopped.
    fn reserve(&self, bytes: usize) -> bool;
}
