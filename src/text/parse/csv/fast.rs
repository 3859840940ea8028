//! The fast path for one row. `None` leaves it to the general path.

use std::ops::Range;

use memchr::{memchr, memrchr_iter};

use super::cursor::{Cursor, copy_cell, is_quoted};
use super::fields::store_fields;
use crate::batch::RecordBuilder;
use crate::fault::Notice;
use crate::kernel::Blanks;
use crate::syntax::cells::{is_blank, is_like_rows, may_be_rejoined, may_hide_rows};
use crate::syntax::lines::{BYTE_ORDER_MARK, line_end};
use crate::syntax::list::{CALL_CLOSER, after_opener, closes_list, list_separator};
use crate::syntax::number::is_number;
use crate::syntax::quotes::Quoting;
use crate::syntax::words::plain_text_end;
use crate::text::layout::{CsvLayout, TileColumns, may_be_header};
use crate::text::parse::list::{ListContext, ListReader, Within};

pub(super) struct FastPath<'a> {
    pub layout: &'a CsvLayout,
    pub tile_columns: Range<usize>,
    /// Each tile's column, if they are not in order.
    pub order: Option<&'a [usize]>,
    pub keeps_tiles: bool,
    /// The separator of the last list that was seen.
    separator: u8,
    pub list: ListReader,
    /// Only spaces, until a list is seen to wrap.
    quoted_blanks: Blanks,
    /// The row's cells, by column. Those of the tiles are left out unless one is kept.
    cells: Vec<Range<usize>>,
    /// The cells of a row with escapes. It is empty for any other row.
    pub copies: Vec<u8>,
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
        let tiles = self.tile_columns.clone();
        if text[start..].starts_with(BYTE_ORDER_MARK) {
            return None;
        }
        let mut cursor = Cursor::new(text, start, layout.style, builder.rules.kernel);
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
            self.split_tiles(&mut cursor, tiles_start)?;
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
    pub fn span(&self, column: usize) -> Range<usize> {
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
    fn split_tiles(&mut self, cursor: &mut Cursor, start: usize) -> Option<()> {
        let mut again = Cursor::new(cursor.text, start, self.layout.style, cursor.kernel);
        let cells = &mut self.cells[self.tile_columns.clone()];
        let count = again.read_cells(cells)?;
        cells[count..].fill(0..0);
        cursor.has_escapes |= again.has_escapes;
        let is_ragged = matches!(self.layout.tiles, TileColumns::Ragged { .. });
        (again.at == cursor.at || is_ragged).then_some(())
    }
}
