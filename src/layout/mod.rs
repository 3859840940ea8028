//! All the guessing, and nothing else: from an input's opening to a small [`Layout`].

mod csv;
mod foreign;
mod guess;
mod json;
mod opening;
#[cfg(feature = "parquet")]
pub(crate) mod parquet;

pub(crate) use csv::{
    CsvLayout, Header, MOST_COLUMNS, TileColumns, WideColumns, can_delimit, is_later_header,
    is_unknown_header,
};
pub(crate) use guess::{Layout, certain_lines, guess, guess_if_rows_suffice, likelier_cause};
pub(crate) use json::JsonLayout;
pub(crate) use opening::{At, Guess, Hints, OPENING_ROWS, Opening};
