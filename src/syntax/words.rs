//! Looks at eight bytes at once, for stretches too short to repay a call to memchr.

const EACH_BYTE: u64 = u64::MAX / 0xFF;

/// The first position from `at` that holds one of the `wanted` bytes, or else the text's end.
#[inline(always)]
pub(crate) fn find_near<const N: usize>(text: &[u8], mut at: usize, wanted: [u8; N]) -> usize {
    while let Some(&bytes) = text[at..].first_chunk() {
        // Subtracting 1 sets the top bit of a zero byte, and a borrow only spoils later bytes.
        let zeros = |word: u64| word.wrapping_sub(EACH_BYTE) & !word;
        let found = wanted.iter().fold(0, |found, &byte| {
            found | zeros(u64::from_le_bytes(bytes) ^ (EACH_BYTE * u64::from(byte)))
        });
        if let found @ 1.. = found & (EACH_BYTE * 0x80) {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + text[at..].iter().take_while(|byte| !wanted.contains(byte)).count()
}

/// Whether every byte of `text` lies from `low` to 127, and none is `banned`.
#[inline(always)]
pub(crate) fn is_ascii_from(text: &[u8], low: u8, banned: u8) -> bool {
    let holds = |word: u64| {
        let others = word ^ (EACH_BYTE * u64::from(banned));
        let strays = word
            | word.wrapping_sub(EACH_BYTE * u64::from(low))
            | (others.wrapping_sub(EACH_BYTE) & !others);
        strays & (EACH_BYTE * 0x80) == 0
    };
    // The last word overlaps the one before it.
    match (text.last_chunk(), text.first_chunk(), text.last_chunk()) {
        (Some(&last), ..) => {
            holds(u64::from_le_bytes(last))
                && text.as_chunks().0.iter().all(|&word| holds(u64::from_le_bytes(word)))
        }
        (None, Some(&first), Some(&last)) => {
            holds(u64::from(u32::from_le_bytes(first)) << 32 | u64::from(u32::from_le_bytes(last)))
        }
        _ => text.iter().all(|&byte| (low..0x80).contains(&byte) && byte != banned),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
            assert_eq!(
                is_ascii_from(&text, b'-', b'\\'),
                (b'-'..0x80).contains(&byte) && byte != b'\\'
            );
        }
    }
}
