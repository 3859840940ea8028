//! Steps through the cells of a regular row. `None` leaves the row to the general path.

use std::ops::Range;

use memchr::{memchr2, memchr3};

use crate::kernel::Blanks;
use crate::syntax::line_quotes::{quoted_contents, unescape};
use crate::syntax::quotes::{Quoting, Style};
use crate::syntax::words::find_near;

pub(super) struct Cursor<'a> {
    pub text: &'a [u8],
    pub at: usize,
    pub delimiter: u8,
    pub quoting: Quoting,
    /// What the quoted cells so far have held.
    pub has_escapes: bool,
    pub has_line_ends: bool,
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub fn new(text: &'a [u8], start: usize, Style { delimiter, quoting }: Style) -> Self {
        let mut cursor =
            Self { text, at: start, delimiter, quoting, has_escapes: false, has_line_ends: false };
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

    /// Steps over a cell, and returns its contents, with any escapes still in them.
    #[inline(always)]
    pub fn cell(&mut self) -> Option<Range<usize>> {
        if self.eat(b'"').is_some() {
            return self.rest_of_quoted_cell();
        }
        let start = self.at;
        let delimiter = self.delimiter;
        self.at = find_near(self.text, start, [delimiter, b'\n', b'\r']);
        let cell = &self.text[start..self.at];
        let is_plain = delimiter != b' ' || !cell.is_empty() && cell.trim_ascii() == cell;
        is_plain.then_some(start..self.at)
    }

    fn rest_of_quoted_cell(&mut self) -> Option<Range<usize>> {
        let start = self.at;
        if self.quoting != Quoting::Standard {
            let contents = quoted_contents(self.text, start - 1, self.quoting)?;
            self.has_escapes |= memchr2(b'"', b'\\', &self.text[contents.clone()]).is_some();
            self.at = contents.end + 1;
            return Some(contents);
        }
        loop {
            self.at += memchr3(b'"', b'\n', b'\r', &self.text[self.at..])? + 1;
            if self.text[self.at - 1] != b'"' {
                self.has_line_ends = true;
            } else if self.eat(b'"').is_some() {
                self.has_escapes = true;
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
