//! Writes a table as Parquet. `docs/parquet.md` states the rules.
//!
//! A column that an input stores just as the output does is *copied*. Any other is *built* as an
//! Arrow array, from our own cells, from text or from a decoded column, and is then encoded.

mod build;
mod categories;
mod convert;
mod copy;
mod encoder;
mod from_text;
mod merge;
mod metadata;
mod schema;
mod writer;

pub(crate) use build::ArrowRows;
pub(crate) use encoder::encoder;
