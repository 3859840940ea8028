//! Delimited rows.

mod cursor;
mod fast;
mod fields;
mod general;
mod outline;
mod parser;

pub(super) use parser::CsvParser;
