//! Writes a table as Parquet. `docs/parquet.md` states the rules.
//!
//! A column that an input stores just as the output does is *copied*. Any other is *built* as an
//! Arrow array, from our own cells, from text or from a decoded column, and is then encoded.

mod build;
mod categories;
mod convert;
mod copy;
mod from_text;
mod merge;
mod metadata;
mod schema;
mod writer;

use std::sync::Arc;

pub(super) use build::ArrowRows;
use schema::OutputSchema;

use super::{
    Compression, EncodeError, Encoded, Encoder, FileOptions, FileWriter, InputTypes, Out, Table,
};
use crate::error::Error;
use crate::source::parquet::CopiedTypes;

struct Parquet<T> {
    table: T,
    schema: Arc<OutputSchema>,
}

pub(super) fn encoder<T: Table>(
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
