//! Outputs. A [`Table`] lists some columns, and an [`Encoder`] writes them in one format. Threads
//! encode batches side by side, and one [`FileWriter`] joins them in order.

mod columns;
mod compress;
mod delimited;
mod encoder;
mod formula;
mod jsonl;
mod options;
mod rejects;
mod table;

pub(crate) use columns::Columns;
pub(crate) use compress::{EncodedText, Out, TextWriter};
#[cfg(feature = "parquet")]
pub(crate) use encoder::Chore;
pub(crate) use encoder::{Encoded, Encoder, FileWriter};
pub(crate) use formula::Guard;
pub(crate) use options::FileOptions;
pub(crate) use rejects::encode_rejects;
pub(crate) use table::{Content, Rows, Table, USUAL};
