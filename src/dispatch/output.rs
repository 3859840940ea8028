//! All that is settled about an output's columns, and the choice of an encoder for them.

use std::sync::Arc;

use crate::batch::{CELL_SIZE, Schema};
use crate::error::{Error, Remark};
use crate::format::Format;
use crate::input::Survey;
use crate::output::{ColumnTypes, Delimited, Encoder, Jsonl, OutputSettings, Table};

/// Several files may share them.
#[derive(Clone)]
pub(crate) struct Columns {
    pub table: Arc<Table>,
    /// The inputs are bound to it.
    pub schema: Arc<Schema>,
    /// The types of the columns, if the format has types.
    pub types: Option<Arc<dyn ColumnTypes>>,
}

impl Columns {
    /// Gives the columns their types, from what the inputs have shown.
    #[cfg_attr(not(feature = "parquet"), expect(unused_variables))]
    pub fn settle(
        table: Table,
        mut schema: Schema,
        options: &OutputSettings,
        survey: &Survey,
    ) -> Result<Self, Error> {
        options.check()?;
        schema.row_size = CELL_SIZE * table.names.len();
        if options.format == Format::Jsonl {
            schema.holds_json = true;
            schema.row_size += table.names.iter().map(String::len).sum::<usize>();
        }
        let types = match options.format {
            #[cfg(feature = "parquet")]
            Format::Parquet => {
                let types =
                    crate::parquet::FileTypes::settle(&table, &mut schema, options, survey)?;
                Some(Arc::new(types) as _)
            }
            #[cfg(not(feature = "parquet"))]
            Format::Parquet => unreachable!("the check refuses Parquet in this build"),
            Format::Judge => unreachable!("the check refuses a format that is only read"),
            Format::Csv | Format::Tsv | Format::Jsonl => None,
        };
        Ok(Self { table: Arc::new(table), schema: Arc::new(schema), types })
    }

    /// What the user should know about their types, each with the name of its column.
    pub fn warnings(&self) -> Vec<(String, Remark)> {
        self.types.as_ref().map(|types| types.warnings()).unwrap_or_default()
    }

    /// Each column's name, and its type in words if the format has types.
    pub fn description(&self) -> Vec<(String, String)> {
        let kind =
            |column| self.types.as_ref().map(|types| types.description(column)).unwrap_or_default();
        self.table.names.iter().cloned().zip((0..).map(kind)).collect()
    }

    /// The encoder of a file for the inputs of this `survey`.
    pub fn encoder(
        &self,
        options: &OutputSettings,
        survey: &Survey,
    ) -> Result<Box<dyn Encoder>, Error> {
        let table = Arc::clone(&self.table);
        let guard = options.guard;
        Ok(match (&self.types, options.format) {
            (Some(types), _) => Arc::clone(types).encoder(options, survey)?,
            (None, Format::Jsonl) => Box::new(Jsonl::new(table)),
            (None, Format::Tsv) => Box::new(Delimited { table, delimiter: b'\t', guard }),
            (None, Format::Csv) => Box::new(Delimited { table, delimiter: b',', guard }),
            (None, format @ (Format::Parquet | Format::Judge)) => {
                unreachable!("the columns were not settled for {format}")
            }
        })
    }
}
