//! A block and a layout fill a batch. Each format has a general path, which defines what is right,
//! and a fast path, which reads regular records in the same way.

mod block;
mod builder;
mod csv;
mod json;
mod list;
#[cfg(feature = "parquet")]
pub(crate) mod parquet;
mod rows;
mod rules;
mod trial;

pub(crate) use block::{Dialect, fill};
pub(crate) use builder::read_list;
pub(crate) use rules::Rules;
pub(crate) use trial::{missing_key, opening_headings};
