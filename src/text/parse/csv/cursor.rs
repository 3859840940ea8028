//! Steps through the cells of a regular row. `None` leaves the row to the general path.

use std::ops::Range;

use memchr::memchr2;

use crate::kernel::{Blanks, Kernel};
use crate::syntax::line_quotes::{quoted_contents, unescape};
use crate::syntax::places::Places;
use crate::syntax::quotes::{Quoting, Style};

/// A place in a row. Its methods are quick only inside [`Kernel::with_features`].
pub(super) struct Cursor<'a> {
    pub text: &'a [u8],
    pub at: usize,
    pub delimiter: u8,
    quoting: Quoting,
    /// What the quoted cells so far have held.
    pub has_escapes: bool,
    pub has_line_ends: bool,
    pub kernel: Kernel,
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub fn new(text: &'a [u8], start: usize, style: Style, kernel: Kernel) -> Self {
        let mut cursor = Self {
            text,
            at: start,
            delimiter: style.delimiter,
            quoting: style.quoting,
            has_escapes: false,
            has_line_ends: false,
            kernel,
        };
        cursor.skip_extra_spaces();
        cursor
    }

    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> Option<()> {
        (self.text.get(self.at) == Some(&byte)).then(|| self.at += 1)
    }

    #[inline(always)]
    pub fn eat_delimiter(&mut self) -> Option<()> {
        self.eat(self.delimiter).map(|()| self.skip_extra_spaces())
    }

    /// Runs of spaces are one delimiter, and spaces at a row's ends are dropped.
    #[inline(always)]
    fn skip_extra_spaces(&mut self) {
        if self.delimiter == b' ' {
            self.at = Blanks::Spaces.skip(self.text, self.at);
        }
    }

    /// Steps over cells, until `cells` is full or no delimiter follows, and returns their count.
    /// It notes where the contents of each are, with any escapes still in them.
    #[inline(always)]
    pub fn read_cells(&mut self, cells: &mut [Range<usize>]) -> Option<usize> {
        let mut ends = Places::new(self.text, self.at, [self.delimiter, b'\n', b'\r'], self.kernel);
        for (count, cell) in cells.iter_mut().enumerate() {
            if count > 0 && self.eat_delimiter().is_none() {
                return Some(count);
            }
            if self.eat(b'"').is_some() {
                *cell = self.rest_of_quoted_cell()?;
                ends.move_to(self.at + 1);
            } else {
                *cell = self.bare_cell(&mut ends)?;
            }
        }
        Some(cells.len())
    }

    /// Steps over just as many cells as `cells` has room for.
    #[inline(always)]
    pub fn fill_cells(&mut self, cells: &mut [Range<usize>]) -> Option<()> {
        if self.read_cells(cells)? == cells.len() { Some(()) } else { None }
    }

    #[inline(always)]
    fn bare_cell(&mut self, ends: &mut Places<3>) -> Option<Range<usize>> {
        let start = self.at;
        self.at = ends.next().unwrap_or(self.text.len());
        if self.delimiter == b' ' {
            // The extra spaces before the cell are among the ends.
            while self.at < start {
                self.at = ends.next().unwrap_or(self.text.len());
            }
            let cell = &self.text[start..self.at];
            if cell.is_empty() || cell.trim_ascii() != cell {
                return None;
            }
        }
        Some(start..self.at)
    }

    #[inline(always)]
    fn rest_of_quoted_cell(&mut self) -> Option<Range<usize>> {
        let start = self.at;
        if self.quoting != Quoting::Standard {
            let contents = quoted_contents(self.text, start - 1, self.quoting)?;
            self.has_escapes |= memchr2(b'"', b'\\', &self.text[contents.clone()]).is_some();
            self.at = contents.end + 1;
            return Some(contents);
        }
        let mut stops = Places::new(self.text, start, *b"\"\n\r", self.kernel);
        loop {
            self.at = stops.next()? + 1;
            if self.text[self.at - 1] != b'"' {
                self.has_line_ends = true;
            } else if self.eat(b'"').is_some() {
                self.has_escapes = true;
                stops.next();
            } else {
                return Some(start..self.at - 1);
            }
        }
    }
}

/// Whether the contents of this `cell` of `text` stand in quotes.
#[inline(always)]
pub(super) fn is_quoted(cell: &Range<usize>, text: &[u8]) -> bool {
    text[..cell.start].ends_with(b"\"")
}

/// Copies a `cell` of `text` to the end of `copies`, without escapes, and says where it is there.
/// The byte before it still shows whether it was quoted.
pub(super) fn copy_cell(
    cell: Range<usize>,
    text: &[u8],
    quoting: Quoting,
    copies: &mut Vec<u8>,
) -> Range<usize> {
    let has_quotes = is_quoted(&cell, text);
    copies.push(if has_quotes { b'"' } else { b' ' });
    let start = copies.len();
    if has_quotes {
        unescape(&text[cell], quoting, copies)
    } else {
        copies.extend_from_slice(&text[cell])
    }
    start..copies.len()
}
