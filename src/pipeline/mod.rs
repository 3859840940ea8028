//! Scoring, on top of the ordered map: inputs in, plays out.

mod emitter;
mod input_checks;
mod job;
mod options;
mod plan;
mod scoring;
mod summary;
mod values;

use std::time::Duration;

use crate::error::Remark;
pub use options::ScoreOptions;
pub use scoring::{Scoring, score_stream};
pub use summary::Summary;
pub use values::{parse_board, read_sets, score_each};

/// What a run tells its caller as it goes, in input order.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// An input's layout is decided. The message describes it.
    Opened(&'a Remark),
    /// Something harmless was skipped, such as a title.
    Note(&'a Remark),
    /// The input may not mean what it was read as.
    Warning(&'a Remark),
    /// A bad record was skipped.
    Skipped(&'a Remark),
    /// A score differs from the expected one. Only the first five of a run are told.
    Mismatch(&'a Remark),
    /// More results are out. These are the totals so far.
    Progress(&'a Summary),
}

/// How far a pass takes each batch. Benchmarks stop early to see where the time goes.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Stage {
    /// Only reads the text, and cuts it into blocks.
    Read,
    /// Also finds the records.
    Parse,
    /// Also finds the best plays.
    Solve,
    /// Also writes them.
    Write,
}

/// How a run went about its work.
#[derive(Clone, Debug, Default)]
pub struct Probe {
    /// Good records that took the general path.
    pub slow_records: u64,
    /// The place of the first of them.
    pub first_slow: Option<Remark>,
    /// The time spent on what only one thread can do at once, for all inputs.
    pub emitting: Duration,
    /// The longest that any one input was held, so that no other thread could read it.
    pub reading: Duration,
}
