//! The encoder that the output chooses for Parquet.

use std::sync::Arc;

use super::schema::OutputSchema;
use super::{build, writer};

use crate::error::Error;
use crate::format::Compression;
use crate::output::{
    EncodeError, Encoded, Encoder, FileOptions, FileWriter, InputTypes, Out, Table,
};
use crate::parquet::CopiedTypes;

struct Parquet<T> {
    table: T,
    schema: Arc<OutputSchema>,
}

pub(crate) fn encoder<T: Table>(
    table: T,
    options: &FileOptions,
    inputs: &InputTypes,
) -> Result<Box<dyn Encoder<T>>, Error> {
    let schema = Arc::new(OutputSchema::settle(table.list(), options, inputs)?);
    Ok(Box::new(Parquet { table, schema }))
}

impl<T: Table> Encoder<T> for Parquet<T> {
    fn encode(&self, rows: T::Rows<'_>, encoded: &mut Encoded) -> Result<(), EncodeError> {
        encoded.columns =
            Some(build::build(&self.table, rows, &self.schema, &mut encoded.row_ends)?);
        Ok(())
    }

    fn writer<'a>(&self, out: Out<'a>, _: Compression) -> Box<dyn FileWriter + 'a> {
        Box::new(writer::ParquetWriter::new(out, Arc::clone(&self.schema)))
    }

    fn copied_types(&self) -> Option<CopiedTypes> {
        Some(self.schema.copied_types())
    }
}
