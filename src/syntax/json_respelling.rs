//! Spells JSON again, without Python's `NaN` or without white space.

use std::borrow::Cow;

use memchr::memmem;

use super::json::{NAN, is_space, value_end};

/// Appends some JSON with `for_nan` in place of each `NaN`, and perhaps without its white space.
pub(crate) fn push_respelt(json: &[u8], for_nan: &[u8], is_compact: bool, out: &mut Vec<u8>) {
    let mut at = 0;
    while let Some(&byte) = json.get(at) {
        if byte == b'"' {
            let end = value_end(json, at).unwrap_or(json.len());
            out.extend_from_slice(&json[at..end]);
            at = end;
        } else if json[at..].starts_with(NAN) {
            out.extend_from_slice(for_nan);
            at += NAN.len();
        } else {
            if !(is_compact && is_space(byte)) {
                out.push(byte);
            }
            at += 1;
        }
    }
}

/// Some JSON with `null` in place of each `NaN`.
pub(crate) fn with_nulls(json: &[u8]) -> Cow<'_, [u8]> {
    with_nan_as(json, b"null")
}

/// Some JSON whose syntax serde can check, with everything in the same place.
pub(crate) fn checkable(json: &[u8]) -> Cow<'_, [u8]> {
    with_nan_as(json, b"[ ]")
}

fn with_nan_as<'j>(json: &'j [u8], for_nan: &[u8]) -> Cow<'j, [u8]> {
    if !may_have_nan(json) {
        return json.into();
    }
    let mut respelt = Vec::with_capacity(json.len());
    push_respelt(json, for_nan, false, &mut respelt);
    respelt.into()
}

pub(crate) fn may_have_nan(json: &[u8]) -> bool {
    static FINDER: std::sync::LazyLock<memmem::Finder> =
        std::sync::LazyLock::new(|| memmem::Finder::new(NAN));
    FINDER.find(json).is_some()
}
