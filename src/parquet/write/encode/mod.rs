//! From values to the bytes of a file.
//!
//! The `parquet` crate encodes a column on one thread. Here any thread can make a page, so the one
//! that writes has only to append. A *leaf* is a column as Parquet stores it. It has a *slot* for
//! each value, null and empty list, and a *chunk* of pages in each row group.

mod bounds;
mod chunk;
mod dictionary;
mod file;
mod leaf;
mod page;
mod runs;
mod shred;
mod stretch;

pub(super) use bounds::without_unordered_bounds;
pub(super) use chunk::Chunk;
pub(super) use dictionary::Dictionary;
pub(super) use file::FileOut;
pub(super) use leaf::Leaf;
pub(super) use page::PageMaker;
pub(super) use stretch::{BuiltLeaves, Stretch};
