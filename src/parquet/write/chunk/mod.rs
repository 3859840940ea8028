//! Makes one column of a row group. A *leaf* is a column as Parquet stores it, and has a *chunk* of
//! pages in each row group.
//!
//! A page's values are gathered in the plain encoding, whatever their type. Everything else works
//! on a whole page of those, which is several times as fast as the `parquet` crate's writers.

mod dictionary;
mod extremes;
mod from_arrow;
mod page;
mod plain;
mod runs;
mod sample;
mod stored;
#[cfg(test)]
mod tests;
mod writer;

pub(super) use from_arrow::add_column;
pub(super) use stored::Chunk;
pub(super) use writer::ChunkWriter;
