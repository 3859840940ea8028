//! From results to bytes, and files that appear whole.

#[cfg(feature = "cli")]
pub(crate) mod clash;
mod compress;
mod digits;
#[cfg(feature = "cli")]
pub(crate) mod file;
mod rejects;
mod rows;

pub use compress::Compression;
pub(crate) use compress::{Packet, PacketWriter};
#[cfg(feature = "cli")]
pub(crate) use digits::push_list;
pub(crate) use digits::push_number;
pub(crate) use rejects::Reject;
pub(crate) use rows::RowWriter;
