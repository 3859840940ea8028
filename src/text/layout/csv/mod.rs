//! The layouts of delimited rows: List, Ragged, Wide and No header.

mod columns;
mod delimiter;
mod find_header;
mod guess;
mod header;
mod headerless;
pub(crate) mod named;
mod quoting;
mod row_widths;
mod rows;
mod stems;
mod stray_cells;
mod tile_columns;

pub(crate) use columns::{CsvLayout, TileColumns, WideColumns};
pub(super) use delimiter::DELIMITERS;
pub(crate) use delimiter::can_delimit;
pub(super) use guess::{guess, has_enough_rows};
pub(crate) use header::{Header, is_later_header, is_unknown_header, may_be_header};
pub(crate) use rows::MOST_COLUMNS;
#[cfg(feature = "parquet")]
pub(crate) use tile_columns::ColumnKind;
