//! The fast path for one row. `None` leaves it to the general path.

use std::ops::Range;
use std::slice;

use memchr::{memchr, memrchr_iter};

use super::cursor::{Cursor, copy_cell, is_quoted};
use super::fields::store_fields;
use crate::batch::{RecordBuilder, Rules};
use crate::fault::Notice;
use crate::kernel::{Blanks, Kernel};
use crate::syntax::cells::{is_blank, is_like_rows, may_be_rejoined, may_hide_rows};
use crate::syntax::lines::{BYTE_ORDER_MARK, line_end};
use crate::syntax::list::{CALL_CLOSER, after_opener, closes_list, list_separator};
use crate::syntax::number::is_number;
use crate::syntax::quotes::Quoting;
use crate::syntax::words::plain_text_end;
use crate::text::layout::{CsvLayout, TileColumns, may_be_header};
use crate::text::parse::form::{Hole, KeptPlace, Outline};
use crate::text::parse::list::{ListContext, ListReader, Within};
use crate::text::parse::list_style::ListStyle;
use crate::text::parse::streaks::Outlining;

pub(super) struct FastPath<'a> {
    layout: &'a CsvLayout,
    tile_columns: Range<usize>,
    /// Each tile's column, if they are not in order.
    order: Option<&'a [usize]>,
    keeps_tiles: bool,
    /// The separator of the last list that was seen.
    separator: u8,
    list: ListReader,
    /// Only spaces, until a list is seen to wrap.
    quoted_blanks: Blanks,
    /// The row's cells, by column. Those of the tiles are left out unless one is kept.
    cells: Vec<Range<usize>>,
    /// The cells of a row with escapes. It is empty for any other row.
    copies: Vec<u8>,
    /// Some row so far has held a line end.
    pub has_line_ends: bool,
}

impl<'a> FastPath<'a> {
    /// `None` if other columns stand among the tiles.
    pub fn new(layout: &'a CsvLayout) -> Option<Self> {
        let tiles = layout.tile_columns()?;
        let separator = match layout.tiles {
            TileColumns::List { separator, .. } => separator,
            _ => layout.style.delimiter,
        };
        let context = ListContext {
            within: Within::Cells,
            separator: layout.style.delimiter,
            blanks: Blanks::Spaces,
            enders: [b'\n'; 2],
        };
        let keeps_tiles = layout.kept.iter().any(|column| tiles.contains(column));
        let cell_count = if keeps_tiles { layout.width } else { layout.width - tiles.len() };
        Some(Self {
            keeps_tiles,
            layout,
            tile_columns: tiles,
            order: Some(layout.tiles.columns()).filter(|columns| !columns.is_sorted()),
            separator,
            list: ListReader::new(context),
            quoted_blanks: Blanks::Spaces,
            cells: vec![0..0; cell_count],
            copies: Vec::new(),
            has_line_ends: false,
        })
    }

    #[inline(always)]
    pub fn read(
        &mut self,
        text: &[u8],
        start: usize,
        builder: &mut RecordBuilder,
    ) -> Option<usize> {
        builder.rules.kernel.with_features(
            #[inline(always)]
            || self.read_row(text, start, builder),
        )
    }

    #[inline(always)]
    fn read_row(
        &mut self,
        text: &[u8],
        start: usize,
        builder: &mut RecordBuilder,
    ) -> Option<usize> {
        let layout = self.layout;
        let kernel = builder.rules.kernel;
        let tiles = self.tile_columns.clone();
        if text[start..].starts_with(BYTE_ORDER_MARK) {
            return None;
        }
        let mut cursor = Cursor::new(text, start, layout.style, kernel);
        if tiles.start > 0 {
            cursor.fill_cells(&mut self.cells[..tiles.start])?;
            cursor.eat_delimiter()?;
        }
        let tiles_start = cursor.at;
        let mut within = Within::Cells;
        match layout.tiles {
            TileColumns::List { .. } => within = self.read_list(&mut cursor, builder)?,
            TileColumns::Ragged { may_be_padded, .. } if tiles.end < layout.width => {
                let end = self.ragged_end(text, cursor.at, may_be_padded)?;
                let read = self.list.read(&text[..end], cursor.at, usize::MAX, builder);
                cursor.at = read.filter(|&at| at == end)?;
            }
            TileColumns::Ragged { .. } => {
                cursor.at = self.list.read(text, cursor.at, usize::MAX, builder)?
            }
            TileColumns::Wide(_) => {
                cursor.at = self.list.read(text, cursor.at, tiles.len(), builder)?
            }
        }
        if let Some(columns) = self.order {
            builder.reorder_tiles(columns.iter().map(|column| column - tiles.start))?;
        }
        if self.keeps_tiles {
            self.split_tiles(&mut cursor, tiles_start, kernel)?;
        }
        if tiles.end < layout.width {
            let first = self.cells.len() - (layout.width - tiles.end);
            cursor.eat_delimiter()?;
            cursor.fill_cells(&mut self.cells[first..])?;
        }
        while cursor.eat(layout.style.delimiter).is_some() {}
        self.copies.clear();
        if cursor.has_escapes {
            for cell in &mut self.cells {
                *cell = copy_cell(cell.clone(), text, layout.style.quoting, &mut self.copies);
            }
        }
        let text = if cursor.has_escapes { &self.copies } else { text };
        if (within == Within::RejoinedCells || cursor.has_line_ends)
            && self.has_unclear_cell(text, within, builder)
        {
            return None;
        }
        self.store(text, builder)?;
        self.has_line_ends |= cursor.has_line_ends;
        Some(cursor.at)
    }

    /// Whether the general path might join some cells, or has a doubt or a new notice about one.
    fn has_unclear_cell(&self, text: &[u8], within: Within, builder: &RecordBuilder) -> bool {
        let CsvLayout { style, width, .. } = *self.layout;
        let is_noted = builder.batch.has_notice_like(&Notice::CellOverLines);
        let is_suspect = if is_noted { may_hide_rows } else { is_like_rows };
        self.cells.iter().map(|cell| &text[cell.clone()]).any(|cell| {
            within == Within::RejoinedCells && may_be_rejoined(cell)
                || !builder.rules.as_is && is_suspect(cell, style.delimiter, width)
        })
    }

    /// Stores the cells, which stand in `text` without escapes.
    #[inline(always)]
    fn store(&self, text: &[u8], builder: &mut RecordBuilder) -> Option<()> {
        builder.check_length().ok()?;
        if self.tile_columns.start > 0
            && may_be_header(&text[self.span(0)], builder.tiles()[0], &builder.rules.wanted)
        {
            return None;
        }
        store_fields(
            self.layout,
            #[inline(always)]
            |column| &text[self.span(column)],
            |column| is_quoted(&self.span(column), text),
            builder,
        )
        .ok()
    }

    /// Where the row has the cell of this `column`.
    #[inline(always)]
    fn span(&self, column: usize) -> Range<usize> {
        let is_shifted = column >= self.tile_columns.start && !self.keeps_tiles;
        self.cells[column - if is_shifted { self.tile_columns.len() } else { 0 }].clone()
    }

    /// Reads the cell that holds a list, and says what kind it was.
    #[inline(always)]
    fn read_list(&mut self, cursor: &mut Cursor, builder: &mut RecordBuilder) -> Option<Within> {
        let text = cursor.text;
        let delimiter = cursor.delimiter;
        let is_quoted = cursor.eat(b'"').is_some();
        let start = cursor.at;
        let opener = if delimiter == b' ' { start } else { Blanks::Spaces.skip(text, start) };
        let (items, closer) = after_opener(&text[opener..])
            .inspect(|_| builder.note_list())
            .map_or((start, &[][..]), |(rest, closer)| (text.len() - rest.len(), closer));
        let is_split = self.separator == delimiter && !is_quoted;
        let (within, blanks, ender) = match closer.first() {
            // Without brackets, line ends may be those of records that stray quotes have swallowed.
            None if is_quoted => (Within::QuotedCell, Blanks::Spaces, b'"'),
            _ if is_quoted => (Within::QuotedCell, self.quoted_blanks, b'"'),
            _ if delimiter == b' ' => (Within::BareCell, Blanks::None, delimiter),
            Some(&closer) if is_split => (Within::RejoinedCells, Blanks::Spaces, closer),
            _ => (Within::BareCell, Blanks::Spaces, delimiter),
        };
        let most = if is_split && within == Within::BareCell { 1 } else { usize::MAX };
        self.list.move_to(ListContext {
            within,
            separator: self.separator,
            blanks,
            enders: [ender, *closer.first().unwrap_or(&ender)],
        });
        cursor.at = self.list.read(text, items, most, builder)?;
        if is_quoted && closer == CALL_CLOSER {
            let end = plain_text_end(text, cursor.at, b'"');
            if !closes_list(&text[cursor.at..end], closer) {
                return None;
            }
            cursor.at = end;
        } else {
            closer.iter().try_for_each(|&byte| cursor.eat(byte))?;
        }
        if is_quoted {
            cursor.eat(b'"')?;
        }
        Some(within)
    }

    /// Expects lists like this one, which the general path has accepted.
    pub fn learn(&mut self, list: &[u8]) {
        if !is_number(list) {
            self.separator = list_separator(list);
        }
        if self.layout.style.quoting == Quoting::Standard && list.iter().any(|&byte| byte < b' ') {
            self.quoted_blanks = Blanks::All;
            self.has_line_ends = true;
        }
    }

    /// Where a ragged list ends, if the named cells after it are plain.
    fn ragged_end(&self, text: &[u8], start: usize, may_be_padded: bool) -> Option<usize> {
        let delimiter = self.layout.style.delimiter;
        let rest = &text[start..line_end(text, start)];
        let end =
            memrchr_iter(delimiter, rest).nth(self.layout.width - self.tile_columns.end - 1)?;
        let last = rest.rsplit(|&byte| byte == delimiter).next()?;
        (memchr(b'"', &rest[end..]).is_none() && !(may_be_padded && is_blank(last)))
            .then_some(start + end)
    }

    /// Goes over the tiles again, from `start` up to the cursor, to find their cells.
    #[inline(always)]
    fn split_tiles(&mut self, cursor: &mut Cursor, start: usize, kernel: Kernel) -> Option<()> {
        let mut again = Cursor::new(cursor.text, start, self.layout.style, kernel);
        let cells = &mut self.cells[self.tile_columns.clone()];
        let count = again.read_cells(cells)?;
        cells[count..].fill(0..0);
        cursor.has_escapes |= again.has_escapes;
        let is_ragged = matches!(self.layout.tiles, TileColumns::Ragged { .. });
        (again.at == cursor.at || is_ragged).then_some(())
    }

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
