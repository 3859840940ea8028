//! The encoder that an output chooses for Parquet.

use std::sync::Arc;

use super::build::build;
use super::column::OutputColumn;
use super::file_types::FileTypes;
use super::metadata::{Metadata, metadata};
use super::part_types::description;
use super::writer::ParquetWriter;
use crate::batch::Misfit;
use crate::error::{Error, Remark};
use crate::format::Compression;
use crate::input::Survey;
use crate::output::{ColumnTypes, Encoded, Encoder, FileWriter, Out, OutputSettings, Rows};
use crate::wording::excerpt;

struct Parquet {
    types: Arc<FileTypes>,
    metadata: Metadata,
}

impl ColumnTypes for FileTypes {
    fn encoder(
        self: Arc<Self>,
        options: &OutputSettings,
        survey: &Survey,
    ) -> Result<Box<dyn Encoder>, Error> {
        let metadata = metadata(&self, options, survey)?;
        Ok(Box::new(Parquet { types: self, metadata }))
    }

    /// One for each column that some file has turned into text.
    fn warnings(&self) -> Vec<(String, Remark)> {
        let warning = |column: &OutputColumn| {
            let file = column.evidence.as_ref()?.spoiling_file(&column.field)?;
            let name = excerpt(column.field.name());
            let message = format!(
                "the column `{name}` is written as text, because a value here does not share the type of the others"
            );
            Some((column.field.name().clone(), Remark::new(file, None, message)))
        };
        self.columns.iter().filter_map(warning).collect()
    }

    fn description(&self, column: usize) -> String {
        let OutputColumn { field, declared, stored, .. } = &self.columns[column];
        description(field, declared, Some(stored))
    }
}

impl Encoder for Parquet {
    fn encode(&self, rows: Rows, encoded: &mut Encoded) -> Result<(), Misfit> {
        encoded.columns = Some(Box::new(build(rows, &self.types, &mut encoded.row_ends)?));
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
