//! The vector steps of reading a series of tiles, with NEON.

use std::arch::aarch64::*;
use std::mem::transmute;

use super::spelling::Blanks;
use super::two_pass::{Steps, blank_table};
use super::vector::{Classes, LARGEST_TILE, LOOK_BACK, WINDOW};

/// Proof that the processor has NEON.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Neon(());

impl Neon {
    pub(super) fn detect() -> Option<Self> {
        (cfg!(target_endian = "little") && std::arch::is_aarch64_feature_detected!("neon"))
            .then_some(Self(()))
    }

    #[inline(always)]
    pub(super) fn find_all<const N: usize>(self, window: &[u8; WINDOW], wanted: [u8; N]) -> u64 {
        let find = |byte| self.classify(window, byte, Blanks::None).separators;
        wanted.into_iter().fold(0, |found, byte| found | find(byte))
    }

    #[inline(always)]
    pub(super) fn find_between(self, window: &[u8; WINDOW], low: u8, high: u8) -> u64 {
        // SAFETY: `self` exists, so `detect` found NEON.
        unsafe { find_between(window, low, high) }
    }
}

impl Steps for Neon {
    #[inline(always)]
    fn classify(self, window: &[u8; WINDOW], separator: u8, blanks: Blanks) -> Classes {
        // SAFETY: `self` exists, so `detect` found NEON.
        unsafe { classify(window, separator, blanks) }
    }

    #[inline(always)]
    unsafe fn push_ends(self, mut ends: u64, base: u32, offsets: &mut Vec<u32>) {
        offsets.extend((0..ends.count_ones()).map(|_| {
            let place = ends.trailing_zeros();
            ends &= ends - 1;
            base + place
        }));
    }

    #[inline(always)]
    unsafe fn convert(self, text: &[u8], groups: &mut [[u32; 8]]) -> bool {
        // SAFETY: `self` exists, so `detect` found NEON.
        unsafe { convert(text, groups.as_flattened_mut().as_chunks_mut().0) }
    }
}

#[inline]
fn load(bytes: [u8; 16]) -> uint8x16_t {
    // SAFETY: the types have the same size, and any bytes are a valid vector.
    unsafe { transmute(bytes) }
}

#[inline]
#[target_feature(enable = "neon")]
fn classify(window: &[u8; WINDOW], separator: u8, blanks: Blanks) -> Classes {
    let quarters: [_; 4] = std::array::from_fn(|quarter| load(window.as_chunks().0[quarter]));
    let equal_to = |byte| bits(quarters.map(|bytes| vceqq_u8(bytes, vdupq_n_u8(byte))));
    let is_digit = |bytes| vcleq_u8(vsubq_u8(bytes, vdupq_n_u8(b'0')), vdupq_n_u8(9));
    let table = load(*blank_table(blanks));
    // The lookup gives 0 for a byte above 127, which keeps 0xFF from matching an unused entry.
    let is_blank = |bytes| vceqq_u8(vqtbl1q_u8(table, vandq_u8(bytes, vdupq_n_u8(0x8F))), bytes);
    Classes {
        digits: bits(quarters.map(is_digit)),
        zeros: equal_to(b'0'),
        separators: equal_to(separator),
        blanks: bits(quarters.map(is_blank)),
    }
}

#[inline]
#[target_feature(enable = "neon")]
fn find_between(window: &[u8; WINDOW], low: u8, high: u8) -> u64 {
    let quarters: [_; 4] = std::array::from_fn(|quarter| load(window.as_chunks().0[quarter]));
    let is_between = |bytes| vcleq_u8(vsubq_u8(bytes, vdupq_n_u8(low)), vdupq_n_u8(high - low));
    bits(quarters.map(is_between))
}

/// One bit for each byte of four comparisons. Each byte keeps its own bit, and neighbours add up.
#[inline]
#[target_feature(enable = "neon")]
fn bits(comparisons: [uint8x16_t; 4]) -> u64 {
    let places = load(std::array::from_fn(|index| 1 << (index % 8)));
    let [a, b, c, d] = comparisons.map(|bytes| vandq_u8(bytes, places));
    let fours = vpaddq_u8(vpaddq_u8(a, b), vpaddq_u8(c, d));
    vgetq_lane_u64::<0>(vreinterpretq_u64_u8(vpaddq_u8(fours, fours)))
}

#[inline]
#[target_feature(enable = "neon")]
fn convert(text: &[u8], groups: &mut [[u32; 4]]) -> bool {
    let mut largest = vdupq_n_u32(0);
    let mut largest_top = vdupq_n_u32(0);
    for group in groups {
        let [a, b, c, d] = group.map(|end| {
            vreinterpretq_u32_u8(load(
                text[end as usize - LOOK_BACK..end as usize].as_chunks().0[0],
            ))
        });
        // Transposing gives each number a lane, and each four of its digits a vector.
        let early_ac = vzip1q_u32(a, c);
        let early_bd = vzip1q_u32(b, d);
        let late_ac = vzip2q_u32(a, c);
        let late_bd = vzip2q_u32(b, d);
        let (low, goes_on) = four_digits(vzip2q_u32(late_ac, late_bd), vdupq_n_u32(u32::MAX));
        let (middle, goes_on) = four_digits(vzip1q_u32(late_ac, late_bd), goes_on);
        let (top, too_long) = four_digits(vzip2q_u32(early_ac, early_bd), goes_on);
        let values = vmlaq_n_u32(vmlaq_n_u32(low, middle, 10_000), top, 100_000_000);
        largest = vmaxq_u32(largest, values);
        // The top digits are checked too, because a large value wraps.
        largest_top = vmaxq_u32(largest_top, vorrq_u32(top, too_long));
        // SAFETY: the types have the same size, and any bytes are valid numbers.
        *group = unsafe { transmute::<uint32x4_t, [u32; 4]>(values) };
    }
    vmaxvq_u32(largest) <= LARGEST_TILE && vmaxvq_u32(largest_top) <= LARGEST_TILE / 100_000_000
}

/// The value of the digits that end each lane's four bytes, and a mask of the lanes where all four
/// are digits. A lane outside the mask `active` counts as having no digits.
#[inline]
#[target_feature(enable = "neon")]
fn four_digits(bytes: uint32x4_t, active: uint32x4_t) -> (uint32x4_t, uint32x4_t) {
    let values = vsubq_u8(vrev32q_u8(vreinterpretq_u8_u32(bytes)), vdupq_n_u8(b'0'));
    let digits = vreinterpretq_u32_u8(vcleq_u8(values, vdupq_n_u8(9)));
    // Adding 1 carries through the unbroken run of digits, and no further.
    let run = vbicq_u32(digits, vsubq_u32(digits, active));
    let ones = vreinterpretq_u16_u32(vandq_u32(vreinterpretq_u32_u8(values), run));
    let twos = vreinterpretq_u32_u16(vmlaq_n_u16(
        vandq_u16(ones, vdupq_n_u16(0xFF)),
        vshrq_n_u16::<8>(ones),
        10,
    ));
    let fours = vmlaq_n_u32(vandq_u32(twos, vdupq_n_u32(0xFFFF)), vshrq_n_u32::<16>(twos), 100);
    (fours, vceqq_u32(run, vdupq_n_u32(u32::MAX)))
}
