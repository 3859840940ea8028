//! The kernel that runs anywhere, which the others are tested against. It reads eight
//! bytes at a time in ordinary registers.

use super::spelling::{ExponentSpelling, Numbers, Spelling};
use super::vector::{LARGEST_TILE, WINDOW};

/// With any leading zeros. The vector kernels look no further back from a number's end.
const MOST_DIGITS: usize = 11;
pub(crate) const EACH_BYTE: u64 = u64::MAX / 0xFF;

/// See [`super::Kernel::read_tiles`].
pub(super) fn read_tiles(
    text: &[u8],
    mut at: usize,
    spelling: &Spelling,
    most: usize,
    tiles: &mut Vec<u32>,
) -> Option<usize> {
    let mut last_end = at;
    for _ in 0..most {
        let read = match &spelling.numbers {
            Numbers::Exponent(form) => read_exponent_form(form, text, at),
            _ => Some(read_tile(text, at)?),
        };
        let Some((tile, end)) = read else { break };
        tiles.push(tile);
        last_end = end;
        let Some(next) = spelling.next_start(text, end) else { break };
        at = next;
    }
    Some(last_end)
}

/// The number whose first digit is at `start`, and its end; `None` if it is too large.
#[inline]
pub(super) fn read_tile(text: &[u8], start: usize) -> Option<(u32, usize)> {
    let mut value = 0;
    let mut end = start;
    if let Some(&word) = text[start..].first_chunk() {
        let digits = digit_values(word);
        let length = above_nine(digits).trailing_zeros() / 8;
        value = fold_digits(digits << (64 - 8 * length));
        end += length as usize;
    }
    while let Some(digit @ b'0'..=b'9') = text.get(end) {
        value = value * 10 + u64::from(digit - b'0');
        if value > u64::from(LARGEST_TILE) || end - start == MOST_DIGITS {
            return None;
        }
        end += 1;
    }
    Some((value as u32, end))
}

/// The tile in this form at `start`, and its end; `None` if it is anything else.
#[inline(always)]
fn read_exponent_form(form: &ExponentSpelling, text: &[u8], start: usize) -> Option<(u32, usize)> {
    const POWERS: [u32; 9] =
        [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
    let end = form.fixed.end(text, start)?;
    let decimals = digit_values(*text[start + 2..].first_chunk()?) & form.decimals;
    let exponent = text[end - 1].wrapping_sub(b'0');
    let power = POWERS.get(usize::from(exponent))?;
    // The point moves past as many decimals as the exponent says, and the rest must be zeros.
    let moved = u128::from(decimals) << (64 - 8 * exponent);
    let tile = u32::from(text[start] - b'0') * power + fold_digits(moved as u64) as u32;
    (above_nine(decimals) == 0 && moved >> 64 == 0).then_some((tile, end))
}

#[inline(always)]
pub(crate) fn digit_values(word: [u8; 8]) -> u64 {
    u64::from_le_bytes(word) ^ (EACH_BYTE * u64::from(b'0'))
}

/// Sets the top bit of each byte above 9. A carry only spoils bytes after the first such.
#[inline(always)]
pub(crate) fn above_nine(values: u64) -> u64 {
    (values.wrapping_add(EACH_BYTE * 0x76) | values) & (EACH_BYTE * 0x80)
}

/// Eight digits, the most significant in the lowest byte, as one number.
#[inline]
pub(crate) fn fold_digits(digits: u64) -> u64 {
    let twos = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

/// See [`super::Kernel::find_all`].
#[inline(always)]
pub(super) fn find_all<const N: usize>(window: &[u8; WINDOW], wanted: [u8; N]) -> u64 {
    find(window, |byte| wanted.iter().fold(false, |any, &other| any | (byte == other)))
}

/// See [`super::Kernel::find_between`].
pub(super) fn find_between(window: &[u8; WINDOW], low: u8, high: u8) -> u64 {
    find(window, |byte| (low..=high).contains(&byte))
}

#[inline(always)]
fn find(window: &[u8; WINDOW], is_wanted: impl Fn(u8) -> bool) -> u64 {
    let flags = window.map(|byte| u8::from(is_wanted(byte)));
    flags.as_chunks().0.iter().rfold(0, |later, &eight| later << 8 | u64::from(as_bits(eight)))
}

/// A bit for each of eight `flags`, which are 0 or 1. The product gathers them in its top byte.
#[inline(always)]
pub(crate) fn as_bits(flags: [u8; 8]) -> u8 {
    (u64::from_le_bytes(flags).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
}

/// For each tile of a short line, and then for its end: the left edge, and the odd tiles before it.
#[derive(Default)]
pub(crate) struct Edges<'a> {
    pub left: &'a mut [u64],
    pub odd_before: &'a mut [u16],
}

/// See [`super::Kernel::lay_out`].
pub(super) fn lay_out<const EDGES: bool>(
    tiles: &[u32],
    centres: &mut [u64],
    positions: &mut [u32],
    edges: Edges,
) -> (usize, u64) {
    let centres = &mut centres[..tiles.len()];
    let positions = &mut positions[..tiles.len()];
    let mut odd_count = 0;
    let mut edge = 0;
    let mut note_edge = |position: usize, edge, odd_count| {
        if EDGES {
            edges.left[position] = edge;
            edges.odd_before[position] = odd_count as u16;
        }
    };
    for (position, &tile) in tiles.iter().enumerate() {
        note_edge(position, edge, odd_count);
        // Every tile is written and the next one overwrites an even one: parity is unpredictable,
        // so a branch would cost more.
        let half = u64::from(tile.div_ceil(2));
        centres[odd_count] = edge + half;
        positions[odd_count] = position as u32;
        odd_count += tile as usize % 2;
        edge += 2 * half;
    }
    note_edge(tiles.len(), edge, odd_count);
    (odd_count, edge)
}
