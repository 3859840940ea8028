//! The fast path for one row on one line. `None` hands it to the general path.

use std::ops::Range;

use super::fields::{may_be_header, store_fields};
use crate::kernel::Kernel;
use crate::layout::{CsvLayout, TileColumns};
use crate::parse::draft::Draft;
use crate::syntax::lines::{is_line_end, skip_while, without_byte_order_mark};
use crate::syntax::list::after_opener;

pub(super) struct FastPath<'a> {
    layout: &'a CsvLayout,
    /// The columns of the tiles.
    run: Range<usize>,
    /// The row's cells, by column. Those of the tiles are not filled in.
    spans: Vec<Range<usize>>,
}

impl<'a> FastPath<'a> {
    pub fn new(layout: &'a CsvLayout) -> Option<Self> {
        Some(Self { layout, run: layout.plain_run()?, spans: vec![0..0; layout.width] })
    }

    #[inline]
    pub fn read(
        &mut self,
        kernel: Kernel,
        text: &[u8],
        start: usize,
        draft: &mut Draft,
    ) -> Option<usize> {
        let (layout, run) = (self.layout, self.run.clone());
        if without_byte_order_mark(&text[start..]).len() < text.len() - start {
            return None;
        }
        let mut cursor = Cursor { text, at: start, delimiter: layout.delimiter };
        for span in &mut self.spans[..run.start] {
            *span = cursor.cell()?;
            cursor.eat(layout.delimiter).then_some(())?;
        }
        match layout.tiles {
            TileColumns::List { separator, .. } => cursor.list(kernel, separator, draft)?,
            TileColumns::Wide(_) => self.read_cells(kernel, &mut cursor, run.len(), draft)?,
            TileColumns::Ragged { .. } => {
                self.read_cells(kernel, &mut cursor, usize::MAX, draft)?
            }
        }
        for span in &mut self.spans[run.end..] {
            cursor.eat(layout.delimiter).then_some(())?;
            *span = cursor.cell()?;
        }
        while cursor.eat(layout.delimiter) {}
        if may_be_header(&text[self.spans[0].clone()], draft) {
            return None;
        }
        draft.check_length().ok()?;
        store_fields(layout, |column| &text[self.spans[column].clone()], draft).ok()?;
        Some(cursor.at)
    }

    /// Reads up to `most` cells: tiles, and then padding.
    #[inline(always)]
    fn read_cells(
        &self,
        kernel: Kernel,
        cursor: &mut Cursor,
        most: usize,
        draft: &mut Draft,
    ) -> Option<()> {
        let Cursor { text, at, delimiter } = *cursor;
        cursor.at = kernel.read_tiles(text, at, delimiter, most, &mut draft.batch.tiles)?;
        for _ in draft.tiles().len()..most {
            if !cursor.eat(delimiter) {
                break;
            }
            let cell = &text[cursor.cell()?];
            (cell.is_empty() || draft.rules.padding.matches(cell)).then_some(())?;
        }
        Some(())
    }
}

struct Cursor<'a> {
    text: &'a [u8],
    at: usize,
    delimiter: u8,
}

impl Cursor<'_> {
    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.text.get(self.at) == Some(&byte);
        self.at += usize::from(found);
        found
    }

    /// Steps over a cell with no doubled quote or line end in it, and returns its contents.
    #[inline(always)]
    fn cell(&mut self) -> Option<Range<usize>> {
        let is_quoted = self.eat(b'"');
        let (start, stop) = (self.at, if is_quoted { b'"' } else { self.delimiter });
        self.at = skip_while(self.text, start, |byte| byte != stop && !is_line_end(byte));
        let contents = start..self.at;
        let is_plain = if is_quoted {
            self.eat(b'"')
        } else {
            // Runs of spaces are one delimiter, and white space at a row's ends is dropped.
            let cell = &self.text[contents.clone()];
            self.delimiter != b' ' || !cell.is_empty() && cell.trim_ascii() == cell
        };
        is_plain.then_some(contents)
    }

    #[inline(always)]
    fn list(&mut self, kernel: Kernel, separator: u8, draft: &mut Draft) -> Option<()> {
        let is_quoted = self.eat(b'"');
        let start = self.at;
        let closer = after_opener(&self.text[self.at..]).map(|(rest, closer)| {
            self.at = self.text.len() - rest.len();
            closer
        });
        let spaces_are_free = is_quoted || self.delimiter != b' ';
        if spaces_are_free {
            self.at = skip_while(self.text, self.at, |byte| byte == b' ');
        }
        let is_one_cell = is_quoted || spaces_are_free && separator != self.delimiter;
        let most = if is_one_cell { usize::MAX } else { 1 };
        self.at = kernel.read_tiles(self.text, self.at, separator, most, &mut draft.batch.tiles)?;
        draft.note_list(&self.text[start..self.at]);
        (closer.is_none_or(|closer| self.eat(closer)) && (!is_quoted || self.eat(b'"')))
            .then_some(())
    }
}
