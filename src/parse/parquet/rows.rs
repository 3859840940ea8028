//! Fills a batch from decoded rows.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BooleanArray, RecordBatch, new_empty_array};
use arrow_json::writer::EncoderOptions;
use arrow_json::{WriterBuilder, writer::LineDelimited};
use arrow_schema::{ArrowError, DataType, Field, FieldRef};
use arrow_select::nullif::nullif;

use super::fields::FieldColumn;
use super::tiles::{Items, Tiles};
use crate::format::Format;
use crate::layout::{ParquetLayout, Path};
use crate::parse::builder::RecordBuilder;
use crate::parse::rules::Rules;
use crate::record::{Batch, Fault, Typed, Value};

/// Columns with no rows, which show an output the types of the id and the kept fields.
pub(crate) fn types(layout: &ParquetLayout) -> Typed {
    let empty = |path: &Path| new_empty_array(path[path.len() - 1].data_type());
    Typed {
        id: Some(layout.id.as_ref().map_or_else(|| new_empty_array(&DataType::Int64), empty)),
        kept: layout.kept.iter().map(|path| path.as_ref().map(empty)).collect(),
    }
}

/// Adds the rows to `batch`, up to the first that ends the run. Fields are spelt for `output`.
pub(crate) fn fill(
    batch: &mut Batch,
    rows: &RecordBatch,
    layout: &ParquetLayout,
    rules: &Rules,
    output: Format,
) -> Result<(), ArrowError> {
    let optional = |path: &Option<Path>| path.as_ref().map(|path| column(rows, path)).transpose();
    let typed = Typed {
        id: optional(&layout.id)?,
        kept: layout.kept.iter().map(optional).collect::<Result<_, _>>()?,
    };
    let field: FieldRef = Arc::new(Field::new("", DataType::Null, true));
    let options = EncoderOptions::default().with_explicit_nulls(true);
    let speller = |array| {
        if output == Format::Jsonl {
            FieldColumn::json(array, &field, &options)
        } else {
            FieldColumn::text(array)
        }
    };
    let mut columns = Columns {
        tiles: Tiles::new(
            &layout.tiles.iter().map(|path| column(rows, path)).collect::<Result<Vec<_>, _>>()?,
        )?,
        id: typed.id.as_ref().map(speller).transpose()?,
        expected: optional(&layout.expected)?.as_ref().map(Items::new).transpose()?,
        kept: typed
            .kept
            .iter()
            .map(|array| array.as_ref().map(speller).transpose())
            .collect::<Result<_, _>>()?,
        spells_kept: output != Format::Parquet,
    };
    batch.headings = Arc::clone(&layout.headings);
    if output == Format::Parquet {
        batch.typed = typed.clone();
    }
    let builder = &mut RecordBuilder::new(batch, rules, &|_| true);
    for row in 0..rows.num_rows() {
        match columns.read(row, builder) {
            Ok(()) => builder.accept(),
            Err(fault) => {
                if builder.reject(&as_json(rows, row), fault).is_break() {
                    break;
                }
            }
        }
        builder.batch.lines += 1;
    }
    Ok(())
}

struct Columns<'a> {
    tiles: Tiles,
    id: Option<FieldColumn<'a>>,
    expected: Option<Items>,
    kept: Vec<Option<FieldColumn<'a>>>,
    /// A Parquet output takes the columns themselves.
    spells_kept: bool,
}

impl Columns<'_> {
    #[inline(always)]
    fn read(&mut self, row: usize, builder: &mut RecordBuilder) -> Result<(), Fault> {
        if let Some(id) = &mut self.id {
            builder.set_id(id.value(row))?;
        }
        self.tiles.read(row, builder)?;
        builder.check_length()?;
        builder.check_id()?;
        if let Some(expected) = &self.expected {
            builder.set_expected(expected.text(row).as_bytes())?;
        }
        for column in &mut self.kept {
            builder.push_kept(match column {
                Some(column) if self.spells_kept => column.value(row),
                Some(_) => Value::Json(b"null"),
                None => Value::Missing,
            })?;
        }
        Ok(())
    }
}

/// The values at `path`, which are null where a struct on the way is.
fn column(rows: &RecordBatch, path: &Path) -> Result<ArrayRef, ArrowError> {
    let missing = || ArrowError::SchemaError(format!("the column {} is not there", path[0].name()));
    let mut array = rows.column_by_name(path[0].name()).ok_or_else(missing)?.clone();
    for field in &path[1..] {
        let inner = array
            .as_struct_opt()
            .and_then(|outer| outer.column_by_name(field.name()))
            .ok_or_else(missing)?;
        array = match array.nulls() {
            Some(nulls) => nullif(inner, &BooleanArray::new(!nulls.inner(), None))?,
            None => inner.clone(),
        };
    }
    Ok(array)
}

/// A bad row as a line of JSON, which can be mended and scored again.
fn as_json(rows: &RecordBatch, row: usize) -> Vec<u8> {
    let mut writer =
        WriterBuilder::new().with_explicit_nulls(true).build::<_, LineDelimited>(Vec::new());
    // The row's number is in the reject even if JSON has no form for one of its types.
    _ = writer.write(&rows.slice(row, 1));
    writer.into_inner().trim_ascii_end().to_vec()
}
