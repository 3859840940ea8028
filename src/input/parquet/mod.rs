//! Parquet files, through Apache Arrow's reader.

mod file;
mod groups;
mod panics;

pub(super) use groups::open;
