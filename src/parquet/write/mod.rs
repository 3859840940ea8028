//! Writes a table as Parquet. `docs/parquet.md` states the rules.
//!
//! A column that an input stores just as the output does is *copied*. Any other is *built* as an
//! Arrow array, from our own cells, from text or from a decoded column, and is then encoded.

mod arrow_rows;
mod bounds;
mod build;
mod chunk;
mod column;
mod convert;
mod copy;
mod encoder;
mod evidence;
mod field_type;
mod file;
mod file_types;
mod from_text;
mod group;
mod join;
mod metadata;
mod pages;
mod part_types;
mod scalars;
mod typed_column;
mod writer;

pub(crate) use field_type::stored_types;
pub(crate) use file_types::FileTypes;
