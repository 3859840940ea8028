//! A parallel map that keeps its order and bounds its memory.
//!
//! There are no reader or writer threads. Each worker takes its turn to read, works on what it
//! read while that is still in its own cache, and writes out whatever is then next in order.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::thread::{self, JoinHandle};

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::Error;

/// Results that may wait for an earlier one, or for a slow output, for each thread.
const RESULTS_PER_THREAD: usize = 3;
const MOST_THREADS: usize = 1024;

pub(crate) fn available_cores() -> NonZeroUsize {
    thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
}

pub(crate) struct Threads {
    pool: rayon::ThreadPool,
    /// Dropped after the pool, which only tells its threads to end.
    _ended: JoinOnDrop,
}

impl Threads {
    pub fn new(count: Option<NonZeroUsize>) -> Result<Self, Error> {
        if count.is_some_and(|count| count.get() > MOST_THREADS) {
            return Err(Error::Usage(format!("the most threads allowed is {MOST_THREADS}")));
        }
        let mut handles = JoinOnDrop(Vec::new());
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(count.unwrap_or_else(available_cores).get())
            .spawn_handler(|worker| {
                thread::Builder::new().spawn(|| worker.run()).map(|handle| handles.0.push(handle))
            })
            .build()
            .map_err(|error| Error::Threads(std::io::Error::other(error)))?;
        Ok(Self { pool, _ended: handles })
    }

    /// Calls `take` for one task after another until it has none, `work` on them side by side, and
    /// `emit` on their results in the order taken, until it fails. Every task that is taken is
    /// worked on. Each thread has its own state, and result buffers are reused as `emit` left them.
    pub fn map_in_order<State, Task, Output: Default + Send, E: Send>(
        &self,
        new_state: impl Fn() -> State + Sync,
        take: impl FnMut(&mut State) -> Option<Task> + Send,
        work: impl Fn(&mut State, Task, &mut Output) + Sync,
        emit: impl FnMut(&mut Output) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        let slots = self.pool.current_num_threads() * RESULTS_PER_THREAD;
        let queue = Queue::new(slots);
        let source = Mutex::new((take, 0..));
        let sink = Mutex::new((emit, Ok(())));
        self.pool.broadcast(|_| {
            let _stop_on_panic = StopOnPanic(&queue);
            let mut state = new_state();
            while let Some(mut output) = queue.spare() {
                let taken = {
                    let (take, numbers) = &mut *source.lock();
                    take(&mut state).and_then(|task| Some((task, numbers.next()?)))
                };
                let Some((task, number)) = taken else { return queue.give_back(output) };
                work(&mut state, task, &mut output);
                queue.finish(number, output, |output| {
                    let (emit, result) = &mut *sink.lock();
                    *result = emit(output);
                    result.is_ok()
                });
            }
        });
        sink.into_inner().1
    }
}

/// Keeps a run's threads from outliving it.
struct JoinOnDrop(Vec<JoinHandle<()>>);

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|handle| _ = handle.join());
    }
}

struct Queue<Output> {
    slots: Mutex<Slots<Output>>,
    changed: Condvar,
}

struct Slots<Output> {
    spare: Vec<Output>,
    finished: BTreeMap<u64, Output>,
    next: u64,
    is_stopped: bool,
}

impl<Output: Default> Queue<Output> {
    fn new(slots: usize) -> Self {
        let spare = std::iter::repeat_with(Output::default).take(slots).collect();
        let slots = Slots { spare, finished: BTreeMap::new(), next: 0, is_stopped: false };
        Self { slots: Mutex::new(slots), changed: Condvar::new() }
    }

    /// Waits for a free buffer, which is what bounds the work in flight. `None` after a stop.
    fn spare(&self) -> Option<Output> {
        let mut slots = self.slots.lock();
        self.changed.wait_while(&mut slots, |slots| slots.spare.is_empty() && !slots.is_stopped);
        if slots.is_stopped { None } else { slots.spare.pop() }
    }

    fn give_back(&self, output: Output) {
        self.slots.lock().spare.push(output);
        self.changed.notify_all();
    }

    /// Files a result, and emits all that are then due. `next` moves on only after an emit, so no
    /// other thread finds anything due in the meantime.
    fn finish(&self, number: u64, output: Output, emit: impl Fn(&mut Output) -> bool) {
        let mut slots = self.slots.lock();
        slots.finished.insert(number, output);
        while let Some(mut due) = slots.take_due() {
            let goes_on = MutexGuard::unlocked(&mut slots, || emit(&mut due));
            slots.is_stopped |= !goes_on;
            slots.next += 1;
            slots.spare.push(due);
            self.changed.notify_all();
        }
    }
}

impl<Output> Slots<Output> {
    fn take_due(&mut self) -> Option<Output> {
        if self.is_stopped { None } else { self.finished.remove(&self.next) }
    }
}

/// Releases the other threads, so that rayon can pass the panic on.
struct StopOnPanic<'a, Output>(&'a Queue<Output>);

impl<Output> Drop for StopOnPanic<'_, Output> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.slots.lock().is_stopped = true;
            self.0.changed.notify_all();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::OnceCell;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use super::*;

    /// Maps 0..1000 with uneven work, and hands each result and the tasks taken so far to `emit`.
    fn run(
        threads: usize,
        work: impl Fn(usize) + Sync,
        mut emit: impl FnMut(usize, usize) -> Result<(), usize> + Send,
    ) -> Result<(), usize> {
        let taken = AtomicUsize::new(0);
        Threads::new(NonZeroUsize::new(threads)).unwrap().map_in_order(
            || (),
            |()| Some(taken.fetch_add(1, SeqCst)).filter(|&task| task < 1000),
            |(), task, output| {
                (0..task % 7).for_each(|_| thread::yield_now());
                work(task);
                *output = task;
            },
            |output| emit(*output, taken.load(SeqCst).min(1000)),
        )
    }

    #[test]
    fn results_come_in_order_with_few_in_flight() {
        for threads in [1, 2, 7] {
            let mut seen = Vec::new();
            let emit = |result, taken| {
                assert!(taken - result <= threads * RESULTS_PER_THREAD);
                seen.push(result);
                Ok(())
            };
            assert_eq!(run(threads, drop, emit), Ok(()));
            assert!(seen.into_iter().eq(0..1000));
        }
    }

    #[test]
    fn the_first_failure_ends_the_map() {
        assert_eq!(
            run(4, drop, |result, _| if result < 10 { Ok(()) } else { Err(result) }),
            Err(10)
        );
    }

    #[test]
    fn no_thread_outlives_the_map() {
        thread_local!(static HELD: OnceCell<Arc<()>> = const { OnceCell::new() });
        let token = Arc::new(());
        let hold = |_| HELD.with(|held| _ = held.set(token.clone()));
        assert_eq!(run(7, hold, |_, _| Ok(())), Ok(()));
        assert_eq!(Arc::strong_count(&token), 1);
    }

    #[test]
    #[should_panic(expected = "task 5")]
    fn a_panic_is_passed_on_and_hangs_nothing() {
        _ = run(4, |task| assert!(task != 5, "task 5"), |_, _| Ok(()));
    }
}
