//! The ordered, bounded parallel map, and the scoring job on top of it.

mod ledger;
mod options;
mod ordered;
mod scoring;
mod summary;
mod worker;

pub(crate) use ledger::{Ledger, Ticket};
pub use options::ScoreOptions;
pub(crate) use ordered::Threads;
#[cfg(feature = "cli")]
pub(crate) use ordered::available_cores;
pub use scoring::{Event, Scoring, score_stream};
pub use summary::Summary;
pub(crate) use worker::Stage;
