//! The record that is being read. A parser fills it in, and then accepts, rejects or discards it.

use std::borrow::Cow;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use super::binding::{Binding, Place, place_of};
use super::cell::{Cell, Expected, Member};
use super::expected::read_expected;
use super::heading::Heading;
use super::misfit::Misfit;
use super::records::{BadRecord, Batch};
use super::rules::Rules;
use super::value::Value;
use crate::fault::{Doubt, Fault, Notice};
use crate::game::CONTEST_TILES;
use crate::syntax::list::{SetReader, after_opener};
use crate::syntax::number::trimmed;
use crate::syntax::total::is_total;
use crate::syntax::words::is_ascii_from;
use crate::wording::excerpt;

/// What any record takes, with its play and its row.
const RECORD_SIZE: usize = 256;
/// Of a record that is over the size limit, only this much is saved.
const OVERLONG_EXCERPT: usize = 1000;

/// The column that a field of the record goes to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Target {
    Id,
    Expected,
    Kept(usize),
    /// Among the record's members, under the heading of this number.
    Member(usize),
}

/// A field that joins its column once the record is accepted.
#[derive(Clone)]
pub(crate) struct Draft {
    pub target: Target,
    pub cell: Cell,
    /// The addresses of the bytes that it was read from, which show a run where to find it.
    pub source: Range<usize>,
}

/// Its tiles and the bytes of its fields go straight to the ends of the batch's buffers.
pub(crate) struct RecordBuilder<'a> {
    pub batch: &'a mut Batch,
    pub rules: &'a Rules,
    pub binding: &'a Binding,
    pub is_transcoded: bool,
    /// The record is the last of its input, where a row of totals would stand.
    pub is_last: bool,
    /// Those of the binding, and of any fields that have turned up since.
    places: Cow<'a, [Place]>,
    /// The bytes that are left for more records.
    room: usize,
    first_tile: usize,
    id: Cell,
    /// The last try that had an id, and where that was read from. Most records have no other field,
    /// so they need no draft.
    id_source: Option<(u64, Range<usize>)>,
    expected: Expected,
    drafts: Vec<Draft>,
    /// The bytes that the record's JSON objects will add to the results.
    objects_size: usize,
    /// The fields of the last accepted record, and the room that it took.
    accepted: Vec<Draft>,
    accepted_size: usize,
    /// The number of this try at a record.
    attempt: u64,
    /// These count only if the record is accepted: a field with no column, and a notice.
    late_field: Option<usize>,
    notice: Option<Notice>,
}

impl<'a> RecordBuilder<'a> {
    /// It goes on after any records that the batch has.
    pub fn new(batch: &'a mut Batch, rules: &'a Rules, binding: &'a Binding) -> Self {
        if batch.count() == 0 {
            binding.prepare(batch);
        }
        let mut builder = Self {
            first_tile: batch.tiles.items.len(),
            batch,
            rules,
            binding,
            is_transcoded: false,
            is_last: false,
            places: Cow::Borrowed(&binding.places),
            room: rules.batch_size,
            id: Cell::Missing,
            id_source: None,
            expected: Expected::Missing,
            drafts: Vec::new(),
            objects_size: 0,
            accepted: Vec::new(),
            accepted_size: 0,
            attempt: 0,

            late_field: None,
            notice: None,
        };
        builder.discard();
        builder
    }

    #[inline(always)]
    pub fn set_id(&mut self, id: Value) -> Result<(), Fault> {
        // Most ids hold no NUL, no escape that could stand for one, and nothing to validate.
        let (Value::Text(bytes @ [_, ..]) | Value::Json(bytes)) = id else {
            return self.set_any_id(id);
        };
        if id.is_null() || !is_ascii_from(bytes, 1, b'\\') {
            return self.set_any_id(id);
        }
        self.id = Cell::store(id, &mut self.batch.text);
        self.id_source = Some((self.attempt, addresses(bytes)));
        Ok(())
    }

    #[inline(never)]
    fn set_any_id(&mut self, id: Value) -> Result<(), Fault> {
        self.id = match id {
            Value::Missing | Value::Text([]) | Value::Json(b"null") => Cell::Missing,
            id if id.text().is_some_and(|text| text.contains(&0)) => {
                return Err(Fault::NulInId(excerpt(id.text().unwrap_or_default())));
            }
            id => self.store(id)?,
        };
        self.id_source = Some((self.attempt, addresses(id.bytes())));
        Ok(())
    }

    #[inline(always)]
    pub fn check_id(&self) -> Result<(), Fault> {
        let id = || self.batch.value(self.id, 0);
        if self.is_last && id().text().is_some_and(|id| is_total(&id)) {
            return Err(Fault::Total);
        }
        let is_lacking =
            self.rules.require_ids && matches!(id(), Value::Missing | Value::Json(b"\"\""));
        if is_lacking { Err(Fault::NoId) } else { Ok(()) }
    }

    #[inline(always)]
    pub fn set_expected(&mut self, text: &[u8]) -> Result<(), Fault> {
        self.expected = read_expected(text, &mut self.batch.text)?;
        self.draft(Target::Expected, Cell::Missing, text);
        Ok(())
    }

    /// Numbers a kept field that the binding does not know, because only a record shows it.
    pub fn add_field(&mut self, heading: Heading) -> usize {
        let field = self.batch.headings.len();
        self.places.to_mut().resize(field, Place::Late);
        self.places.to_mut().push(place_of(&self.binding.schema, &heading, field));
        Arc::make_mut(&mut self.batch.headings).push(heading);
        field
    }

    /// Keeps the value of the input's field that has this number.
    #[inline(always)]
    pub fn keep(&mut self, field: usize, value: Value) -> Result<(), Fault> {
        self.keep_from(field, value, value.bytes())
    }

    /// The same for a value that was read from `source`.
    #[inline(always)]
    pub fn keep_from(
        &mut self,
        field: usize,
        mut value: Value,
        source: &[u8],
    ) -> Result<(), Fault> {
        let target = match self.places[field] {
            Place::Late => {
                self.late_field.get_or_insert(field);
                return self.store(value).map(drop);
            }
            _ if matches!(value, Value::Missing) => return Ok(()),
            Place::Member(heading) => Target::Member(heading),
            Place::Column(index) => {
                let column = &self.binding.schema.columns[index];
                if column.takes_parsed_tiles {
                    value = Value::Tiles(&[]);
                } else if column.object_size > 0 {
                    self.objects_size +=
                        column.object_size * memchr::memchr_iter(b'{', source).count();
                }
                Target::Kept(index)
            }
        };
        let cell = self.store(value)?;
        self.draft(target, cell, source);
        Ok(())
    }

    /// Keeps the parsed tiles as the field that has this number.
    pub fn keep_tiles(&mut self, field: usize) -> Result<(), Fault> {
        self.keep(field, Value::Tiles(&[]))
    }

    #[inline(always)]
    fn draft(&mut self, target: Target, cell: Cell, source: &[u8]) {
        self.drafts.push(Draft { target, cell, source: addresses(source) });
    }

    /// The fields of the record that has just been accepted.
    pub(crate) fn accepted(&self) -> impl Iterator<Item = Draft> {
        let source = self.id_source.clone().filter(|(attempt, _)| attempt + 1 == self.attempt);
        let id = source.map(|(_, source)| {
            let cell = self.batch.ids.get(self.batch.rows() - 1);
            let is_own = cell != self.batch.ids.fallback;
            Draft { target: Target::Id, cell: if is_own { cell } else { Cell::Missing }, source }
        });
        id.into_iter().chain(self.accepted.iter().cloned())
    }

    #[inline(always)]
    pub fn set_reader(&mut self) -> SetReader<'_> {
        let Batch { tiles, transcript, .. } = &mut *self.batch;
        SetReader::new(&self.rules.tiles, &mut tiles.items, &mut self.notice, transcript.as_mut())
    }

    pub fn read_list(&mut self, list: &[u8]) -> Result<(), Fault> {
        if after_opener(trimmed(list)).is_some() {
            self.note_list();
        }
        self.set_reader().list(list)
    }

    /// Notes that the set stands in brackets, or is a Parquet list.
    #[inline(always)]
    pub fn note_list(&mut self) {
        let row = self.batch.rows();
        self.batch.first_list.get_or_insert(row);
    }

    /// Refuses a name for the output that is not valid text.
    pub fn check_name(&self, name: &[u8]) -> Result<(), Fault> {
        if self.is_valid_text(name) {
            Ok(())
        } else {
            Err(Doubt::NameIsNoText(excerpt(name)).into())
        }
    }

    #[inline]
    pub fn tiles(&self) -> &[u32] {
        &self.batch.tiles.items[self.first_tile..]
    }

    /// Drops the padding that a kernel took for tiles. It returns `false` if a tile follows some.
    #[inline(always)]
    pub fn drop_padding_tiles(&mut self) -> bool {
        let Some(padding) = self.rules.tiles.padding.tile else { return true };
        let length =
            self.tiles().iter().rposition(|&tile| tile != padding).map_or(0, |last| last + 1);
        self.batch.tiles.items.truncate(self.first_tile + length);
        !self.tiles().contains(&padding)
    }

    /// Puts the tile at each index of `order` in turn. It gives up on a short set, and on one with a
    /// notice, since the first notice would be about another tile.
    pub fn reorder_tiles(&mut self, order: impl ExactSizeIterator<Item = usize>) -> Option<()> {
        let length = order.len();
        if self.tiles().len() != length || self.notice.is_some() {
            return None;
        }
        let tiles = &mut self.batch.tiles.items;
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
        if self.late_field.is_some() || !self.binding.constants.kept.is_empty() {
            self.find_late_constant();
            if let Some(field) = self.late_field {
                return self.stop_at_late(field);
            }
        }
        let batch = &mut *self.batch;
        let row = batch.rows();
        batch.row_lines.push(batch.lines);
        batch.tiles.close();
        if !matches!(self.id, Cell::Missing) {
            batch.ids.push(row, self.id);
        }
        for &Draft { target, cell, .. } in &self.drafts {
            match target {
                Target::Expected if self.expected != Expected::Missing => {
                    batch.expected.set(row, self.expected)
                }
                Target::Id | Target::Expected => {}
                Target::Kept(column) => batch.kept[column].set(row, cell),
                Target::Member(heading) => {
                    batch.members.items.push(Member { heading, cell, is_constant: false })
                }
            }
        }
        if self.binding.schema.is_open {
            self.close_members();
        }
        if let Some(notice) = self.notice.take() {
            self.batch.notice(notice);
        }
        self.accepted_size = RECORD_SIZE + self.binding.added_size + self.objects_size;
        self.accepted.clear();
        if !self.drafts.is_empty() {
            std::mem::swap(&mut self.drafts, &mut self.accepted);
        }
        self.note_added(1);
    }

    fn find_late_constant(&mut self) {
        let mut constants = self.binding.kept_constants().map(|(field, _)| field);
        self.late_field =
            self.late_field.or(constants.find(|&field| self.places[field] == Place::Late));
    }

    #[cold]
    fn stop_at_late(&mut self, field: usize) {
        let misfit = Misfit::late_field(self.batch.lines, &self.batch.headings[field].spelt);
        self.batch.misfit = Some(misfit);
        self.discard();
        self.room = 0;
    }

    /// Ends the record's members with the constants that it lacks.
    fn close_members(&mut self) {
        let Batch { members, headings, .. } = &mut *self.batch;
        for (heading, cell) in self.binding.kept_constants() {
            let is_named_alike =
                |own: &Member| headings[own.heading].name == headings[heading].name;
            if !members.items[members.total()..].iter().any(is_named_alike) {
                members.items.push(Member { heading, cell, is_constant: true });
            }
        }
        members.close();
    }

    /// Goes on after `count` records like the last accepted one, which are in the batch already.
    #[inline(always)]
    pub fn note_added(&mut self, count: usize) {
        self.first_tile = self.batch.tiles.items.len();
        self.take_room(count * self.accepted_size);
        self.discard();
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
        let bad = BadRecord {
            rows_before: self.batch.rows(),
            line: self.batch.lines + fault.lines_down(),
            id: if self.id == Cell::Missing { self.binding.constants.id } else { self.id },
            text: Cell::store(Value::Text(&text[..text.len().min(most)]), &mut self.batch.text),
            fault,
            ends_run,
        };
        self.batch.bad.push(bad);
        self.discard();
        // Each reject repeats the header.
        self.take_room(
            RECORD_SIZE
                + self.binding.added_size
                + self.batch.header.as_ref().map_or(0, |header| header.len()),
        );
        if ends_run { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    pub fn discard_tiles(&mut self) {
        self.batch.tiles.items.truncate(self.first_tile);
    }

    /// Holds a record that is not text to the size limit.
    #[inline(always)]
    pub fn check_size(&self, bytes: usize) -> Result<(), Fault> {
        let limit = self.rules.max_record_size;
        if bytes > limit { Err(Fault::TooLong { limit, hint: String::new() }) } else { Ok(()) }
    }

    #[inline(always)]
    pub fn discard(&mut self) {
        self.discard_tiles();
        let row = self.batch.rows();
        self.batch.first_list.take_if(|first| *first == row);
        self.drafts.clear();
        self.id = Cell::Missing;
        self.expected = Expected::Missing;
        self.objects_size = 0;
        self.attempt += 1;
        self.late_field = None;
        self.notice = None;
    }

    #[inline(always)]
    pub fn take_room(&mut self, bytes: usize) {
        self.room = self.room.saturating_sub(bytes);
    }

    /// Lifts the limit on the batch, for a text that is known to be short.
    pub fn take_any_amount(&mut self) {
        self.room = usize::MAX;
    }

    /// How many more records like the last accepted one the batch has room for.
    #[inline(always)]
    pub fn room_in_records(&self) -> usize {
        self.room.div_ceil(self.accepted_size.max(1))
    }

    /// Whether further records belong in another batch.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.room == 0
    }

    #[inline(always)]
    fn store(&mut self, value: Value) -> Result<Cell, Fault> {
        if !self.is_valid_text(value.bytes()) {
            return Err(Fault::Encoding(excerpt(value.bytes())));
        }
        Ok(Cell::store(value, &mut self.batch.text))
    }

    #[inline(always)]
    pub fn is_valid_text(&self, bytes: &[u8]) -> bool {
        bytes.is_ascii()
            || str::from_utf8(bytes).is_ok_and(|text| {
                !(self.is_transcoded && text.contains(char::REPLACEMENT_CHARACTER))
            })
    }
}

#[inline(always)]
fn addresses(bytes: &[u8]) -> Range<usize> {
    let start = bytes.as_ptr().addr();
    start..start + bytes.len()
}
