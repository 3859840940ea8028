//! Looks at eight bytes at once, for stretches too short to repay a call to memchr.

use crate::kernel::{EACH_BYTE, above_nine, digit_values, fold_digits};

/// The first position from `at` that holds one of the `wanted` bytes, or else the text's end.
#[inline(always)]
pub(crate) fn find_near<const N: usize>(text: &[u8], at: usize, wanted: [u8; N]) -> usize {
    find(text, at, |word| wanted.iter().fold(0, |found, &byte| found | equal_to(word, byte)))
}

/// Where the next quote, backslash, control character or `ender` is, or else the text's end.
#[inline(always)]
pub(crate) fn plain_text_end(text: &[u8], at: usize, ender: u8) -> usize {
    find(text, at, |word| not_plain(word) | equal_to(word, ender))
}

#[inline(always)]
fn not_plain(word: u64) -> u64 {
    below(word, b' ') | equal_to(word, b'"') | equal_to(word, b'\\')
}

/// Where the digits from `at` on end.
#[inline(always)]
pub(crate) fn digits_end(text: &[u8], at: usize) -> usize {
    find(text, at, |word| above_nine(digit_values(word.to_le_bytes())))
}

/// Where the first digit from `at` on is, or else the text's end.
#[inline(always)]
pub(crate) fn next_digit(text: &[u8], at: usize) -> usize {
    find(text, at, |word| below(digit_values(word.to_le_bytes()), 10))
}

/// `marks` sets the top bit of the first wanted byte of a word, and of no byte before it.
#[inline(always)]
fn find(text: &[u8], mut at: usize, marks: impl Fn(u64) -> u64) -> usize {
    while let Some(&bytes) = text[at..].first_chunk() {
        if let found @ 1.. = marks(u64::from_le_bytes(bytes)) & (EACH_BYTE * 0x80) {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + text[at..].iter().take_while(|&&byte| marks(byte.into()) & 0x80 == 0).count()
}

/// Subtracting sets the top bit of a smaller byte, and a borrow only spoils later bytes.
#[inline(always)]
fn below(word: u64, bound: u8) -> u64 {
    word.wrapping_sub(EACH_BYTE * u64::from(bound)) & !word
}

#[inline(always)]
fn equal_to(word: u64, byte: u8) -> u64 {
    below(word ^ (EACH_BYTE * u64::from(byte)), 1)
}

/// Whether every byte of `text` lies from `low` to 127, and none is `banned`.
#[inline(always)]
pub(crate) fn is_ascii_from(text: &[u8], low: u8, banned: u8) -> bool {
    has_no_marks(text, |word| word | below(word, low) | equal_to(word, banned))
}

/// Whether `text` has no quote, backslash or control character.
#[inline(always)]
pub(crate) fn is_plain_text(text: &[u8]) -> bool {
    has_no_marks(text, not_plain)
}

/// Whether no byte of `text` is one that `marks` wants, which works as it does for [`find`].
#[inline(always)]
fn has_no_marks(text: &[u8], marks: impl Fn(u64) -> u64) -> bool {
    let holds = |word: u64| marks(word) & (EACH_BYTE * 0x80) == 0;
    // The last word overlaps the one before it.
    match (text.last_chunk(), text.first_chunk(), text.last_chunk()) {
        (Some(&last), ..) => {
            // `all` would not be inlined, and most ids pass through here.
            for &word in text.as_chunks().0 {
                if !holds(u64::from_le_bytes(word)) {
                    return false;
                }
            }
            holds(u64::from_le_bytes(last))
        }
        (None, Some(&first), Some(&last)) => {
            holds(u64::from(u32::from_le_bytes(first)) << 32 | u64::from(u32::from_le_bytes(last)))
        }
        _ => text.iter().all(|&byte| marks(byte.into()) & 0x80 == 0),
    }
}

/// The number in the last `length` of these `bytes`, if those are all digits.
#[inline(always)]
pub(crate) fn last_digits(bytes: [u8; 16], length: usize) -> Option<u64> {
    let values = u128::from_le_bytes(bytes) ^ u128::from_le_bytes([b'0'; 16]);
    let values = values & u128::MAX << (8 * (16 - length));
    let [high, low] = [values as u64, (values >> 64) as u64];
    let are_digits = above_nine(high) | above_nine(low) == 0;
    are_digits.then(|| fold_digits(high) * 100_000_000 + fold_digits(low))
}

/// Appends the first `count` of some `bytes`. All are copied, since a fixed size needs no call.
#[inline(always)]
pub(crate) fn push_first<const N: usize>(bytes: &[u8; N], count: usize, out: &mut Vec<u8>) {
    debug_assert!(count <= N);
    let end = out.len() + count;
    out.extend_from_slice(bytes);
    out.truncate(end);
}

/// Appends `bytes` and then the byte `next`. A few bytes are copied as two words that overlap.
#[inline(always)]
pub(crate) fn push_bytes_and(bytes: &[u8], next: u8, out: &mut Vec<u8>) {
    let length = bytes.len();
    let four =
        |at: usize| u64::from(u32::from_le_bytes(bytes[at..at + 4].as_chunks().0[0])) << (8 * at);
    match length {
        4..8 => {
            let word = four(0) | four(length - 4) | u64::from(next) << (8 * length);
            push_first(&word.to_le_bytes(), length + 1, out);
        }
        8..16 => {
            push_first(&bytes.as_chunks::<8>().0[0], length - 7, out);
            let last = u64::from_le_bytes(bytes[length - 8..].as_chunks().0[0]);
            out.extend_from_slice(&(last >> 8 | u64::from(next) << 56).to_le_bytes());
        }
        _ => {
            out.extend_from_slice(bytes);
            out.push(next);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_digits_are_read_at_any_length() {
        let text = *b"9876543210123459";
        for length in 1..=16 {
            let wanted = str::from_utf8(&text[16 - length..]).unwrap().parse().ok();
            assert_eq!(last_digits(text, length), wanted);
            for (place, stray) in (0..16).zip(b"/:\xFF ".iter().cycle()) {
                let mut spoilt = text;
                spoilt[place] = *stray;
                let wanted = if place < 16 - length { wanted } else { None };
                assert_eq!(last_digits(spoilt, length), wanted);
            }
        }
    }

    #[test]
    fn any_byte_is_seen_at_any_place() {
        for (length, place, byte) in (1..20).flat_map(|length| {
            (0..length).flat_map(move |place| (0..=255).map(move |byte| (length, place, byte)))
        }) {
            let mut text = vec![b'a'; length];
            text[place] = byte;
            assert_eq!(
                find_near(&text, 0, *b",\n"),
                if b",\n".contains(&byte) { place } else { length }
            );
            let mut out = vec![1];
            push_bytes_and(&text, b';', &mut out);
            assert_eq!(out, [&[1], &text[..], b";"].concat());
            let is_plain = byte >= b' ' && !b"\"\\;".contains(&byte);
            assert_eq!(plain_text_end(&text, 0, b';'), if is_plain { length } else { place });
            assert_eq!(is_plain_text(&text), is_plain || byte == b';');
            assert_eq!(next_digit(&text, 0), if byte.is_ascii_digit() { place } else { length });
            let digits: Vec<_> =
                (0..length).map(|at| if at == place { byte } else { b'7' }).collect();
            assert_eq!(digits_end(&digits, 0), if byte.is_ascii_digit() { length } else { place });
            assert_eq!(
                is_ascii_from(&text, b'-', b'\\'),
                (b'-'..0x80).contains(&byte) && byte != b'\\'
            );
        }
    }
}
