//! A few bytes that are compared with a text in one step.

const LONGEST: usize = Template::LONGEST;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Template {
    bytes: [u8; LONGEST],
    /// 0xFF for each byte that must match.
    mask: [u8; LONGEST],
    length: usize,
}

impl Template {
    pub const LONGEST: usize = 32;

    /// The `parts` one after another, unless that is too long.
    pub fn of(parts: &[&[u8]]) -> Option<Self> {
        let mut template = Self::default();
        for &byte in parts.iter().copied().flatten() {
            *template.bytes.get_mut(template.length)? = byte;
            template.mask[template.length] = 0xFF;
            template.length += 1;
        }
        Some(template)
    }

    /// Lets any byte stand at `index`.
    pub(super) fn ignore(&mut self, index: usize) {
        self.bytes[index] = 0;
        self.mask[index] = 0;
    }

    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }

    /// Where it ends, if it stands in `text` at `at`.
    #[inline(always)]
    pub fn end(&self, text: &[u8], at: usize) -> Option<usize> {
        let matches = self.length == 0
            || match text.get(at..at + LONGEST) {
                Some(window) => {
                    self.half_matches(window, 0)
                        && (self.length <= 16 || self.half_matches(window, 1))
                }
                None => self.matches_near_end(&text[at..]),
            };
        matches.then_some(at + self.length)
    }

    #[inline(always)]
    fn half_matches(&self, window: &[u8], half: usize) -> bool {
        let word = |bytes: &[u8]| u128::from_le_bytes(bytes.as_chunks().0[half]);
        word(window) & word(&self.mask) == word(&self.bytes)
    }

    #[cold]
    fn matches_near_end(&self, rest: &[u8]) -> bool {
        rest.len() >= self.length
            && (0..self.length).all(|at| rest[at] & self.mask[at] == self.bytes[at])
    }
}
