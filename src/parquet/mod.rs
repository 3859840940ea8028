//! All that knows Parquet. The files at the top serve both `read` and `write`. A build without the
//! feature has `stub.rs` in place of this folder.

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

use columns::StoredColumn;
pub(crate) use columns::{ParquetRows, ParquetTypes};
use file::ParquetFile;
use footer::{Footer, PANDAS_KEY, RangeIndex, twelve_bytes};
use pages::Pages;
pub(crate) use read::{preview, read};
use spelling::{TextColumn, int96_time};
use types::{
    ColumnType, Extension, ListParts, list_parts, map_leaves, map_stored_leaves, respecified,
    stored_alike,
};
pub(crate) use write::{ArrowRows, FileTypes, encoder, stored_types};
