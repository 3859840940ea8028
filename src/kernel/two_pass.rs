//! Reads a series of tiles in two passes: find where each number ends, and then convert the bytes
//! before those ends, eight numbers at a time. Each processor supplies the vector steps.

use super::index::NumberIndex;
use super::portable;
use super::spelling::{Blanks, Numbers, Spelling};
use super::vector::{Classes, LOOK_BACK, Series, WINDOW, padded};

pub(super) trait Steps: Copy {
    fn classify(self, window: &[u8; WINDOW], separator: u8, blanks: Blanks) -> Classes;

    /// Appends `base` plus the place of each set bit.
    ///
    /// # Safety
    ///
    /// No two set bits of `ends` may be neighbours.
    unsafe fn push_ends(self, ends: u64, base: u32, offsets: &mut Vec<u32>);

    /// Replaces each offset with the number that ends there, and says whether all are in range.
    ///
    /// # Safety
    ///
    /// Every offset must lie in `LOOK_BACK..=text.len()`.
    unsafe fn convert(self, text: &[u8], groups: &mut [[u32; 8]]) -> bool;

    /// Converts some groups at the start whose numbers all have under four digits, if this
    /// processor has a quicker way for those, and returns their count.
    ///
    /// # Safety
    ///
    /// Every offset must lie in `LOOK_BACK..=text.len()`.
    #[inline(always)]
    unsafe fn convert_small(self, _text: &[u8], _groups: &mut [[u32; 8]]) -> usize {
        0
    }
}

/// The blanks, each at the index of its low four bits, so that one table lookup finds them all.
#[inline(always)]
pub(super) fn blank_table(blanks: Blanks) -> &'static [u8; 16] {
    const fn table(blanks: Blanks) -> [u8; 16] {
        let mut table = [0xFF; 16];
        let mut byte = 0;
        while byte <= b' ' {
            if blanks.has(byte) {
                table[byte as usize % 16] = byte;
            }
            byte += 1;
        }
        table
    }
    static TABLES: [[u8; 16]; 3] = [table(Blanks::None), table(Blanks::Spaces), table(Blanks::All)];
    &TABLES[blanks as usize]
}

/// See [`super::Kernel::read_tiles`]. Each number's end is stored where its value will go.
#[inline(always)]
pub(super) fn read_tiles(
    steps: impl Steps,
    text: &[u8],
    start: usize,
    spelling: &mut Spelling,
    most: usize,
    tiles: &mut Vec<u32>,
) -> Option<usize> {
    if u32::try_from(text.len() + 4 * WINDOW).is_err()
        || matches!(spelling.numbers, Numbers::Exponent(_))
    {
        return portable::read_tiles(text, start, spelling, most, tiles);
    }
    let first = tiles.len();
    let enough = tiles.len().saturating_add(most);
    match spelling.separator {
        Some(separator) => {
            find_ends(steps, text, start, (separator, spelling.blanks), enough, tiles)
        }
        None => find_ends_by_gaps(steps, text, start, spelling, enough, tiles),
    }
    convert_ends(steps, text, first, &mut spelling.are_small, tiles)
}

/// See [`super::Kernel::index_numbers`].
#[inline(always)]
pub(super) fn index_numbers(steps: impl Steps, stretch: &[u8], index: &mut NumberIndex) {
    // The kernel trusts the ends, so none may be left from another text.
    assert!(index.windows.is_empty() && index.values.is_empty());
    index.add_windows(
        stretch,
        #[inline(always)]
        |window, separator| steps.classify(window, separator, Blanks::Spaces),
    );
    let NumberIndex { windows, ends, values, .. } = index;
    for (window, at) in windows.iter().zip((LOOK_BACK as u32..).step_by(WINDOW)) {
        // SAFETY: an end follows a digit and is not one, so no two ends are neighbours.
        unsafe { steps.push_ends(window.ends, at, values) };
    }
    ends.extend(values.iter().map(|&end| end as u16));
    values.resize(ends.len().next_multiple_of(8), LOOK_BACK as u32);
    // SAFETY: the windows start at `LOOK_BACK`, and no number ends past the stretch.
    unsafe { steps.convert(stretch, values.as_chunks_mut().0) };
}

#[inline(always)]
fn classes_at(steps: impl Steps, text: &[u8], at: usize, separator: u8, blanks: Blanks) -> Classes {
    let mut classes = match text.get(at..at + WINDOW).and_then(<[u8]>::first_chunk) {
        Some(window) => steps.classify(window, separator, blanks),
        None => steps.classify(&padded(&text[at.min(text.len())..]), separator, blanks),
    };
    if separator == b' ' {
        classes.separators |= classes.blanks;
    }
    classes
}

/// Finds the ends of a series by its masks. Two short loops overlap their steps better than one.
#[inline(always)]
fn find_ends(
    steps: impl Steps,
    text: &[u8],
    mut at: usize,
    (separator, blanks): (u8, Blanks),
    enough: usize,
    ends: &mut Vec<u32>,
) {
    let mut series = Series::default();
    let mut found = ends.len();
    let mut masks = [0; 16];
    while !series.has_stopped && found < enough {
        let mut count = 0;
        while count < masks.len() && !series.has_stopped && found < enough {
            let classes = classes_at(steps, text, at + count * WINDOW, separator, blanks);
            masks[count] = series.number_ends(classes);
            found += masks[count].count_ones() as usize;
            count += 1;
        }
        for &mask in &masks[..count] {
            // SAFETY: an end follows a digit and is not one, so no two ends are neighbours.
            unsafe { steps.push_ends(mask, at as u32, ends) };
            at += WINDOW;
        }
    }
    ends.truncate(enough);
}

/// Finds the end of every run of digits, and keeps those of the numbers, for as long as the gap
/// follows each. No check waits for the one before it.
#[inline(always)]
fn find_ends_by_gaps(
    steps: impl Steps,
    text: &[u8],
    mut at: usize,
    spelling: &Spelling,
    enough: usize,
    ends: &mut Vec<u32>,
) {
    /// More windows at once mean fewer mispredicted loops, but more work past the series' end.
    const WINDOWS: usize = 3;
    let mut kept = ends.len();
    let mut next = ends.len();
    let mut carry = 0;
    loop {
        for _ in 0..WINDOWS {
            let digits = classes_at(steps, text, at, 0, Blanks::None).digits;
            // SAFETY: an end follows a digit and is not one, so no two ends are neighbours.
            unsafe { steps.push_ends((digits << 1 | carry) & !digits, at as u32, ends) };
            carry = digits >> 63;
            at += WINDOW;
        }
        let found = &mut ends[..];
        while let Some(&end) = found.get(next) {
            found[kept] = end;
            kept += 1;
            next += 1 + spelling.digit_runs;
            if kept == enough || spelling.next_start(text, end as usize).is_none() {
                return ends.truncate(kept);
            }
        }
        next -= ends.len() - kept;
        ends.truncate(kept);
    }
}

/// Replaces the ends from index `first` on with their numbers, and returns the last end.
#[inline(always)]
fn convert_ends(
    steps: impl Steps,
    text: &[u8],
    mut first: usize,
    are_small: &mut bool,
    tiles: &mut Vec<u32>,
) -> Option<usize> {
    let length = tiles.len();
    let last_end = *tiles[first..].last()?;
    while first < length && (tiles[first] as usize) < LOOK_BACK {
        tiles[first] =
            portable::read_tile(text, Numbers::Plain.start(text, tiles[first] as usize))?.0;
        first += 1;
    }
    // Repeating the last number fills the last group.
    tiles.extend_from_slice(&[last_end; 8]);
    let groups = &mut tiles[first..].as_chunks_mut().0[..(length - first).div_ceil(8)];
    let mut done = 0;
    if *are_small {
        // SAFETY: ends rise and never pass the text's end, and those below `LOOK_BACK` are done.
        done = unsafe { steps.convert_small(text, groups) };
        *are_small = done == groups.len();
    }
    // SAFETY: the groups that are left still hold those ends.
    let in_range = *are_small || unsafe { steps.convert(text, &mut groups[done..]) };
    tiles.truncate(length);
    in_range.then_some(last_end as usize)
}
