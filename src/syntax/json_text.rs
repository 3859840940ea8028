//! Turns the strings of JSON into text and back.

use std::borrow::Cow;

use memchr::memchr;

use super::words::plain_text_end;

/// The contents of a JSON string; `None` if it has escapes and stands for no text.
#[inline]
pub(crate) fn json_string(json: &[u8]) -> Option<Cow<'_, [u8]>> {
    if !json.contains(&b'\\') {
        return Some(json[1..json.len() - 1].into());
    }
    let mut text = Vec::with_capacity(json.len());
    push_unescaped(json, &mut text)?;
    simdutf8::basic::from_utf8(&text).ok()?;
    Some(text.into())
}

/// Appends the contents of a JSON string. It fails if an escape stands for no character.
#[inline]
pub(crate) fn push_unescaped(json: &[u8], out: &mut Vec<u8>) -> Option<()> {
    let mut rest = &json[1..json.len() - 1];
    while let Some(backslash) = next_backslash(rest) {
        out.extend_from_slice(&rest[..backslash]);
        let character;
        (character, rest) = split_escape(&rest[backslash..])?;
        match u8::try_from(character) {
            Ok(byte @ ..0x80) => out.push(byte),
            _ => out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    out.extend_from_slice(rest);
    Some(())
}

/// Whether each escape of a JSON string stands for a character, as half a surrogate pair does not.
#[inline]
pub(crate) fn has_whole_escapes(mut json: &[u8]) -> bool {
    while let Some(backslash) = next_backslash(json) {
        let Some((_, rest)) = split_escape(&json[backslash..]) else { return false };
        json = rest;
    }
    true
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
    out.push(b'"');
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
        let parts: Vec<_> = parts.split(' ').collect();
        let mut random = Random::new(46, 0);
        for _ in 0..20_000 {
            let contents: String = (0..random.between(0, 4)).map(|_| random.pick(&parts)).collect();
            let json = format!("\"{contents}\"");
            let wanted = serde_json::from_str::<String>(&json).ok();
            let text = json_string(json.as_bytes());
            assert_eq!(text.as_deref(), wanted.as_ref().map(String::as_bytes), "{json}");
            assert_eq!(has_whole_escapes(json.as_bytes()), wanted.is_some(), "{json}");
            if let Some(text) = wanted {
                let mut written = Vec::new();
                push_json_string(text.as_bytes(), &mut written);
                assert_eq!(written, serde_json::to_vec(&text).unwrap());
            }
        }
    }
}
