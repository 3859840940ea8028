//! A row of totals is bad only if it is the last, so the text is never cut just after one.

use memchr::memchr2_iter;

use super::framing::Framing;

const TOTAL: &[u8] = b"total";

pub(crate) fn is_total(id: &[u8]) -> bool {
    id.trim_ascii().eq_ignore_ascii_case(TOTAL)
}

/// Where the last of these whole records starts, if its id may be `Total`. Blank rows do not count.
pub(crate) fn possible_total(text: &[u8], framing: Framing) -> Option<usize> {
    if matches!(framing, Framing::CountedSets) {
        return None;
    }
    let end = text.iter().rposition(u8::is_ascii_alphanumeric)? + 1;
    // The start of a JSON value is found only by a walk from the top, which is seldom needed.
    if matches!(framing, Framing::JsonValues) && !mentions_total(text) {
        return None;
    }
    let start = framing.last_boundary(&text[..end]).unwrap_or(0);
    mentions_total(&text[start..]).then_some(start)
}

/// Whether the word stands on its own somewhere, and not as a JSON key.
fn mentions_total(text: &[u8]) -> bool {
    // Every JSON record has the first letter in a key, so the search is for the second.
    memchr2_iter(b'o', b'O', text).filter_map(|second| second.checked_sub(1)).any(|start| {
        let Some((word, after)) = text[start..].split_at_checked(TOTAL.len()) else { return false };
        is_total(word)
            && !text[..start].last().is_some_and(u8::is_ascii_alphanumeric)
            && !after.first().is_some_and(u8::is_ascii_alphanumeric)
            && !after.starts_with(b"\":")
    })
}
