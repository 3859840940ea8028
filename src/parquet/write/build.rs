//! Turns one batch of rows into Arrow columns, on the thread that scored it.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::builder::{Int32Builder, ListBuilder, StringViewBuilder};
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{Array, ArrayRef, BooleanArray, Decimal128Array, Int32Array, Int64Array};
use arrow_schema::DataType;
use arrow_select::filter::filter;
use arrow_select::zip::zip;

use super::convert::converted;
use super::from_text::from_text;
use super::schema::{DECIMAL_DIGITS, OutputColumn, OutputSchema};
use crate::batch::Value;
use crate::error::{Error, Remark};
use crate::output::{Cell, Columns, EncodeError, Kind, Scored, Table};
use crate::parquet::{Column, Footer, list_parts};
use crate::wording::excerpt;

/// One batch, ready for the writer.
pub(crate) struct ArrowRows {
    pub(super) columns: Vec<Values>,
    /// If any column is copied, the rows to copy.
    pub(super) copied: Option<CopiedRows>,
    weight: usize,
}

#[derive(Clone)]
pub(super) enum Values {
    Built(ArrayRef),
    /// The place of the input's column.
    Copied(usize),
}

/// Some rows of one row group of an input.
pub(super) struct CopiedRows {
    pub footer: Arc<Footer>,
    pub group: usize,
    pub ranges: Vec<Range<usize>>,
}

impl CopiedRows {
    pub fn extend(&mut self, ranges: impl IntoIterator<Item = Range<usize>>) {
        for range in ranges {
            match self.ranges.last_mut() {
                Some(last) if last.end == range.start => last.end = range.end,
                _ => self.ranges.push(range),
            }
        }
    }
}

impl ArrowRows {
    pub fn weight(&self) -> usize {
        self.weight
    }
}

/// Also fills `row_ends`, with about how many bytes the rows hold up to each.
pub(super) fn build<T: Table>(
    table: &T,
    rows: T::Rows<'_>,
    schema: &OutputSchema,
    row_ends: &mut Vec<usize>,
) -> Result<ArrowRows, EncodeError> {
    let origin = T::origin(rows);
    let rows = T::rows(rows).collect::<Vec<_>>();
    let mut builder = ColumnBuilder {
        rows: &rows,
        origin,
        schema,
        sizes: vec![0; rows.len()],
        columns: Ok(Vec::new()),
    };
    table.describe(&mut builder);
    let columns = builder.columns?;
    row_ends.extend(builder.sizes.iter().scan(0, |end, size| {
        *end += size;
        Some(*end)
    }));
    let input = origin.and_then(|origin| Some((origin.parquet?, origin.batch)));
    let copies = columns.iter().any(|values| matches!(values, Values::Copied(_)));
    let copied = input.filter(|_| copies).map(|(input, batch)| {
        let mut copied = CopiedRows {
            footer: Arc::clone(&input.footer),
            group: input.group,
            ranges: Vec::new(),
        };
        copied.extend(
            batch
                .records
                .iter()
                .map(|record| input.first_row + record.ordinal as usize)
                .map(|row| row..row + 1),
        );
        copied
    });
    let weight_of = |values: &Values| {
        if let Values::Built(array) = values { array.get_array_memory_size() } else { 0 }
    };
    let weight = columns.iter().map(weight_of).sum::<usize>()
        + input.map_or(0, |(input, _)| input.open_file_weight());
    Ok(ArrowRows { columns, copied, weight })
}

struct ColumnBuilder<'a, Row> {
    rows: &'a [Row],
    origin: Option<Scored<'a>>,
    schema: &'a OutputSchema,
    /// About how many bytes each row holds.
    sizes: Vec<usize>,
    columns: Result<Vec<Values>, EncodeError>,
}

/// A row whose value cannot be written, and why.
type Misfit = (usize, String);

impl<Row> Columns<Row> for ColumnBuilder<'_, Row> {
    fn add(&mut self, name: &str, kind: Kind, cell: impl for<'r> Fn(&'r Row) -> Cell<'r>) {
        let Ok(columns) = &self.columns else { return };
        let column = &self.schema.columns[columns.len()];
        let cells = self.rows.iter().map(&cell);
        if cells.clone().any(|cell| matches!(cell, Cell::Pending)) {
            self.columns = Err(EncodeError::NeedsPosition);
            return;
        }
        let values = match kind {
            Kind::Id | Kind::Kept(_) => self.input_field(column, cells),
            _ => own_column(column, cells).map(Values::Built),
        };
        match (values, &mut self.columns) {
            (Ok(values), Ok(columns)) => {
                if let Values::Built(array) = &values {
                    add_sizes(array, &mut self.sizes);
                }
                columns.push(values);
            }
            (Err(misfit), _) => self.columns = Err(self.refusal(name, misfit)),
            (Ok(_), Err(_)) => {}
        }
    }
}

impl<Row> ColumnBuilder<'_, Row> {
    fn refusal(&self, name: &str, (row, why): Misfit) -> EncodeError {
        let message = format!("cannot write the column `{}` as Parquet: {why}", excerpt(name));
        let remark = match self.origin {
            None => Remark::new("", None, message),
            Some(Scored { before: None, .. }) => return EncodeError::NeedsPosition,
            Some(Scored { before: Some(before), file, batch, .. }) => {
                Remark::new(file, Some(before.line(batch.records[row].line)), message)
            }
        };
        EncodeError::Failed(Error::Input(remark))
    }

    fn input_field<'c>(
        &self,
        column: &OutputColumn,
        cells: impl Iterator<Item = Cell<'c>> + Clone,
    ) -> Result<Values, Misfit> {
        let input = self.origin.and_then(|origin| {
            let parquet = origin.parquet?;
            let own = if let Kind::Kept(index) = column.kind {
                parquet.kept.get(index)?
            } else {
                &parquet.id
            };
            Some((origin, parquet, own.as_ref()?))
        });
        let values = match input {
            Some((_, parquet, &Column { root: Some(root), .. }))
                if column.copies.as_ref() == Some(parquet.footer.stored_type(root)) =>
            {
                return Ok(Values::Copied(root));
            }
            Some((origin, _, own)) => decoded_field(origin, own, column)?,
            None => {
                let values: Vec<_> = cells.clone().map(value).collect();
                let read = |rows: Range<usize>| {
                    from_text(&values[rows], &column.field, column.has_json_type)
                };
                all_or_misfit(
                    values.len(),
                    read,
                    |row| format!("`{}`", excerpt(values[row].bytes().unwrap_or_default())),
                    column,
                )?
            }
        };
        Ok(Values::Built(if column.kind == Kind::Id {
            with_numbers(values, cells, column)
        } else {
            values
        }))
    }
}

/// The good rows of an input's column, in the output's type.
fn decoded_field(origin: Scored, own: &Column, column: &OutputColumn) -> Result<ArrayRef, Misfit> {
    let records = &origin.batch.records;
    let changed = || (0, "the file has changed since the run began".to_owned());
    let mut values =
        own.values.as_ref().ok_or_else(changed)?.slice(0, origin.batch.count() as usize);
    if records.len() < values.len() {
        let mut is_good = vec![false; values.len()];
        records.iter().for_each(|record| is_good[record.ordinal as usize] = true);
        values = filter(&values, &is_good.into()).map_err(|error| (0, error.to_string()))?;
    }
    let convert = |rows: Range<usize>| {
        converted(&values.slice(rows.start, rows.len()), &own.field, &column.field)
    };
    all_or_misfit(values.len(), convert, |_| "the value".into(), column)
}

/// Builds all of `count` rows, or else finds the first that does not fit.
fn all_or_misfit(
    count: usize,
    build: impl Fn(Range<usize>) -> Option<ArrayRef>,
    describe: impl Fn(usize) -> String,
    column: &OutputColumn,
) -> Result<ArrayRef, Misfit> {
    let build =
        |rows| build(rows).filter(|array| column.field.is_nullable() || array.null_count() == 0);
    build(0..count).ok_or_else(|| {
        let row = (0..count).find(|&row| build(row..row + 1).is_none()).unwrap_or(0);
        let kind = column.declared.data_type();
        (row, format!("{} would change as {kind}, the type that was settled for it; score this file apart, or write JSONL", describe(row)))
    })
}

/// Puts each record's number in place of a missing id, where the type holds that number.
fn with_numbers<'c>(
    ids: ArrayRef,
    cells: impl Iterator<Item = Cell<'c>>,
    column: &OutputColumn,
) -> ArrayRef {
    let number =
        |cell| if let Cell::Number(number) = cell { i64::try_from(number).ok() } else { None };
    let numbers: Vec<_> = cells.map(number).collect();
    if !column.holds_numbers() || numbers.iter().all(Option::is_none) {
        return ids;
    }
    let numbers = Int64Array::from(numbers);
    let filled = || {
        let cast = arrow_cast::cast(&numbers, ids.data_type())?;
        let back = arrow_cast::cast(&cast, &DataType::Int64)?;
        let is_exact: BooleanArray = numbers
            .iter()
            .zip(back.as_primitive::<Int64Type>())
            .map(|(number, back)| Some(number.is_some() && number == back))
            .collect();
        zip(&is_exact, &cast, &ids)
    };
    filled().unwrap_or_else(|_| ids.clone())
}

fn own_column<'c>(
    column: &OutputColumn,
    cells: impl Iterator<Item = Cell<'c>>,
) -> Result<ArrayRef, Misfit> {
    Ok(match column.field.data_type() {
        DataType::Int64 => {
            let advice = if column.kind == Kind::Score { "; pass --decimal-scores" } else { "" };
            let integers = numbers(cells, |number| number.try_into().ok());
            Arc::new(Int64Array::from(
                integers.map_err(|row| {
                    (row, format!("a value does not fit a 64-bit integer{advice}"))
                })?,
            ))
        }
        DataType::Decimal128(..) => {
            let decimals = numbers(cells, |number| {
                Some(number)
                    .filter(|number| number.unsigned_abs() < 10u128.pow(DECIMAL_DIGITS.into()))
            });
            let decimals = Decimal128Array::from(
                decimals.map_err(|row| (row, "a value has more than 38 digits".into()))?,
            );
            Arc::new(decimals.with_data_type(column.field.data_type().clone()))
        }
        DataType::Int32 => {
            Arc::new(Int32Array::from(numbers(cells, |tile| Some(tile as i32)).unwrap_or_default()))
        }
        DataType::Boolean => Arc::new(
            cells.map(|cell| Some(value(cell).bytes()? == b"true")).collect::<BooleanArray>(),
        ),
        DataType::Utf8View => {
            let mut strings = StringViewBuilder::new();
            for cell in cells {
                match cell {
                    Cell::Word(word) => strings.append_value(word),
                    _ => strings.append_option(value(cell).to_text()),
                }
            }
            Arc::new(strings.finish())
        }
        _ => {
            let mut lists = ListBuilder::new(Int32Builder::new());
            for cell in cells {
                let tiles = if let Cell::Tiles(tiles) = cell { tiles } else { &[] };
                lists.append_value(tiles.iter().map(|&tile| Some(tile as i32)));
            }
            Arc::new(lists.finish())
        }
    })
}

fn value(cell: Cell<'_>) -> Value<'_> {
    if let Cell::Value(value) = cell { value } else { Value::Missing }
}

/// Each cell's whole number as `fit` gives it, or else the first row whose number does not fit.
fn numbers<'c, T>(
    cells: impl Iterator<Item = Cell<'c>>,
    fit: impl Fn(i128) -> Option<T>,
) -> Result<Vec<Option<T>>, usize> {
    let number = |(row, cell)| {
        let number = match cell {
            Cell::Number(number) => number.try_into().ok(),
            _ => match value(cell).to_text() {
                Some(digits) => digits.parse().ok(),
                None => return Ok(None),
            },
        };
        number.and_then(&fit).map(Some).ok_or(row)
    };
    cells.enumerate().map(number).collect()
}

/// Adds about how many bytes each row of `array` holds. It depends only on that row's value.
fn add_sizes(array: &ArrayRef, sizes: &mut [usize]) {
    let mut add = |size: &dyn Fn(usize) -> usize| {
        sizes.iter_mut().enumerate().for_each(|(row, sum)| *sum += size(row))
    };
    let view_length = |views: &[u128], row: usize| {
        1 + if array.is_null(row) { 0 } else { views[row] as u32 as usize }
    };
    match array.data_type() {
        DataType::Utf8View => add(&|row| view_length(array.as_string_view().views(), row)),
        DataType::BinaryView => add(&|row| view_length(array.as_binary_view().views(), row)),
        DataType::Struct(_) => {
            array.as_struct().columns().iter().for_each(|member| add_sizes(member, sizes))
        }
        &DataType::FixedSizeBinary(size) => add(&|_| size as usize),
        kind => match (list_parts(array), kind.primitive_width()) {
            (Some(parts), _) => {
                let mut items = vec![0; parts.items.len()];
                add_sizes(&parts.items, &mut items);
                add(&|row| items[parts.places(row..row + 1)].iter().sum());
            }
            (None, width) => sizes.iter_mut().for_each(|sum| *sum += width.unwrap_or(1)),
        },
    }
}
