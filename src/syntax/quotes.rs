//! Where quotes open and close, exactly as the csv crate sees them: a quote opens only at the
//! start of a field, and two quotes inside stand for one.

use std::ops::Range;

use memchr::{memchr, memchr3, memrchr, memrchr2};

use super::lines::{is_line_end, line_end, skip_while};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Quoting {
    /// A quoted cell may span lines.
    #[default]
    Standard,
    /// Each line is one record, and a cell that is not properly quoted on it is plain text.
    SingleLine,
    /// As `SingleLine`, and a backslash escapes a quote or another backslash.
    Backslash,
}

impl Quoting {
    /// Whether two bytes inside quotes stand for the second alone.
    #[inline]
    pub fn is_escape(self, first: u8, second: u8) -> bool {
        matches!((first, second, self), (b'"', b'"', _) | (b'\\', b'"' | b'\\', Self::Backslash))
    }
}

/// How rows are cut into cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Style {
    pub delimiter: u8,
    pub quoting: Quoting,
}

impl Style {
    /// Where the row that starts `text` ends, and whether the text ran out inside a quote.
    pub fn row_end(self, text: &[u8]) -> (usize, bool) {
        if self.quoting != Quoting::Standard {
            return (line_end(text, 0), false);
        }
        let mut search = RowSearch::default();
        let end = search.resume(text, self.delimiter).unwrap_or(text.len());
        (end, search.in_quotes && search.searched == text.len())
    }
}

fn starts_field(text: &[u8], at: usize, delimiter: u8) -> bool {
    at == 0 || text[at - 1] == delimiter || is_line_end(text[at - 1])
}

/// Just past the quote that closes the one at `opening`.
fn past_closing_quote(text: &[u8], opening: usize) -> Option<usize> {
    let mut at = opening + 1;
    loop {
        at += memchr(b'"', &text[at..])? + 1;
        if text.get(at) != Some(&b'"') {
            return Some(at);
        }
        at += 1;
    }
}

/// A stretch of text outside quotes, and the quoted part after it.
pub(crate) struct Segment {
    pub bare: Range<usize>,
    /// With its quotes. Empty if the text ends first.
    pub quoted: Range<usize>,
    pub is_unclosed: bool,
}

impl Segment {
    /// Whether its quote is never closed, or text follows it in the same cell.
    pub fn is_broken(&self, text: &[u8], delimiter: u8) -> bool {
        let ends_cell = |byte: u8| byte == delimiter || is_line_end(byte);
        let after = skip_while(text, self.quoted.end, |byte| {
            !ends_cell(byte) && byte.is_ascii_whitespace()
        });
        self.is_unclosed || text.get(after).is_some_and(|&byte| !ends_cell(byte))
    }
}

/// Walks `text` from a place outside quotes to its end.
pub(crate) fn segments(text: &[u8], from: usize, delimiter: u8) -> impl Iterator<Item = Segment> {
    let mut at = from;
    std::iter::from_fn(move || {
        let start = (at < text.len()).then_some(at)?;
        let mut quotes = memchr::memchr_iter(b'"', &text[start..]).map(|found| start + found);
        let opening = quotes.find(|&quote| starts_field(text, quote, delimiter));
        let closed = opening.map(|opening| past_closing_quote(text, opening));
        let opening = opening.unwrap_or(text.len());
        at = closed.flatten().unwrap_or(text.len());
        Some(Segment {
            bare: start..opening,
            quoted: opening..at,
            is_unclosed: closed == Some(None),
        })
    })
}

/// The search for the end of the row that starts a text, which may grow.
#[derive(Default)]
pub(super) struct RowSearch {
    searched: usize,
    in_quotes: bool,
}

impl RowSearch {
    /// Where the row's line end is, if the text has that.
    pub fn resume(&mut self, text: &[u8], delimiter: u8) -> Option<usize> {
        loop {
            let rest = &text[self.searched..];
            let found =
                if self.in_quotes { memchr(b'"', rest) } else { memchr3(b'\n', b'\r', b'"', rest) };
            self.searched += found.unwrap_or(rest.len());
            if *text.get(self.searched)? != b'"' {
                return Some(self.searched);
            }
            if self.in_quotes {
                // Only the next byte tells a closing quote from a doubled one.
                self.in_quotes = *text.get(self.searched + 1)? == b'"';
                self.searched += usize::from(self.in_quotes);
            } else {
                self.in_quotes = starts_field(text, self.searched, delimiter);
            }
            self.searched += 1;
        }
    }
}

/// The last line end outside quotes, in text that starts at a row's start.
///
/// It works back from the end, so it walks only about one row of an ordinary block. The stretches
/// that it walks never overlap, so the worst case is still linear.
pub(crate) fn last_row_end(mut text: &[u8], delimiter: u8) -> Option<usize> {
    let last_line_end = |text: &[u8]| memrchr2(b'\n', b'\r', text);
    loop {
        let candidate = last_line_end(text)?;
        let Some(last_quote) = memrchr(b'"', &text[..candidate]) else { return Some(candidate) };
        let from = known_outside(&text[..=last_quote], delimiter);
        let found = segments(&text[..=candidate], from, delimiter)
            .filter_map(|Segment { bare, .. }| Some(bare.start + last_line_end(&text[bare])?))
            .last();
        if found.is_some() {
            return found;
        }
        text = &text[..from];
    }
}

/// The last place that is outside quotes whatever came before it: the end of an odd run of quotes
/// in mid-field. Inside quotes such a run closes them, and outside it is ordinary text.
fn known_outside(mut text: &[u8], delimiter: u8) -> usize {
    while let Some(last) = memrchr(b'"', text) {
        let run = text[..=last].iter().rev().take_while(|&&byte| byte == b'"').count();
        let first = last + 1 - run;
        if run % 2 == 1 && !starts_field(text, first, delimiter) {
            return last + 1;
        }
        text = &text[..first];
    }
    0
}
