//! What can be wrong with a record or with a whole input, and what is only worth telling.

mod doubt;
mod notice;
mod record;

pub(crate) use doubt::Doubt;
pub(crate) use notice::Notice;
pub(crate) use record::{Fault, TileProblem};
