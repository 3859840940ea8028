//! A block and a layout fill a batch. Each format has a general path, which defines what is right,
//! and a fast path, which reads regular records in the same way.

mod captures;
mod csv;
mod fill;
mod form;
mod json;
mod judge;
mod list;
mod list_style;
mod opening_check;
mod rows;
mod streaks;
mod trial;

pub(crate) use fill::{Dialect, fill};
pub(crate) use opening_check::{OpeningTraits, check_opening, check_rows};
pub(crate) use trial::{missing_key, read_list};
