//! All that knows Parquet. The files at the top serve both `read` and `write`.

mod allocator;
mod columns;
mod declared;
mod file;
mod footer;
mod levels;
mod pages;
mod prefixes;
mod read;
mod spelling;
mod types;
mod write;

use columns::{ParquetRows, ParquetTypes, StoredColumn};
use file::ParquetFile;
use footer::{Footer, PANDAS_KEY, RangeIndex, twelve_bytes};
use pages::Pages;
pub(crate) use read::UnreadFile;
use spelling::{TextColumn, int96_time};
use types::{
    ColumnType, Extension, ListParts, list_parts, map_leaves, map_stored_leaves, respecified,
    stored_alike,
};
pub(crate) use write::{FileTypes, stored_types};
