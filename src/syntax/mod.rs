//! Text with no opinion: a line, a number, a list, a CSV cell, a JSON value, a record's end.

pub(crate) mod cells;
pub(crate) mod counted;
pub(crate) mod double;
pub(crate) mod framing;
pub(crate) mod json;
pub(crate) mod json_cursor;
pub(crate) mod json_respelling;
pub(crate) mod json_text;
pub(crate) mod line_quotes;
pub(crate) mod lines;
pub(crate) mod list;
pub(crate) mod names;
pub(crate) mod number;
pub(crate) mod paths;
pub(crate) mod places;
pub(crate) mod quotes;
pub(crate) mod tile;
pub(crate) mod total;
pub(crate) mod transcript;
pub(crate) mod words;
