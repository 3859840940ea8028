//! The fast path for the tiles of a record, in whatever way they are spelt.
//!
//! A kernel reads each run of tiles that keeps to one spelling. An item that does not is judged by
//! the general rules, and if they accept it, its spelling is expected from then on.

mod form;
mod place;
mod reader;

pub(super) use place::{Place, Within};
pub(super) use reader::ListReader;
