//! Tells JSON from CSV, and one record per line from the layouts that span lines.

use super::JsonLayout;
use super::scan::{skip_space, value_end};
use crate::input::layout::{Decision, Layout};
use crate::input::lines::is_line_end;

pub(in crate::input) fn starts_like_json(text: &[u8]) -> bool {
    matches!(first_two(text), (Some(b'['), _) | (Some(b'{'), Some(b'"' | b'}')))
}

pub(in crate::input) fn decide(text: &[u8], is_whole: bool) -> Decision {
    let opens_array = matches!(first_two(text), (Some(b'['), Some(b'{' | b'[' | b']')));
    let lines = text.split_inclusive(|&byte| is_line_end(byte));
    let lines: Vec<_> = lines.filter(|line| !line.trim_ascii().is_empty()).take(2).collect();
    let first = lines.first().map_or(&[][..], |line| line.trim_ascii());
    let array_goes_on = first == b"[" || (opens_array && first.ends_with(b","));

    let (layout, body) = if !array_goes_on && lines.iter().any(|line| is_record(line, is_whole)) {
        (JsonLayout::Lines, 0)
    } else if opens_array {
        (JsonLayout::Array, skip_space(text, 0) + 1)
    } else {
        (JsonLayout::Pretty, 0)
    };
    Decision { layout: Layout::Json(layout), body, findings: Vec::new() }
}

/// The first two bytes that are not white space.
fn first_two(text: &[u8]) -> (Option<u8>, Option<u8>) {
    let first = skip_space(text, 0);
    (text.get(first).copied(), text.get(skip_space(text, first + 1)).copied())
}

/// Whether `line` is one record and nothing else, or may be where the opening cuts it short.
fn is_record(line: &[u8], is_whole: bool) -> bool {
    let is_cut = !is_whole && !line.last().is_some_and(|&byte| is_line_end(byte));
    let line = line.trim_ascii();
    let opens_record = match first_two(line) {
        (Some(b'['), second) => !matches!(second, Some(b'{' | b'[' | b']')),
        (first, _) => first == Some(b'{'),
    };
    opens_record && value_end(line, 0).map_or(is_cut, |end| end == line.len())
}
