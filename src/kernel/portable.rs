//! The portable twin: eight bytes at a time in ordinary registers.

use super::limits::LARGEST_TILE;

const EACH_BYTE: u64 = u64::MAX / 0xFF;

/// See [`super::Kernel::read_tiles`].
pub(super) fn read_tiles(
    text: &[u8],
    start: usize,
    separator: u8,
    most: usize,
    tiles: &mut Vec<u32>,
) -> Option<usize> {
    let (mut at, mut last_end) = (start, None);
    for _ in 0..most {
        if !matches!(text.get(at), Some(b'1'..=b'9')) {
            break;
        }
        let (tile, end) = read_tile(text, at)?;
        tiles.push(tile);
        last_end = Some(end);
        if text.get(end) != Some(&separator) {
            break;
        }
        at = end + 1;
        while text.get(at) == Some(&b' ') && text[at - 1] == separator {
            at += 1;
        }
    }
    last_end
}

/// The number whose first digit is at `start`, and its end; `None` if it is too large.
#[inline]
pub(super) fn read_tile(text: &[u8], start: usize) -> Option<(u32, usize)> {
    let (mut value, mut end) = (0, start);
    if let Some(&word) = text[start..].first_chunk() {
        let digits = u64::from_le_bytes(word) ^ (EACH_BYTE * u64::from(b'0'));
        // A byte's top bit is set if it is above 9. A carry only spoils bytes after the first such.
        let others = (digits.wrapping_add(EACH_BYTE * 0x76) | digits) & (EACH_BYTE * 0x80);
        let length = others.trailing_zeros() / 8;
        value = fold_digits(digits << (64 - 8 * length));
        end += length as usize;
    }
    while let Some(digit @ b'0'..=b'9') = text.get(end) {
        value = value * 10 + u64::from(digit - b'0');
        if value > u64::from(LARGEST_TILE) {
            return None;
        }
        end += 1;
    }
    Some((value as u32, end))
}

/// Eight digits, the most significant in the lowest byte, as one number.
#[inline]
fn fold_digits(digits: u64) -> u64 {
    let twos = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

/// See [`super::Kernel::lay_out`].
pub(super) fn lay_out(tiles: &[u32], centres: &mut [u64], positions: &mut [u32]) -> (usize, u64) {
    let (centres, positions) = (&mut centres[..tiles.len()], &mut positions[..tiles.len()]);
    let (mut odd_count, mut edge) = (0, 0);
    for (position, &tile) in tiles.iter().enumerate() {
        // Every tile is written and the next one overwrites an even one: parity is unpredictable,
        // so a branch would cost more.
        let half = u64::from(tile.div_ceil(2));
        centres[odd_count] = edge + half;
        positions[odd_count] = position as u32;
        odd_count += tile as usize % 2;
        edge += 2 * half;
    }
    (odd_count, edge)
}
