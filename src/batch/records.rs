//! Some records of an input, in buffers that are reused.

use std::any::Any;
use std::sync::Arc;

use super::cell::{Cell, Member};
use super::columns::{Column, Lists};
use super::heading::Heading;
use super::misfit::Misfit;
use super::value::Value;
use crate::digits::push_number_and;
use crate::fault::{Doubt, Fault, Notice};
use crate::game::are_short;
use crate::syntax::transcript::Transcript;

/// Each good record is a *row* of the columns. Lines and records count from 0 within the batch,
/// because only the run knows what came before it.
#[derive(Default)]
pub(crate) struct Batch {
    pub tiles: Lists<u32>,
    /// The line on which each row starts.
    pub row_lines: Vec<u64>,
    pub ids: Column<Cell>,
    pub expected: Column<Cell>,
    /// One for each column of the schema.
    pub kept: Vec<Column<Cell>>,
    /// Under an open schema, each row's own fields, and the names that they refer to.
    pub members: Lists<Member>,
    pub headings: Arc<Vec<Heading>>,
    /// The columns that the rows came from, if the output takes them as they are.
    pub stored: Option<Box<dyn StoredRows>>,
    /// The bytes of every cell.
    pub text: Vec<u8>,
    pub bad: Vec<BadRecord>,
    /// What refuses the input after these records, with its line.
    pub doubt: Option<(u64, Doubt)>,
    pub misfit: Option<Misfit>,
    /// The first notice of each kind, with its line.
    pub notices: Vec<(u64, Notice)>,
    /// The first row whose set is written as a list, and so is whole even if it has one tile.
    pub first_list: Option<usize>,
    pub transcript: Option<Transcript>,
    /// The CSV header that the records stand under, as it was written.
    pub header: Option<Arc<str>>,
    /// Line ends passed so far.
    pub lines: u64,
    /// Rows of only spaces and delimiters.
    pub empty_rows: u64,
    /// Good records that were read many at a time.
    pub bulk_records: u64,
    /// Good records that took the general path, and the line of the first.
    pub slow_records: u64,
    pub first_slow_line: Option<u64>,
}

/// The columns of a format that stores fields with types. Only that format looks inside them.
pub(crate) trait StoredRows: Any + Send + Sync {
    /// Whether one of them goes to this column of the schema.
    fn has(&self, column: usize) -> bool;

    /// About how many bytes they keep in use.
    fn weight(&self) -> usize;
}

#[derive(Debug)]
pub(crate) struct BadRecord {
    /// The good records before it.
    pub rows_before: usize,
    pub line: u64,
    pub id: Cell,
    /// The record as it stood in the input.
    pub text: Cell,
    pub fault: Fault,
    /// Nothing after it is read.
    pub ends_run: bool,
}

impl Batch {
    pub fn clear(&mut self) {
        self.truncate(0);
        self.ids.clear();
        self.expected.clear();
        self.kept.iter_mut().for_each(Column::clear);
        self.stored = None;
        self.text.clear();
        self.doubt = None;
        self.misfit = None;
        self.notices.clear();
        self.first_list = None;
        self.header = None;
        self.lines = 0;
        self.empty_rows = 0;
        self.bulk_records = 0;
        self.slow_records = 0;
        self.first_slow_line = None;
    }

    /// Drops all that follows the first `rows` good records.
    pub fn truncate(&mut self, rows: usize) {
        self.tiles.truncate(rows);
        self.row_lines.truncate(rows);
        self.members.truncate(rows);
        self.bad.retain(|bad| bad.rows_before < rows);
    }

    /// Counts a record that took the general path, and starts this many lines further on.
    pub fn note_slow(&mut self, lines_ahead: u64) {
        self.slow_records += 1;
        self.first_slow_line.get_or_insert(self.lines + lines_ahead);
    }

    /// Whether something ends the run after this batch.
    pub fn ends_run(&self) -> bool {
        self.doubt.is_some()
            || self.misfit.is_some()
            || self.bad.last().is_some_and(|bad| bad.ends_run)
    }

    /// The number of good records.
    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.row_lines.len()
    }

    /// Good and bad records together.
    #[inline]
    pub fn count(&self) -> u64 {
        (self.rows() + self.bad.len()) as u64
    }

    /// The place of a row among the good and the bad records.
    #[inline(always)]
    pub fn ordinal(&self, row: usize) -> usize {
        row + self.bad.partition_point(|bad| bad.rows_before <= row)
    }

    /// Whether its sets are so short that they are better read many at a time.
    #[inline]
    pub fn has_short_sets(&self) -> bool {
        are_short(self.rows(), self.tiles.total())
    }

    /// About how many bytes its buffers take.
    pub fn weight(&self) -> usize {
        /// A fault's excerpt has an allocation of its own.
        const EXCERPT: usize = 64;
        self.tiles.weight()
            + self.row_lines.capacity() * size_of::<u64>()
            + self.ids.weight()
            + self.expected.weight()
            + self.kept.iter().map(Column::weight).sum::<usize>()
            + self.members.weight()
            + self.stored.as_ref().map_or(0, |stored| stored.weight())
            + self.text.capacity()
            + self.bad.capacity() * (size_of::<BadRecord>() + EXCERPT)
    }

    /// The value of one of a row's cells.
    #[inline(always)]
    pub fn value(&self, cell: Cell, row: usize) -> Value<'_> {
        match cell {
            Cell::Missing => Value::Missing,
            Cell::Blank => Value::Blank,
            Cell::Tiles => Value::Tiles(self.tiles.get(row)),
            Cell::Tile(position) => {
                self.tiles.get(row).get(position..=position).map_or(Value::Blank, Value::Tiles)
            }
            Cell::Number(number) => Value::Number(number.into()),
            Cell::Text(start, end) | Cell::Plain(start, end) => Value::Text(&self.text[start..end]),
            Cell::Json(start, end) => Value::Json(&self.text[start..end]),
        }
    }

    /// The values of some `cells`, each with its row. A single tile becomes the text that it was in
    /// the input, which is spelt in `digits`.
    pub fn spelt_values<'a>(
        &'a self,
        cells: impl Iterator<Item = (Cell, usize)> + Clone,
        digits: &'a mut Vec<u8>,
    ) -> Vec<Value<'a>> {
        let tile = |cell, row| match (cell, self.value(cell, row)) {
            (Cell::Tile(_), Value::Tiles(&[tile])) => Some(tile),
            _ => None,
        };
        for tile in cells.clone().filter_map(|(cell, row)| tile(cell, row)) {
            push_number_and(tile.into(), b',', digits);
        }
        let mut spelt = digits.split(|&byte| byte == b',');
        let value = |(cell, row)| match tile(cell, row) {
            Some(_) => Value::Text(spelt.next().unwrap_or_default()),
            None => self.value(cell, row),
        };
        cells.map(value).collect()
    }

    /// The row's own id, which may be missing.
    #[inline(always)]
    pub fn id(&self, row: usize) -> Value<'_> {
        self.value(self.ids.get(row), row)
    }

    #[inline(always)]
    pub fn kept(&self, column: usize, row: usize) -> Value<'_> {
        self.value(self.kept[column].get(row), row)
    }

    /// Whether any row has a field for this column of the schema.
    pub fn has_field(&self, column: usize) -> bool {
        !self.kept[column].is_empty()
            || self.stored.as_ref().is_some_and(|stored| stored.has(column))
    }

    /// A row's fields under an open schema, and none under any other.
    #[inline(always)]
    pub fn members(&self, row: usize) -> &[Member] {
        if row + 1 < self.members.offsets.len() { self.members.get(row) } else { &[] }
    }

    #[inline(always)]
    pub fn expected(&self, row: usize) -> Value<'_> {
        self.value(self.expected.get(row), row)
    }

    /// Whether `score` is the row's expected one, if it expects one.
    #[inline(always)]
    pub fn matches(&self, row: usize, score: u128) -> Option<bool> {
        match self.expected(row) {
            Value::Missing => None,
            Value::Number(expected) => Some(expected == score),
            digits => Some(digits.bytes() == itoa::Buffer::new().format(score).as_bytes()),
        }
    }

    /// Notes something about the current line, unless one of its kind is noted already.
    pub fn notice(&mut self, notice: Notice) {
        if !self.has_notice_like(&notice) {
            self.notices.push((self.lines, notice));
        }
    }

    pub fn has_notice_like(&self, notice: &Notice) -> bool {
        self.notices.iter().any(|(_, known)| known.topic() == notice.topic())
    }
}
