//! What a benchmark can ask of a run.

use std::time::Duration;

use crate::error::Remark;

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
    /// Good records that were read many at a time.
    pub bulk_records: u64,
    /// Good records that took the general path.
    pub slow_records: u64,
    /// The place of the first of them.
    pub first_slow: Option<Remark>,
    /// Some input was compressed, or was Parquet.
    pub has_compressed_input: bool,
    /// The time spent on what only one thread can do at once, for all inputs.
    pub emitting: Duration,
    /// The longest that any one input was held, so that no other thread could read it.
    pub reading: Duration,
}
