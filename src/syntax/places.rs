//! Finds each place of a few bytes in a text, where they stand too close to repay calls to memchr.

use crate::kernel::{Kernel, WINDOW};

/// The places of the `wanted` bytes, in order. One search finds all those of a window, which is
/// quick only inside [`Kernel::with_features`].
pub(crate) struct Places<'a, const N: usize> {
    text: &'a [u8],
    wanted: [u8; N],
    kernel: Kernel,
    /// The places that are left in the window before `searched`.
    found: u64,
    searched: usize,
}

impl<'a, const N: usize> Places<'a, N> {
    /// The places in `text` from `start` on. NUL may not be wanted, since it fills the last window.
    #[inline(always)]
    pub fn new(text: &'a [u8], start: usize, wanted: [u8; N], kernel: Kernel) -> Self {
        debug_assert!(!wanted.contains(&0));
        Self { text, wanted, kernel, found: 0, searched: start }
    }

    /// Goes on from `start`, without a search of the text before it.
    #[inline(always)]
    pub fn move_to(&mut self, start: usize) {
        self.found = 0;
        self.searched = start;
    }
}

impl<const N: usize> Iterator for Places<'_, N> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.found == 0 {
            if self.searched >= self.text.len() {
                return None;
            }
            self.found = self.kernel.find_all(self.text, self.searched, self.wanted);
            self.searched += WINDOW;
        }
        let place = self.searched - WINDOW + self.found.trailing_zeros() as usize;
        self.found &= self.found - 1;
        Some(place)
    }
}

#[test]
fn every_kernel_finds_each_place_from_any_start() {
    let mut random = crate::random::Random::new(46, 0);
    for rarity in [2, 3, 20, 200] {
        let length = random.below(5 * WINDOW as u64);
        let byte = |_| *b",\n".get(random.below(rarity) as usize).unwrap_or(&b'a');
        let text: Vec<u8> = (0..length).map(byte).collect();
        for kernel in Kernel::available() {
            for start in 0..=text.len() {
                let wanted: Vec<_> = (start..text.len()).filter(|&at| text[at] != b'a').collect();
                let mut places = Places::new(&text, start, *b",\n", kernel);
                assert_eq!(places.next(), wanted.first().copied());
                places.move_to(start);
                assert_eq!(places.collect::<Vec<_>>(), wanted);
            }
        }
    }
}
