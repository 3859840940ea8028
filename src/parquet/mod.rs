//! All that knows Parquet. The files at the top serve both `read` and `write`.

mod columns;
mod declared;
mod file;
mod footer;
mod levels;
mod pages;
mod prefixes;
mod read;
mod spelling;
mod timestamps;
mod types;
mod write;

pub(crate) use read::UnreadFile;
pub(crate) use write::{FileTypes, stored_types};
