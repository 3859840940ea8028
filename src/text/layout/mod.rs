//! All the guessing, and nothing else: from an input's opening to a small [`Layout`].

mod count_lines;
pub(crate) mod csv;
mod doubts;
mod foreign;
mod guess;
mod json;
mod opening;
mod parts;
mod row_count;
mod single_tiles;

pub(crate) use csv::{
    CsvLayout, Header, MOST_COLUMNS, TileColumns, WideColumns, can_delimit, is_later_header,
    is_unknown_header, may_be_header,
};
#[cfg(feature = "parquet")]
pub(crate) use doubts::may_be_stray_tile;
pub(crate) use doubts::{
    check_numbers, check_single_tiles, check_titles, may_be_one_number, may_raise_doubt,
    stray_number,
};
pub(crate) use foreign::is_archive;
pub(crate) use guess::{Layout, certain_lines, guess, guess_if_rows_suffice, likelier_cause};
pub(crate) use json::JsonLayout;
pub(crate) use opening::{At, Guess, Guessed, Hints, OPENING_ROWS, Opening};
pub(crate) use parts::{Headers, OtherCells};
pub(crate) use row_count::RowCount;
pub(crate) use single_tiles::SingleTiles;
