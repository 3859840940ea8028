//! One block's records, in buffers that are reused.

use std::ops::Range;

use super::blocks::Block;
use super::fault::{Doubt, Fault};
use super::number::Decimal;
use super::options::Rules;
use super::tiles::{SetReader, is_missing, looks_grouped};
use crate::Remark;
use crate::game::CONTEST_TILES;
use crate::text::excerpt;
use crate::value::Value;

/// Lines and ordinals count from 0 within the block; only the pipeline knows what came before it.
#[derive(Default)]
pub(crate) struct Batch {
    /// The last is the draft: building it in place spares a copy that stalls on fresh writes.
    records: Vec<Record>,
    pub bad: Vec<BadRecord>,
    /// The first doubt of each kind, with its line.
    pub doubts: Vec<(u64, Doubt)>,
    /// Line ends passed so far.
    pub lines: u64,
    /// Rows of only spaces and delimiters.
    pub empty_rows: u64,
    pub(super) tiles: Vec<u32>,
    text: Vec<u8>,
    kept: Vec<Field>,
    draft_doubts: Vec<Doubt>,
    /// The input was transcoded, so a replacement character stands for invalid text.
    transcoded: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    /// Counts bad records too.
    pub ordinal: u64,
    pub line: u64,
    /// Its list could be one number with thousands separators. Only the general path looks.
    pub(super) grouped: bool,
    tiles: Range<usize>,
    kept: Range<usize>,
    id: Field,
    expected: Field,
}

#[derive(Debug)]
pub(crate) struct BadRecord {
    pub ordinal: u64,
    pub line: u64,
    pub fault: Fault,
    /// Nothing after it is read.
    pub ends_run: bool,
    /// Where it stands in the block.
    span: Range<usize>,
    id: Field,
}

impl BadRecord {
    /// The record as it stands in its block, or only the start of one that is over the limit.
    pub fn text<'a>(&self, block: &'a Block) -> &'a [u8] {
        let text = &block.text()[self.span.clone()];
        let most = if matches!(self.fault, Fault::TooLong { .. }) { 1000 } else { usize::MAX };
        &text[..text.len().min(most)]
    }
}

/// A [`Value`] whose bytes are in [`Batch::text`].
#[derive(Clone, Copy, Debug, Default)]
enum Field {
    #[default]
    Missing,
    Text(usize, usize),
    Json(usize, usize),
}

impl Batch {
    #[inline]
    pub fn records(&self) -> &[Record] {
        self.records.split_last().map_or(&[], |(_, accepted)| accepted)
    }

    #[inline]
    pub fn tiles(&self, record: &Record) -> &[u32] {
        &self.tiles[record.tiles.clone()]
    }

    #[inline]
    pub fn id(&self, record: &Record) -> Value<'_> {
        self.value(record.id)
    }

    pub fn bad_id(&self, record: &BadRecord) -> Value<'_> {
        self.value(record.id)
    }

    /// Says what is wrong with a record, given the lines before the block.
    pub fn remark(&self, bad: &BadRecord, file: &str, lines_before: u64) -> Remark {
        let line = Some(lines_before + bad.line + 1);
        Remark { id: self.bad_id(bad).to_text(), ..Remark::new(file, line, &bad.fault) }
    }

    /// The expected score in plain digits, however large.
    #[inline]
    pub fn expected(&self, record: &Record) -> Option<&[u8]> {
        match self.value(record.expected) {
            Value::Missing => None,
            Value::Text(digits) | Value::Json(digits) => Some(digits),
        }
    }

    #[inline]
    pub fn kept(&self, record: &Record) -> impl Iterator<Item = Value<'_>> {
        self.kept[record.kept.clone()].iter().map(|&field| self.value(field))
    }

    /// Good and bad records together.
    pub fn count(&self) -> u64 {
        (self.records().len() + self.bad.len()) as u64
    }

    #[inline]
    fn value(&self, field: Field) -> Value<'_> {
        match field {
            Field::Missing => Value::Missing,
            Field::Text(start, end) => Value::Text(&self.text[start..end]),
            Field::Json(start, end) => Value::Json(&self.text[start..end]),
        }
    }
}

/// How the parsers build a record: fill the draft, then accept, reject or discard it.
impl Batch {
    pub(super) fn clear(&mut self, transcoded: bool) {
        self.records.clear();
        self.bad.clear();
        self.doubts.clear();
        self.text.clear();
        (self.lines, self.empty_rows, self.transcoded) = (0, 0, transcoded);
        self.records.push(Record::default());
        self.discard();
    }

    #[inline(always)]
    pub(super) fn set_id(&mut self, id: Value) -> Result<(), Fault> {
        self.draft().id = match id {
            Value::Text([]) | Value::Json(b"null") => Field::Missing,
            id => self.store(id)?,
        };
        Ok(())
    }

    #[inline(always)]
    pub(super) fn check_id(&mut self, rules: &Rules) -> Result<(), Fault> {
        let is_lacking = rules.require_ids && matches!(self.draft().id, Field::Missing);
        if is_lacking { Err(Fault::NoId) } else { Ok(()) }
    }

    pub(super) fn set_expected(&mut self, text: &[u8]) -> Result<(), Fault> {
        if is_missing(text) {
            return Ok(());
        }
        let number = Decimal::parse(text)
            .filter(|number| !number.is_negative() && number.whole_magnitude().is_some())
            .ok_or_else(|| Fault::Expected(excerpt(text)))?;
        let start = self.text.len();
        number.write_whole(&mut self.text);
        self.draft().expected = Field::Json(start, self.text.len());
        Ok(())
    }

    pub(super) fn push_kept(&mut self, value: Value) -> Result<(), Fault> {
        let field = self.store(value)?;
        self.kept.push(field);
        Ok(())
    }

    pub(super) fn set_reader<'a>(&'a mut self, rules: &'a Rules) -> SetReader<'a> {
        SetReader::new(&rules.padding, &mut self.tiles, &mut self.draft_doubts)
    }

    pub(super) fn read_list(&mut self, list: &[u8], rules: &Rules) -> Result<(), Fault> {
        self.draft().grouped = looks_grouped(list);
        self.set_reader(rules).list(list)
    }

    #[inline]
    pub(super) fn draft_tiles(&self) -> &[u32] {
        &self.tiles[self.records.last().map_or(0, |draft| draft.tiles.start)..]
    }

    #[inline]
    pub(super) fn check_length(&self, rules: &Rules) -> Result<(), Fault> {
        match self.draft_tiles().len() {
            0 => Err(Fault::NoTiles),
            length if rules.strict && length > CONTEST_TILES => Err(Fault::TooManyTiles(length)),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    pub(super) fn accept(&mut self) {
        let (ordinal, line, tiles, kept) =
            (self.count(), self.lines, self.tiles.len(), self.kept.len());
        let record = self.draft();
        (record.ordinal, record.line, record.tiles.end, record.kept.end) =
            (ordinal, line, tiles, kept);
        self.records.push(Record { tiles: tiles..tiles, kept: kept..kept, ..Record::default() });
        while let Some(doubt) = self.draft_doubts.pop() {
            if !self.doubts.iter().any(|(_, known)| known.same_kind(&doubt)) {
                self.doubts.push((self.lines, doubt));
            }
        }
    }

    pub(super) fn reject(&mut self, span: Range<usize>, fault: Fault, ends_run: bool) {
        let (ordinal, line, id) = (self.count(), self.lines, self.draft().id);
        self.bad.push(BadRecord { ordinal, line, fault, ends_run, span, id });
        self.discard();
    }

    pub(super) fn discard(&mut self) {
        let Record { tiles, kept, .. } = std::mem::take(self.draft());
        self.tiles.truncate(tiles.start);
        self.kept.truncate(kept.start);
        self.draft_doubts.clear();
        *self.draft() = Record { tiles, kept, ..Record::default() };
    }

    #[inline(always)]
    fn draft(&mut self) -> &mut Record {
        self.records.last_mut().expect("`clear` starts a draft")
    }

    #[inline(always)]
    fn store(&mut self, value: Value) -> Result<Field, Fault> {
        let (Value::Text(bytes) | Value::Json(bytes)) = value else { return Ok(Field::Missing) };
        if !bytes.is_ascii() && !self.is_valid_text(bytes) {
            return Err(Fault::Encoding(excerpt(bytes)));
        }
        let start = self.text.len();
        self.text.extend_from_slice(bytes);
        Ok(match value {
            Value::Json(_) => Field::Json(start, self.text.len()),
            _ => Field::Text(start, self.text.len()),
        })
    }

    fn is_valid_text(&self, bytes: &[u8]) -> bool {
        str::from_utf8(bytes)
            .is_ok_and(|text| !(self.transcoded && text.contains(char::REPLACEMENT_CHARACTER)))
    }
}
