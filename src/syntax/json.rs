//! Finds where JSON values end by their brackets and strings alone, without checking them.

use std::borrow::Cow;

use memchr::memchr2;

use super::lines::skip_while;
use super::words::digits_end;

pub(crate) fn skip_space(text: &[u8], at: usize) -> usize {
    skip_while(text, at, is_space)
}

pub(crate) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}

/// Whether `byte` ends a value that has no quotes or brackets.
pub(super) fn ends_bare_value(byte: u8) -> bool {
    is_space(byte) || matches!(byte, b',' | b']' | b'}')
}

/// The end of the value at `start`; `None` if the text ends first.
pub(crate) fn value_end(text: &[u8], start: usize) -> Option<usize> {
    match text.get(start)? {
        b'"' => string_end(text, start),
        b'[' | b'{' => nested_end(text, start),
        _ => Some(skip_while(text, start + 1, |byte| !ends_bare_value(byte)))
            .filter(|&end| end < text.len()),
    }
}

/// The end of each whole value in a run of them, up to the `]` of an array that holds them.
pub(crate) fn value_ends(text: &[u8]) -> impl Iterator<Item = usize> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = skip_while(text, end, |byte| is_space(byte) || byte == b',');
        end = value_end(text, start).filter(|_| text[start] != b']')?;
        Some(end)
    })
}

/// Each key of the object at `start`, and where its value starts.
pub(crate) fn members(text: &[u8], start: usize) -> impl Iterator<Item = (Cow<'_, [u8]>, usize)> {
    let after = move |byte: u8, at: usize| {
        let at = skip_space(text, at);
        (text.get(at) == Some(&byte)).then(|| skip_space(text, at + 1))
    };
    let mut last_value = None;
    std::iter::from_fn(move || {
        let key = match last_value {
            None => after(b'{', start)?,
            Some(value) => after(b',', value_end(text, value)?)?,
        };
        let key_end = string_end(text, key).filter(|_| text[key] == b'"')?;
        let value = *last_value.insert(after(b':', key_end)?);
        // A key with half a surrogate pair stands for no text, as one with invalid bytes does.
        let no_text = || [b"\xFF", &text[key + 1..key_end - 1]].concat().into();
        Some((json_string(&text[key..key_end]).unwrap_or_else(no_text), value))
    })
}

/// Each key of a sound object, with its value.
pub(crate) fn members_of(object: &[u8]) -> impl Iterator<Item = (Cow<'_, [u8]>, &[u8])> {
    members(object, 0)
        .filter_map(|(key, start)| Some((key, &object[start..value_end(object, start)?])))
}

/// Each item of a sound array.
pub(crate) fn items(array: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut end = 1;
    std::iter::from_fn(move || {
        let start = skip_while(array, end, |byte| is_space(byte) || byte == b',');
        end = value_end(array, start).filter(|_| array[start] != b']')?;
        Some(&array[start..end])
    })
}

pub(crate) fn string_end(text: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        at += memchr2(b'"', b'\\', text.get(at..)?)?;
        if text[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}

fn nested_end(text: &[u8], start: usize) -> Option<usize> {
    let mut at = start;
    let mut depth = 0usize;
    loop {
        at = skip_numbers(text, at);
        match text.get(at)? {
            b'"' => at = string_end(text, at)? - 1,
            b'[' | b'{' => depth += 1,
            b']' | b'}' if depth == 1 => return Some(at + 1),
            b']' | b'}' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}

/// Skips digits, commas and spaces, which are most of a record, in steps that vectorise.
pub(super) fn skip_numbers(text: &[u8], at: usize) -> usize {
    let is_skipped = |byte: u8| byte < b'[' && byte != b'"';
    let chunks = text[at..].as_chunks::<16>().0.iter();
    let skipped =
        chunks.take_while(|chunk| chunk.iter().fold(true, |all, &byte| all & is_skipped(byte)));
    skip_while(text, at + 16 * skipped.count(), is_skipped)
}

/// The end of the number, `true`, `false` or `null` that starts at `start`, if one does.
#[inline(always)]
pub(crate) fn scalar_end(text: &[u8], start: usize) -> Option<usize> {
    let digits = |at: usize| Some(digits_end(text, at)).filter(|&end| end > at);
    let mut at = start + usize::from(text.get(start) == Some(&b'-'));
    at = match text.get(at)? {
        b'1'..=b'9' => digits_end(text, at),
        b'0' => at + 1,
        _ => {
            let mut words = ["null", "true", "false"].into_iter();
            return words
                .find(|word| text[start..].starts_with(word.as_bytes()))
                .map(|word| start + word.len());
        }
    };
    if text.get(at) == Some(&b'.') {
        at = digits(at + 1)?;
    }
    if matches!(text.get(at), Some(b'e' | b'E')) {
        at = digits(at + 1 + usize::from(matches!(text.get(at + 1), Some(b'+' | b'-'))))?;
    }
    Some(at)
}

pub(crate) fn compact(json: &[u8]) -> Vec<u8> {
    let mut compact = Vec::new();
    let mut at = 0;
    while let Some(&byte) = json.get(at) {
        let end = if byte == b'"' { string_end(json, at).unwrap_or(json.len()) } else { at + 1 };
        if !is_space(byte) {
            compact.extend_from_slice(&json[at..end]);
        }
        at = end;
    }
    compact
}

/// The contents of a JSON string; `None` if an escape is half a surrogate pair.
#[inline]
pub(crate) fn json_string(json: &[u8]) -> Option<Cow<'_, [u8]>> {
    if json.contains(&b'\\') {
        serde_json::from_slice::<String>(json).ok().map(|text| text.into_bytes().into())
    } else {
        Some(json[1..json.len() - 1].into())
    }
}
