//! The delimiters, and which of them a file uses when no header settles it.

use super::rows::Rows;
use crate::input::layout::Refusal;
use crate::input::lines::{is_line_end, line_end, next_line};
use crate::input::opening::OPENING_ROWS;

/// Strongest first. Runs of spaces come after all of these.
pub(super) const DELIMITERS: [u8; 4] = *b"\t;|,";

pub(in crate::input) fn can_delimit(byte: u8) -> bool {
    matches!(byte, b'\t' | b' ') || byte.is_ascii_punctuation() && byte != b'"'
}

pub(super) fn name(delimiter: u8) -> String {
    match delimiter {
        b',' => "commas".into(),
        b';' => "semicolons".into(),
        b'\t' => "tabs".into(),
        b' ' => "spaces".into(),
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
pub(super) fn strongest(rows: Rows, candidates: &[u8]) -> Result<Option<u8>, Refusal> {
    let is_bare = bare_bytes(&rows.text[rows.start..]);
    let seen: Vec<u8> = candidates.iter().copied().filter(|&byte| is_bare[byte as usize]).collect();
    match seen[..] {
        [first @ (b';' | b'|'), second @ (b'|' | b','), ..] => Err(Refusal {
            offset: rows.start,
            message: format!(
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

/// Which bytes the opening's rows hold outside quotes and brackets.
fn bare_bytes(text: &[u8]) -> [bool; 256] {
    let mut is_bare = [false; 256];
    let (mut rows, mut in_quotes, mut depth, mut last) = (0, false, 0usize, b'\n');
    // White space counts only between two cells' own text, not beside another delimiter.
    let mut gap = None;
    for &byte in text {
        if in_quotes {
            in_quotes = byte != b'"';
            continue;
        }
        let starts_cell = is_line_end(last) || DELIMITERS.contains(&last);
        match byte {
            b' ' | b'\t' => {
                gap = gap.filter(|&gap| gap == b'\t').or(Some(byte));
                continue;
            }
            b'\n' | b'\r' => (rows, depth) = (rows + usize::from(!is_line_end(last)), 0),
            _ if depth > 0 => {}
            _ if DELIMITERS.contains(&byte) => is_bare[byte as usize] = true,
            _ => gap
                .filter(|_| !starts_cell)
                .into_iter()
                .for_each(|gap| is_bare[gap as usize] = true),
        }
        match byte {
            b'"' => in_quotes = starts_cell || gap.is_some() || last == b'"',
            b'[' | b'{' | b'(' => depth += 1,
            b']' | b'}' | b')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        (last, gap) = (byte, None);
        if rows == OPENING_ROWS {
            break;
        }
    }
    is_bare
}
