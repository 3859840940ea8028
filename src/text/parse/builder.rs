//! The record that is being read. A parser fills it in, and then accepts, rejects or discards it.

use std::ops::ControlFlow;

use super::Rules;
use crate::batch::{BadRecord, Batch, Doubt, Fault, Field, Notice, Record, Value};
use crate::digits::push_list;
use crate::game::CONTEST_TILES;
use crate::text::syntax::list::SetReader;
use crate::text::syntax::number::Decimal;
use crate::text::syntax::tile::is_missing;
use crate::text::syntax::total::is_total;
use crate::text::syntax::words::is_ascii_from;
use crate::wording::excerpt;

/// About how many bytes a batch and its results may hold, beyond the text of its block.
const BATCH_SIZE: usize = 4 << 20;
/// What any record takes, with its play and its row.
const RECORD_SIZE: usize = 256;
/// Of a record that is over the size limit, only this much is saved.
const OVERLONG_EXCERPT: usize = 1000;

/// Its tiles and kept fields go straight to the ends of the batch's buffers.
pub(crate) struct RecordBuilder<'a> {
    pub batch: &'a mut Batch,
    pub rules: &'a Rules,
    pub is_transcoded: bool,
    /// What each record takes, however short its text is, and what is left for more.
    record_size: usize,
    room: usize,
    first_tile: usize,
    first_kept: usize,
    id: Field,
    expected: Field,
    /// It counts only if the record is accepted.
    notice: Option<Notice>,
    /// The record is the last of its input, where a row of totals would stand.
    pub is_last: bool,
}

impl<'a> RecordBuilder<'a> {
    /// The output adds `added_size` bytes to each record, such as its empty columns.
    pub fn new(batch: &'a mut Batch, rules: &'a Rules, added_size: usize) -> Self {
        Self {
            first_tile: batch.tiles.len(),
            first_kept: batch.kept.len(),
            batch,
            rules,
            is_transcoded: false,
            record_size: RECORD_SIZE + added_size,
            room: BATCH_SIZE,
            id: Field::Missing,
            expected: Field::Missing,
            notice: None,
            is_last: false,
        }
    }

    #[inline(always)]
    pub fn set_id(&mut self, id: Value) -> Result<(), Fault> {
        self.id = match id {
            Value::Text([]) | Value::Json(b"null") => Field::Missing,
            // Most ids hold no NUL, no escape that could stand for one, and nothing to validate.
            Value::Text(bytes) | Value::Json(bytes) if is_ascii_from(bytes, 1, b'\\') => {
                self.batch.store(id)
            }
            id if id.text().is_some_and(|text| text.contains(&0)) => {
                return Err(Fault::NulInId(excerpt(id.text().unwrap_or_default())));
            }
            id => self.store(id)?,
        };
        Ok(())
    }

    /// Whether [`Self::set_id`] would take `id`, which has no escape or control character, as it is.
    #[inline(always)]
    pub fn is_plain_id(&self, id: &[u8]) -> bool {
        !matches!(id, b"" | b"null") && (is_ascii_from(id, 1, b'\\') || self.is_valid_text(id))
    }

    #[inline(always)]
    pub fn check_id(&self) -> Result<(), Fault> {
        if self.is_last && self.batch.value(self.id).text().is_some_and(|id| is_total(&id)) {
            return Err(Fault::Total);
        }
        let is_lacking = self.rules.require_ids
            && matches!(self.batch.value(self.id), Value::Missing | Value::Json(b"\"\""));
        if is_lacking { Err(Fault::NoId) } else { Ok(()) }
    }

    pub fn set_expected(&mut self, text: &[u8]) -> Result<(), Fault> {
        self.expected = expected_digits(text, self.batch)?;
        Ok(())
    }

    #[inline]
    pub fn push_kept(&mut self, value: Value) -> Result<(), Fault> {
        let field = self.store(value)?;
        self.batch.kept.push(field);
        Ok(())
    }

    /// Keeps the tiles as one field.
    pub fn keep_tiles(&mut self) {
        let Batch { text, tiles, kept, .. } = &mut *self.batch;
        let start = text.len();
        push_list(&tiles[self.first_tile..], text);
        kept.push(Field::Text(start, text.len()));
    }

    #[inline(always)]
    pub fn set_reader(&mut self) -> SetReader<'_> {
        let Batch { tiles, transcript, .. } = &mut *self.batch;
        SetReader::new(&self.rules.tiles, tiles, &mut self.notice, transcript.as_mut())
    }

    pub fn read_list(&mut self, list: &[u8]) -> Result<(), Fault> {
        self.set_reader().list(list)
    }

    /// Notes that the set is a JSON array or a Parquet list.
    #[inline(always)]
    pub fn note_array(&mut self) {
        if let Some(transcript) = &mut self.batch.transcript {
            transcript.has_arrays = true;
        }
    }

    /// Refuses a name for the output that is not valid text.
    pub fn check_name(&self, name: &[u8]) -> Result<(), Fault> {
        if name.is_ascii() || self.is_valid_text(name) {
            Ok(())
        } else {
            Err(Doubt::NameIsNoText(excerpt(name)).into())
        }
    }

    #[inline]
    pub fn tiles(&self) -> &[u32] {
        &self.batch.tiles[self.first_tile..]
    }

    /// Drops the padding that a kernel took for tiles. It returns `false` if a tile follows some.
    #[inline(always)]
    pub fn drop_padding_tiles(&mut self) -> bool {
        let Some(padding) = self.rules.tiles.padding.tile else { return true };
        let length =
            self.tiles().iter().rposition(|&tile| tile != padding).map_or(0, |last| last + 1);
        self.batch.tiles.truncate(self.first_tile + length);
        !self.tiles().contains(&padding)
    }

    /// Puts the tile at each index of `order` in turn. It gives up on a short set, and on one with a
    /// notice, since the first notice would be about another tile.
    pub fn reorder_tiles(&mut self, order: impl ExactSizeIterator<Item = usize>) -> Option<()> {
        let length = order.len();
        if self.tiles().len() != length || self.notice.is_some() {
            return None;
        }
        let tiles = &mut self.batch.tiles;
        let first = self.first_tile;
        tiles.extend_from_within(first..);
        let (ordered, read) = tiles[first..].split_at_mut(length);
        ordered.iter_mut().zip(order).for_each(|(tile, index)| *tile = read[index]);
        tiles.truncate(first + length);
        Some(())
    }

    #[inline]
    pub fn check_length(&self) -> Result<(), Fault> {
        match self.tiles().len() {
            0 => Err(Fault::NoTiles),
            length if self.rules.strict && length > CONTEST_TILES => {
                Err(Fault::TooManyTiles(length))
            }
            _ => Ok(()),
        }
    }

    #[inline(always)]
    pub fn accept(&mut self) {
        let batch = &mut *self.batch;
        let ordinal = batch.count();
        let line = batch.lines;
        let tiles = batch.tiles.len();
        let kept = batch.kept.len();
        // A record that is built elsewhere and then copied would stall the processor's stores.
        let index = batch.records.len();
        batch.records.push(Record::default());
        let record = &mut batch.records[index];
        record.ordinal = ordinal;
        record.line = line;
        record.tiles = self.first_tile..tiles;
        record.kept = self.first_kept..kept;
        record.expected = self.expected;
        record.id = self.id;
        self.id = Field::Missing;
        self.expected = Field::Missing;
        self.first_tile = batch.tiles.len();
        self.first_kept = batch.kept.len();
        if self.notice.is_some() {
            self.notice.take().into_iter().for_each(|notice| batch.notice(notice));
        }
        self.take_room(self.record_size);
    }

    /// Goes on after `count` records that have been put straight into the batch.
    pub fn note_added(&mut self, count: usize) {
        self.first_tile = self.batch.tiles.len();
        self.take_room(count * self.record_size);
    }

    /// Notes that the record, which was written as `text`, is bad. It breaks if that ends the run.
    pub fn reject(&mut self, text: &[u8], fault: Fault) -> ControlFlow<()> {
        if let Fault::Doubt(doubt) = fault {
            self.batch.doubt = Some((self.batch.lines, doubt));
            self.discard();
            return ControlFlow::Break(());
        }
        let most =
            if matches!(fault, Fault::TooLong { .. }) { OVERLONG_EXCERPT } else { usize::MAX };
        let ends_run = !self.rules.skip_bad || fault.spoils_the_rest();
        let ordinal = self.batch.count();
        let line = self.batch.lines + fault.lines_down();
        let id = self.id;
        let text = self.batch.store(Value::Text(&text[..text.len().min(most)]));
        self.batch.bad.push(BadRecord { ordinal, line, id, text, fault, ends_run });
        self.discard();
        // Each reject repeats the header.
        self.take_room(
            self.record_size + self.batch.header.as_ref().map_or(0, |header| header.len()),
        );
        if ends_run { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    pub fn discard_tiles(&mut self) {
        self.batch.tiles.truncate(self.first_tile);
    }

    /// Holds a record that is not text to the size limit.
    #[inline(always)]
    pub fn check_size(&self, bytes: usize) -> Result<(), Fault> {
        let limit = self.rules.max_record_size;
        if bytes > limit { Err(Fault::TooLong { limit, hint: String::new() }) } else { Ok(()) }
    }

    pub fn discard(&mut self) {
        self.discard_tiles();
        self.batch.kept.truncate(self.first_kept);
        self.batch.kept_headings.truncate(self.first_kept);
        self.notice = None;
        self.id = Field::Missing;
        self.expected = Field::Missing;
    }

    #[inline(always)]
    pub fn take_room(&mut self, bytes: usize) {
        self.room = self.room.saturating_sub(bytes);
    }

    /// Whether further records belong in another batch.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.room == 0
    }

    #[inline(always)]
    fn store(&mut self, value: Value) -> Result<Field, Fault> {
        match value.bytes() {
            Some(bytes) if !bytes.is_ascii() && !self.is_valid_text(bytes) => {
                Err(Fault::Encoding(excerpt(bytes)))
            }
            _ => Ok(self.batch.store(value)),
        }
    }

    fn is_valid_text(&self, bytes: &[u8]) -> bool {
        str::from_utf8(bytes)
            .is_ok_and(|text| !(self.is_transcoded && text.contains(char::REPLACEMENT_CHARACTER)))
    }
}

/// Stores an expected score in plain digits. A negative one is a wrong answer, not a bad record.
pub(crate) fn expected_digits(text: &[u8], batch: &mut Batch) -> Result<Field, Fault> {
    if is_missing(text) {
        return Ok(Field::Missing);
    }
    let number = Decimal::parse(text)
        .filter(|number| number.whole_magnitude().is_some())
        .ok_or_else(|| Fault::Expected(excerpt(text)))?;
    let start = batch.text.len();
    batch.text.extend(number.is_negative().then_some(b'-'));
    number.write_whole(&mut batch.text);
    Ok(Field::Json(start, batch.text.len()))
}

/// One list on its own, in any spelling that a file may use.
pub(crate) fn read_list(list: &[u8], rules: &Rules) -> Result<Vec<u32>, Fault> {
    let mut batch = Batch::default();
    let rules = rules.clone().without_doubts();
    let mut builder = RecordBuilder::new(&mut batch, &rules, 0);
    builder.read_list(list).and_then(|()| builder.check_length())?;
    Ok(batch.tiles)
}
