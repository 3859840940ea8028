//! From bytes to records. `docs/input.md` states the rules.
//!
//! [`open`] decides a file's [`Layout`] from its opening. [`Blocks`] then cuts the rest into whole
//! records, and on each thread a [`Parser`] turns a [`Block`] into a [`Batch`].

mod batch;
mod blocks;
pub(crate) mod csv;
mod fault;
#[cfg(feature = "cli")]
pub(crate) mod find;
mod json;
mod layout;
mod lines;
mod names;
mod number;
mod opening;
mod options;
mod parser;
mod sample;
mod source;
mod tiles;

pub(crate) use batch::{Batch, Record};
pub(crate) use blocks::Block;
pub(crate) use fault::Doubt;
pub(crate) use names::normalise;
pub(crate) use opening::{Opened, open};
pub(crate) use options::Rules;
pub use options::{DEFAULT_MAX_RECORD_SIZE, ReadOptions};
pub(crate) use parser::Parser;
