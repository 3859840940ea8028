//! Sets as a judge writes them: a count, and then that many tiles, across any white space.

use std::ops::Range;

use super::lines::skip_while;

/// The first word from `at` on. The end of the text may cut it short.
pub(crate) fn next_word(text: &[u8], at: usize) -> Option<Range<usize>> {
    let start = skip_while(text, at, |byte| byte.is_ascii_whitespace());
    let end = skip_while(text, start, |byte| !byte.is_ascii_whitespace());
    (start < end).then_some(start..end)
}

pub(crate) fn parse_count(word: &[u8]) -> Option<u64> {
    str::from_utf8(word).ok()?.parse().ok()
}

/// The search for the ends of sets, in a text that may grow.
#[derive(Default)]
pub(crate) struct SetEnds {
    /// Just past the last whole word.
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
            self.lacking = match self.lacking {
                0 => parse_count(&text[word]).unwrap_or(0),
                lacking => lacking - 1,
            };
            if self.lacking == 0 {
                return Some(self.searched);
            }
        }
    }
}

/// Just past each whole set.
pub(crate) fn set_ends(text: &[u8]) -> impl Iterator<Item = usize> {
    let mut ends = SetEnds::default();
    std::iter::from_fn(move || ends.next(text))
}
