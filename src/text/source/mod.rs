//! Bytes: read, unpacked, decoded, and cut into blocks of whole records.

mod answers;
mod block;
mod blocks;
mod claims;
mod live;
mod stream;
mod text;

pub(crate) use answers::Answers;
pub(crate) use block::{Block, Ending};
pub(crate) use blocks::{Blocks, Limits, ReadStats, Reserve};
pub(crate) use claims::Claims;
pub(crate) use stream::decompressed;
pub(crate) use text::{Source, Stop};
