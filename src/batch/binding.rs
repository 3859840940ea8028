//! Where each field of one input goes.

use std::sync::Arc;

use super::cell::Cell;
use super::columns::Column;
use super::heading::Heading;
use super::records::Batch;
use super::schema::Schema;

/// Where a kept field goes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Slot {
    Column(usize),
    /// Among its record's members.
    Member,
    /// The schema has no column for it.
    Late,
}

/// The fields that every record of an input has, unless it has its own.
#[derive(Default)]
pub(crate) struct Constants {
    pub id: Cell,
    pub expected: Cell,
    pub kept: Vec<(Heading, Cell)>,
    /// The bytes of those cells. Each batch's text starts with them.
    pub text: Vec<u8>,
}

/// Ties one input to the schema. Its kept fields are numbered, and the constants come last.
pub(crate) struct Binding {
    pub schema: Arc<Schema>,
    pub headings: Arc<Vec<Heading>>,
    pub slots: Vec<Slot>,
    pub constants: Constants,
    /// The first constant that has no column.
    pub(super) late_constant: Option<usize>,
    /// What a record has where it stores nothing for one of the input's own fields.
    absent: Cell,
    /// The bytes that the output adds to each record, however short that record is.
    pub added_size: usize,
}

impl Binding {
    /// `own` are the input's kept fields, as far as they are known before its records are read.
    pub fn new(schema: &Arc<Schema>, own: &[Heading], constants: Constants, absent: Cell) -> Self {
        let mut slots: Vec<_> = own.iter().map(|heading| slot_of(schema, heading)).collect();
        let mut headings = own.to_vec();
        for (heading, _) in &constants.kept {
            let column = schema.column_of_constant(heading);
            slots.push(column.map_or_else(|| slot_of(schema, heading), Slot::Column));
            headings.push(heading.clone());
        }
        let names = constants.kept.iter().map(|(heading, _)| heading.spelt.len());
        let added_size = schema.row_size + constants.text.len() + names.sum::<usize>();
        Self {
            schema: Arc::clone(schema),
            headings: Arc::new(headings),
            late_constant: (own.len()..slots.len()).find(|&field| slots[field] == Slot::Late),
            slots,
            constants,
            absent,
            added_size,
        }
    }

    pub fn own_headings(&self) -> &[Heading] {
        &self.headings[..self.headings.len() - self.constants.kept.len()]
    }

    /// The number of each constant among the fields, and its cell.
    pub fn kept_constants(&self) -> impl Iterator<Item = (usize, Cell)> {
        (self.own_headings().len()..).zip(self.constants.kept.iter().map(|&(_, cell)| cell))
    }

    /// Gives an empty batch its columns and constants.
    pub fn prepare(&self, batch: &mut Batch) {
        batch.headings = Arc::clone(&self.headings);
        batch.text.extend_from_slice(&self.constants.text);
        batch.ids.fallback = self.constants.id;
        batch.expected.fallback = self.constants.expected;
        batch.kept.resize_with(self.schema.columns.len(), Column::default);
        // A cell among a row's tiles is stored only if it is not simply its tile.
        let absent = |heading: &Heading| match heading.tile_position {
            Some(position) if self.absent == Cell::Blank => Cell::Tile(position),
            _ => self.absent,
        };
        let own = self.headings.iter().map(absent).enumerate();
        for (field, cell) in own.chain(self.kept_constants()) {
            if let Slot::Column(column) = self.slots[field] {
                batch.kept[column].fallback = cell;
            }
        }
    }
}

/// The slot of one of an input's own fields.
pub(super) fn slot_of(schema: &Schema, heading: &Heading) -> Slot {
    match schema.column_of(heading) {
        Some(column) => Slot::Column(column),
        None if schema.is_open => Slot::Member,
        None => Slot::Late,
    }
}
