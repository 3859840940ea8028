//! Turns a column for each tile into sets, a column at a time.

use std::iter::zip;
use std::ops::Range;

use super::items::Items;
use crate::batch::Rules;
use crate::game::CONTEST_TILES;
use crate::kernel::Kernel;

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
        for (position, column) in (0..).zip(columns) {
            let start = cells.len();
            column.push_tiles_or_zeros(rows, &rules.tiles.padding, &mut cells)?;
            if !lengthen(&mut lengths, &cells[start..], position) {
                return None;
            }
        }
        if lengths.contains(&0) {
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
            let column = |position: usize| &cells[position * rows + first..][..starts.len()];
            let fours = columns.len() / 4;
            for position in (4 * fours..columns.len()).rev() {
                for (&cell, &start) in column(position).iter().zip(starts) {
                    tiles[start + position] = cell;
                }
            }
            // Four columns at a time take one store for each set.
            for position in (0..fours).rev().map(|four| 4 * four) {
                let left = zip(column(position), column(position + 1));
                let right = zip(column(position + 2), column(position + 3));
                for (&start, ((&a, &b), (&c, &d))) in zip(starts, zip(left, right)) {
                    let place = start + position;
                    tiles[place..place + 4].copy_from_slice(&[a, b, c, d]);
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

/// Adds the tiles among a column's `cells` to the `lengths` of their sets. It returns whether no
/// tile comes after padding.
fn lengthen(lengths: &mut [u32], cells: &[u32], position: u32) -> bool {
    Kernel::chosen().with_features(
        #[inline(always)]
        || {
            let mut gaps = 0;
            for (length, &cell) in lengths.iter_mut().zip(cells) {
                gaps |= u32::from(cell != 0) * (*length ^ position);
                *length += u32::from(cell != 0);
            }
            gaps == 0
        },
    )
}
