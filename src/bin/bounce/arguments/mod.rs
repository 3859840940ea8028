//! What a command line names: flags, inputs and outputs.

pub(crate) mod data_set;
pub(crate) mod endings;
pub(crate) mod flags;
pub(crate) mod streams;
