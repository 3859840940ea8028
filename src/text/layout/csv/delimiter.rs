//! The delimiters, and which of them a file uses when no header settles it.

use super::rows::OpeningRows;
use crate::syntax::line_quotes::quoted_contents;
use crate::syntax::lines::{is_line_end, line_end, next_line};
use crate::syntax::quotes::Quoting;
use crate::text::layout::opening::{At, OPENING_ROWS};

/// Strongest first. Runs of spaces come after all of these.
pub(in crate::text::layout) const DELIMITERS: [u8; 5] = [HIVE_DELIMITER, b'\t', b';', b'|', b','];
const HIVE_DELIMITER: u8 = 0x01;

pub(crate) fn can_delimit(byte: u8) -> bool {
    matches!(byte, b'\t' | b' ' | HIVE_DELIMITER) || byte.is_ascii_punctuation() && byte != b'"'
}

pub(super) fn name(delimiter: u8) -> String {
    match delimiter {
        b',' => "commas".into(),
        b';' => "semicolons".into(),
        b'\t' => "tabs".into(),
        b' ' => "spaces".into(),
        HIVE_DELIMITER => "0x01 bytes".into(),
        other => format!("`{}`", char::from(other)),
    }
}

/// The delimiter that a first line such as `sep=;` declares, and where the next line starts.
pub(super) fn declared(text: &[u8]) -> Option<(u8, usize)> {
    let end = line_end(text, 0);
    let line = text[..end].strip_prefix(b"\"").unwrap_or(&text[..end]);
    let (prefix, &[delimiter, ref rest @ ..]) = line.split_at_checked(4)? else { return None };
    let is_declaration = prefix.eq_ignore_ascii_case(b"sep=")
        && can_delimit(delimiter)
        && rest.iter().all(|byte| [delimiter, b'"', b' '].contains(byte));
    is_declaration.then(|| (delimiter, next_line(text, end)))
}

/// The strongest of `candidates` that stands outside quotes and brackets, if any does.
pub(super) fn strongest(rows: OpeningRows, candidates: &[u8]) -> Result<Option<u8>, At<String>> {
    let bare = BareBytes::of(&rows.text[rows.start..], rows.style.quoting);
    let seen: Vec<u8> = candidates.iter().copied().filter(|&byte| bare.count(byte) > 0).collect();
    match seen[..] {
        [first @ (b';' | b'|'), second @ (b'|' | b','), ..] => Err(At {
            offset: rows.start,
            what: format!(
                "the rows hold both {} and {} outside quotes, and no header tells which parts the \
                 cells; say which with -d, as in -d '{}'",
                name(first),
                name(second),
                char::from(first)
            ),
        }),
        _ => Ok(seen.first().copied()),
    }
}

/// How often each delimiter stands outside quotes and brackets in the opening's rows.
pub(super) struct BareBytes {
    counts: [usize; 256],
    rows: usize,
    open_brackets: usize,
    /// The last byte that was not white space.
    last: u8,
    /// The white space since then: a tab if it held one, and otherwise a space.
    gap: Option<u8>,
}

impl BareBytes {
    pub fn of(text: &[u8], quoting: Quoting) -> Self {
        let mut bare = Self { counts: [0; 256], rows: 0, open_brackets: 0, last: b'\n', gap: None };
        let mut at = 0;
        while bare.rows < OPENING_ROWS
            && let Some(&byte) = text.get(at)
        {
            at += 1;
            if byte == b' ' || byte == b'\t' {
                bare.gap = if bare.gap == Some(b'\t') { bare.gap } else { Some(byte) };
                continue;
            }
            if byte == b'"' && bare.quote_would_open() {
                at = match quoting {
                    Quoting::Standard => {
                        memchr::memchr(b'"', &text[at..]).map_or(text.len(), |found| at + found + 1)
                    }
                    _ => quoted_contents(text, at - 1, quoting)
                        .map_or(at, |contents| contents.end + 1),
                };
            }
            bare.tally(byte);
            bare.last = byte;
            bare.gap = None;
        }
        bare
    }

    pub fn count(&self, delimiter: u8) -> usize {
        self.counts[usize::from(delimiter)]
    }

    fn starts_cell(&self) -> bool {
        is_line_end(self.last) || DELIMITERS.contains(&self.last)
    }

    fn quote_would_open(&self) -> bool {
        self.starts_cell() || self.gap.is_some() || self.last == b'"'
    }

    fn tally(&mut self, byte: u8) {
        if is_line_end(byte) {
            self.rows += usize::from(!is_line_end(self.last));
            self.open_brackets = 0;
            return;
        }
        if self.open_brackets == 0 {
            if DELIMITERS.contains(&byte) {
                self.counts[usize::from(byte)] += 1;
            } else if let Some(gap) = self.gap
                && !self.starts_cell()
            {
                // White space counts only between two cells' own text, not beside a delimiter.
                self.counts[usize::from(gap)] += 1;
            }
        }
        match byte {
            b'[' | b'{' | b'(' => self.open_brackets += 1,
            b']' | b'}' | b')' => self.open_brackets = self.open_brackets.saturating_sub(1),
            _ => {}
        }
    }
}
