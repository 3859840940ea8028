//! Finds where JSON values end by their brackets and strings alone, without checking them.

use std::borrow::Cow;

use super::json_text::{STOPS, json_string};
use super::lines::skip_while;
use super::words::{digits_end, find_near};
use crate::kernel::{Kernel, WINDOW};

/// What Python writes for a missing number. It is read as null.
pub(crate) const NAN: &[u8] = b"NaN";

pub(crate) fn skip_space(text: &[u8], at: usize) -> usize {
    skip_while(text, at, is_space)
}

pub(super) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}

/// The end of the value at `start`; `None` if the text ends first.
pub(crate) fn value_end(text: &[u8], start: usize) -> Option<usize> {
    ValueSearch { searched: start, ..ValueSearch::default() }.resume(text)
}

/// The search for the end of the first value in a run of them, in a text that may grow.
#[derive(Default)]
pub(super) struct ValueSearch {
    searched: usize,
    /// What is open there: a string, a value such as `17`, and this many brackets.
    in_string: bool,
    in_bare_value: bool,
    depth: usize,
}

impl ValueSearch {
    pub fn resume(&mut self, text: &[u8]) -> Option<usize> {
        if self.depth == 0 && !self.in_string && !self.in_bare_value {
            self.searched = skip_separators(text, self.searched);
            match text.get(self.searched)? {
                b'"' => self.in_string = true,
                b'[' | b'{' => self.depth = 1,
                // It closes the array of the values, so no other follows.
                b']' => return None,
                _ => self.in_bare_value = true,
            }
            self.searched += 1;
        }
        if self.in_bare_value {
            let is_inside = |byte| !is_space(byte) && !matches!(byte, b',' | b']' | b'}');
            self.searched = skip_while(text, self.searched, is_inside);
            return (self.searched < text.len()).then_some(self.searched);
        }
        let kernel = Kernel::chosen();
        kernel.with_features(
            #[inline(always)]
            || self.close(text, kernel),
        )
    }

    /// Searches on until the string or the brackets that are open have closed.
    #[inline(always)]
    fn close(&mut self, text: &[u8], kernel: Kernel) -> Option<usize> {
        let Self { searched: mut window, mut in_string, mut depth, .. } = *self;
        while window < text.len() {
            let mut marks = kernel.find_all(text, window, *b"[]{}\"\\");
            let mut next_window = text.len().min(window + WINDOW);
            while marks != 0 {
                let at = window + marks.trailing_zeros() as usize;
                let lowest = marks & marks.wrapping_neg();
                marks ^= lowest;
                match (text[at], in_string) {
                    (b'"', _) => in_string = !in_string,
                    (b'\\', true) => {
                        // The escaped byte is skipped, even if it has yet to be read.
                        marks &= !(lowest << 1);
                        next_window = next_window.max(at + 2);
                    }
                    (b'[' | b'{', false) => depth += 1,
                    (b']' | b'}', false) => depth -= 1,
                    _ => {}
                }
                if depth == 0 && !in_string {
                    return Some(at + 1);
                }
            }
            window = next_window;
        }
        *self = Self { searched: window, in_string, depth, in_bare_value: false };
        None
    }
}

fn skip_separators(text: &[u8], at: usize) -> usize {
    skip_while(text, at, |byte| is_space(byte) || byte == b',')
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
        if text.get(key) != Some(&b'"') {
            return None;
        }
        let (key, key_end) = key_at(text, key)?;
        Some((key, *last_value.insert(after(b':', key_end)?)))
    })
}

/// The text of the key whose quote stands at `start`, and where it ends.
#[inline(always)]
pub(crate) fn key_at(text: &[u8], start: usize) -> Option<(Cow<'_, [u8]>, usize)> {
    let stop = find_near(text, start + 1, STOPS);
    if *text.get(stop)? == b'"' {
        return Some((text[start + 1..stop].into(), stop + 1));
    }
    let end = value_end(text, start)?;
    // A key with half a surrogate pair stands for no text, as one with invalid bytes does.
    let no_text = || [b"\xFF", &text[start + 1..end - 1]].concat().into();
    Some((json_string(&text[start..end]).unwrap_or_else(no_text), end))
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
        let start = skip_separators(array, end);
        end = value_end(array, start)?;
        Some(&array[start..end])
    })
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
