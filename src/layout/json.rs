//! Tells JSON from CSV, and one record per line from the layouts that span lines.

use super::opening::Opening;
use crate::syntax::json::{skip_space, value_end};
use crate::syntax::lines::is_line_end;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum JsonLayout {
    Lines,
    /// The body starts after the opening bracket.
    Array,
    Pretty,
}

pub(super) fn starts_like_json(text: &[u8]) -> bool {
    matches!(first_two(text), (Some(b'['), _) | (Some(b'{'), Some(b'"' | b'}')))
}

/// The layout, and where its records start.
pub(super) fn guess(opening: &Opening) -> (JsonLayout, usize) {
    let text = opening.text;
    let opens_array = matches!(first_two(text), (Some(b'['), Some(b'{' | b'[' | b']')));
    let lines = text.split_inclusive(|&byte| is_line_end(byte));
    let lines: Vec<_> = lines.filter(|line| !line.trim_ascii().is_empty()).take(2).collect();
    let first = lines.first().map_or(&[][..], |line| line.trim_ascii());
    let array_goes_on = first == b"[" || (opens_array && first.ends_with(b","));

    if !array_goes_on && lines.iter().any(|line| is_record(line, opening)) {
        (JsonLayout::Lines, 0)
    } else if opens_array {
        (JsonLayout::Array, skip_space(text, 0) + 1)
    } else {
        (JsonLayout::Pretty, 0)
    }
}

/// The first two bytes that are not white space.
fn first_two(text: &[u8]) -> (Option<u8>, Option<u8>) {
    let first = skip_space(text, 0);
    (text.get(first).copied(), text.get(skip_space(text, first + 1)).copied())
}

/// Whether `line` is one record and nothing else, or may be where the opening cuts it short.
fn is_record(line: &[u8], opening: &Opening) -> bool {
    let is_cut = !opening.is_whole && !line.last().is_some_and(|&byte| is_line_end(byte));
    let line = line.trim_ascii();
    let opens_record = match first_two(line) {
        (Some(b'['), second) => !matches!(second, Some(b'{' | b'[' | b']')),
        (first, _) => first == Some(b'{'),
    };
    opens_record && value_end(line, 0).map_or(is_cut, |end| end == line.len())
}
