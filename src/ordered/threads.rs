//! The threads of a map, which take their steps from one queue.

use std::cell::{Cell, RefCell};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::thread::{self, JoinHandle};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::allocator::keep_freed_blocks;
use super::job::{Follower, Job, Order, Scheduler, Start};
use super::queue::{BUDGET, Key, OwnTask, Queue, Step};
use crate::error::Error;

const MOST_THREADS: usize = 1024;

pub(crate) struct Threads {
    /// With one thread there is none, and the caller does the work.
    pool: Option<rayon::ThreadPool>,
    /// The bytes that each thread keeps for its follow-ups.
    kept_by_each: usize,
    /// Dropped after the pool, which only tells its threads to end.
    _ended: JoinOnDrop,
}

impl Threads {
    /// By default, there are as many as the cores available.
    pub fn new(count: Option<NonZeroUsize>) -> Result<Self, Error> {
        if count.is_some_and(|count| count.get() > MOST_THREADS) {
            return Err(Error::Usage(format!("the most threads allowed is {MOST_THREADS}")));
        }
        let count =
            count.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        keep_freed_blocks(count);
        let mut handles = JoinOnDrop(Vec::new());
        if count == 1 {
            return Ok(Self { pool: None, kept_by_each: 0, _ended: handles });
        }
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(count)
            .spawn_handler(|worker| {
                thread::Builder::new().spawn(|| worker.run()).map(|handle| handles.0.push(handle))
            })
            .build()
            .map_err(|error| Error::Threads(std::io::Error::other(error)))?;
        Ok(Self { pool: Some(pool), kept_by_each: 0, _ended: handles })
    }

    /// Counts these `bytes` in the budget for each thread.
    pub fn keeping(self, bytes: usize) -> Self {
        Self { kept_by_each: bytes, ..self }
    }

    /// Works through `inputs` side by side, and hands the outputs to `emit` in order, until it
    /// breaks off. `total` is what came before the first.
    pub fn map_in_order<J: Job, B: Send>(
        &self,
        job: &J,
        inputs: impl Iterator<Item = (J::Task, Start)> + Send,
        total: J::Total,
        mut emit: impl FnMut(&mut J::Output) -> ControlFlow<B> + Send,
    ) -> ControlFlow<B> {
        let mut outcome = ControlFlow::Continue(());
        let emit = Mutex::new(|output: &mut J::Output| {
            outcome = emit(output);
            outcome.is_break()
        });
        self.map(job, inputs, total, Order::Whole, |output| emit.lock()(output));
        outcome
    }

    /// Works on the tasks, and emits their outputs in this `order`. `emit` returns whether to stop.
    pub fn map<J: Job>(
        &self,
        job: &J,
        inputs: impl Iterator<Item = (J::Task, Start)> + Send,
        total: J::Total,
        order: Order,
        emit: impl Fn(&mut J::Output) -> bool + Sync,
    ) {
        let threads = self.pool.as_ref().map_or(1, rayon::ThreadPool::current_num_threads);
        let mut queue = Queue::new(inputs, total, order, threads);
        queue.set_aside(self.kept_by_each);
        let shared = Shared {
            queue: Mutex::new(queue),
            step_is_free: Condvar::new(),
            room_is_free: Condvar::new(),
            most_kept: BUDGET / threads,
        };
        let serve = || shared.serve(job, &emit);
        match &self.pool {
            Some(pool) => _ = pool.broadcast(|_| serve()),
            None => serve(),
        }
    }
}

struct Shared<'a, J: Job> {
    queue: Mutex<Queue<'a, J>>,
    step_is_free: Condvar,
    room_is_free: Condvar,
    /// A thread lets go of buffers that have grown past this.
    most_kept: usize,
}

impl<J: Job> Shared<'_, J> {
    /// One thread's life. `emit` returns whether to stop.
    fn serve(&self, job: &J, emit: impl Fn(&mut J::Output) -> bool) {
        let _stop = StopOnDrop(self);
        let mut scratch = J::Scratch::default();
        let mut own = RefCell::new(OwnTask::nothing());
        let mut queue = self.queue.lock();
        while !queue.is_over() {
            let Some((key, step)) = queue.next_step(own.get_mut()) else {
                self.step_is_free.wait(&mut queue);
                continue;
            };
            self.wake_another(&queue);
            match step {
                Step::Work(task) => {
                    let mut output = queue.take_spare();
                    let scheduler =
                        TaskScheduler { shared: self, key, own: &own, most_held: Cell::new(0) };
                    let worked = MutexGuard::unlocked(&mut queue, || {
                        let worked = job.work(task, &mut scratch, &mut output, &scheduler);
                        if scheduler.most_held.get() > self.most_kept {
                            scratch = J::Scratch::default();
                        }
                        worked
                    });
                    queue.worked(key, output, worked);
                }
                Step::Finish(mut output, before) => {
                    MutexGuard::unlocked(&mut queue, || job.finish(&mut output, before));
                    queue.finished(key, output);
                }
                Step::Emit(mut output) => {
                    let stops = MutexGuard::unlocked(&mut queue, || emit(&mut output));
                    queue.is_stopped |= stops;
                    let weight = J::weight(&output);
                    queue.emitted(key, weight);
                    self.wake_another(&queue);
                    self.room_is_free.notify_all();
                    MutexGuard::unlocked(&mut queue, || job.follow_up(&mut output));
                    queue.keep_spare(output, weight);
                }
            }
            self.room_is_free.notify_all();
        }
    }

    fn wake_another(&self, queue: &Queue<J>) {
        if queue.has_step() {
            self.step_is_free.notify_one();
        }
    }
}

struct TaskScheduler<'s, 'a, J: Job> {
    shared: &'s Shared<'a, J>,
    key: Key,
    own: &'s RefCell<OwnTask<J>>,
    most_held: Cell<usize>,
}

impl<J: Job> Scheduler<J::Task> for TaskScheduler<'_, '_, J> {
    fn add(&self, follower: Follower, task: J::Task) {
        let key = self.key;
        let (key, start) = match follower {
            Follower::Overflow => (Key { overflow: key.overflow + 1, ..key }, Start::Early),
            Follower::HandedOver => (Key { pass: key.pass + 1, ..key }, Start::Early),
            Follower::Rest(start) => (Key { pass: key.pass + 2, ..key }, start),
            Follower::Section => (Key { section: key.section + 1, pass: 0, ..key }, Start::Early),
        };
        let mut queue = self.shared.queue.lock();
        if start == Start::OnThisThread {
            queue.add_own_task(key, task, &mut self.own.borrow_mut());
        } else {
            queue.add_task(key, task, start);
        }
        self.shared.wake_another(&queue);
    }

    fn is_short_of_tasks(&self) -> bool {
        self.shared.queue.lock().is_short_of_tasks()
    }

    fn reserve(&self, bytes: usize) -> bool {
        self.most_held.set(self.most_held.get().max(bytes));
        let mut queue = self.shared.queue.lock();
        while !(queue.is_stopped || queue.has_room(self.key, bytes) || queue.needs_this_thread()) {
            self.shared.wake_another(&queue);
            queue.waiting_for_room += 1;
            self.shared.room_is_free.wait(&mut queue);
            queue.waiting_for_room -= 1;
        }
        queue.reserve(self.key, bytes);
        !queue.is_stopped
    }
}

/// Releases the other threads when one ends, whether the map is over or it has panicked.
struct StopOnDrop<'s, 'a, J: Job>(&'s Shared<'a, J>);

impl<J: Job> Drop for StopOnDrop<'_, '_, J> {
    fn drop(&mut self) {
        self.0.queue.lock().is_stopped = true;
        self.0.step_is_free.notify_all();
        self.0.room_is_free.notify_all();
    }
}

/// Keeps a run's threads from outliving it.
struct JoinOnDrop(Vec<JoinHandle<()>>);

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|handle| _ = handle.join());
    }
}

#[cfg(test)]
mod tests {
    use std::cell::OnceCell;
    use std::ops::Range;
    use std::sync::Arc;

    use super::*;
    use crate::ordered::Worked;

    /// Marks an output that weighs as much as the whole budget.
    const HEAVY: usize = usize::MAX;

    /// Counts through ranges, unevenly. An output is a number and the sum of those before it.
    struct Counting<F>(F);

    impl<F: Fn(usize) + Sync> Job for Counting<F> {
        type Task = Range<usize>;
        type Scratch = ();
        type Output = (usize, usize);
        type Total = usize;

        fn work(
            &self,
            task: Range<usize>,
            (): &mut (),
            output: &mut (usize, usize),
            scheduler: &dyn Scheduler<Range<usize>>,
        ) -> Worked<usize> {
            let number = task.start;
            let end = task.end.min(task.start / 10 * 10 + 10);
            if end < task.end {
                scheduler.add(Follower::Section, end..task.end);
            }
            let mut next = number + 1;
            if next < end && scheduler.is_short_of_tasks() {
                scheduler.add(Follower::HandedOver, next..next + 1);
                next += 1;
            }
            if next < end {
                let start = if number % 200 < 100 { Start::Early } else { Start::OnThisThread };
                scheduler.add(Follower::Rest(start), next..end);
            }
            scheduler.reserve(number % 5 * BUDGET / 3);
            (0..number % 7).for_each(|_| thread::yield_now());
            self.0(number);
            assert_ne!(output.0, HEAVY, "a heavy output was reused");
            output.0 = number;
            Worked { share: number, needs_total: true }
        }

        fn add(total: &mut usize, share: usize) {
            *total += share;
        }

        fn finish(&self, output: &mut (usize, usize), before: usize) {
            output.1 = before;
        }

        fn weight(output: &(usize, usize)) -> usize {
            if output.0 == HEAVY { BUDGET } else { output.0 % 3 * BUDGET / 8 }
        }
    }

    /// Maps 0..1000, and stops after `last`.
    fn run(threads: usize, last: usize, work: impl Fn(usize) + Sync) -> Vec<(usize, usize)> {
        let start = |input: usize| if input % 3 == 1 { Start::WhenOldest } else { Start::Early };
        let inputs = (0..20).map(|input| (input * 50..input * 50 + 50, start(input)));
        let mut seen = Vec::new();
        _ = Threads::new(NonZeroUsize::new(threads)).unwrap().map_in_order(
            &Counting(work),
            inputs,
            0,
            |output| {
                seen.push(*output);
                if output.0 == last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            },
        );
        seen
    }

    #[test]
    fn outputs_come_in_order_and_know_what_came_before() {
        for threads in [1, 2, 3, 7] {
            let wanted = (0..1000).map(|number| (number, (0..number).sum()));
            assert!(run(threads, 1000, drop).into_iter().eq(wanted));
        }
    }

    #[test]
    fn no_heavy_output_is_kept_for_reuse() {
        let job = Counting(drop);
        let inputs = [(0..10, Start::Early)].into_iter();
        _ = Threads::new(NonZeroUsize::new(1)).unwrap().map_in_order(&job, inputs, 0, |output| {
            *output = (HEAVY, 0);
            ControlFlow::<()>::Continue(())
        });
    }

    #[test]
    fn too_many_threads_are_refused() {
        assert!(matches!(Threads::new(NonZeroUsize::new(1025)), Err(Error::Usage(_))));
    }

    #[test]
    fn nothing_is_emitted_after_a_break() {
        assert_eq!(run(4, 10, drop).len(), 11);
    }

    #[test]
    fn no_thread_outlives_the_map() {
        thread_local!(static HELD: OnceCell<Arc<()>> = const { OnceCell::new() });
        let token = Arc::new(());
        run(7, 1000, |_| HELD.with(|held| _ = held.set(token.clone())));
        assert_eq!(Arc::strong_count(&token), 1);
    }

    #[test]
    #[should_panic(expected = "output 5")]
    fn a_panic_is_passed_on_and_hangs_nothing() {
        run(4, 1000, |number| assert!(number != 5, "output 5"));
    }
}
