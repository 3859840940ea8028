//! Records on their way from an input to an output: the rules that admit them, the columns that
//! hold them, and the schema that settles those.

mod binding;
mod builder;
mod cell;
mod columns;
mod expected;
mod heading;
mod misfit;
mod records;
mod rules;
mod schema;
mod set;
mod value;

pub(crate) use binding::{Binding, Constants, Slot};
pub(crate) use builder::{RecordBuilder, is_plain_id};
pub(crate) use cell::{Cell, Member};
#[cfg(feature = "parquet")]
pub(crate) use columns::Column;
pub(crate) use expected::{plain_expected, read_expected};
pub(crate) use heading::{Heading, RENAMED};
pub(crate) use misfit::Misfit;
pub(crate) use records::{BadRecord, Batch, StoredRows};
pub(crate) use rules::Rules;
pub(crate) use schema::{CELL_SIZE, Schema};
pub use set::{BadSet, Set};
pub(crate) use set::{NumberedBatch, Position};
pub(crate) use value::Value;
