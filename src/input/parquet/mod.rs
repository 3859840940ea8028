//! Parquet files, through Apache Arrow's reader.

mod decoder;
mod file;
mod groups;
mod lists;
mod panics;

pub(super) use groups::open;
