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
//! output waits only for older ones. A thread that keeps a task for itself starts only older ones
//! meanwhile, and gives it up before it waits for a step. So the map cannot deadlock.
//!
//! # The limits
//!
//! Each has a test in `queue.rs` or `threads.rs` that fails without it.
//!
//! | Limit | Reason |
//! |---|---|
//! | `BUDGET` | Outputs pile up behind a slow one, and must not fill the memory. |
//! | `LATER_BUDGET` | Later work must leave room, or the oldest file or block would get only one thread. |
//! | `usual_weight` | Each thread is making an output, which must count before its size is known. |
//! | `MOST_SET_ASIDE` | What the threads keep counts in the budget, but must leave them room to work. |
//! | `MOST_IDLE_TASKS` | Each task that has been passed on may hold a file open. |
//! | `STARTS_PER_EMIT` | While the reader of the results stalls, working ahead gains nothing. |
//! | `HEAVIEST_SPARE` | Outputs that are kept for reuse share the budget, and one huge one must not take it all. |
//! | `MOST_THREADS` | A mistyped `-j` must not exhaust the system. |

mod allocator;
mod job;
mod queue;
mod threads;

pub(crate) use job::{Follower, Job, Order, Scheduler, Start, Worked};
pub(crate) use threads::Threads;
