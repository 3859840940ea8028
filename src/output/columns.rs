//! All that is settled about an output's columns, and the choice of an encoder for them.

use std::sync::Arc;

use super::delimited::Delimited;
use super::encoder::Encoder;
use super::jsonl::Jsonl;
use super::options::FileOptions;
use super::table::Table;
use crate::batch::{CELL_SIZE, Schema};
use crate::error::{Error, Remark};
use crate::format::Format;
use crate::input::Survey;
use crate::parquet::{self, FileTypes};

/// Several files may share them.
#[derive(Clone)]
pub(crate) struct Columns {
    pub table: Arc<Table>,
    /// The inputs are bound to it.
    pub schema: Arc<Schema>,
    /// They are there if the format has types.
    pub types: Option<Arc<FileTypes>>,
}

impl Columns {
    /// Gives the columns their types, from what the inputs have shown.
    pub fn settle(
        table: Table,
        mut schema: Schema,
        options: &FileOptions,
        survey: &Survey,
    ) -> Result<Self, Error> {
        options.check()?;
        schema.row_size = CELL_SIZE * table.names.len();
        let mut types = None;
        match options.format {
            Format::Jsonl => {
                schema.holds_json = true;
                schema.row_size += table.names.iter().map(String::len).sum::<usize>();
            }
            Format::Parquet => {
                types = Some(FileTypes::settle(&table, &mut schema, options, survey)?)
            }
            _ => {}
        }
        Ok(Self { table: Arc::new(table), schema: Arc::new(schema), types: types.map(Arc::new) })
    }

    /// What the user should know about their types.
    pub fn warnings(&self) -> Vec<Remark> {
        self.types.as_ref().map(|types| types.warnings()).unwrap_or_default()
    }

    /// Each column's name, and its type in words if the format has types.
    pub fn description(&self) -> Vec<(String, String)> {
        let kind =
            |column| self.types.as_ref().map(|types| types.description(column)).unwrap_or_default();
        self.table
            .names
            .iter()
            .enumerate()
            .map(|(column, name)| (name.clone(), kind(column)))
            .collect()
    }

    /// The encoder of a file for the inputs of this `survey`.
    pub fn encoder(
        &self,
        options: &FileOptions,
        survey: &Survey,
    ) -> Result<Box<dyn Encoder>, Error> {
        let table = Arc::clone(&self.table);
        let guard = options.guard;
        Ok(match (&self.types, options.format) {
            (Some(types), _) => parquet::encoder(types, options, survey)?,
            (None, Format::Jsonl) => Box::new(Jsonl::new(table)),
            (None, Format::Tsv) => Box::new(Delimited { table, delimiter: b'\t', guard }),
            (None, _) => Box::new(Delimited { table, delimiter: b',', guard }),
        })
    }
}
