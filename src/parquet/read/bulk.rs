//! Adds rows that no rule objects to, a column at a time.

use std::ops::Range;

use arrow_array::{Array, ArrayRef};

use super::fields::Fields;
use super::items::Items;
use super::tiles::{PlainSets, Tiles};
use crate::batch::{Cell, RecordBuilder, Rules, Schema};

/// The most rows that are added at once, so that their cells and their text stay in the cache.
pub(super) const MOST_ROWS: usize = 256;

/// Sets of tiles of which none is bad, with whole numbers for any expected scores.
pub(super) struct PlainRows<'a> {
    sets: PlainSets<'a>,
    expected: Option<Vec<u64>>,
    /// The ids if all are whole numbers, which need no text.
    numeric_ids: Option<Vec<u64>>,
    /// The cells of the rows that are being added, for any other ids and for the kept fields.
    ids: Vec<Cell>,
    kept: Vec<Cell>,
}

impl<'a> PlainRows<'a> {
    /// `None` unless all the rows are such.
    pub fn of(
        tiles: &'a Tiles,
        ids: Option<&ArrayRef>,
        expected: Option<&ArrayRef>,
        rules: &Rules,
    ) -> Option<Self> {
        Some(Self {
            sets: tiles.plain_sets(rules)?,
            expected: match expected {
                Some(column) => Some(naturals(column)?),
                None => None,
            },
            numeric_ids: ids.and_then(naturals),
            ids: Vec::new(),
            kept: Vec::new(),
        })
    }

    /// Adds all these `rows`, and returns the bytes of text that they took. It adds none if a field
    /// of one needs a closer look. An earlier row must have been accepted, as they then will be.
    pub fn add(
        &mut self,
        rows: Range<usize>,
        fields: &mut Fields,
        builder: &mut RecordBuilder,
    ) -> Option<usize> {
        let text_before = builder.batch.text.len();
        let is_spelt = self.spell(rows.clone(), fields, builder).is_some();
        let Schema { holds_json, takes_columns, .. } = *builder.binding.schema;
        // Only a look at each row finds the line of a notice.
        let notices = fields.take_notices(holds_json);
        let are_noted =
            takes_columns || notices.iter().all(|new| builder.batch.has_notice_like(new));
        if !is_spelt || !are_noted {
            builder.batch.text.truncate(text_before);
            return None;
        }
        let batch = &mut *builder.batch;
        let (first, text_size) = (batch.rows(), batch.text.len() - text_before);
        for (numbers, column) in
            [(&self.numeric_ids, &mut batch.ids), (&self.expected, &mut batch.expected)]
        {
            if let Some(numbers) = numbers {
                column.set_all(first, numbers[rows.clone()].iter().copied().map(Cell::Number));
            }
        }
        for (row, &id) in (first..).zip(&self.ids).filter(|&(_, &id)| id != Cell::Missing) {
            batch.ids.set(row, id);
        }
        self.sets.copy(rows.clone(), &mut batch.tiles.items);
        builder.keep_many(&self.kept, rows.len());
        builder.accept_many(rows.map(|row| self.sets.length(row)), [0, 1]);
        builder.take_room(text_size);
        Some(text_size)
    }

    /// Makes the cells of the `rows`, and puts their text in the batch.
    fn spell(
        &mut self,
        rows: Range<usize>,
        fields: &mut Fields,
        builder: &mut RecordBuilder,
    ) -> Option<()> {
        let Schema { holds_json, takes_columns, .. } = *builder.binding.schema;
        // Values from a dictionary may take any room, however little the earlier ones took.
        let longest_text = builder.batch.text.len().saturating_add(builder.rules.batch_size);
        self.ids.clear();
        self.kept.clear();
        if let Some(column) = &mut fields.id
            && self.numeric_ids.is_none()
        {
            for row in rows.clone() {
                self.ids.push(builder.store_id_of_many(column.value(row, false).ok()?)?);
                if builder.batch.text.len() > longest_text {
                    return None;
                }
            }
        }
        if !takes_columns {
            for column in &mut fields.kept {
                let text = &mut builder.batch.text;
                column.spell(rows.clone(), holds_json, text, longest_text, &mut self.kept)?;
            }
        }
        Some(())
    }
}

fn naturals(column: &ArrayRef) -> Option<Vec<u64>> {
    if column.data_type().is_integer() { Items::new(column).ok()?.naturals() } else { None }
}
