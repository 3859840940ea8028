//! Sets as a judge writes them: a count, and then that many tiles, across any white space.

use std::ops::Range;

use super::lines::skip_while;
use super::number::bare_number;
use crate::kernel::Kernel;

/// The first word from `at` on. The end of the text may cut it short.
pub(crate) fn next_word(text: &[u8], at: usize) -> Option<Range<usize>> {
    let start = skip_while(text, at, |byte| byte.is_ascii_whitespace());
    let end = skip_while(text, start, |byte| !byte.is_ascii_whitespace());
    (start < end).then_some(start..end)
}

#[inline]
pub(crate) fn parse_count(word: &[u8]) -> Option<u64> {
    bare_number(word).or_else(|| str::from_utf8(word).ok()?.parse().ok())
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
        Kernel::chosen().with_features(
            #[inline(always)]
            || loop {
                let word = next_word(text, self.searched).filter(|word| word.end < text.len())?;
                self.searched = word.end;
                self.lacking = match self.lacking {
                    0 => parse_count(&text[word]).unwrap_or(0),
                    lacking => lacking - 1,
                };
                self.skip_tiles(text);
                if self.lacking == 0 {
                    return Some(self.searched);
                }
            },
        )
    }

    /// Steps over the set's tiles many bytes at a time, as far as the text has that many.
    #[inline(always)]
    fn skip_tiles(&mut self, text: &[u8]) {
        while self.lacking > 64
            && let Some(ends) = word_ends::<128>(&text[self.searched..])
        {
            self.lacking -= u64::from(ends.into_iter().fold(0, u8::wrapping_add));
            self.searched += ends.len();
        }
        while self.lacking > 0
            && let Some(ends) = word_ends(&text[self.searched..])
        {
            let mut ends = u128::from_le_bytes(ends);
            let words = u64::from(ends.count_ones());
            if words >= self.lacking {
                (1..std::mem::take(&mut self.lacking)).for_each(|_| ends &= ends - 1);
                self.searched += ends.trailing_zeros() as usize / 8 + 1;
            } else {
                self.lacking -= words;
                self.searched += size_of::<u128>();
            }
        }
    }
}

/// For each of the first `N` bytes, 1 if it is the last of a word. With no branch, this vectorises.
#[inline(always)]
fn word_ends<const N: usize>(text: &[u8]) -> Option<[u8; N]> {
    let is_blank = |byte: u8| (byte == b' ') | (byte.wrapping_sub(b'\t') < 5) & (byte != 0x0B);
    let bytes = text.get(..=N)?;
    let mut ends = [0; N];
    for at in 0..N {
        ends[at] = u8::from(!is_blank(bytes[at]) & is_blank(bytes[at + 1]));
    }
    Some(ends)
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
