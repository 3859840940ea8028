//! Tile lists with AVX-512: byte permutations give each number of a window a lane, in one pass.
//! It needs VBMI2, so it never runs on the early processors that slow their clocks for wide vectors.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::avx2::Avx2;
use super::index::NumberIndex;
use super::limits::LARGEST_TILE;
use super::vector::{Classes, LOOK_BACK, Series, WINDOW, padded};

/// What a byte that is not a digit becomes. A digit becomes its value.
const OTHER: u8 = 0x80;

/// Proof that the processor has the features that this module enables.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx512(Avx2);

impl Avx512 {
    pub(super) fn detect() -> Option<Self> {
        // The first four are those that the compiler may use because the others imply them.
        let present = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("f16c")
            && is_x86_feature_detected!("avx512vbmi")
            && is_x86_feature_detected!("avx512vbmi2")
            && is_x86_feature_detected!("lzcnt");
        Avx2::detect().filter(|_| present).map(Self)
    }

    pub(super) fn avx2(self) -> Avx2 {
        self.0
    }

    #[inline]
    pub(super) fn read_tiles(
        self,
        text: &[u8],
        start: usize,
        separator: u8,
        most: usize,
        tiles: &mut Vec<u32>,
    ) -> Option<usize> {
        // SAFETY: `self` exists, so `detect` found the features.
        unsafe { read_tiles(text, start, separator, most, tiles) }
    }

    pub(super) fn index_numbers(self, stretch: &[u8], index: &mut NumberIndex) {
        // SAFETY: `self` exists, so `detect` found the features.
        unsafe { index_numbers(stretch, index) }
    }
}

#[target_feature(enable = "avx512vbmi,avx512vbmi2,bmi1,bmi2,lzcnt,popcnt")]
fn read_tiles(
    text: &[u8],
    mut at: usize,
    separator: u8,
    mut most: usize,
    tiles: &mut Vec<u32>,
) -> Option<usize> {
    let mut series = Series::default();
    let mut last_end = None;
    let mut previous = each(OTHER);
    let mut largest = _mm512_setzero_si512();
    while !series.has_stopped && most > 0 {
        let bytes = text[at..]
            .first_chunk()
            .map_or_else(|| load(padded(&text[at..])), |&window| load(window));
        let (classes, current) = classify(bytes, separator);
        let mut ends = series.number_ends(classes);
        if ends.count_ones() as usize > most {
            ends = _pdep_u64((1 << most) - 1, ends);
        }

        // Indices count through the previous window and then this one. Spare lanes get index 0.
        let last_digits = _mm512_maskz_compress_epi8(ends, table(|index| 63 + index));
        let count = ends.count_ones() as usize;
        tiles.reserve(WINDOW / 2);
        let mut numbers = table(|index| index / 8);
        for (group, slots) in
            tiles.spare_capacity_mut()[..WINDOW / 2].chunks_exact_mut(8).enumerate()
        {
            let values = eight_numbers::<true>(
                [previous, current],
                _mm512_permutexvar_epi8(numbers, last_digits),
            );
            let in_use = _bzhi_u32(0xFF, (count - 8 * group) as u32) as u8;
            largest = _mm512_mask_max_epu64(largest, in_use, largest, values);
            slots.write_copy_of_slice(&narrow(values));
            if count <= 8 * (group + 1) {
                break;
            }
            numbers = _mm512_add_epi8(numbers, each(8));
        }
        // SAFETY: no two ends are neighbours, so there are at most 32, and a slot is written for each.
        unsafe { tiles.set_len(tiles.len() + count) };
        last_end = ends.checked_ilog2().map(|bit| at + bit as usize).or(last_end);
        previous = current;
        at += WINDOW;
        most -= count;
    }
    last_end
        .filter(|_| _mm512_cmpgt_epu64_mask(largest, _mm512_set1_epi64(LARGEST_TILE.into())) == 0)
}

/// See [`super::Kernel::index_numbers`].
#[target_feature(enable = "avx512vbmi,avx512vbmi2,bmi1,bmi2,lzcnt,popcnt")]
fn index_numbers(stretch: &[u8], index: &mut NumberIndex) {
    let separator = index.separator;
    let total = index.add_windows(stretch, |window| classify(load(*window), separator).0);
    let NumberIndex { windows, ends, values, .. } = index;
    let (whole, rest) = stretch[LOOK_BACK..].as_chunks();
    let last = padded(rest);
    let mut previous = each(OTHER);
    let mut base = _mm512_set1_epi16(LOOK_BACK as i16 - 63);
    let most = total + WINDOW / 2;
    ends.reserve(most);
    values.reserve(most);
    let end_slots = &mut ends.spare_capacity_mut()[..most];
    let value_slots = &mut values.spare_capacity_mut()[..most];
    for (place, window) in windows.iter().enumerate() {
        let count = window.before as usize;
        let (_, current) = classify(load(*whole.get(place).unwrap_or(&last)), separator);
        let last_digits = _mm512_maskz_compress_epi8(window.ends, table(|index| 63 + index));
        let places =
            _mm512_add_epi16(_mm512_cvtepu8_epi16(_mm512_castsi512_si256(last_digits)), base);
        // SAFETY: the types have the same size, and any bytes are valid numbers.
        end_slots[count..count + 32]
            .write_copy_of_slice(&unsafe { transmute::<__m512i, [u16; 32]>(places) });
        let mut numbers = table(|index| index / 8);
        let found = window.ends.count_ones() as usize;
        for (group, slots) in value_slots[count..count + 32].chunks_exact_mut(8).enumerate() {
            let lanes = _mm512_permutexvar_epi8(numbers, last_digits);
            slots.write_copy_of_slice(&narrow(eight_numbers::<false>([previous, current], lanes)));
            if found <= 8 * (group + 1) {
                break;
            }
            numbers = _mm512_add_epi8(numbers, each(8));
        }
        previous = current;
        base = _mm512_add_epi16(base, _mm512_set1_epi16(WINDOW as i16));
    }
    // SAFETY: at most 32 numbers end in a window, so each has a spare slot written in each buffer.
    unsafe {
        ends.set_len(ends.len() + total);
        values.set_len(values.len() + total);
    }
}

/// The classes of a window, and its bytes as digits or [`OTHER`].
#[inline]
#[target_feature(enable = "avx512bw")]
fn classify(bytes: __m512i, separator: u8) -> (Classes, __m512i) {
    let shifted = _mm512_xor_si512(bytes, each(b'0'));
    let equal_to = |byte| _mm512_cmpeq_epi8_mask(bytes, each(byte));
    let digits = _mm512_cmplt_epu8_mask(shifted, each(10));
    let zeros = equal_to(b'0');
    let separators = equal_to(separator);
    let blanks = equal_to(b' ');
    (
        Classes { digits, zeros, separators, blanks },
        _mm512_mask_blend_epi8(digits, each(OTHER), shifted),
    )
}

#[inline]
#[target_feature(enable = "avx512f")]
fn narrow(lanes: __m512i) -> [u32; 8] {
    // SAFETY: the types have the same size, and any bytes are valid numbers.
    unsafe { transmute(_mm512_cvtepi64_epi32(lanes)) }
}

/// The numbers whose last digits are at the indices that fill each 64-bit lane. One of more than
/// nine digits comes out wrong, unless `ANY_LENGTH`: then it is either right or out of range.
#[inline]
#[target_feature(enable = "avx512vbmi")]
fn eight_numbers<const ANY_LENGTH: bool>(
    [previous, current]: [__m512i; 2],
    last_digits: __m512i,
) -> __m512i {
    // Each lane takes its digits last first, so subtracting 1 finds the run before the first OTHER.
    let digits = |skipped: u8| {
        let indices = _mm512_sub_epi8(last_digits, table(|index| skipped + index % 8));
        let bytes = _mm512_permutex2var_epi8(previous, indices, current);
        let others = _mm512_and_si512(bytes, each(OTHER));
        let run = _mm512_andnot_si512(others, _mm512_sub_epi64(others, _mm512_set1_epi64(1)));
        let twos =
            _mm512_maddubs_epi16(_mm512_and_si512(bytes, run), _mm512_set1_epi16(10 << 8 | 1));
        (twos, run, _mm512_testn_epi64_mask(others, others))
    };
    let (low_twos, _, has_eight) = digits(0);
    let fours = _mm512_madd_epi16(low_twos, _mm512_set1_epi32(100 << 16 | 1));
    let pack = _mm_setr_epi8(0, 1, 4, 5, -1, -1, -1, -1, 8, 9, 12, 13, -1, -1, -1, -1);
    let side_by_side = _mm512_shuffle_epi8(fours, _mm512_broadcast_i32x4(pack));
    let low = _mm512_madd_epi16(side_by_side, _mm512_set1_epi32(10_000 << 16 | 1));
    let top = if ANY_LENGTH {
        // A run of three top digits or more reaches this bit, and that makes the product huge.
        let (top_twos, top_run, _) = digits(8);
        _mm512_or_si512(top_twos, _mm512_and_si512(top_run, _mm512_set1_epi64(1 << 23)))
    } else {
        let ninth =
            _mm512_permutex2var_epi8(previous, _mm512_sub_epi8(last_digits, each(8)), current);
        _mm512_and_si512(ninth, _mm512_set1_epi64(0x0F))
    };
    _mm512_mask_add_epi64(
        low,
        has_eight,
        low,
        _mm512_mul_epu32(top, _mm512_set1_epi64(100_000_000)),
    )
}

#[inline]
#[target_feature(enable = "avx512f")]
fn each(byte: u8) -> __m512i {
    _mm512_set1_epi8(byte as i8)
}

#[inline(always)]
fn table(entry: impl Fn(u8) -> u8) -> __m512i {
    load(std::array::from_fn(|index| entry(index as u8)))
}

#[inline(always)]
fn load(bytes: [u8; WINDOW]) -> __m512i {
    // SAFETY: the types have the same size, and any bytes are a valid vector.
    unsafe { transmute(bytes) }
}
