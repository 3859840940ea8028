//! Where a list stands in its record, which decides what ends it and what its items may hold.

use crate::kernel::Blanks;
use crate::syntax::json::{NAN, scalar_end};
use crate::syntax::lines::is_line_end;
use crate::syntax::list::is_separator;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::text::parse) enum Within {
    /// Each item is a CSV cell.
    Cells,
    QuotedCell,
    BareCell,
    /// Brackets with the row's own delimiter inside them.
    RejoinedCells,
    JsonArray,
    JsonString,
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::text::parse) struct ListContext {
    pub within: Within,
    /// A space stands for any run of blanks.
    pub separator: u8,
    pub blanks: Blanks,
    /// The bytes that end the list, besides a line end that is not a blank.
    pub enders: [u8; 2],
}

/// What follows an item.
pub(super) enum Next {
    /// Another item, which starts here with any blanks that lead it.
    Item(usize),
    End(usize),
}

impl ListContext {
    #[inline(always)]
    fn is_ender(&self, byte: u8) -> bool {
        byte == self.enders[0]
            || byte == self.enders[1]
            || is_line_end(byte) && self.blanks != Blanks::All
    }

    /// `None` if the item does not end at `end` after all.
    #[inline(always)]
    pub(super) fn next(&self, text: &[u8], end: usize) -> Option<Next> {
        let at = self.blanks.skip(text, end);
        match text.get(at) {
            None => Some(Next::End(at)),
            Some(&byte) if self.is_ender(byte) => Some(Next::End(at)),
            Some(&byte) if byte == self.separator => Some(Next::Item(at + 1)),
            Some(_) => (self.separator == b' ' && at > end).then_some(Next::Item(at)),
        }
    }

    /// Where the item at `start` ends, without the blanks that follow it.
    pub(super) fn item_end(&self, text: &[u8], start: usize) -> usize {
        let mut at = self.blanks.skip(text, start);
        let mut is_in_call = false;
        while let Some(&byte) = text.get(at) {
            if byte == b'"' && self.within == Within::QuotedCell && text.get(at + 1) == Some(&b'"')
            {
                at += 1;
            } else if byte == b'(' || byte == b')' && is_in_call {
                is_in_call = byte == b'(';
            } else if byte == self.separator || self.is_ender(byte) || self.blanks.has(byte) {
                break;
            }
            at += 1;
        }
        at
    }

    /// An item as the general path would see it. `None` if that path might cut the text otherwise.
    pub(super) fn contents<'t>(&self, item: &'t [u8]) -> Option<&'t [u8]> {
        let bare = &item[self.blanks.skip(item, 0)..];
        let (contents, inner) = match (self.within, bare) {
            (Within::Cells, [b'"', inner @ .., b'"']) if item[0] == b'"' => (inner, inner),
            (Within::Cells | Within::BareCell, [b'"', inner @ .., b'"']) => (bare, inner),
            (Within::QuotedCell, [b'"', b'"', inner @ .., b'"', b'"']) => {
                (&bare[1..bare.len() - 1], inner)
            }
            (Within::JsonArray, [b'"', inner @ .., b'"']) => (inner, inner),
            _ => (bare, bare),
        };
        let is_tame = |&byte: &u8| match byte {
            b'"' | b'[' | b']' | b'{' | b'}' => false,
            b'\'' => inner.len() == bare.len(),
            b'(' | b')' => self.within != Within::RejoinedCells,
            b'\\' => matches!(self.within, Within::Cells | Within::BareCell),
            _ => byte.is_ascii_graphic() && !is_separator(byte),
        };
        let is_sound = || {
            // The bytes of a string are tame already.
            self.within != Within::JsonArray
                || bare.starts_with(b"\"")
                || bare == NAN
                || scalar_end(bare, 0) == Some(bare.len())
        };
        (inner.iter().all(is_tame) && is_sound()).then_some(contents)
    }
}
