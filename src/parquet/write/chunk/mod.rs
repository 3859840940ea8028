//! Makes one column of a row group. A *leaf* is a column as Parquet stores it, and has a *chunk* of
//! pages in each row group.
//!
//! A page's values are gathered in the plain encoding, whatever their type. Everything else works
//! on a whole page of those, where the `parquet` crate's writers take one value at a time.

mod dictionary;
mod encoded;
mod extremes;
mod from_arrow;
mod page;
mod plain;
mod runs;
mod sample;
#[cfg(test)]
mod tests;
mod writer;

pub(super) use encoded::Chunk;
pub(super) use from_arrow::add_column;
pub(super) use writer::ChunkWriter;
