//! Turns a column for each tile into sets, a column at a time.

use std::ops::Range;

use super::items::Items;
use crate::batch::Rules;
use crate::game::CONTEST_TILES;

const ROWS_AT_A_TIME: usize = 128;

/// Sets that no rule could object to, end to end.
pub(super) struct WideSets {
    tiles: Vec<u32>,
    /// Set `n` has the tiles from offset `n` to the next.
    offsets: Vec<usize>,
}

impl WideSets {
    /// `None` unless each of the `rows` has some tiles, and then only padding.
    pub fn of(columns: &[Items], rows: usize, rules: &Rules) -> Option<Self> {
        if rules.strict && columns.len() > CONTEST_TILES {
            return None;
        }
        // All the cells, a column after another, with 0 for padding.
        let mut cells = Vec::with_capacity(columns.len() * rows);
        let mut lengths = vec![0u32; rows];
        let mut has_gap = false;
        for (position, column) in (0..).zip(columns) {
            let start = cells.len();
            column.push_tiles_or_zeros(rows, &rules.tiles.padding, &mut cells)?;
            for (length, &cell) in lengths.iter_mut().zip(&cells[start..]) {
                has_gap |= (cell != 0) & (*length != position);
                *length += u32::from(cell != 0);
            }
        }
        if has_gap || lengths.contains(&0) {
            return None;
        }
        let mut offsets = Vec::with_capacity(rows + 1);
        offsets.push(0);
        offsets.extend(lengths.iter().scan(0, |end, &length| {
            *end += length as usize;
            Some(*end)
        }));
        // A set's padding lands on the sets after it, whose own tiles are written later. So no
        // length needs a branch. Few sets at a time are filled, so that they stay in the cache.
        let mut tiles = vec![0; offsets[rows] + columns.len()];
        for first in (0..rows).step_by(ROWS_AT_A_TIME) {
            let starts = &offsets[first..rows.min(first + ROWS_AT_A_TIME)];
            for position in (0..columns.len()).rev() {
                for (&cell, &start) in cells[position * rows + first..].iter().zip(starts) {
                    tiles[start + position] = cell;
                }
            }
        }
        Some(Self { tiles, offsets })
    }

    /// The tiles of these `rows`, one set after another.
    #[inline(always)]
    pub fn tiles(&self, rows: Range<usize>) -> &[u32] {
        &self.tiles[self.offsets[rows.start]..self.offsets[rows.end]]
    }
}
