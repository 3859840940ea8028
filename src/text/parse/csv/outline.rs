//! Describes the row that the fast path has just read, so that a streak can follow it.

use std::ops::Range;
use std::slice;

use super::cursor::{Cursor, is_quoted};
use super::fast::FastPath;
use crate::batch::{RecordBuilder, Rules};
use crate::syntax::lines::BYTE_ORDER_MARK;
use crate::text::layout::{CsvLayout, TileColumns, may_be_header};
use crate::text::parse::form::{Hole, KeptPlace, Outline};
use crate::text::parse::list_style::ListStyle;
use crate::text::parse::streaks::Outlining;

impl FastPath<'_> {
    /// Whether the row at `start`, with this first `tile`, could be a header.
    #[inline(never)]
    fn starts_like_header(&self, text: &[u8], start: usize, tile: u32, rules: &Rules) -> bool {
        let mut cell = 0..0;
        let read = rules.kernel.with_features(
            #[inline(always)]
            || {
                Cursor::new(text, start, self.layout.style, rules.kernel)
                    .fill_cells(slice::from_mut(&mut cell))
            },
        );
        read.is_none() || may_be_header(&text[cell], tile, &rules.wanted)
    }

    /// The hole for the tiles of any other row, and what those may look like.
    fn tiles_hole(&self, text: &[u8], rules: &Rules) -> Option<((Range<usize>, Hole), ListStyle)> {
        let (tiles, hole) = self.list.hole(text)?;
        let separator = self.layout.style.delimiter;
        let cells_after = self.layout.width - self.tile_columns.end;
        let mut style = self.list.style();
        let hole = match self.layout.tiles {
            TileColumns::List { .. } => hole,
            TileColumns::Wide(_) => {
                if self.keeps_tiles {
                    // Each cell must be what its tile would be printed as, or be empty.
                    let first = self.span(self.tile_columns.start);
                    let has_spaces =
                        first.start < tiles.start || text.get(tiles.end) == Some(&b' ');
                    if rules.tiles.padding.tile.is_some() || has_spaces && separator != b' ' {
                        return None;
                    }
                    let padding = if separator == b' ' { Vec::new() } else { vec![separator] };
                    style = ListStyle {
                        padding,
                        allows_points: false,
                        forbids_spaces: separator != b' ',
                    };
                }
                Hole::Tiles { separator, most: self.tile_columns.len(), is_exact: cells_after > 0 }
            }
            TileColumns::Ragged { first, may_be_padded } => {
                // One tile is kept as it was spelt, which several are not.
                if self.keeps_tiles && self.span(first).end >= tiles.end {
                    return None;
                }
                style.allows_points &= !self.keeps_tiles && cells_after == 0;
                match cells_after {
                    0 if may_be_padded => return None,
                    0 => hole,
                    _ => Hole::TilesBeforeCells { separator, cells_after },
                }
            }
        };
        Some(((tiles, hole), style))
    }
}

impl Outlining for FastPath<'_> {
    /// Every cell is a hole.
    fn outline(&self, text: &[u8], _: Range<usize>, rules: &Rules) -> Option<Outline> {
        let CsvLayout { style, width, is_spaced, id, expected, ref kept, .. } = *self.layout;
        // No hole can put tiles in order.
        if !self.copies.is_empty() || self.order.is_some() {
            return None;
        }
        let span = |column| self.span(column);
        let hole = |cell: Range<usize>| match style.delimiter {
            _ if is_quoted(&cell, text) => (cell, Hole::Text(b'"')),
            b' ' => (cell, Hole::Word),
            delimiter => (cell, Hole::Text(delimiter)),
        };
        let [before, after] = [0..self.tile_columns.start, self.tile_columns.end..width]
            .map(|columns| columns.map(span).map(hole));
        let (tiles, list_style) = self.tiles_hole(text, rules)?;
        let is_wide = matches!(self.layout.tiles, TileColumns::Wide(_));
        let place = |&column: &usize| {
            if is_wide && self.tile_columns.contains(&column) {
                KeptPlace::Tile(column - self.tile_columns.start)
            } else {
                KeptPlace::Span(span(column))
            }
        };
        Some(Outline {
            holes: before.chain([tiles]).chain(after).collect(),
            list_style,
            id: id.map(span),
            expected: expected.map(span),
            kept: kept.iter().map(place).enumerate().collect(),
            trims: is_spaced,
        })
    }

    #[inline(always)]
    fn is_unclear(
        &self,
        text: &[u8],
        start: usize,
        tiles: &[u32],
        builder: &RecordBuilder,
    ) -> bool {
        text[start..].starts_with(BYTE_ORDER_MARK)
            || tiles[0] == 1
                && self.tile_columns.start > 0
                && self.starts_like_header(text, start, tiles[0], builder.rules)
    }
}
