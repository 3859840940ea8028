//! The one way into a batch. A parser of any format reads a record's tiles and finds its fields,
//! and then the record is accepted, rejected or discarded here.

mod fields;
mod tiles;

use std::borrow::Cow;
use std::ops::ControlFlow;

use super::binding::{Binding, Slot};
use super::cell::{Cell, Member};
use super::misfit::Misfit;
use super::records::{BadRecord, Batch};
use super::rules::Rules;
use super::value::Value;
use crate::fault::{Fault, Notice};

pub(crate) use fields::is_plain_id;

/// What any record takes, with its play and its row.
const RECORD_SIZE: usize = 256;
/// Of a record that is over the size limit, only this much is saved.
const OVERLONG_EXCERPT: usize = 1000;

/// A record's tiles and the bytes of its fields go straight to the ends of the batch's buffers.
pub(crate) struct RecordBuilder<'a> {
    pub batch: &'a mut Batch,
    pub rules: &'a Rules,
    pub binding: &'a Binding,
    /// A replacement character stands for invalid text.
    pub is_transcoded: bool,
    /// The record is the last of its input, where a row of totals would stand.
    pub is_last: bool,
    /// The text ends with the record, which may therefore be cut short.
    pub lacks_line_end: bool,
    /// The slot of each field of the binding, and of any that have turned up since.
    pub slots: Cow<'a, [Slot]>,
    /// The bytes that are left for more records, and those that the last accepted one took.
    pub room: usize,
    accepted_size: usize,
    draft: Draft,
}

/// What joins the batch only if the record is accepted.
#[derive(Default)]
struct Draft {
    first_tile: usize,
    id: Cell,
    expected: Cell,
    /// The number and the cell of each kept field.
    kept: Vec<(usize, Cell)>,
    /// The bytes that the record's JSON objects will add to the results.
    objects_size: usize,
    /// The first field that has no column.
    late_field: Option<usize>,
    notice: Option<Notice>,
}

impl<'a> RecordBuilder<'a> {
    /// A builder that goes on after any records that the batch has.
    pub fn new(batch: &'a mut Batch, rules: &'a Rules, binding: &'a Binding) -> Self {
        if batch.count() == 0 {
            binding.prepare(batch);
        }
        Self {
            draft: Draft { first_tile: batch.tiles.items.len(), ..Draft::default() },
            batch,
            rules,
            binding,
            is_transcoded: false,
            is_last: false,
            lacks_line_end: false,
            slots: Cow::Borrowed(&binding.slots),
            room: rules.batch_size,
            accepted_size: 0,
        }
    }

    #[inline(always)]
    pub fn accept(&mut self) {
        let Self { batch, draft, binding, slots, .. } = self;
        if let Some(field) = draft.late_field.or(binding.late_constant) {
            return self.stop_at_late(field);
        }
        let row = batch.rows();
        batch.row_lines.push(batch.lines);
        batch.tiles.close();
        if !matches!(draft.id, Cell::Missing) {
            batch.ids.set(row, draft.id);
        }
        if !matches!(draft.expected, Cell::Missing) {
            batch.expected.set(row, draft.expected);
        }
        for &(field, cell) in &draft.kept {
            match slots[field] {
                Slot::Column(column) => batch.kept[column].set(row, cell),
                _ => batch.members.items.push(Member { heading: field, cell, is_constant: false }),
            }
        }
        if let Some(notice) = draft.notice.take() {
            batch.notice(notice);
        }
        self.accepted_size = RECORD_SIZE + binding.added_size + draft.objects_size;
        if binding.schema.is_open {
            self.close_members();
        }
        self.go_on_after(1);
    }

    /// Accepts records like the last accepted one, whose tiles and fields are in the batch already.
    /// Each has one of these `lengths`, and these line ends before it and inside it.
    #[inline(always)]
    pub fn accept_many(
        &mut self,
        lengths: impl ExactSizeIterator<Item = usize>,
        [lines_before, lines_inside]: [u64; 2],
    ) {
        let batch = &mut *self.batch;
        let count = lengths.len() as u64;
        let mut end = batch.tiles.total();
        batch.tiles.offsets.extend(lengths.map(|length| {
            end += length;
            end
        }));
        let [first_line, step] = [batch.lines + lines_before, lines_before + lines_inside];
        batch.row_lines.extend((0..count).map(|record| first_line + record * step));
        batch.lines += count * step;
        batch.bulk_records += count;
        self.go_on_after(count as usize);
    }

    /// Gives the next `count` records their kept `cells`, which stand field after field, before
    /// [`Self::accept_many`] accepts them.
    #[cfg(feature = "parquet")]
    pub fn keep_many(&mut self, cells: &[Cell], count: usize) {
        if self.binding.schema.is_open {
            for record in 0..count {
                let own = cells.chunks_exact(count).map(|field| field[record]).enumerate();
                let member = |(heading, cell)| Member { heading, cell, is_constant: false };
                self.batch.members.items.extend(own.map(member));
                self.close_members();
            }
            return;
        }
        let first = self.batch.rows();
        for (cells, &slot) in cells.chunks_exact(count).zip(self.slots.iter()) {
            if let Slot::Column(column) = slot {
                self.batch.kept[column].set_all(first, cells.iter().copied());
            }
        }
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

    #[inline(always)]
    fn go_on_after(&mut self, accepted: usize) {
        self.draft.first_tile = self.batch.tiles.items.len();
        self.take_room(accepted * self.accepted_size);
        self.discard();
    }

    /// Notes that the record, which was written as `text`, is bad. It breaks if that ends the run.
    pub fn reject(&mut self, text: &[u8], fault: Fault) -> ControlFlow<()> {
        let id = self.draft.id;
        self.discard();
        if let Fault::Doubt(doubt) = fault {
            self.batch.doubt = Some((self.batch.lines, doubt));
            return ControlFlow::Break(());
        }
        let most =
            if matches!(fault, Fault::TooLong { .. }) { OVERLONG_EXCERPT } else { usize::MAX };
        let ends_run = !self.rules.skip_bad || fault.spoils_the_rest();
        let bad = BadRecord {
            rows_before: self.batch.rows(),
            line: self.batch.lines + fault.lines_down(),
            id: if id == Cell::Missing { self.binding.constants.id } else { id },
            text: Cell::store(Value::Text(&text[..text.len().min(most)]), &mut self.batch.text),
            fault,
            ends_run,
        };
        self.batch.bad.push(bad);
        // Each reject repeats the header.
        let header = self.batch.header.as_ref().map_or(0, |header| header.len());
        self.take_room(RECORD_SIZE + self.binding.added_size + header);
        if ends_run { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    #[inline(always)]
    pub fn discard(&mut self) {
        self.discard_tiles();
        let row = self.batch.rows();
        self.batch.first_list.take_if(|first| *first == row);
        let draft = &mut self.draft;
        draft.id = Cell::Missing;
        draft.expected = Cell::Missing;
        draft.kept.clear();
        draft.objects_size = 0;
        draft.late_field = None;
        draft.notice = None;
    }

    #[inline(always)]
    pub fn take_room(&mut self, bytes: usize) {
        self.room = self.room.saturating_sub(bytes);
    }

    /// How many more records like the last accepted one the batch has room for, if each adds this
    /// many bytes of `text` besides.
    #[inline(always)]
    pub fn room_in_records(&self, text: usize) -> usize {
        self.room.div_ceil((self.accepted_size + text).max(1))
    }

    /// Whether further records belong in another batch.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.room == 0
    }
}
