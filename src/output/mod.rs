//! Outputs. A [`Table`] lists some columns, and an [`Encoder`] writes them in one format. Threads
//! encode batches side by side, and one [`FileWriter`] joins them in order.

mod compress;
mod delimited;
mod encoder;
mod formula;
mod jsonl;
mod rejects;
mod settings;
mod table;

pub(crate) use compress::{EncodedText, Out, TextWriter};
pub(crate) use delimited::Delimited;
pub(crate) use encoder::{ColumnTypes, DeferredWork, Encoded, EncodedColumns, Encoder, FileWriter};
pub(crate) use formula::Guard;
pub(crate) use jsonl::Jsonl;
pub(crate) use rejects::encode_rejects;
pub(crate) use settings::OutputSettings;
pub(crate) use table::{Content, Rows, Table, USUAL};
