//! Steps through the cells of a regular row. `None` leaves the row to the general path.

use std::ops::Range;

use memchr::memchr3;

use crate::kernel::Blanks;
use crate::syntax::lines::{is_line_end, skip_while};

pub(super) struct Cursor<'a> {
    pub text: &'a [u8],
    pub at: usize,
    pub delimiter: u8,
    /// What the quoted cells so far have held.
    pub has_doubled_quotes: bool,
    pub has_line_ends: bool,
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub fn new(text: &'a [u8], start: usize, delimiter: u8) -> Self {
        let mut cursor =
            Self { text, at: start, delimiter, has_doubled_quotes: false, has_line_ends: false };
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

    /// Steps over a cell, and returns its contents, in which quotes are still doubled.
    #[inline(always)]
    pub fn cell(&mut self) -> Option<Cell> {
        if self.eat(b'"').is_some() {
            return self.rest_of_quoted_cell();
        }
        let (start, delimiter) = (self.at, self.delimiter);
        self.at = skip_while(self.text, start, |byte| byte != delimiter && !is_line_end(byte));
        let cell = &self.text[start..self.at];
        let is_plain = delimiter != b' ' || !cell.is_empty() && cell.trim_ascii() == cell;
        is_plain.then_some(Cell { contents: start..self.at, is_quoted: false })
    }

    fn rest_of_quoted_cell(&mut self) -> Option<Cell> {
        let start = self.at;
        loop {
            self.at += memchr3(b'"', b'\n', b'\r', &self.text[self.at..])? + 1;
            if self.text[self.at - 1] != b'"' {
                self.has_line_ends = true;
            } else if self.eat(b'"').is_some() {
                self.has_doubled_quotes = true;
            } else {
                return Some(Cell { contents: start..self.at - 1, is_quoted: true });
            }
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Cell {
    pub contents: Range<usize>,
    is_quoted: bool,
}

impl Cell {
    /// Copies the cell from `text` to the end of `copies`, with single quotes, and then points there.
    pub fn move_to(&mut self, text: &[u8], copies: &mut Vec<u8>) {
        let (start, mut bytes) = (copies.len(), text[self.contents.clone()].iter());
        while let Some(&byte) = bytes.next() {
            copies.push(byte);
            if byte == b'"' && self.is_quoted {
                bytes.next();
            }
        }
        self.contents = start..copies.len();
    }
}
