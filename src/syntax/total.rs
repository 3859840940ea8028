//! A row of totals is bad only if it is the last, so the text is never cut just after one.

use memchr::memchr2_iter;

use super::framing::Framing;

/// An id is that of a total if it has one of these words, or is one of these names.
const WORDS: [&[u8]; 2] = [b"total", b"totals"];
const NAMES: [&[u8]; 2] = [b"sum", b"all"];

pub(crate) fn is_total(id: &[u8]) -> bool {
    is_among(id.trim_ascii(), NAMES)
        || id.split(|&byte| !is_in_word(byte)).any(|word| is_among(word, WORDS))
}

/// Where the last of these whole records starts, if its id may be that of a total. Blank rows do
/// not count.
pub(crate) fn possible_total(text: &[u8], framing: Framing) -> Option<usize> {
    if matches!(framing, Framing::CountedSets) {
        return None;
    }
    let end = text.iter().rposition(u8::is_ascii_alphanumeric)? + 1;
    let start = framing.last_boundary(&text[..end]).unwrap_or(0);
    mentions_total(&text[start..], framing).then_some(start)
}

/// Whether some value in `text` may be the id of a total. A JSON key is none.
fn mentions_total(text: &[u8], framing: Framing) -> bool {
    // Each of the words has an `l` or an `m`, and a run of tiles has neither.
    let mut letters = memchr2_iter(b'l', b'L', text).chain(memchr2_iter(b'm', b'M', text));
    letters.any(|at| {
        // No longer word matters, so a long one is not followed to its ends.
        let length = |bytes: &mut dyn Iterator<Item = &u8>| {
            bytes.take(8).take_while(|&&byte| is_in_word(byte)).count()
        };
        let start = at - length(&mut text[..at].iter().rev());
        let end = at + length(&mut text[at..].iter());
        let (before, word, after) = (&text[..start], &text[start..end], &text[end..]);
        // A pipe must not hold back a JSON record because its prose says "all".
        let is_in_prose = || {
            !matches!(framing, Framing::CsvRows { .. })
                && before.ends_with(b" ")
                && before.trim_ascii_end().last().is_some_and(u8::is_ascii_alphabetic)
        };
        (is_among(word, WORDS) || is_among(word, NAMES) && !is_in_prose())
            && !after.starts_with(b"\":")
    })
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

fn is_among(word: &[u8], known: [&[u8]; 2]) -> bool {
    known.iter().any(|known| word.eq_ignore_ascii_case(known))
}
