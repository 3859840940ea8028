//! The commands, and the little that several of them share.

pub(crate) mod bench;
pub(crate) mod completions;
pub(crate) mod explain;
pub(crate) mod generate;
mod interrupt;
mod judge;
pub(crate) mod manual;
pub(crate) mod score;
pub(crate) mod test;
