//! Some records of an input, in buffers that are reused.

use std::sync::Arc;

use super::doubt::Doubt;
use super::fault::Fault;
use super::heading::Heading;
use super::notice::Notice;
use super::transcript::Transcript;
use super::value::Value;
use crate::game::are_short;

/// Lines and ordinals count from 0 within the batch; only the pipeline knows what came before it.
#[derive(Default)]
pub(crate) struct Batch {
    pub records: Vec<Record>,
    pub bad: Vec<BadRecord>,
    /// What refuses the input after these records, with its line.
    pub doubt: Option<(u64, Doubt)>,
    /// The first notice of each kind, with its line.
    pub notices: Vec<(u64, Notice)>,
    pub transcript: Option<Transcript>,
    /// Line ends passed so far.
    pub lines: u64,
    /// Rows of only spaces and delimiters.
    pub empty_rows: u64,
    /// Good records that took the general path, and the line of the first.
    pub slow_records: u64,
    pub first_slow_line: Option<u64>,
    /// Every record's tiles, one set after another.
    pub tiles: Vec<u32>,
    /// Every record's kept fields, in the same way.
    pub kept: Vec<Field>,
    /// The names of the fields, if all are kept.
    pub headings: Arc<Vec<Heading>>,
    /// The heading of each kept field. It is empty if every record has all headings in order.
    pub kept_headings: Vec<usize>,
    /// Fields that all the records share, if all are kept.
    pub common: Vec<(Heading, Field)>,
    /// The CSV header that the records stand under, as it was written.
    pub header: Option<Arc<str>>,
    /// The bytes of every [`Field`].
    pub text: Vec<u8>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    /// Counts bad records too.
    pub ordinal: u64,
    pub line: u64,
    pub tiles: std::ops::Range<usize>,
    pub kept: std::ops::Range<usize>,
    pub id: Field,
    /// In plain digits, however large.
    pub expected: Field,
}

#[derive(Debug)]
pub(crate) struct BadRecord {
    pub ordinal: u64,
    pub line: u64,
    pub id: Field,
    /// The record as it stood in the input.
    pub text: Field,
    pub fault: Fault,
    /// Nothing after it is read.
    pub ends_run: bool,
}

/// A [`Value`] whose bytes are in [`Batch::text`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Field {
    #[default]
    Missing,
    Text(usize, usize),
    Json(usize, usize),
    /// The record has the field, but it stays in its Parquet column.
    InColumn,
}

impl Batch {
    pub fn clear(&mut self) {
        self.records.clear();
        self.bad.clear();
        self.doubt = None;
        self.notices.clear();
        self.tiles.clear();
        self.kept.clear();
        self.text.clear();
        self.kept_headings.clear();
        self.common.clear();
        self.header = None;
        if !self.headings.is_empty() {
            self.headings = Arc::default();
        }
        self.lines = 0;
        self.empty_rows = 0;
        self.slow_records = 0;
        self.first_slow_line = None;
    }

    /// Drops all that follows the first `count` good records.
    pub fn truncate(&mut self, count: usize) {
        self.records.truncate(count);
        let last = self.records.last().map_or(0, |record| record.ordinal);
        self.bad.retain(|bad| bad.ordinal < last);
    }

    /// Takes every record's kept fields away, and frees their buffer.
    pub fn drop_kept(&mut self) {
        self.records.iter_mut().for_each(|record| record.kept = 0..0);
        self.kept = Vec::new();
    }

    /// Counts a record that took the general path, and starts this many lines further on.
    pub fn note_slow(&mut self, lines_ahead: u64) {
        self.slow_records += 1;
        self.first_slow_line.get_or_insert(self.lines + lines_ahead);
    }

    /// Whether a doubt or a bad record ends the run after this batch.
    pub fn ends_run(&self) -> bool {
        self.doubt.is_some() || self.bad.last().is_some_and(|bad| bad.ends_run)
    }

    /// Good and bad records together.
    #[inline]
    pub fn count(&self) -> u64 {
        (self.records.len() + self.bad.len()) as u64
    }

    /// Whether its sets are so short that they are better read many at a time.
    #[inline]
    pub fn has_short_sets(&self) -> bool {
        are_short(self.records.len(), self.records.last().map_or(0, |last| last.tiles.end))
    }

    /// About how many bytes its buffers take.
    pub fn weight(&self) -> usize {
        /// A fault's excerpt has an allocation of its own.
        const EXCERPT: usize = 64;
        self.records.capacity() * size_of::<Record>()
            + self.bad.capacity() * (size_of::<BadRecord>() + EXCERPT)
            + self.tiles.capacity() * size_of::<u32>()
            + self.kept.capacity() * size_of::<Field>()
            + self.kept_headings.capacity() * size_of::<usize>()
            + self.text.capacity()
    }

    #[inline]
    pub fn tiles(&self, record: &Record) -> &[u32] {
        &self.tiles[record.tiles.clone()]
    }

    /// Whether `score` is the record's expected one, if it expects one.
    #[inline]
    pub fn matches(&self, record: &Record, score: u128) -> Option<bool> {
        let digits = self.value(record.expected).bytes()?;
        Some(digits == itoa::Buffer::new().format(score).as_bytes())
    }

    /// The record's own fields, and then the common ones that it lacks, if all are kept.
    pub fn all_fields<'a>(
        &'a self,
        record: &'a Record,
    ) -> impl Iterator<Item = (&'a Heading, Value<'a>)> {
        let own = self
            .own_fields(record)
            .filter_map(|(heading, field)| Some((self.headings.get(heading)?, field)));
        let others = own.clone();
        let is_lacking =
            move |heading: &Heading| !others.clone().any(|(own, _)| own.name == heading.name);
        let common = self.common.iter().filter(move |(heading, _)| is_lacking(heading));
        own.chain(common.map(|(heading, field)| (heading, *field)))
            .map(|(heading, field)| (heading, self.value(field)))
    }

    /// The kept field at `index`, unless the record has only the fields of its own.
    #[inline]
    pub fn kept_value(&self, record: &Record, index: usize) -> Value<'_> {
        self.value(self.kept[record.kept.start + index])
    }

    /// Each field of a record with the index of its heading, if all are kept.
    pub fn own_fields(&self, record: &Record) -> impl Iterator<Item = (usize, Field)> + Clone {
        let heading =
            |at: usize| self.kept_headings.get(at).copied().unwrap_or(at - record.kept.start);
        record.kept.clone().map(move |at| (heading(at), self.kept[at]))
    }

    #[inline]
    pub fn value(&self, field: Field) -> Value<'_> {
        match field {
            Field::Missing | Field::InColumn => Value::Missing,
            Field::Text(start, end) => Value::Text(&self.text[start..end]),
            Field::Json(start, end) => Value::Json(&self.text[start..end]),
        }
    }

    #[inline(always)]
    pub fn store(&mut self, value: Value) -> Field {
        let start = self.text.len();
        self.text.extend_from_slice(value.bytes().unwrap_or_default());
        match value {
            Value::Missing => Field::Missing,
            Value::Text(_) => Field::Text(start, self.text.len()),
            Value::Json(_) => Field::Json(start, self.text.len()),
        }
    }

    /// Notes something about the current line, unless one of its kind is noted already.
    pub fn notice(&mut self, notice: Notice) {
        if !self.notices.iter().any(|(_, known)| known.topic() == notice.topic()) {
            self.notices.push((self.lines, notice));
        }
    }
}
