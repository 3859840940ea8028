//! The encoder that an output chooses for Parquet.

use std::sync::Arc;

use super::build::build;
use super::file_types::FileTypes;
use super::metadata::{Metadata, metadata};
use super::writer::ParquetWriter;
use crate::batch::Misfit;
use crate::error::{Error, Remark};
use crate::format::Compression;
use crate::input::Survey;
use crate::output::{Encoded, Encoder, FileOptions, FileWriter, Out, Rows};
use crate::wording::excerpt;

struct Parquet {
    types: Arc<FileTypes>,
    metadata: Metadata,
}

/// The encoder of a file with these `types`, for the inputs of this `survey`.
pub(crate) fn encoder(
    types: &Arc<FileTypes>,
    options: &FileOptions,
    survey: &Survey,
) -> Result<Box<dyn Encoder>, Error> {
    let metadata = metadata(&types.columns, options, survey)?;
    Ok(Box::new(Parquet { types: Arc::clone(types), metadata }))
}

impl Encoder for Parquet {
    fn encode(&self, rows: Rows, encoded: &mut Encoded) -> Result<(), Misfit> {
        encoded.columns = Some(build(rows, &self.types, &mut encoded.row_ends)?);
        Ok(())
    }

    fn note(&self) -> Option<Remark> {
        let keys: Vec<_> =
            self.metadata.dropped.iter().map(|key| format!("`{}`", excerpt(key))).collect();
        let message = format!(
            "left out the metadata {}, which stays only if all inputs have it alike and every column is kept under its own name",
            keys.join(", ")
        );
        (!keys.is_empty()).then(|| Remark::new("", None, message))
    }

    fn writer<'a>(&self, out: Out<'a>, _: Compression) -> Result<Box<dyn FileWriter + 'a>, Error> {
        Ok(Box::new(ParquetWriter::new(out, Arc::clone(&self.types), self.metadata.pairs.clone())?))
    }
}
