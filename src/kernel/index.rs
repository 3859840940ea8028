//! Reads many short lists at once: every number in a stretch of text is converted in one go,
//! whether it is a tile or not, and a list is then a range of those numbers.

use std::ops::Range;

use super::spelling::Numbers;
use super::vector::{Classes, LOOK_BACK, Series, WINDOW, padded};

/// A longer number may not be a tile, so a list stops before it.
const MOST_DIGITS: usize = 9;
/// A list is copied as this many numbers, so that its own length causes no branch.
const COPIED: usize = 32;

/// The lists of plain numbers in one stretch of a text.
#[derive(Default)]
pub(crate) struct NumberIndex {
    /// Where the stretch starts and ends in the text.
    start: usize,
    end: usize,
    pub(super) separator: u8,
    /// A number of a list may have `.0` after it. Set it before the index is filled.
    pub allows_points: bool,
    pub(super) windows: Vec<Window>,
    /// Where each number ends, counted from `LOOK_BACK` bytes before the stretch.
    pub(super) ends: Vec<u16>,
    pub(super) values: Vec<u32>,
}

/// Each mask has one bit for each byte of the window.
#[derive(Clone, Copy, Default)]
pub(super) struct Window {
    /// The bytes that come just after a number.
    pub ends: u64,
    /// The bytes that cannot be part of a list.
    stops: u64,
    /// How many numbers end in earlier windows.
    pub before: u32,
    /// How many end by the first stop in a later window.
    by_later_stop: u32,
}

impl Window {
    /// Follows the text from a window that had `earlier_digits` into the next.
    #[inline(always)]
    fn new(classes: Classes, earlier_digits: u64, before: u32) -> Self {
        let after_digit = classes.digits << 1 | earlier_digits >> 63;
        // Each step doubles the length of the runs of digits whose last byte is marked.
        let two = classes.digits & classes.digits << 1;
        let four = two & two << 2;
        let too_long = four & four << 4 & two << (MOST_DIGITS - 1);
        let across = earlier_digits.leading_ones() + classes.digits.trailing_ones();
        let too_long = too_long | u64::from(across as usize > MOST_DIGITS) & classes.digits;
        Self {
            ends: after_digit & !classes.digits,
            stops: !Series::allowed(classes, after_digit) | too_long,
            before,
            by_later_stop: 0,
        }
    }

    /// How many numbers end by the first stop among the bytes in `mask`, or else by a later stop.
    #[inline(always)]
    fn by_first_stop(&self, mask: u64) -> u32 {
        let stops = self.stops & mask;
        let here = self.before + (self.ends & (stops ^ stops.wrapping_sub(1))).count_ones();
        std::hint::select_unpredictable(stops != 0, here, self.by_later_stop)
    }
}

/// The `.0` after the numbers of one window.
#[derive(Default)]
struct Points {
    /// The points that follow a digit, the zeros that follow those, and the bytes after each.
    points: u64,
    zeros: u64,
    after_points: u64,
    after_zeros: u64,
}

impl Points {
    /// Moves on to the next window, which has `all` these points.
    #[inline(always)]
    fn advance(&mut self, all: u64, classes: Classes, earlier_digits: u64) {
        let points = all & (classes.digits << 1 | earlier_digits >> 63);
        let after_points = points << 1 | self.points >> 63;
        let zeros = classes.zeros & after_points;
        *self = Self { points, zeros, after_points, after_zeros: zeros << 1 | self.zeros >> 63 };
    }

    /// The bytes that cannot be part of a list, given those that could not without any points.
    #[inline(always)]
    fn stops(&self, plain_stops: u64, classes: Classes) -> u64 {
        plain_stops & !(self.points | self.after_points | self.after_zeros)
            | self.after_points & !self.zeros
            | self.after_zeros & !classes.separators
    }
}

impl NumberIndex {
    /// Whether it has `length` bytes of `text` from `start`, or all that there are, as lists with
    /// this `separator`.
    pub fn covers(&self, text: &[u8], start: usize, length: usize, separator: u8) -> bool {
        self.start <= start
            && text.len().min(start + length) <= self.end
            && separator == self.separator
    }

    /// See `Kernel::index`. `add_numbers` is given the stretch, after `LOOK_BACK` bytes.
    pub(super) fn build(
        &mut self,
        text: &[u8],
        start: usize,
        length: usize,
        separator: u8,
        add_numbers: impl FnOnce(&[u8], &mut Self),
    ) {
        assert!(length < 1 << 15, "places in a stretch have 16 bits");
        self.start = start;
        self.end = text.len().min(start + length);
        self.separator = separator;
        self.windows.clear();
        self.ends.clear();
        self.values.clear();
        if let Some(lead_in) = start.checked_sub(LOOK_BACK) {
            add_numbers(&text[lead_in..self.end], self);
        }
        self.values.extend_from_slice(&[0; COPIED]);
    }

    /// Adds a window for each 64 bytes of a `stretch` after its lead-in, and returns how many
    /// numbers end in them. `classify` is given a window and a separator.
    #[inline(always)]
    pub(super) fn add_windows(
        &mut self,
        stretch: &[u8],
        classify: impl Fn(&[u8; WINDOW], u8) -> Classes,
    ) -> usize {
        let (whole, rest) = stretch[LOOK_BACK..].as_chunks();
        let last = padded(rest);
        let mut earlier_digits = 0;
        let mut points = Points::default();
        let mut count = 0;
        self.windows.resize(whole.len() + 1, Window::default());
        for (place, window) in self.windows.iter_mut().enumerate() {
            let bytes = whole.get(place).unwrap_or(&last);
            let mut classes = classify(bytes, self.separator);
            if self.allows_points {
                points.advance(classify(bytes, b'.').separators, classes, earlier_digits);
                classes.digits &= !points.zeros;
                *window = Window::new(classes, earlier_digits, count);
                window.stops = points.stops(window.stops, classes);
            } else {
                *window = Window::new(classes, earlier_digits, count);
            }
            earlier_digits = classes.digits;
            count += window.ends.count_ones();
        }
        let mut by_later_stop = count;
        for window in self.windows.iter_mut().rev() {
            window.by_later_stop = by_later_stop;
            by_later_stop = window.by_first_stop(u64::MAX);
        }
        count as usize
    }

    /// Forgets its stretch.
    pub fn clear(&mut self) {
        self.end = 0;
    }

    /// Where the stretch ends. Lists are cut there, so what follows one is the caller's to check.
    pub fn end(&self) -> usize {
        self.end
    }

    /// Which numbers are the first `most` of the list at `start`, and where the last of them ends.
    /// No digit may precede `start`, which may not lie before the stretch.
    #[inline(always)]
    pub fn list(&self, text: &[u8], start: usize, most: usize) -> Option<(Range<usize>, usize)> {
        if !Numbers::Plain.may_start(text, start) {
            return None;
        }
        let offset = start - self.start;
        let window = self.windows.get(offset / WINDOW)?;
        let from_start = u64::MAX << (offset % WINDOW);
        let first = (window.before + (window.ends & !from_start).count_ones()) as usize;
        let count = most.min(window.by_first_stop(from_start) as usize - first);
        let end = usize::from(self.ends[first + count.checked_sub(1)?]) + self.start - LOOK_BACK;
        Some((first..first + count, end))
    }

    #[inline(always)]
    pub fn values(&self, list: Range<usize>) -> &[u32] {
        &self.values[list]
    }

    /// Appends the numbers of `lists`.
    #[inline(always)]
    pub fn copy(&self, lists: impl Iterator<Item = Range<usize>> + Clone, tiles: &mut Vec<u32>) {
        let mut at = tiles.len();
        let count = lists.clone().map(|list| list.len()).sum::<usize>();
        tiles.resize(at + count + COPIED, 0);
        let values = &self.values[..];
        let slots = &mut tiles[..];
        for list in lists {
            match list.len() {
                ..=COPIED => slots[at..][..COPIED].copy_from_slice(&values[list.start..][..COPIED]),
                length => slots[at..][..length].copy_from_slice(&values[list.clone()]),
            }
            at += list.len();
        }
        tiles.truncate(at);
    }
}
