//! What the lists of a streak may have besides plain numbers.

/// The bytes that are compared with padding in one step.
const STEP: usize = 16;

#[derive(Clone, Default, PartialEq)]
pub(super) struct ListStyle {
    /// One item of padding, with the separator before it. It is empty if there may be none.
    pub padding: Vec<u8>,
    /// A number may have `.0` after it.
    pub allows_points: bool,
    /// No space may follow a separator, because each tile stands for its cell.
    pub forbids_spaces: bool,
}

/// Finds the end of each list of a streak.
#[derive(Default)]
pub(super) struct ListEnds {
    style: ListStyle,
    /// As much padding as any list may have.
    padding: Vec<u8>,
}

impl ListEnds {
    /// Expects lists of this `style`, and of at most `longest` bytes.
    pub fn expect(&mut self, style: &ListStyle, longest: usize) {
        if *style != self.style {
            let padding = style.padding.iter().copied().cycle().take(longest).collect();
            *self = Self { style: style.clone(), padding };
        }
    }

    /// Where the list ends whose `numbers` stand there in `text`, and how many items of padding it
    /// has, which are at most `most`. What follows is the caller's to check.
    #[inline(always)]
    pub fn after(
        &self,
        text: &[u8],
        numbers: std::ops::Range<usize>,
        most: usize,
    ) -> Option<(usize, usize)> {
        let mut end = numbers.end;
        if self.style.forbids_spaces && memchr::memchr(b' ', &text[numbers]).is_some() {
            return None;
        }
        if self.style.allows_points {
            end += 2 * usize::from(text[end..].starts_with(b".0"));
        }
        if self.padding.is_empty() {
            return Some((end, 0));
        }
        let period = self.style.padding.len();
        let count =
            most.min((common_length(&text[end..], &self.padding) as u32 / period as u32) as usize);
        Some((end + count * period, count))
    }
}

/// For how many bytes two texts start alike.
#[inline(always)]
pub(super) fn common_length(one: &[u8], other: &[u8]) -> usize {
    let mut length = 0;
    for (one, other) in one.as_chunks::<STEP>().0.iter().zip(other.as_chunks().0) {
        let difference = u128::from_le_bytes(*one) ^ u128::from_le_bytes(*other);
        if difference != 0 {
            return length + difference.trailing_zeros() as usize / 8;
        }
        length += STEP;
    }
    let rest = one[length..].iter().zip(&other[length..]);
    length + rest.take_while(|(one, other)| one == other).count()
}
