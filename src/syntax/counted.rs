//! Sets as a judge writes them: a count, and then that many tiles, across any white space.

use std::ops::Range;

use super::lines::skip_while;

/// The first word from `at` on. The end of the text may cut it short.
pub(crate) fn next_word(text: &[u8], at: usize) -> Option<Range<usize>> {
    let start = skip_while(text, at, |byte| byte.is_ascii_whitespace());
    let end = skip_while(text, start, |byte| !byte.is_ascii_whitespace());
    (start < end).then_some(start..end)
}

#[inline]
pub(crate) fn parse_count(word: &[u8]) -> Option<u64> {
    let append = |count: u64, &byte| {
        count.checked_mul(10)?.checked_add(char::from(byte).to_digit(10)?.into())
    };
    Some(word.strip_prefix(b"+").unwrap_or(word))
        .filter(|digits| !digits.is_empty())?
        .iter()
        .try_fold(0, append)
}

/// The search for the ends of sets, in a text that may grow.
#[derive(Default)]
pub(crate) struct SetEnds {
    /// No word that ends before this is counted again.
    searched: usize,
    /// The tiles that the current set still lacks.
    lacking: u64,
}

impl SetEnds {
    /// Just past the next whole set. A word that is no count ends a set of its own.
    pub fn next(&mut self, text: &[u8]) -> Option<usize> {
        loop {
            let word = next_word(text, self.searched).filter(|word| word.end < text.len())?;
            self.searched = word.end;
            let is_count = self.lacking == 0;
            self.lacking = match self.lacking {
                0 => parse_count(&text[word]).unwrap_or(0),
                lacking => lacking - 1,
            };
            if self.lacking == 0 {
                return Some(self.searched);
            }
            if is_count {
                self.skip_tiles::<256>(text);
                self.skip_tiles::<16>(text);
            }
        }
    }

    /// Steps over `STEP` bytes at a time, while the set's last tile does not end among them.
    #[inline(always)]
    fn skip_tiles<const STEP: usize>(&mut self, text: &[u8]) {
        // With no branch, the count is made with vector instructions.
        let is_blank = |byte: u8| (byte == b' ') | (byte.wrapping_sub(b'\t') < 5) & (byte != 0x0B);
        while self.lacking > STEP as u64 / 16
            && let Some(bytes) = text[self.searched..].get(..=STEP)
        {
            let ends_word = |at: usize| u8::from(!is_blank(bytes[at]) & is_blank(bytes[at + 1]));
            let words = u64::from((0..STEP).map(ends_word).fold(0, u8::wrapping_add));
            if words >= self.lacking {
                return;
            }
            self.lacking -= words;
            self.searched += STEP;
        }
    }
}

/// Just past each whole set.
pub(crate) fn set_ends(text: &[u8]) -> impl Iterator<Item = usize> {
    let mut ends = SetEnds::default();
    std::iter::from_fn(move || ends.next(text))
}

#[test]
fn sets_end_with_their_last_tile_across_any_white_space() {
    let mut random = crate::random::Random::new(37, 0);
    let mut text = String::new();
    let mut ends = Vec::new();
    for _ in 0..300 {
        let count = random.below(200);
        text += &count.to_string();
        for _ in 0..count {
            text += [" ", "\r\n", "\t\x0C ", " \x0B"][random.below(4) as usize];
            text += &"7".repeat(1 + random.below(12) as usize);
        }
        ends.push(text.len());
        text.push('\n');
    }
    assert_eq!(set_ends(text.as_bytes()).collect::<Vec<_>>(), ends);
}
