//! A parallel map that keeps its order and bounds its memory. It knows nothing about tiles.

mod job;
mod queue;
mod threads;

pub(crate) use job::{Job, Scheduler, Start, Worked};
pub(crate) use threads::Threads;
