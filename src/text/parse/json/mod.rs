//! JSON records: one per line, in one array, or pretty-printed.

mod advice;
mod fast;
mod general;
mod key_tree;
mod keys;
mod members;
mod parser;
mod stream;

pub(super) use parser::JsonParser;
pub(super) use stream::parse_stream;
