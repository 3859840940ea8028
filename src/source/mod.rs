//! Bytes: read, unpacked, decoded, and cut into blocks of whole records.

mod block;
mod blocks;
mod claims;
mod gzip;
mod raw;
mod stream;
mod text;

pub(crate) use block::{Block, Ending};
pub(crate) use blocks::{Blocks, Cut, Hold, Limits};
pub(crate) use claims::Claims;
pub(crate) use raw::{Raw, Stored};
pub(crate) use stream::Stop;
pub(crate) use text::Source;
