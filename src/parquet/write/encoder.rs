//! The encoder that an output chooses for Parquet.

use std::sync::Arc;

use parquet::file::metadata::KeyValue;

use super::build::build;
use super::file_types::FileTypes;
use super::metadata::key_values;
use super::writer::ParquetWriter;
use crate::batch::Misfit;
use crate::error::Error;
use crate::format::Compression;
use crate::input::Survey;
use crate::output::{Encoded, Encoder, FileOptions, FileWriter, Out, Rows};

struct Parquet {
    types: Arc<FileTypes>,
    key_values: Vec<KeyValue>,
}

/// The encoder of a file with these `types`, for the inputs of this `survey`.
pub(crate) fn encoder(
    types: &Arc<FileTypes>,
    options: &FileOptions,
    survey: &Survey,
) -> Result<Box<dyn Encoder>, Error> {
    let key_values = key_values(&types.columns, options, survey);
    Ok(Box::new(Parquet { types: Arc::clone(types), key_values }))
}

impl Encoder for Parquet {
    fn encode(&self, rows: Rows, encoded: &mut Encoded) -> Result<(), Misfit> {
        encoded.columns = Some(build(rows, &self.types, &mut encoded.row_ends)?);
        Ok(())
    }

    fn writer<'a>(&self, out: Out<'a>, _: Compression) -> Box<dyn FileWriter + 'a> {
        Box::new(ParquetWriter::new(out, Arc::clone(&self.types), self.key_values.clone()))
    }
}
