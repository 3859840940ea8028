//! Tells JSON from CSV, and one record per line from the layouts that span lines.

use serde::de::IgnoredAny;

use super::csv::DELIMITERS;
use super::opening::{OPENING_ROWS, Opening};
use crate::syntax::json::{skip_space, value_end};
use crate::syntax::json_respelling::checkable;
use crate::syntax::lines::{line_end, lines, without_byte_order_mark};
use crate::syntax::paths;
use crate::wording::excerpt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum JsonLayout {
    Lines,
    /// An array of records inside this many objects. The body starts after its opening bracket.
    Array {
        depth: usize,
    },
    Pretty,
}

pub(super) fn starts_like_json(text: &[u8]) -> bool {
    match first_two(text) {
        (Some(b'['), _) => !goes_on_as_a_row(text),
        (Some(b'{'), Some(b'"' | b'}')) => true,
        _ => false,
    }
}

/// Whether a delimiter and another cell follow the first line's brackets.
fn goes_on_as_a_row(text: &[u8]) -> bool {
    let start = skip_space(text, 0);
    let line = text[start..line_end(text, start)].trim_ascii_end();
    let rest = &line[value_end(line, 0).unwrap_or(line.len())..];
    match rest.trim_ascii_start() {
        [] | [b'[' | b'{', ..] | [b','] => false,
        [first, ..] => {
            DELIMITERS.contains(first)
                || rest[0] == b'\t'
                || rest[0] == b' ' && first.is_ascii_digit()
        }
    }
}

/// The layout, and where its records start.
pub(super) fn guess(opening: &Opening) -> (JsonLayout, usize) {
    let text = opening.text;
    let opens_array = matches!(first_two(text), (Some(b'['), Some(b'{' | b'[' | b']')));
    let first_lines: Vec<_> = filled_lines(text).map(|line| &text[line]).take(2).collect();
    let first = first_lines.first().map_or(&[][..], |line| line.trim_ascii());
    let array_goes_on = first == b"[" || (opens_array && first.ends_with(b","));
    let spans_lines = || match first_spanning_value(text) {
        Spanning::Value => true,
        Spanning::CutAt(_) => !opening.is_whole,
        Spanning::Nothing => false,
    };
    if !array_goes_on && first_lines.iter().any(|line| is_record(line, opening)) && !spans_lines() {
        (JsonLayout::Lines, 0)
    } else if opens_array {
        (JsonLayout::Array { depth: 0 }, skip_space(text, 0) + 1)
    } else {
        (JsonLayout::Pretty, 0)
    }
}

/// How much of these whole lines is JSONL whatever follows them.
pub(super) fn certain_lines(text: &[u8]) -> usize {
    let certain = match first_spanning_value(text) {
        Spanning::CutAt(start) => &text[..start],
        _ => text,
    };
    let (layout, _) = guess(&Opening { text: certain, ..Opening::default() });
    if layout == JsonLayout::Lines { certain.len() } else { 0 }
}

/// The layout of the array that `path` names, and where its records start.
pub(super) fn records_under(text: &[u8], path: &str) -> Result<(JsonLayout, usize), String> {
    let name = excerpt(path);
    let Some(&paths::Found { start, depth }) = paths::find(text, 0, path).first() else {
        return Err(format!(
            "--records names `{name}`, but the JSON does not start with an object that has such a key"
        ));
    };
    if text.get(start) != Some(&b'[') {
        return Err(format!("--records names `{name}`, but that is not an array"));
    }
    match serde_json::from_slice::<IgnoredAny>(
        &[&checkable(&text[..=start])[..], b"]", &b"}".repeat(depth)].concat(),
    ) {
        Ok(_) => Ok((JsonLayout::Array { depth }, start + 1)),
        Err(error) => Err(format!("invalid JSON before `{name}`: {error}")),
    }
}

enum Spanning {
    /// All is sound JSON up to the end of a value that spans lines.
    Value,
    /// The text ends inside the value whose line starts here.
    CutAt(usize),
    Nothing,
}

/// Looks at the first line of the opening that is not in brackets of its own.
fn first_spanning_value(text: &[u8]) -> Spanning {
    let mut previous = 0;
    // A last line that is left open may only be cut short, and shows nothing.
    let may_be_cut = |line: &std::ops::Range<usize>| {
        line.end == text.len() && matches!(text[line.start], b'{' | b'[')
    };
    for line in filled_lines(text).take(OPENING_ROWS).filter(|line| !may_be_cut(line)) {
        let trimmed = without_byte_order_mark(&text[line.clone()]).trim_ascii();
        if !matches!(trimmed, [b'{', .., b'}'] | [b'[', .., b']']) {
            // A line that opens no value may go on with the one above it.
            let start = if matches!(trimmed, [b'{' | b'[', ..]) { line.start } else { previous };
            let checkable = checkable(text);
            let mut values =
                serde_json::Deserializer::from_slice(&checkable).into_iter::<IgnoredAny>();
            let mut last_end = 0;
            while last_end <= start {
                match values.next() {
                    Some(Ok(_)) => last_end = values.byte_offset(),
                    Some(Err(error)) if error.is_eof() => {
                        return Spanning::CutAt(start);
                    }
                    _ => return Spanning::Nothing,
                }
            }
            return if last_end > line_end(text, start) {
                Spanning::Value
            } else {
                Spanning::Nothing
            };
        }
        previous = line.start;
    }
    Spanning::Nothing
}

fn filled_lines(text: &[u8]) -> impl Iterator<Item = std::ops::Range<usize>> {
    lines(text).filter(|line| !text[line.clone()].trim_ascii().is_empty())
}

/// The first two bytes that are not white space.
fn first_two(text: &[u8]) -> (Option<u8>, Option<u8>) {
    let first = skip_space(text, 0);
    (text.get(first).copied(), text.get(skip_space(text, first + 1)).copied())
}

/// Whether `line` is one record and nothing else, or may be where the opening cuts it short.
fn is_record(line: &[u8], opening: &Opening) -> bool {
    let is_cut = !opening.is_whole && line.as_ptr_range().end == opening.text.as_ptr_range().end;
    let line = line.trim_ascii();
    let opens_record = match first_two(line) {
        (Some(b'['), second) => !matches!(second, Some(b'{' | b'[' | b']')),
        (first, _) => first == Some(b'{'),
    };
    opens_record && value_end(line, 0).map_or(is_cut, |end| end == line.len())
}
