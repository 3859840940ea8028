//! The fast path for the tiles of a record, in whatever way they are spelt.
//!
//! A kernel reads each series of tiles that keeps to one spelling. An item that does not is checked
//! by the general rules, and if they accept it, its spelling is expected from then on.

mod context;
mod reader;
mod tile_spelling;

pub(super) use context::{ListContext, Within};
pub(super) use reader::ListReader;
