//! Sets as a judge writes them: a count, and then that many tiles, across any white space.

use std::ops::Range;

use super::lines::skip_while;
use super::number::bare_number;
use crate::kernel::{Kernel, WINDOW};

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
        let kernel = Kernel::chosen();
        kernel.with_features(
            #[inline(always)]
            || self.search(kernel, text),
        )
    }

    #[inline(always)]
    fn search(&mut self, kernel: Kernel, text: &[u8]) -> Option<usize> {
        if self.lacking == 0 {
            let count = next_word(text, self.searched).filter(|word| word.end < text.len())?;
            self.searched = count.end;
            self.lacking = parse_count(&text[count]).unwrap_or(0);
        }
        while self.lacking > 0 {
            // A word ends before white space, which a window cannot tell of its last byte.
            let step =
                Some((WINDOW - 1).min(text.len() - self.searched - 1)).filter(|&step| step > 0)?;
            let spaces = kernel.find_all(text, self.searched, *b" \t\n\x0C\r");
            let mut ends = spaces >> 1 & !spaces;
            let words = u64::from(ends.count_ones());
            if words < self.lacking {
                self.lacking -= words;
                self.searched += step;
            } else {
                (1..std::mem::take(&mut self.lacking)).for_each(|_| ends &= ends - 1);
                self.searched += ends.trailing_zeros() as usize + 1;
            }
        }
        Some(self.searched)
    }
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
    let mut start = 0;
    for end in ends {
        assert_eq!(SetEnds::default().next(&text.as_bytes()[start..]), Some(end - start));
        start = end;
    }
}
