//! Turns rows into Arrow columns.

use std::sync::Arc;

use arrow_array::builder::{Int32Builder, ListBuilder, StringBuilder};
use arrow_array::{
    Array, ArrayRef, BooleanArray, Decimal128Array, Int32Array, Int64Array, RecordBatch,
    StringArray, UInt64Array, new_null_array,
};
use arrow_cast::display::array_value_to_string;
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::{ArrowError, DataType};
use arrow_select::take::take;

use crate::error::{Error, Remark};
use crate::output::table::{Cell, Columns, Kind, ScoreType, Table};
use crate::record::{Field, NumberedBatch, Typed, Value};
use crate::text::excerpt;

const DECIMAL_DIGITS: u8 = 38;

pub(in crate::output) struct ArrowRows {
    pub columns: RecordBatch,
    /// About how many bytes each row holds.
    pub sizes: Vec<usize>,
}

/// `source` is the batch that the rows come from, if they come from one.
pub(in crate::output) fn build<Row>(
    table: &impl Table<Row>,
    rows: impl Iterator<Item = Row>,
    source: Option<NumberedBatch>,
    scores: ScoreType,
) -> Result<ArrowRows, Error> {
    let rows: Vec<_> = rows.collect();
    let mut builder = Builder {
        sizes: vec![0; rows.len()],
        rows: &rows,
        types: table.types(),
        source,
        scores,
        columns: Vec::new(),
    };
    table.describe(&mut builder);
    let refusal =
        |message| Error::Input(Remark::new(source.map_or("", |source| source.file), None, message));
    let columns = builder.columns.into_iter().collect::<Result<Vec<_>, _>>().map_err(refusal)?;
    let columns = RecordBatch::try_from_iter_with_nullable(
        columns.into_iter().map(|(name, column)| (name, column, true)),
    );
    Ok(ArrowRows {
        columns: columns.map_err(|error| refusal(error.to_string()))?,
        sizes: builder.sizes,
    })
}

struct Builder<'a, Row> {
    rows: &'a [Row],
    /// The types that the file has for the input's fields.
    types: Option<&'a Typed>,
    source: Option<NumberedBatch<'a>>,
    scores: ScoreType,
    sizes: Vec<usize>,
    columns: Vec<Result<(String, ArrayRef), String>>,
}

impl<Row> Columns<Row> for Builder<'_, Row> {
    fn add(&mut self, name: &str, kind: Kind, cell: impl for<'r> Fn(&'r Row) -> Cell<'r>) {
        let cells = self.rows.iter().map(&cell);
        cells.clone().zip(&mut self.sizes).for_each(|(cell, size)| *size += size_of_cell(cell));
        let column = match kind {
            Kind::Score if self.scores == ScoreType::Decimal => decimals(cells),
            Kind::Score => integers(cells).map_err(|refusal| refusal + "; pass --decimal-scores"),
            Kind::Integer => integers(cells),
            Kind::Tile => Ok(array(
                cells.map(|cell| number(cell).map(|tile| tile as i32)).collect::<Int32Array>(),
            )),
            Kind::Tiles => Ok(lists(cells)),
            Kind::Boolean => Ok(array(
                cells.map(|cell| Some(value(cell).bytes()? == b"true")).collect::<BooleanArray>(),
            )),
            Kind::Text => Ok(strings(cells)),
            Kind::Id | Kind::Kept(_) => self.input_field(kind, cells),
        };
        let refusal =
            |why| format!("cannot write the column `{}` as Parquet: {why}", excerpt(name));
        self.columns.push(column.map(|column| (name.to_owned(), column)).map_err(refusal));
    }
}

impl<Row> Builder<'_, Row> {
    /// A field in the type that it had in the first input, or as strings if that was text.
    fn input_field<'c>(
        &mut self,
        kind: Kind,
        cells: impl Iterator<Item = Cell<'c>>,
    ) -> Result<ArrayRef, String> {
        let column_of = |typed: &Typed| match kind {
            Kind::Kept(index) => typed.kept.get(index)?.clone(),
            _ => typed.id.clone(),
        };
        // Numbers stand in for missing ids, so the input's own column will not do.
        let has_all = |source: &NumberedBatch| {
            kind != Kind::Id
                || source.batch.records.iter().all(|record| !matches!(record.id, Field::Missing))
        };
        let own = self
            .source
            .filter(has_all)
            .and_then(|source| Some((source.batch, column_of(&source.batch.typed)?)));
        let column = match own {
            Some((batch, column)) => {
                let row_size = column.to_data().get_slice_memory_size().unwrap_or_default()
                    / column.len().max(1);
                self.sizes.iter_mut().for_each(|size| *size += row_size);
                let good = UInt64Array::from_iter_values(
                    batch.records.iter().map(|record| record.ordinal),
                );
                take(&column, &good, None).map_err(|error| error.to_string())?
            }
            None => strings(cells),
        };
        let wanted = self
            .types
            .and_then(column_of)
            .map_or(DataType::Utf8, |first| first.data_type().clone());
        converted(&column, &wanted).map_err(|_| {
            format!("it holds {} here, which does not fit the {wanted} of the first input; score such files apart, or write JSONL", column.data_type())
        })
    }
}

/// `column` as another type, if that loses nothing.
fn converted(column: &ArrayRef, wanted: &DataType) -> Result<ArrayRef, ArrowError> {
    if column.data_type() == wanted {
        return Ok(column.clone());
    }
    if column.logical_null_count() == column.len() {
        return Ok(new_null_array(wanted, column.len()));
    }
    if *wanted == DataType::Utf8 {
        let text =
            |row| column.is_valid(row).then(|| array_value_to_string(column, row)).transpose();
        return (0..column.len()).map(text).collect::<Result<StringArray, _>>().map(array);
    }
    let strict = CastOptions { safe: false, ..CastOptions::default() };
    let converted = cast_with_options(column, wanted, &strict)?;
    // Text such as `3` comes back from a float as `3.0`, though nothing is lost.
    let is_spelling = *column.data_type() == DataType::Utf8 && wanted.is_floating();
    let is_same =
        is_spelling || &cast_with_options(&converted, column.data_type(), &strict)? == column;
    is_same.then_some(converted).ok_or_else(|| ArrowError::CastError("values would change".into()))
}

fn array(array: impl Array + 'static) -> ArrayRef {
    Arc::new(array)
}

fn size_of_cell(cell: Cell) -> usize {
    match cell {
        Cell::Number(_) | Cell::Word(_) => size_of::<i64>(),
        Cell::Value(value) => 1 + value.bytes().map_or(0, <[u8]>::len),
        Cell::Tiles(tiles) => size_of_val(tiles),
    }
}

fn value(cell: Cell<'_>) -> Value<'_> {
    match cell {
        Cell::Value(value) => value,
        Cell::Word(word) => Value::Text(word.as_bytes()),
        Cell::Number(_) | Cell::Tiles(_) => Value::Missing,
    }
}

/// An expected score has no upper bound, so one beyond all types is held at the largest number.
fn number(cell: Cell) -> Option<u128> {
    match cell {
        Cell::Number(number) => Some(number),
        _ => value(cell).to_text().map(|digits| digits.parse().unwrap_or(u128::MAX)),
    }
}

fn integers<'c>(cells: impl Iterator<Item = Cell<'c>>) -> Result<ArrayRef, String> {
    let integers = cells.map(|cell| number(cell).map(i64::try_from).transpose());
    integers
        .collect::<Result<Int64Array, _>>()
        .map(array)
        .map_err(|_| "a value does not fit a 64-bit integer".into())
}

fn decimals<'c>(cells: impl Iterator<Item = Cell<'c>>) -> Result<ArrayRef, String> {
    let fitted = |number: u128| {
        (number < 10u128.pow(DECIMAL_DIGITS.into()))
            .then_some(number as i128)
            .ok_or("a value has more than 38 digits")
    };
    let decimals = cells
        .map(|cell| number(cell).map(fitted).transpose())
        .collect::<Result<Decimal128Array, _>>()?;
    Ok(array(decimals.with_data_type(DataType::Decimal128(DECIMAL_DIGITS, 0))))
}

fn strings<'c>(cells: impl Iterator<Item = Cell<'c>>) -> ArrayRef {
    let mut strings = StringBuilder::new();
    for cell in cells {
        match cell {
            Cell::Number(number) => strings.append_value(itoa::Buffer::new().format(number)),
            _ => strings.append_option(value(cell).to_text()),
        }
    }
    array(strings.finish())
}

fn lists<'c>(cells: impl Iterator<Item = Cell<'c>>) -> ArrayRef {
    let mut lists = ListBuilder::new(Int32Builder::new());
    for cell in cells {
        let tiles = if let Cell::Tiles(tiles) = cell { tiles } else { &[] };
        lists.append_value(tiles.iter().map(|&tile| Some(tile as i32)));
    }
    array(lists.finish())
}
