//! Records on their way from an input to an output, and what can be wrong with them.

mod batch;
mod doubt;
mod fault;
mod heading;
mod notice;
mod set;
mod transcript;
mod value;

pub(crate) use batch::{BadRecord, Batch, Field, Record};
pub(crate) use doubt::Doubt;
pub(crate) use fault::{Fault, TileProblem};
pub(crate) use heading::{Heading, RENAMED, normalise};
pub(crate) use notice::Notice;
pub use set::{BadSet, Set};
pub(crate) use set::{NumberedBatch, Position};
pub(crate) use transcript::Transcript;
pub(crate) use value::{Value, json_string};
