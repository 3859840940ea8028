//! The fast path for one row. `None` leaves it to the general path.

use std::ops::Range;

use memchr::{memchr, memrchr_iter};

use super::cursor::{Cell, Cursor};
use super::fields::{may_be_header, store_fields};
use crate::kernel::{Blanks, Kernel};
use crate::layout::{CsvLayout, TileColumns};
use crate::parse::draft::Draft;
use crate::parse::list::{ListReader, Place, Within};
use crate::syntax::cells::{is_blank, may_be_rejoined};
use crate::syntax::lines::{BYTE_ORDER_MARK, line_end};
use crate::syntax::list::{after_opener, list_separator};
use crate::syntax::number::is_number;

pub(super) struct FastPath<'a> {
    layout: &'a CsvLayout,
    /// The columns of the tiles.
    run: Range<usize>,
    /// Each tile's place in the run, if they are not in order.
    order: Option<Vec<usize>>,
    keeps_tiles: bool,
    /// That of the last list that was seen.
    separator: u8,
    list: ListReader,
    /// Only spaces, until a list is seen to wrap.
    quoted_blanks: Blanks,
    /// The row's cells, by column. Those of the tiles are filled in only if one is kept.
    cells: Vec<Cell>,
    /// The cells of a row with doubled quotes.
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
            TileColumns::Wide(columns) if !columns.is_sorted() => {
                (layout.delimiter, Some(columns.iter().map(|column| column - run.start).collect()))
            }
            _ => (layout.delimiter, None),
        };
        let place = Place {
            within: Within::Cells,
            separator: layout.delimiter,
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
            cells: vec![Cell::default(); layout.width],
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
        draft: &mut Draft,
    ) -> Option<usize> {
        let (layout, run) = (self.layout, self.run.clone());
        if text[start..].starts_with(BYTE_ORDER_MARK) {
            return None;
        }
        let mut cursor = Cursor::new(text, start, layout.delimiter);
        for cell in &mut self.cells[..run.start] {
            *cell = cursor.cell()?;
            cursor.eat_delimiter()?;
        }
        let (tiles_start, mut within) = (cursor.at, Within::Cells);
        match layout.tiles {
            TileColumns::List { .. } => within = self.read_list(kernel, &mut cursor, draft)?,
            TileColumns::Ragged { may_be_padded, .. } if run.end < layout.width => {
                let end = self.ragged_end(&cursor, may_be_padded)?;
                cursor.at = self
                    .list
                    .read(kernel, &text[..end], cursor.at, usize::MAX, draft)
                    .filter(|&at| at == end)?;
            }
            TileColumns::Ragged { .. } => {
                cursor.at = self.list.read(kernel, text, cursor.at, usize::MAX, draft)?
            }
            TileColumns::Wide(_) => {
                cursor.at = self.list.read(kernel, text, cursor.at, run.len(), draft)?
            }
        }
        if let Some(order) = &self.order {
            draft.reorder_tiles(order)?;
        }
        if self.keeps_tiles {
            self.split_tiles(&mut cursor, tiles_start)?;
        }
        for cell in &mut self.cells[run.end..] {
            cursor.eat_delimiter()?;
            *cell = cursor.cell()?;
        }
        while cursor.eat(layout.delimiter).is_some() {}
        if within == Within::RejoinedCells
            && self.others().any(|cell| may_be_rejoined(&text[cell.contents.clone()]))
        {
            return None;
        }
        self.store(&cursor, draft)?;
        self.has_line_ends |= cursor.has_line_ends;
        Some(cursor.at)
    }

    /// The cells that are not tiles.
    fn others(&self) -> impl Iterator<Item = &Cell> {
        self.cells[..self.run.start].iter().chain(&self.cells[self.run.end..])
    }

    #[inline(always)]
    fn store(&mut self, cursor: &Cursor, draft: &mut Draft) -> Option<()> {
        let mut text = cursor.text;
        if cursor.has_doubled_quotes {
            self.copies.clear();
            let tiles = if self.keeps_tiles { 0..0 } else { self.run.clone() };
            for column in (0..tiles.start).chain(tiles.end..self.cells.len()) {
                self.cells[column].move_to(text, &mut self.copies);
            }
            text = &self.copies;
        }
        let cell = |column: usize| &text[self.cells[column].contents.clone()];
        draft.check_length().ok()?;
        (!may_be_header(cell(0), draft)).then_some(())?;
        store_fields(self.layout, cell, draft).ok()
    }

    /// Reads the cell that holds a list, and says what kind it was.
    #[inline(always)]
    fn read_list(
        &mut self,
        kernel: Kernel,
        cursor: &mut Cursor,
        draft: &mut Draft,
    ) -> Option<Within> {
        let (text, delimiter, is_quoted) =
            (cursor.text, cursor.delimiter, cursor.eat(b'"').is_some());
        let start = cursor.at;
        let (items, closer) = after_opener(&text[start..])
            .map_or((start, None), |(rest, closer)| (text.len() - rest.len(), Some(closer)));
        let is_split = self.separator == delimiter && !is_quoted;
        let (within, blanks, ender) = match closer {
            _ if is_quoted => (Within::QuotedCell, self.quoted_blanks, b'"'),
            _ if delimiter == b' ' => (Within::BareCell, Blanks::None, delimiter),
            Some(closer) if is_split => (Within::RejoinedCells, Blanks::Spaces, closer),
            _ => (Within::BareCell, Blanks::Spaces, delimiter),
        };
        let most = if is_split && within == Within::BareCell { 1 } else { usize::MAX };
        self.list.move_to(Place {
            within,
            separator: self.separator,
            blanks,
            enders: [ender, closer.unwrap_or(ender)],
        });
        cursor.at = self.list.read(kernel, text, items, most, draft)?;
        closer.map_or(Some(()), |closer| cursor.eat(closer))?;
        draft.note_list(&text[start..cursor.at]);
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
        if list.iter().any(|&byte| byte < b' ') {
            (self.quoted_blanks, self.has_line_ends) = (Blanks::All, true);
        }
    }

    /// Where a ragged run ends, if the named cells after it are plain.
    fn ragged_end(&self, cursor: &Cursor, may_be_padded: bool) -> Option<usize> {
        let rest = &cursor.text[cursor.at..line_end(cursor.text, cursor.at)];
        let end = memrchr_iter(cursor.delimiter, rest).nth(self.cells.len() - self.run.end - 1)?;
        let last = rest.rsplit(|&byte| byte == cursor.delimiter).next()?;
        (memchr(b'"', &rest[end..]).is_none() && !(may_be_padded && is_blank(last)))
            .then_some(cursor.at + end)
    }

    /// Goes over the tiles again, from `start` up to the cursor, to find their cells.
    fn split_tiles(&mut self, cursor: &mut Cursor, start: usize) -> Option<()> {
        let mut again = Cursor::new(&cursor.text[..cursor.at], start, cursor.delimiter);
        for (index, cell) in self.cells[self.run.clone()].iter_mut().enumerate() {
            *cell = if index == 0 || again.eat_delimiter().is_some() {
                again.cell()?
            } else {
                Cell::default()
            };
        }
        cursor.has_doubled_quotes |= again.has_doubled_quotes;
        (again.at == cursor.at).then_some(())
    }
}
