//! How a series of tiles is written: numbers of one form, with the same gap between each two.

use super::template::Template;

/// The white space that may stand between a gap and the next number, in any amount.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Blanks {
    None,
    Spaces,
    /// Spaces, tabs and line ends.
    All,
}

impl Blanks {
    #[inline(always)]
    pub const fn has(self, byte: u8) -> bool {
        match self {
            Self::None => false,
            Self::Spaces => byte == b' ',
            Self::All => matches!(byte, b' ' | b'\t' | b'\n' | b'\r'),
        }
    }

    /// The first position from `at` that holds no blank.
    #[inline(always)]
    pub fn skip(self, text: &[u8], mut at: usize) -> usize {
        while text.get(at).is_some_and(|&byte| byte <= b' ' && self.has(byte)) {
            at += 1;
        }
        at
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Numbers {
    /// Digits with no leading zero.
    Plain,
    /// Such as `0042`.
    ZeroFilled,
    Exponent(ExponentSpelling),
}

impl Numbers {
    #[inline(always)]
    pub fn may_start(&self, text: &[u8], at: usize) -> bool {
        let lowest = if matches!(self, Self::ZeroFilled) { b'0' } else { b'1' };
        text.get(at).is_some_and(|byte| (lowest..=b'9').contains(byte))
    }

    /// Where the number that a kernel has read up to `end` starts.
    pub fn start(&self, text: &[u8], end: usize) -> usize {
        match self {
            Self::Exponent(form) => end - form.fixed.bytes().len(),
            _ => end - text[..end].iter().rev().take_while(|byte| byte.is_ascii_digit()).count(),
        }
    }
}

/// Numbers of one width, such as `4.200000e+01`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ExponentSpelling {
    /// All but the first digit, the first eight decimals and the exponent's last digit.
    pub(super) fixed: Template,
    /// Selects those decimals in the word that follows the point.
    pub(super) decimals: u64,
}

impl ExponentSpelling {
    /// The form of `example`, which has one digit before its point and `decimals` after it, and an
    /// exponent from 0 to 9.
    pub fn like(example: &[u8], decimals: usize) -> Option<Self> {
        let mut fixed = Template::of(&[example])?;
        let read = decimals.min(8);
        let unread_are_zeros = example[2 + read..2 + decimals].iter().all(|&digit| digit == b'0');
        (2..2 + read).chain([0, example.len() - 1]).for_each(|index| fixed.ignore(index));
        (read > 0 && unread_are_zeros)
            .then(|| Self { fixed, decimals: u64::MAX >> (64 - 8 * read) })
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Spelling {
    pub(super) numbers: Numbers,
    pub(super) blanks: Blanks,
    /// Without the space that ends it, if any blank will do there.
    gap: Template,
    needs_blank: bool,
    /// The gap's one byte, if the numbers are plain. Bit masks alone can check such a series.
    pub(super) separator: Option<u8>,
    /// The runs of digits inside the gap, such as the one in `.0,`.
    pub(super) digit_runs: usize,
    /// Every number so far was small enough for a quicker way to convert it. After one that is
    /// not, that way is never tried again, because the choice would mispredict.
    pub(super) are_small: bool,
}

impl Spelling {
    /// `None` if the gap is too long, or if it does not start and end with something other than a
    /// digit. Where blanks may follow a gap, a space at its end stands for any one of them.
    pub fn new(numbers: Numbers, gap: &[&[u8]], blanks: Blanks) -> Option<Self> {
        let whole = Template::of(gap)?;
        let bytes = whole.bytes();
        let may_border = |byte: &u8| !byte.is_ascii_digit() && *byte != 0;
        bytes
            .first()
            .filter(|first| may_border(first))
            .and(bytes.last().filter(|last| may_border(last)))?;
        let needs_blank = blanks != Blanks::None && bytes.ends_with(b" ");
        let ends_run = |two: &&[u8]| two[0].is_ascii_digit() && !two[1].is_ascii_digit();
        Some(Self {
            separator: (bytes.len() == 1 && matches!(numbers, Numbers::Plain)).then(|| bytes[0]),
            digit_runs: bytes.windows(2).filter(ends_run).count(),
            gap: if needs_blank { Template::of(&[&bytes[..bytes.len() - 1]])? } else { whole },
            numbers,
            blanks,
            needs_blank,
            are_small: true,
        })
    }

    /// Plain numbers with `separator` between them, which must be neither a digit nor NUL.
    pub fn plain(separator: u8, blanks: Blanks) -> Self {
        Self::new(Numbers::Plain, &[&[separator]], blanks).expect("a separator is a gap")
    }

    /// Where the next number starts, if the series goes on after the number that ends at `end`.
    #[inline(always)]
    pub(super) fn next_start(&self, text: &[u8], end: usize) -> Option<usize> {
        let after_gap = self.gap.end(text, end)?;
        let start = self.blanks.skip(text, after_gap);
        ((start > after_gap || !self.needs_blank) && self.numbers.may_start(text, start))
            .then_some(start)
    }
}
