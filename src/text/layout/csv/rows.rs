//! The opening's rows under one delimiter, split only as far as a question needs them.

use csv::ByteRecord;

use super::columns::{CsvLayout, TileColumns};
use crate::syntax::cells::{is_blank, rejoined, split};
use crate::syntax::lines::{is_line_end, line_end, next_line, skip_while, without_byte_order_mark};
use crate::syntax::list::{SetReader, looks_like_list};
use crate::syntax::number::is_number;
use crate::syntax::quotes::{Style, segments};
use crate::syntax::tile::TileRules;
use crate::text::layout::opening::OPENING_ROWS;

/// The most columns that a header may have.
pub(crate) const MOST_COLUMNS: usize = 1_000_000;

/// A row that is not empty, with unquoted lists rejoined.
pub(super) struct OpeningRow {
    pub start: usize,
    /// Where the next line starts.
    pub next: usize,
    /// The row is one of the lines that begin with `#` at the top.
    pub is_comment: bool,
    pub cells: ByteRecord,
}

impl OpeningRow {
    pub fn cell(&self, column: usize) -> &[u8] {
        self.cells.get(column).unwrap_or_default()
    }

    /// The number of cells up to the last filled one.
    pub fn filled_width(&self) -> usize {
        self.cells.len() - self.cells.iter().rev().take_while(|cell| is_blank(cell)).count()
    }

    /// Whether a line end follows it in the opening's `text`, so that it is surely whole.
    pub fn has_line_end(&self, text: &[u8]) -> bool {
        is_line_end(text[self.next - 1])
    }

    /// Whether its tiles are good under a `layout`.
    pub fn is_scored(&self, layout: &CsvLayout, rules: &TileRules) -> bool {
        let (mut tiles, mut notice) = (Vec::new(), None);
        let set = SetReader::new(rules, &mut tiles, &mut notice, None);
        let read = match &layout.tiles {
            TileColumns::List { column, .. } => set.list(self.cell(*column)),
            TileColumns::Ragged { first, .. } => set.items(self.cells.iter().skip(*first)),
            TileColumns::Wide(wide) => set.items(wide.columns.iter().map(|&at| self.cell(at))),
        };
        read.is_ok() && !tiles.is_empty()
    }

    pub fn holds_number(&self) -> bool {
        self.cells.iter().any(|cell| is_number(cell) || looks_like_list(cell))
    }
}

/// Part of an opening, to be read under one delimiter.
#[derive(Clone, Copy)]
pub(super) struct OpeningRows<'a> {
    pub text: &'a [u8],
    pub start: usize,
    pub style: Style,
}

impl<'a> OpeningRows<'a> {
    pub fn from(self, start: usize) -> Self {
        Self { start, ..self }
    }

    pub fn under(self, delimiter: u8) -> Self {
        Self { style: Style { delimiter, ..self.style }, ..self }
    }

    /// Any comments, and then up to [`OPENING_ROWS`] rows.
    pub fn iter(self) -> impl Iterator<Item = OpeningRow> + use<'a> {
        let Self { text, start: mut at, style: style @ Style { delimiter, .. } } = self;
        let mut count = 0;
        std::iter::from_fn(move || {
            while count < OPENING_ROWS {
                let start = skip_while(text, at, is_line_end);
                let rest = Some(&text[start..]).filter(|rest| !rest.is_empty())?;
                let row = &rest[..line_end(rest, 0)];
                let comment =
                    if count == 0 { row.trim_ascii_start().strip_prefix(b"#") } else { None };
                let end = if comment.is_some() { row.len() } else { style.row_end(rest).0 };
                at = next_line(text, start + end);
                let mut cells = ByteRecord::new();
                // A faulty row is still evidence, and is refused when its turn comes.
                let contents = match comment {
                    Some(comment) if delimiter == b' ' => comment,
                    _ => &rest[..end],
                };
                let contents = first_columns(without_byte_order_mark(contents), delimiter);
                split(contents, style, &mut cells);
                let is_comment = comment.is_some() || count == 0 && is_quoted_comment(rest);
                if is_comment || !cells.iter().all(is_blank) {
                    count += usize::from(!is_comment);
                    let cells = rejoined(&cells, delimiter).unwrap_or(cells);
                    return Some(OpeningRow { start, next: at, is_comment, cells });
                }
            }
            None
        })
    }
}

/// A row up to one cell past the limit, which is all the evidence that a guess needs.
fn first_columns(row: &[u8], delimiter: u8) -> &[u8] {
    if row.len() <= MOST_COLUMNS {
        return row;
    }
    let is_delimiter = |&at: &usize| {
        row[at] == delimiter && !(delimiter == b' ' && row.get(at + 1) == Some(&b' '))
    };
    let mut delimiters =
        segments(row, 0, delimiter).flat_map(|segment| segment.bare).filter(is_delimiter);
    &row[..delimiters.nth(MOST_COLUMNS).unwrap_or(row.len())]
}

/// A spreadsheet quotes a comment that holds a comma.
fn is_quoted_comment(row: &[u8]) -> bool {
    row.starts_with(b"\"# ")
}
