//! From a Parquet file to batches.

mod bulk;
mod decoder;
mod fields;
mod items;
mod layout;
mod lists;
mod numbers;
mod reader;
mod rows;
mod tiles;
mod wide;

pub(crate) use reader::UnreadFile;
