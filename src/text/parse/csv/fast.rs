//! The fast path for one row. `None` leaves it to the general path.

use std::ops::Range;

use memchr::{memchr, memrchr_iter};

use super::cursor::{Cursor, copy_cell, is_quoted};
use super::fields::store_fields;
use crate::batch::RecordBuilder;
use crate::kernel::{Blanks, Kernel};
use crate::syntax::cells::{is_blank, is_like_rows, may_be_rejoined};
use crate::syntax::lines::{BYTE_ORDER_MARK, line_end};
use crate::syntax::list::{after_opener, list_separator};
use crate::syntax::number::is_number;
use crate::syntax::quotes::Quoting;
use crate::text::layout::{CsvLayout, TileColumns, may_be_header};
use crate::text::parse::form::{Hole, Holes};
use crate::text::parse::list::{ListReader, Place, Within};
use crate::text::parse::runs::Outline;

pub(super) struct FastPath<'a> {
    layout: &'a CsvLayout,
    /// The columns of the tiles.
    run: Range<usize>,
    /// Each tile's column, if they are not in order.
    order: Option<&'a [usize]>,
    keeps_tiles: bool,
    /// That of the last list that was seen.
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
        let run = layout.tile_run()?;
        let (separator, order) = match &layout.tiles {
            TileColumns::List { separator, .. } => (*separator, None),
            TileColumns::Wide(wide) if !wide.is_in_order => {
                (layout.style.delimiter, Some(&wide.columns[..]))
            }
            _ => (layout.style.delimiter, None),
        };
        let place = Place {
            within: Within::Cells,
            separator: layout.style.delimiter,
            blanks: Blanks::Spaces,
            enders: [b'\n'; 2],
        };
        Some(Self {
            keeps_tiles: layout.kept.iter().any(|column| run.contains(column)),
            layout,
            run,
            order,
            separator,
            list: ListReader::new(place),
            quoted_blanks: Blanks::Spaces,
            cells: Vec::new(),
            copies: Vec::new(),
            has_line_ends: false,
        })
    }

    #[inline(always)]
    pub fn read(
        &mut self,
        kernel: Kernel,
        text: &[u8],
        start: usize,
        builder: &mut RecordBuilder,
    ) -> Option<usize> {
        let layout = self.layout;
        let run = self.run.clone();
        if text[start..].starts_with(BYTE_ORDER_MARK) {
            return None;
        }
        let mut cursor = Cursor::new(text, start, layout.style);
        self.cells.clear();
        for _ in 0..run.start {
            self.cells.push(cursor.cell()?);
            cursor.eat_delimiter()?;
        }
        let tiles_start = cursor.at;
        let mut within = Within::Cells;
        match layout.tiles {
            TileColumns::List { .. } => within = self.read_list(kernel, &mut cursor, builder)?,
            TileColumns::Ragged { may_be_padded, .. } if run.end < layout.width => {
                let end = self.ragged_end(&cursor, may_be_padded)?;
                cursor.at = self
                    .list
                    .read(kernel, &text[..end], cursor.at, usize::MAX, builder)
                    .filter(|&at| at == end)?;
            }
            TileColumns::Ragged { .. } => {
                cursor.at = self.list.read(kernel, text, cursor.at, usize::MAX, builder)?
            }
            TileColumns::Wide(_) => {
                cursor.at = self.list.read(kernel, text, cursor.at, run.len(), builder)?
            }
        }
        if let Some(columns) = self.order {
            builder.reorder_tiles(columns.iter().map(|column| column - run.start))?;
        }
        if self.keeps_tiles {
            self.split_tiles(&mut cursor, tiles_start)?;
        }
        for _ in run.end..layout.width {
            cursor.eat_delimiter()?;
            self.cells.push(cursor.cell()?);
        }
        while cursor.eat(layout.style.delimiter).is_some() {}
        if (within == Within::RejoinedCells || cursor.has_line_ends)
            && self.has_unclear_cell(text, within, builder)
        {
            return None;
        }
        self.store(&cursor, builder)?;
        self.has_line_ends |= cursor.has_line_ends;
        Some(cursor.at)
    }

    /// Whether the general path might join some cells, or has a doubt to raise about one.
    fn has_unclear_cell(&self, text: &[u8], within: Within, builder: &RecordBuilder) -> bool {
        let CsvLayout { style, width, .. } = *self.layout;
        self.cells.iter().map(|cell| &text[cell.clone()]).any(|cell| {
            within == Within::RejoinedCells && may_be_rejoined(cell)
                || !builder.rules.as_is && is_like_rows(cell, style.delimiter, width)
        })
    }

    #[inline(always)]
    fn store(&mut self, cursor: &Cursor, builder: &mut RecordBuilder) -> Option<()> {
        let mut text = cursor.text;
        self.copies.clear();
        if cursor.has_escapes {
            self.cells.iter_mut().for_each(|cell| {
                *cell = copy_cell(cell.clone(), text, cursor.quoting, &mut self.copies)
            });
            text = &self.copies;
        }
        let cells = &self.cells[..];
        let first_tile = self.run.start;
        let left_out = if self.keeps_tiles { 0 } else { self.run.len() };
        let place = move |column: usize| {
            &cells[if column < first_tile { column } else { column - left_out }]
        };
        builder.check_length().ok()?;
        if first_tile > 0
            && may_be_header(&text[cells[0].clone()], builder.tiles()[0], &builder.rules.wanted)
        {
            return None;
        }
        let cell = |column| &text[place(column).clone()];
        store_fields(self.layout, cell, |column| is_quoted(place(column), text), builder).ok()
    }

    /// Reads the cell that holds a list, and says what kind it was.
    #[inline(always)]
    fn read_list(
        &mut self,
        kernel: Kernel,
        cursor: &mut Cursor,
        builder: &mut RecordBuilder,
    ) -> Option<Within> {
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
        self.list.move_to(Place {
            within,
            separator: self.separator,
            blanks,
            enders: [ender, *closer.first().unwrap_or(&ender)],
        });
        cursor.at = self.list.read(kernel, text, items, most, builder)?;
        closer.iter().try_for_each(|&byte| cursor.eat(byte))?;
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

    /// Where a ragged run ends, if the named cells after it are plain.
    fn ragged_end(&self, cursor: &Cursor, may_be_padded: bool) -> Option<usize> {
        let rest = &cursor.text[cursor.at..line_end(cursor.text, cursor.at)];
        let end = memrchr_iter(cursor.delimiter, rest).nth(self.layout.width - self.run.end - 1)?;
        let last = rest.rsplit(|&byte| byte == cursor.delimiter).next()?;
        (memchr(b'"', &rest[end..]).is_none() && !(may_be_padded && is_blank(last)))
            .then_some(cursor.at + end)
    }

    /// Goes over the tiles again, from `start` up to the cursor, to find their cells.
    fn split_tiles(&mut self, cursor: &mut Cursor, start: usize) -> Option<()> {
        let mut again = Cursor::new(&cursor.text[..cursor.at], start, self.layout.style);
        for index in 0..self.run.len() {
            let is_there = index == 0 || again.eat_delimiter().is_some();
            self.cells.push(if is_there { again.cell()? } else { 0..0 });
        }
        cursor.has_escapes |= again.has_escapes;
        let is_ragged = matches!(self.layout.tiles, TileColumns::Ragged { .. });
        if again.at != cursor.at && !is_ragged {
            return None;
        }
        Some(())
    }

    /// Whether a hole for the `tiles` also gives the kept cell of any other row.
    fn has_hole_for_kept_tiles(&self, tiles: &Range<usize>) -> bool {
        match self.layout.tiles {
            TileColumns::List { .. } => true,
            // One tile is kept as it was spelt, which several are not.
            TileColumns::Ragged { .. } => self.cells[self.run.start].end < tiles.end,
            TileColumns::Wide(_) => false,
        }
    }
}

impl Outline for FastPath<'_> {
    /// Every cell is a hole.
    fn holes(&self, text: &[u8], _: Range<usize>, holes: &mut Holes) -> Option<()> {
        // No hole can put tiles in order, trim a cell, or rule out a blank one at the row's end.
        let may_be_padded =
            matches!(self.layout.tiles, TileColumns::Ragged { may_be_padded: true, .. });
        let may_need_trimming = self.layout.is_spaced && self.run.len() < self.layout.width;
        if !self.copies.is_empty() || self.order.is_some() || may_need_trimming || may_be_padded {
            return None;
        }
        let hole = |cell: &Range<usize>| match self.layout.style.delimiter {
            _ if is_quoted(cell, text) => (cell.clone(), Hole::Text(b'"')),
            b' ' => (cell.clone(), Hole::Word),
            delimiter => (cell.clone(), Hole::Text(delimiter)),
        };
        let (tiles, tiles_hole) = self.list.hole(text)?;
        let (before, mut after) = self.cells.split_at(self.run.start);
        if self.keeps_tiles {
            if !self.has_hole_for_kept_tiles(&tiles) {
                return None;
            }
            after = &after[self.run.len()..];
        }
        holes.extend(before.iter().map(hole));
        holes.push((tiles, tiles_hole));
        holes.extend(after.iter().map(hole));
        Some(())
    }

    #[inline(always)]
    fn is_unclear(
        &self,
        text: &[u8],
        start: usize,
        first_tile: u32,
        builder: &RecordBuilder,
    ) -> bool {
        let is_header = || {
            let cell = Cursor::new(text, start, self.layout.style).cell();
            cell.is_none_or(|cell| may_be_header(&text[cell], first_tile, &builder.rules.wanted))
        };
        text[start..].starts_with(BYTE_ORDER_MARK)
            || first_tile == 1 && self.run.start > 0 && is_header()
    }
}
