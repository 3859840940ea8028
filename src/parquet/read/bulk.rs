//! Adds rows that no rule could object to, a column at a time.

use std::ops::Range;

use arrow_array::{Array, ArrayRef};

use super::items::Items;
use super::tiles::{PlainSets, Tiles};
use crate::batch::{Cell, RecordBuilder, Rules};

/// Sets of tiles, with whole numbers for any ids and expected scores.
pub(super) struct PlainRows<'a> {
    sets: PlainSets<'a>,
    ids: Option<Vec<u64>>,
    expected: Option<Vec<u64>>,
}

impl<'a> PlainRows<'a> {
    /// `None` unless all the rows are such.
    pub fn of(
        tiles: &'a Tiles,
        ids: Option<&ArrayRef>,
        expected: Option<&ArrayRef>,
        rules: &Rules,
    ) -> Option<Self> {
        let naturals = |column: Option<&ArrayRef>| match column {
            None => Some(None),
            Some(column) if column.data_type().is_integer() => {
                Items::new(column).ok()?.naturals().map(Some)
            }
            Some(_) => None,
        };
        Some(Self {
            sets: tiles.plain_sets(rules)?,
            ids: naturals(ids)?,
            expected: naturals(expected)?,
        })
    }

    /// The row before these `rows` must just have been accepted, which shows that they will be.
    pub fn add(&self, rows: Range<usize>, builder: &mut RecordBuilder) {
        let batch = &mut *builder.batch;
        let first = batch.rows();
        for (numbers, column) in
            [(&self.ids, &mut batch.ids), (&self.expected, &mut batch.expected)]
        {
            if let Some(numbers) = numbers {
                column.set_all(first, numbers[rows.clone()].iter().copied().map(Cell::Number));
            }
        }
        self.sets.copy(rows.clone(), &mut batch.tiles.items);
        builder.accept_many(rows.map(|row| self.sets.length(row)), [0, 1]);
    }
}
