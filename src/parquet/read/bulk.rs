//! Adds rows that no rule could object to, a column at a time.

use std::ops::Range;

use arrow_array::{Array, ArrayRef};

use super::tiles::{Items, Tiles};
use crate::batch::{Cell, RecordBuilder, Rules};
use crate::parquet::types::ListParts;

/// Lists of tiles, with whole numbers for any ids and expected scores.
pub(super) struct PlainRows<'a> {
    items: &'a Items,
    lists: &'a ListParts,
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
        let (items, lists) = tiles.plain_lists(rules)?;
        Some(Self { items, lists, ids: naturals(ids)?, expected: naturals(expected)? })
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
        self.items.copy_tiles(self.lists.places(rows.clone()), &mut batch.tiles.items);
        builder.accept_many(rows.map(|row| self.lists.places(row..row + 1).len()), [0, 1]);
    }
}
