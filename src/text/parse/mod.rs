//! A block and a layout fill a batch. Each format has a general path, which defines what is right,
//! and a fast path, which reads regular records in the same way.

mod builder;
mod captures;
mod csv;
mod expected;
mod fill;
mod form;
mod json;
mod judge;
mod list;
mod records;
mod rows;
mod rules;
mod runs;
mod trial;

#[cfg(feature = "parquet")]
pub(crate) use builder::RecordBuilder;
pub(crate) use expected::read_expected;
pub(crate) use fill::{Dialect, fill};
pub(crate) use records::Records;
pub(crate) use rules::Rules;
pub(crate) use trial::{Judgement, judge, judge_opening, missing_key, read_list, try_records};
