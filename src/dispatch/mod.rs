//! Chooses the code for a format. `batch`, `input` and `output` only define what a format
//! implements, so this is the one module that uses `parquet`.

mod input;
mod output;

pub(crate) use input::{open, parquet_file, stored_types};
pub(crate) use output::Columns;
