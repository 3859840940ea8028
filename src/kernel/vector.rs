//! What the kernels share: their bounds, and bit masks that check and split a series of tiles.

/// The largest number that a kernel reads as a tile.
pub(crate) const LARGEST_TILE: u32 = 1_000_000_000;

/// Slots that laying out a line may write past one for each tile.
pub(crate) const LINE_SLACK: usize = 4;

/// Bytes classified in one step.
pub(crate) const WINDOW: usize = 64;

/// Bytes loaded to convert one number, back from its end.
pub(super) const LOOK_BACK: usize = 16;

/// One bit for each byte of a window.
#[derive(Clone, Copy)]
pub(super) struct Classes {
    pub digits: u64,
    pub zeros: u64,
    pub separators: u64,
    pub blanks: u64,
}

/// Follows a series from one window to the next.
#[derive(Default)]
pub(super) struct Series {
    digit_carry: u64,
    pub has_stopped: bool,
}

impl Series {
    /// The bytes that could be part of a series, given those that follow a digit.
    #[inline(always)]
    pub fn allowed(
        Classes { digits, zeros, separators, blanks }: Classes,
        after_digit: u64,
    ) -> u64 {
        // A number starts with 1 to 9, and goes on with any digit.
        let in_number = (digits & !zeros) | (digits & after_digit);
        // A separator follows a number, and blanks may follow that.
        let in_gap = (separators & after_digit) | (blanks & !after_digit);
        in_number | in_gap
    }

    /// The bytes of the next window that come just after a number of the series.
    #[inline(always)]
    pub fn number_ends(&mut self, classes @ Classes { digits, .. }: Classes) -> u64 {
        let after_digit = digits << 1 | self.digit_carry;
        let allowed = Self::allowed(classes, after_digit);
        // Adding 1 flips every bit up to and including the lowest clear one.
        let through_first_stop = allowed ^ allowed.wrapping_add(1);
        *self = Self { digit_carry: digits >> 63, has_stopped: allowed != u64::MAX };
        after_digit & !digits & through_first_stop
    }
}

/// A text's last bytes, followed by zeros, which stop a series.
#[cold]
pub(super) fn padded(rest: &[u8]) -> [u8; WINDOW] {
    let mut bytes = [0; WINDOW];
    bytes[..rest.len()].copy_from_slice(rest);
    bytes
}
