//! Turns one batch of rows into Arrow columns, on the thread that scored it.

use std::ops::Range;
use std::str::FromStr;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Int32Type, Int64Type};
use arrow_array::{
    Array, ArrayRef, BooleanArray, Int32Array, Int64Array, StringViewArray, UInt64Array,
};
use arrow_buffer::NullBuffer;
use arrow_schema::DataType;
use arrow_select::take::take;
use arrow_select::zip::zip;

use super::arrow_rows::{ArrowRows, ColumnRows, InputGroup};
use super::column::OutputColumn;
use super::convert::{converted, exact_cast, lists};
use super::file_types::FileTypes;
use super::from_text::{from_text, strings};
use super::scalars::primitives;
use super::typed_column::TypedColumn;
use crate::batch::{Cell, Column, Misfit, Value};
use crate::game::Direction;
use crate::input::shape::DECIMAL_DIGITS;
use crate::output::{Content, Rows};
use crate::parquet::columns::{ParquetRows, StoredColumn};
use crate::parquet::types::{is_json, item_of, list_parts};
use crate::wording::excerpt;

/// Also fills `row_ends`, with about how many bytes the rows hold up to each.
pub(super) fn build(
    rows: Rows,
    types: &FileTypes,
    row_ends: &mut Vec<usize>,
) -> Result<ArrowRows, Misfit> {
    let batch = rows.batch;
    let columns = types.columns.iter().map(|column| ColumnBuilder { rows, column }.build());
    let columns = columns.collect::<Result<Vec<_>, _>>()?;

    let mut weight = ParquetRows::of(batch).map_or(0, ParquetRows::open_file_weight);
    row_ends.resize(batch.rows(), 0);
    for values in &columns {
        if let ColumnRows::Built(array) = values {
            add_sizes(array, row_ends);
            weight += array.get_array_memory_size();
        }
    }
    let mut end = 0;
    for size in row_ends {
        end += *size;
        *size = end;
    }
    let copies = columns.iter().any(|values| matches!(values, ColumnRows::Copied(_)));
    let stored = if copies { ParquetRows::of(batch) } else { None };
    let origin =
        stored.map(|rows| InputGroup { footer: Arc::clone(&rows.footer), index: rows.group });
    let places = |rows: &ParquetRows| {
        (0..batch.rows()).map(|row| rows.first_row + batch.ordinal(row)).collect()
    };
    Ok(ArrowRows { columns, origin, places: stored.map(places).unwrap_or_default(), weight })
}

struct ColumnBuilder<'a> {
    rows: Rows<'a>,
    column: &'a OutputColumn,
}

impl ColumnBuilder<'_> {
    fn build(&self) -> Result<ColumnRows, Misfit> {
        let batch = self.rows.batch;
        let stored = ParquetRows::of(batch);
        match self.column.content {
            Content::Id => {
                // An id from the input's path fills gaps, which only the batch knows.
                let has_constant = batch.ids.fallback != Cell::Missing;
                let stored =
                    if has_constant { None } else { stored.and_then(|rows| rows.id.as_ref()) };
                match self.input_field(stored, &batch.ids)? {
                    ColumnRows::Built(ids) => Ok(ColumnRows::Built(self.with_numbers(ids))),
                    copied => Ok(copied),
                }
            }
            Content::Kept(place) => {
                let stored = stored.and_then(|rows| rows.kept[place].as_ref());
                self.input_field(stored, &batch.kept[place])
            }
            _ => self.own_column().map(ColumnRows::Built),
        }
    }

    fn unwritable(&self, row: usize, why: &str) -> Misfit {
        Misfit::unwritable(self.rows.batch.row_lines[row], self.column.field.name(), why)
    }

    /// The id or a kept field, from the input's `stored` column or else from the batch's `cells`.
    fn input_field(
        &self,
        stored: Option<&StoredColumn>,
        cells: &Column<Cell>,
    ) -> Result<ColumnRows, Misfit> {
        let batch = self.rows.batch;
        let field = &self.column.field;
        if let Some((own, input)) = stored.zip(ParquetRows::of(batch)) {
            let is_copied = |&root: &usize| self.column.is_copy_of(input.footer.stored_type(root));
            return match own.root.filter(is_copied) {
                Some(root) => Ok(ColumnRows::Copied(root)),
                None => self.decoded_field(own).map(ColumnRows::Built),
            };
        }
        if let Some(array) = self.converted_cells(cells) {
            return Ok(ColumnRows::Built(array));
        }
        let rows: Vec<_> = (0..batch.rows()).collect();
        if let Some(row) = self.first_unheld(cells, &rows) {
            return Err(Misfit::late_type(batch.row_lines[row], field.name()));
        }
        let digits = &mut Vec::new();
        let values = batch.spelt_values(rows.iter().map(|&row| (cells.get(row), row)), digits);
        if *field.data_type() == DataType::Utf8View {
            return Ok(ColumnRows::Built(strings(&values, is_json(field))));
        }
        let describe = |row: usize| format!("`{}`", excerpt(values[row].bytes()));
        self.all_or_misfit(|rows| from_text(&values[rows], field), describe).map(ColumnRows::Built)
    }

    /// The usual case, in which each of the `cells` goes straight into the column. Only the first
    /// of each sort is then asked whether it would have given the column another type.
    fn converted_cells(&self, cells: &Column<Cell>) -> Option<ArrayRef> {
        let batch = self.rows.batch;
        // A folder's name and a record's own value are judged apart, whatever their sort.
        if matches!(cells.fallback, Cell::Text(..)) && cells.has_own_values() {
            return None;
        }
        if (0..batch.rows()).all(|row| cells.get(row) == Cell::Tiles) {
            return self.tile_lists();
        }
        let mut column = TypedColumn::new(&self.column.field, batch.rows())?;
        let length = |row| batch.value(cells.get(row), row).bytes().len();
        column.reserve_text((0..batch.rows()).map(length));
        let mut first_rows = Vec::new();
        let mut row = 0;
        while row < batch.rows() {
            let cell = cells.get(row);
            let Cell::Tile(position) = cell else {
                let is_new = match cell {
                    Cell::Json(start, end) => column.push_json(&batch.text, start..end)?,
                    Cell::Text(start, end) | Cell::Plain(start, end) => {
                        column.push_cell(&batch.text, start..end)?
                    }
                    _ => column.push(batch.value(cell, row))?,
                };
                if is_new {
                    first_rows.push(row);
                }
                row += 1;
                continue;
            };
            let end = cells.end_of_run(row, batch.rows());
            column.push_tiles(&batch.tiles.items, &batch.tiles.offsets[row..=end], position)?;
            first_rows.extend((row..end).find(|&row| batch.tiles.place(row).len() > position));
            row = end;
        }
        let array = column.finish()?;
        let fits = self.column.field.is_nullable() || array.null_count() == 0;
        (fits && self.first_unheld(cells, &first_rows).is_none()).then_some(array)
    }

    /// Each row's tiles as a list, if the column's type holds those.
    fn tile_lists(&self) -> Option<ArrayRef> {
        let sets = &self.rows.batch.tiles;
        let kind = self.column.field.data_type();
        let tiles = sets.items[..sets.total()].iter().map(|&tile| tile as i32);
        let tiles: ArrayRef = Arc::new(Int32Array::from_iter_values(tiles));
        lists(kind, exact_cast(&tiles, item_of(kind)?.data_type())?, &sets.offsets, None)
    }

    /// The first of these `rows` whose cell would have given the column another type, if any.
    fn first_unheld(&self, cells: &Column<Cell>, rows: &[usize]) -> Option<usize> {
        let batch = self.rows.batch;
        // The values of a Parquet input have had their say through its types.
        if batch.stored.is_some() || rows.is_empty() {
            return None;
        }
        let digits = &mut Vec::new();
        let values = batch.spelt_values(rows.iter().map(|&row| (cells.get(row), row)), digits);
        let is_name = |place: usize| {
            let is_constant = matches!(cells.fallback, Cell::Text(..))
                && cells.get(rows[place]) == cells.fallback;
            self.column.content == Content::Id || is_constant
        };
        let evidence = self.column.evidence.as_ref()?;
        evidence.first_unheld(&values, is_name, &self.column.field).map(|place| rows[place])
    }

    /// The good rows of an input's column, in the output's type.
    fn decoded_field(&self, own: &StoredColumn) -> Result<ArrayRef, Misfit> {
        let batch = self.rows.batch;
        let mut values = own.values.slice(0, batch.count() as usize);
        if !batch.bad.is_empty() {
            let good = UInt64Array::from_iter_values(
                (0..batch.rows()).map(|row| batch.ordinal(row) as u64),
            );
            values = take(&values, &good, None)
                .map_err(|error| self.unwritable(0, &error.to_string()))?;
        }
        let convert = |rows: Range<usize>| {
            converted(&values.slice(rows.start, rows.len()), &own.field, &self.column.field)
        };
        self.all_or_misfit(convert, |_| "the value".into())
    }

    /// Builds all the rows, or else finds the first that does not fit.
    fn all_or_misfit(
        &self,
        build: impl Fn(Range<usize>) -> Option<ArrayRef>,
        describe: impl Fn(usize) -> String,
    ) -> Result<ArrayRef, Misfit> {
        let count = self.rows.batch.rows();
        let build = |rows| {
            build(rows).filter(|array| self.column.field.is_nullable() || array.null_count() == 0)
        };
        build(0..count).ok_or_else(|| {
            let row = (0..count).find(|&row| build(row..row + 1).is_none()).unwrap_or(0);
            let why = format!(
                "{} would change as {}, the type that was settled for it; score this file apart, or write JSONL",
                describe(row),
                self.column.declared.data_type()
            );
            self.unwritable(row, &why)
        })
    }

    /// Puts each record's number in place of a missing id, where the type holds that number.
    fn with_numbers(&self, ids: ArrayRef) -> ArrayRef {
        let batch = self.rows.batch;
        if !self.column.holds_numbers()
            || (0..batch.rows()).all(|row| batch.ids.get(row) != Cell::Missing)
        {
            return ids;
        }
        let number = |row| match self.rows.value(Content::Id, row) {
            Value::Number(number) => i64::try_from(number).ok(),
            _ => None,
        };
        let numbers: Int64Array = (0..batch.rows()).map(number).collect();
        if numbers.null_count() == 0 && numbers.data_type() == ids.data_type() {
            return Arc::new(numbers);
        }
        let filled = || {
            let kind = self.column.field.data_type();
            let cast = arrow_cast::cast(&numbers, kind)?;
            let back = arrow_cast::cast(&cast, &DataType::Int64)?;
            let is_exact =
                |(number, back): (Option<i64>, _)| Some(number.is_some() && number == back);
            let pairs = numbers.iter().zip(back.as_primitive::<Int64Type>());
            zip(&pairs.map(is_exact).collect(), &cast, &arrow_cast::cast(&ids, kind)?)
        };
        filled().unwrap_or_else(|_| ids.clone())
    }

    fn own_column(&self) -> Result<ArrayRef, Misfit> {
        let Rows { batch, plays, file, .. } = self.rows;
        let kind = self.column.field.data_type();
        let content = self.column.content;
        let values = (0..batch.rows()).map(|row| self.rows.value(content, row));
        let words = |words: &[&str], choices: Int32Array| {
            take(&StringViewArray::from(words.to_vec()), &choices, None)
                .expect("each choice is a word")
        };
        let column = match (content, kind) {
            (Content::Direction, _) => {
                let choices =
                    plays.iter().map(|play| i32::from(play.direction == Direction::Right));
                let directions = [Direction::Left, Direction::Right].map(Direction::as_str);
                Ok(words(&directions, Int32Array::from_iter_values(choices)))
            }
            (Content::File, _) => Ok(words(&[file], Int32Array::from_value(0, batch.rows()))),
            (Content::Match, _) => {
                let matches = (0..batch.rows()).map(|row| batch.matches(row, plays[row].score));
                Ok(Arc::new(matches.collect::<BooleanArray>()) as _)
            }
            (Content::Tiles, _) => self.tile_lists().ok_or(0),
            (_, DataType::Int32) => primitives::<Int32Type>(values, kind, whole),
            (_, DataType::Int64) => primitives::<Int64Type>(values, kind, whole),
            _ => {
                let fits =
                    |number: &i128| number.unsigned_abs() < 10u128.pow(DECIMAL_DIGITS.into());
                primitives::<Decimal128Type>(values, kind, |number| whole(number).filter(fits))
            }
        };
        let why = match (content, kind) {
            (Content::Tiles, _) => "there are too many tiles",
            (_, DataType::Decimal128(..)) => "a value has more than 38 digits",
            (Content::Score | Content::Expected, _) => {
                "a value does not fit a 64-bit integer; pass --decimal-scores"
            }
            _ => "a value does not fit a 64-bit integer",
        };
        column.map_err(|row| self.unwritable(row, why))
    }
}

#[inline(always)]
fn whole<Integer: TryFrom<u128> + FromStr>(value: Value) -> Option<Integer> {
    match value {
        Value::Number(number) => number.try_into().ok(),
        _ => value.to_text()?.parse().ok(),
    }
}

/// Adds about how many bytes each row of `array` holds. It depends only on that row's value.
fn add_sizes(array: &ArrayRef, sizes: &mut [usize]) {
    fn add(sizes: &mut [usize], size: impl Fn(usize) -> usize) {
        sizes.iter_mut().enumerate().for_each(|(row, sum)| *sum += size(row))
    }
    match array.data_type() {
        DataType::Utf8View => add_lengths(array.as_string_view().views(), array.nulls(), sizes),
        DataType::BinaryView => add_lengths(array.as_binary_view().views(), array.nulls(), sizes),
        DataType::Struct(_) => {
            array.as_struct().columns().iter().for_each(|member| add_sizes(member, sizes))
        }
        &DataType::FixedSizeBinary(size) => add(sizes, |_| size as usize),
        kind => match (list_parts(array), kind.primitive_width()) {
            (Some(parts), _) if parts.items.data_type().is_primitive() => {
                let width = parts.items.data_type().primitive_width().unwrap_or(1);
                add(sizes, |row| width * parts.places(row..row + 1).len());
            }
            (Some(parts), _) => {
                let mut items = vec![0; parts.items.len()];
                add_sizes(&parts.items, &mut items);
                add(sizes, |row| items[parts.places(row..row + 1)].iter().sum());
            }
            (None, width) => sizes.iter_mut().for_each(|sum| *sum += width.unwrap_or(1)),
        },
    }
}

/// As [`add_sizes`], for the `views` of strings. Each starts with its length, unless it is null.
fn add_lengths(views: &[u128], nulls: Option<&NullBuffer>, sizes: &mut [usize]) {
    for (row, (sum, &view)) in sizes.iter_mut().zip(views).enumerate() {
        let is_valid = nulls.is_none_or(|nulls| nulls.is_valid(row));
        *sum += 1 + usize::from(is_valid) * (view as u32 as usize);
    }
}
