//! From a Parquet file to batches.

mod bulk;
mod decoder;
mod layout;
mod lists;
mod reader;
mod rows;
mod tiles;

pub(crate) use reader::UnreadFile;
