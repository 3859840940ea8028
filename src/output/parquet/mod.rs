//! Writes a table as Parquet. Threads build Arrow columns, and one writer encodes them.

mod columns;
mod writer;

pub(super) use columns::{ArrowRows, build};
pub(super) use writer::ParquetWriter;
