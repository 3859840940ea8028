//! Records on their way from an input to an output: the columns that hold them, the schema that
//! settles those, and what can be wrong with them.

mod binding;
mod cell;
mod columns;
mod doubt;
mod fault;
mod heading;
mod misfit;
mod notice;
mod records;
mod schema;
mod set;
mod transcript;
mod value;

pub(crate) use binding::{Binding, Constants, Place, place_of};
pub(crate) use cell::{Cell, Expected, Member};
pub(crate) use doubt::Doubt;
pub(crate) use fault::{Fault, TileProblem};
pub(crate) use heading::{Heading, RENAMED, normalise};
pub(crate) use misfit::Misfit;
pub(crate) use notice::Notice;
pub(crate) use records::{BadRecord, Batch};
pub(crate) use schema::{CELL_SIZE, Schema};
pub use set::{BadSet, Set};
pub(crate) use set::{NumberedBatch, Position};
pub(crate) use transcript::Transcript;
pub(crate) use value::{Value, json_string};
