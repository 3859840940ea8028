//! Rows that Arrow has decoded. Values that are not plainly tiles are judged as their text is.

mod fields;
mod rows;
mod tiles;

pub(crate) use rows::{fill, types};
