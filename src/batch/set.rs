//! Records once it is known where they stand in the run.

use std::borrow::Cow;

use super::records::Batch;
use super::value::Value;
use crate::error::Remark;

/// What came before a batch: records across all inputs, and lines within its own.
#[derive(Clone, Copy, Default)]
pub(crate) struct Position {
    pub records: u64,
    pub lines: u64,
}

impl Position {
    /// A line of the batch, counted from 1 in its input.
    #[inline]
    pub fn line(self, line: u64) -> u64 {
        self.lines + line + 1
    }

    /// The number of a record of the batch, counted from 1 in the run.
    #[inline]
    pub fn number(self, ordinal: usize) -> u64 {
        // Generated ids may start at 0, which is one before the first number.
        self.records.wrapping_add(ordinal as u64 + 1)
    }
}

/// A batch and its place.
#[derive(Clone, Copy)]
pub(crate) struct NumberedBatch<'a> {
    pub batch: &'a Batch,
    pub file: &'a str,
    pub before: Position,
}

impl<'a> NumberedBatch<'a> {
    #[inline]
    pub fn sets(self) -> impl DoubleEndedIterator<Item = Set<'a>> + ExactSizeIterator + Clone {
        (0..self.batch.rows()).map(move |row| Set { place: self, row })
    }

    /// The good and bad records in order, without one that ends the run.
    pub fn records(self) -> impl Iterator<Item = Result<Set<'a>, BadSet>> {
        let mut good = self.sets().peekable();
        let mut bad = self.batch.bad.iter().enumerate().filter(|(_, bad)| !bad.ends_run).peekable();
        std::iter::from_fn(move || {
            match bad.next_if(|(_, bad)| good.peek().is_none_or(|set| bad.rows_before <= set.row)) {
                Some((index, _)) => Some(Err(self.bad_set(index))),
                None => good.next().map(Ok),
            }
        })
    }

    /// A line of the batch, counted from 1 in its input.
    #[inline]
    pub fn line(self, line: u64) -> u64 {
        self.before.line(line)
    }

    /// The bad record at this place among the bad ones.
    pub fn bad_set(self, index: usize) -> BadSet {
        let bad = &self.batch.bad[index];
        let remark = Remark {
            id: self.batch.value(bad.id, 0).to_text().map(Cow::into_owned),
            code: bad.fault.code(),
            ..Remark::new(self.file, Some(self.line(bad.line)), &bad.fault)
        };
        BadSet { number: self.before.number(bad.rows_before + index), remark }
    }
}

/// One good record of an input. It borrows from the run, so copy out what you need to keep.
#[derive(Clone, Copy)]
pub struct Set<'a> {
    place: NumberedBatch<'a>,
    row: usize,
}

impl<'a> Set<'a> {
    /// The id that the results show: the record's own, or else its number.
    #[must_use]
    pub fn id(&self) -> Cow<'a, str> {
        self.own_id().to_text().unwrap_or_else(|| self.number().to_string().into())
    }

    /// The record's number, from 1, across all inputs and counting bad records.
    #[inline]
    #[must_use]
    pub fn number(&self) -> u64 {
        self.place.before.number(self.place.batch.ordinal(self.row))
    }

    /// The tiles, without any padding.
    #[inline]
    #[must_use]
    pub fn tiles(&self) -> &'a [u32] {
        self.place.batch.tiles.get(self.row)
    }

    /// The name of the input.
    #[inline]
    #[must_use]
    pub fn file(&self) -> &'a str {
        self.place.file
    }

    /// The line on which the record starts, from 1.
    #[inline]
    #[must_use]
    pub fn line(&self) -> u64 {
        self.place.line(self.place.batch.row_lines[self.row])
    }

    /// The expected score in plain digits, if the run checks scores and the record has one.
    #[must_use]
    pub fn expected(&self) -> Option<Cow<'a, str>> {
        self.place.batch.expected(self.row).to_text()
    }

    /// The kept fields as text, in the order of their names. A missing or null field is `None`.
    pub fn kept(&self) -> impl Iterator<Item = Option<Cow<'a, str>>> + use<'a> {
        let batch = self.place.batch;
        let row = self.row;
        let members = batch.members(row).iter().filter(|member| !member.is_constant);
        let cells = batch.kept.iter().map(move |column| column.get(row));
        cells
            .chain(members.map(|member| member.cell))
            .map(move |cell| batch.value(cell, row).to_text())
    }

    /// Each field's name and text, if the run keeps all fields.
    pub fn fields(&self) -> impl Iterator<Item = (&'a str, Option<Cow<'a, str>>)> + use<'a> {
        let batch = self.place.batch;
        let row = self.row;
        batch.members(row).iter().map(move |member| {
            (batch.headings[member.heading].spelt.as_str(), batch.value(member.cell, row).to_text())
        })
    }

    #[inline]
    pub(crate) fn own_id(&self) -> Value<'a> {
        self.place.batch.id(self.row)
    }

    #[inline]
    pub(crate) fn matches(&self, score: u128) -> Option<bool> {
        self.place.batch.matches(self.row, score)
    }
}

impl std::fmt::Debug for Set<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut set = f.debug_struct("Set");
        set.field("id", &self.id()).field("line", &self.line()).finish_non_exhaustive()
    }
}

/// One bad record of an input.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BadSet {
    /// The record's number, from 1, across all inputs.
    pub number: u64,
    /// The record's place, its own id if that could be read, and what is wrong.
    pub remark: Remark,
}
