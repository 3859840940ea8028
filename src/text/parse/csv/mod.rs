//! Delimited rows.

mod cursor;
mod fast;
mod fields;
mod general;
mod parser;

pub(super) use parser::CsvParser;
