//! Outputs. Whatever can take a scored batch is an [`Output`].

mod carried;
mod compress;
mod encoder;
#[cfg(feature = "parquet")]
mod parquet;
mod rejects;
mod results;
mod rows;
mod sink;
mod table;

pub(crate) use carried::CarriedColumns;
pub use compress::Compression;
pub(crate) use compress::{EncodedText, PacketWriter};
pub(crate) use encoder::{Encoded, Encoder, FileKind};
pub(crate) use rejects::encode_rejects;
pub(crate) use results::{ResultColumns, Scored};
pub(crate) use rows::Guard;
pub(crate) use sink::{Callback, Output};
pub(crate) use table::{Cell, Columns, Kind, ScoreType, Table};
