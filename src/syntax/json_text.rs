//! Turns the strings of JSON into text and back.

use std::borrow::Cow;

use memchr::memchr;

use super::words::{find_near, is_plain_text, plain_text_end, push_bytes_and, push_first};
use crate::kernel::{Kernel, WINDOW};

/// The bytes that end the plain text of a string.
pub(super) const STOPS: [u8; 2] = *b"\"\\";

/// The contents of a JSON string; `None` if it has escapes and stands for no text.
#[inline]
pub(crate) fn json_string(json: &[u8]) -> Option<Cow<'_, [u8]>> {
    if !json.contains(&b'\\') {
        return Some(json[1..json.len() - 1].into());
    }
    let mut text = Vec::with_capacity(json.len());
    push_unescaped(json, 0, &mut text)?;
    simdutf8::basic::from_utf8(&text).ok()?;
    Some(text.into())
}

/// Appends the contents of the JSON string that stands in `text` at `start`, and says where it
/// ends. It fails if an escape stands for no character.
pub(crate) fn push_unescaped(text: &[u8], start: usize, out: &mut Vec<u8>) -> Option<usize> {
    let kernel = Kernel::chosen();
    kernel.with_features(
        #[inline(always)]
        || {
            let mut rest = &text[start + 1..];
            loop {
                rest = push_until_stop(rest, out, kernel);
                // Text that is not Latin may be all escapes.
                while *rest.first()? == b'\\' {
                    let character;
                    (character, rest) = split_escape(rest)?;
                    let mut bytes = [0; 4];
                    let length = character.encode_utf8(&mut bytes).len();
                    push_first(&bytes, length, out);
                }
                if let [b'"', after @ ..] = rest {
                    return Some(text.len() - after.len());
                }
            }
        },
    )
}

/// Appends what stands before the first quote or backslash of `text`, and returns the rest.
#[inline(always)]
fn push_until_stop<'t>(mut text: &'t [u8], out: &mut Vec<u8>, kernel: Kernel) -> &'t [u8] {
    while let Some((window, after)) = text.split_first_chunk::<WINDOW>() {
        let stops = kernel.find_all(window, 0, STOPS);
        if stops != 0 {
            let plain = stops.trailing_zeros() as usize;
            push_first(window, plain, out);
            return &text[plain..];
        }
        out.extend_from_slice(window);
        text = after;
    }
    let (plain, rest) = text.split_at(find_near(text, 0, STOPS));
    out.extend_from_slice(plain);
    rest
}

/// Whether each escape of a sound JSON string stands for a character, as half a surrogate pair
/// does not.
#[inline(never)]
pub(crate) fn has_whole_escapes(mut json: &[u8]) -> bool {
    if !may_have_surrogate(json) {
        return true;
    }
    while let Some(backslash) = next_backslash(json) {
        let Some((_, rest)) = split_escape(&json[backslash..]) else { return false };
        json = rest;
    }
    true
}

/// A quick look for the three bytes with which the escape of a surrogate starts. A text that is
/// too short for it may have one.
#[inline(always)]
fn may_have_surrogate(mut text: &[u8]) -> bool {
    let Some(last) = text.last_chunk() else { return true };
    Kernel::chosen().with_features(
        #[inline(always)]
        || {
            while let Some(window) = text.first_chunk() {
                if has_surrogate_start(window) {
                    return true;
                }
                text = &text[WINDOW..];
            }
            has_surrogate_start(last)
        },
    )
}

/// The search has no early exit, so that it is vectorised.
#[inline(always)]
fn has_surrogate_start(text: &[u8; WINDOW + 2]) -> bool {
    let mut found = false;
    for at in 0..WINDOW {
        found |= (text[at] == b'\\') & (text[at + 1] == b'u') & (text[at + 2] | 0x20 == b'd');
    }
    found
}

/// Text that is not Latin may be all escapes, and then a search for each would not pay.
#[inline(always)]
fn next_backslash(text: &[u8]) -> Option<usize> {
    if text.first() == Some(&b'\\') { Some(0) } else { memchr(b'\\', text) }
}

/// The character of the escape that `text` starts with, and what follows that escape.
#[inline(always)]
fn split_escape(text: &[u8]) -> Option<(char, &[u8])> {
    let character = match *text.get(1)? {
        b'u' => {
            let first = code_unit(text)?;
            if let Some(character) = char::from_u32(first.into()) {
                return Some((character, &text[6..]));
            }
            let pair = [first, code_unit(&text[6..])?];
            return Some((char::decode_utf16(pair).next()?.ok()?, &text[12..]));
        }
        byte @ (b'"' | b'\\' | b'/') => byte.into(),
        b'b' => '\x08',
        b'f' => '\x0C',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        _ => return None,
    };
    Some((character, &text[2..]))
}

/// The number in an escape such as `\u00e9` at the start of `text`.
#[inline(always)]
fn code_unit(text: &[u8]) -> Option<u16> {
    let digits = text.strip_prefix(b"\\u")?.first_chunk::<4>()?;
    let append = |unit: u16, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16);
    digits.iter().try_fold(0, append)
}

/// Appends valid `text` as a JSON string.
#[inline]
pub(crate) fn push_json_string(mut text: &[u8], out: &mut Vec<u8>) {
    /// Longer text is likely to need an escape, and would then be searched twice.
    const SHORT: usize = 128;
    out.push(b'"');
    if text.len() < SHORT && is_plain_text(text) {
        return push_bytes_and(text, b'"', out);
    }
    loop {
        let plain;
        (plain, text) = text.split_at(plain_text_end(text, 0, b'"'));
        out.extend_from_slice(plain);
        let Some(&byte) = text.split_off_first() else { break };
        let letter = match byte {
            b'"' | b'\\' => byte,
            0x08 => b'b',
            0x0C => b'f',
            b'\n' => b'n',
            b'\r' => b'r',
            b'\t' => b't',
            _ => {
                out.extend_from_slice(format!("\\u{byte:04x}").as_bytes());
                continue;
            }
        };
        out.extend_from_slice(&[b'\\', letter]);
    }
    out.push(b'"');
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn strings_are_read_and_written_as_serde_does() {
        let parts = r#"a é \n \" \\ \/ \b \f \r \t \u0001 \u00E9 \u2192 \ud83d \ude00 \u12 \x"#;
        let mut parts: Vec<_> = parts.split(' ').collect();
        parts.extend([r"\uDBFF\uDC00", r"\\ud800"]);
        let mut random = Random::new(46, 0);
        for _ in 0..20_000 {
            // Plain text moves the escapes to each place in a window.
            let longest = random.pick(&[0, 3, 70]);
            let mut contents = String::new();
            for _ in 0..random.between(0, 4) {
                contents += &"x".repeat(random.between(0, longest) as usize);
                contents += random.pick(&parts);
            }
            let json = format!("\"{contents}\"");
            let wanted = serde_json::from_str::<String>(&json).ok();
            let text = json_string(json.as_bytes());
            assert_eq!(text.as_deref(), wanted.as_ref().map(String::as_bytes), "{json}");
            // A long string is searched only for surrogates, so its other escapes must be sound.
            if json.len() <= WINDOW || serde_json::from_str::<serde::de::IgnoredAny>(&json).is_ok()
            {
                assert_eq!(has_whole_escapes(json.as_bytes()), wanted.is_some(), "{json}");
            }
            if let Some(text) = wanted {
                let among_others = format!("7{json}{}", "y".repeat(longest as usize));
                let mut read = vec![b'>'];
                let end = push_unescaped(among_others.as_bytes(), 1, &mut read);
                assert_eq!((end, read), (Some(1 + json.len()), format!(">{text}").into()));

                let mut written = Vec::new();
                push_json_string(text.as_bytes(), &mut written);
                assert_eq!(written, serde_json::to_vec(&text).unwrap());
            }
        }
    }
}
