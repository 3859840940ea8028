//! Records once it is known where they stand in the run.

use std::borrow::Cow;

use super::batch::{BadRecord, Batch, Record};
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
    pub fn number(self, ordinal: u64) -> u64 {
        self.records + ordinal + 1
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
        self.batch.records.iter().map(move |record| Set { place: self, record })
    }

    /// The good and bad records in order, without one that ends the run.
    pub fn records(self) -> impl Iterator<Item = Result<Set<'a>, BadSet>> {
        let mut good = self.sets();
        let mut bad = self.batch.bad.iter().filter(|bad| !bad.ends_run).peekable();
        (0..self.batch.count()).map_while(move |ordinal| {
            match bad.next_if(|bad| bad.ordinal == ordinal) {
                Some(bad) => Some(Err(self.bad_set(bad))),
                None => good.next().map(Ok),
            }
        })
    }

    /// A line of the batch, counted from 1 in its input.
    #[inline]
    pub fn line(self, line: u64) -> u64 {
        self.before.line(line)
    }

    pub fn bad_set(self, bad: &BadRecord) -> BadSet {
        let remark = Remark {
            id: self.batch.value(bad.id).to_text().map(Cow::into_owned),
            code: bad.fault.code(),
            ..Remark::new(self.file, Some(self.line(bad.line)), &bad.fault)
        };
        BadSet { number: self.before.number(bad.ordinal), remark }
    }
}

/// One good record of an input. It borrows from the run, so copy out what you need to keep.
#[derive(Clone, Copy)]
pub struct Set<'a> {
    place: NumberedBatch<'a>,
    record: &'a Record,
}

impl<'a> Set<'a> {
    /// The id that the results show: the record's own, or else its number.
    pub fn id(&self) -> Cow<'a, str> {
        self.own_id().to_text().unwrap_or_else(|| self.number().to_string().into())
    }

    /// The record's number, from 1, across all inputs and counting bad records.
    #[inline]
    pub fn number(&self) -> u64 {
        self.place.before.number(self.record.ordinal)
    }

    /// The tiles, without any padding.
    #[inline]
    pub fn tiles(&self) -> &'a [u32] {
        self.place.batch.tiles(self.record)
    }

    /// The name of the input.
    #[inline]
    pub fn file(&self) -> &'a str {
        self.place.file
    }

    /// The line on which the record starts, from 1.
    #[inline]
    pub fn line(&self) -> u64 {
        self.place.line(self.record.line)
    }

    /// The expected score in plain digits, if the run checks scores and the record has one.
    pub fn expected(&self) -> Option<Cow<'a, str>> {
        self.place.batch.value(self.record.expected).bytes().map(String::from_utf8_lossy)
    }

    /// The kept fields as text, in the order of their names. A missing or null field is `None`.
    pub fn kept(&self) -> impl Iterator<Item = Option<Cow<'a, str>>> + use<'a> {
        let set = *self;
        (0..set.record.kept.len())
            .map(move |index| set.place.batch.kept_value(set.record, index).to_text())
    }

    /// Each field's name and text, if the run keeps all fields.
    pub fn fields(&self) -> impl Iterator<Item = (&'a str, Option<Cow<'a, str>>)> + use<'a> {
        self.place
            .batch
            .all_fields(self.record)
            .map(|(heading, value)| (heading.spelt.as_str(), value.to_text()))
    }

    #[inline]
    pub(crate) fn own_id(&self) -> Value<'a> {
        self.place.batch.value(self.record.id)
    }

    #[inline]
    pub(crate) fn matches(&self, score: u128) -> Option<bool> {
        self.place.batch.matches(self.record, score)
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
    /// Its place, its own id if that could be read, and what is wrong.
    pub remark: Remark,
}
