//! The vector steps of reading a series of tiles, with AVX2.

use std::arch::x86_64::*;

use super::spelling::{Blanks, Spelling};
use super::two_pass::{self, Steps, blank_table};
use super::vector::{Classes, LARGEST_TILE, LOOK_BACK, WINDOW};

/// Bits of a mask that are looked up at once.
const PART: usize = 16;

/// The places of the set bits of each part in which no two are neighbours.
static SET_BITS: [[u8; 8]; 1 << PART] = {
    let mut table = [[0; 8]; 1 << PART];
    let mut bits = 0usize;
    while bits < 1 << PART {
        let mut left = if bits & bits >> 1 == 0 { bits } else { 0 };
        while left != 0 {
            table[bits][(bits ^ left).count_ones() as usize] = left.trailing_zeros() as u8;
            left &= left - 1;
        }
        bits += 1;
    }
    table
};

/// Proof that the processor has the features that this module enables.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx2(());

impl Avx2 {
    pub(super) fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt");
        present.then_some(Self(()))
    }

    #[inline]
    pub(super) fn read_tiles(
        self,
        text: &[u8],
        start: usize,
        spelling: &mut Spelling,
        most: usize,
        tiles: &mut Vec<u32>,
    ) -> Option<usize> {
        // SAFETY: `self` exists, so `detect` found the features.
        unsafe { self.read_with_features(text, start, spelling, most, tiles) }
    }

    /// Unlike a closure's captures, these arguments are known not to overlap, which is faster.
    #[target_feature(enable = "avx2,bmi1,popcnt")]
    fn read_with_features(
        self,
        text: &[u8],
        start: usize,
        spelling: &mut Spelling,
        most: usize,
        tiles: &mut Vec<u32>,
    ) -> Option<usize> {
        two_pass::read_tiles(self, text, start, spelling, most, tiles)
    }

    #[inline(always)]
    pub(super) fn find_all<const N: usize>(self, window: &[u8; WINDOW], wanted: [u8; N]) -> u64 {
        // SAFETY: `self` exists, so `detect` found the features. Any 64 bytes are two vectors.
        unsafe {
            let mut found = 0;
            for half in std::mem::transmute::<[u8; WINDOW], [__m256i; 2]>(*window) {
                let mut any = _mm256_setzero_si256();
                for byte in wanted {
                    any =
                        _mm256_or_si256(any, _mm256_cmpeq_epi8(half, _mm256_set1_epi8(byte as i8)));
                }
                found = found >> 32 | (_mm256_movemask_epi8(any) as u64) << 32;
            }
            found
        }
    }

    #[inline(always)]
    pub(super) fn find_between(self, window: &[u8; WINDOW], low: u8, high: u8) -> u64 {
        // SAFETY: `self` exists, so `detect` found the features. Any 64 bytes are two vectors.
        unsafe {
            let mut found = 0;
            for half in std::mem::transmute::<[u8; WINDOW], [__m256i; 2]>(*window) {
                let above_low = _mm256_sub_epi8(half, _mm256_set1_epi8(low as i8));
                let capped = _mm256_min_epu8(above_low, _mm256_set1_epi8((high - low) as i8));
                let between = _mm256_cmpeq_epi8(above_low, capped);
                found = found >> 32 | (_mm256_movemask_epi8(between) as u64) << 32;
            }
            found
        }
    }

    #[inline(always)]
    pub(super) fn with_features<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn run<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: `self` exists, so `detect` found the features.
        unsafe { run(work) }
    }
}

impl Steps for Avx2 {
    #[inline(always)]
    fn classify(self, window: &[u8; WINDOW], separator: u8, blanks: Blanks) -> Classes {
        // SAFETY: `self` exists, so `detect` found the features.
        unsafe { classify(window, separator, blanks) }
    }

    #[inline(always)]
    unsafe fn push_ends(self, ends: u64, base: u32, offsets: &mut Vec<u32>) {
        // SAFETY: the features are there, and the caller promises the rest.
        unsafe { push_ends(ends, base, offsets) }
    }

    #[inline(always)]
    unsafe fn convert(self, text: &[u8], groups: &mut [[u32; 8]]) -> bool {
        // SAFETY: the features are there, and the caller promises the rest.
        unsafe { convert(text, groups) }
    }

    #[inline(always)]
    unsafe fn convert_small(self, text: &[u8], groups: &mut [[u32; 8]]) -> usize {
        // SAFETY: the features are there, and the caller promises the rest.
        unsafe { convert_small(text, groups) }
    }
}

/// Appends the offset of each set bit, by table, since a branch for each bit would mispredict.
///
/// # Safety
///
/// No two set bits of `ends` may be neighbours.
#[inline]
#[target_feature(enable = "avx2,popcnt")]
unsafe fn push_ends(ends: u64, base: u32, offsets: &mut Vec<u32>) {
    offsets.reserve(WINDOW + 8);
    let mut length = offsets.len();
    let slots = offsets.as_mut_ptr();
    let start = _mm256_set1_epi32(base as i32);
    for skipped in (0..WINDOW).step_by(PART) {
        let part = (ends >> skipped) as usize % (1 << PART);
        let places = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(i64::from_le_bytes(SET_BITS[part])));
        // A sum in other lanes keeps the compiler from making a new `start` for each part.
        let places = _mm256_add_epi16(places, _mm256_set1_epi32(skipped as i32));
        // SAFETY: `length` has grown by less than `WINDOW`, so eight more slots are reserved.
        unsafe { _mm256_storeu_si256(slots.add(length).cast(), _mm256_add_epi32(start, places)) };
        length += part.count_ones() as usize;
    }
    // SAFETY: no two ends are neighbours, so each step added at most eight slots, and wrote eight.
    unsafe { offsets.set_len(length) };
}

#[inline]
#[target_feature(enable = "avx2")]
fn classify(window: &[u8; WINDOW], separator: u8, blanks: Blanks) -> Classes {
    // SAFETY: the types have the same size, and any bytes are a valid vector.
    let [low, high] = unsafe { std::mem::transmute::<[u8; WINDOW], [__m256i; 2]>(*window) };
    let each = |byte: u8| _mm256_set1_epi8(byte as i8);
    let bits = |low, high| {
        u64::from(_mm256_movemask_epi8(low) as u32) | (_mm256_movemask_epi8(high) as u64) << 32
    };
    let equal_to =
        |byte| bits(_mm256_cmpeq_epi8(low, each(byte)), _mm256_cmpeq_epi8(high, each(byte)));
    // Adding moves '9' to 127, so the digits become the ten highest signed bytes.
    let is_digit = |half| _mm256_cmpgt_epi8(_mm256_add_epi8(half, each(127 - b'9')), each(117));
    // SAFETY: the types have the same size, and any bytes are a valid vector.
    let table = _mm256_broadcastsi128_si256(unsafe {
        std::mem::transmute::<[u8; 16], __m128i>(*blank_table(blanks))
    });
    let is_blank = |half| _mm256_cmpeq_epi8(_mm256_shuffle_epi8(table, half), half);
    Classes {
        digits: bits(is_digit(low), is_digit(high)),
        zeros: equal_to(b'0'),
        separators: equal_to(separator),
        blanks: bits(is_blank(low), is_blank(high)),
    }
}

/// Replaces each offset with the number that ends there, and says whether all are in range.
///
/// # Safety
///
/// Every offset must lie in `LOOK_BACK..=text.len()`.
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn convert(text: &[u8], groups: &mut [[u32; 8]]) -> bool {
    let mut largest = _mm256_setzero_si256();
    let mut largest_top = _mm256_setzero_si256();
    for group in groups {
        // SAFETY: the caller promises `LOOK_BACK` bytes of text before each offset.
        let load = |lane: usize| unsafe {
            let before = |end: u32| text.as_ptr().add(end as usize - LOOK_BACK).cast();
            _mm256_loadu2_m128i(before(group[lane + 4]), before(group[lane]))
        };
        // Transposing gives each number a lane, and each four of its digits a vector.
        let a = load(0);
        let b = load(1);
        let c = load(2);
        let d = load(3);
        let late_ab = _mm256_unpackhi_epi32(a, b);
        let late_cd = _mm256_unpackhi_epi32(c, d);
        let early_ab = _mm256_unpacklo_epi32(a, b);
        let early_cd = _mm256_unpacklo_epi32(c, d);
        let all = _mm256_set1_epi32(-1);
        let (low, goes_on) = four_digits(_mm256_unpackhi_epi64(late_ab, late_cd), all);
        let (middle, goes_on) = four_digits(_mm256_unpacklo_epi64(late_ab, late_cd), goes_on);
        let (top, too_long) = four_digits(_mm256_unpackhi_epi64(early_ab, early_cd), goes_on);

        let halves = _mm256_or_si256(low, _mm256_slli_epi32::<16>(middle));
        let values = _mm256_add_epi32(
            _mm256_madd_epi16(halves, _mm256_set1_epi32(10_000 << 16 | 1)),
            _mm256_mullo_epi32(top, _mm256_set1_epi32(100_000_000)),
        );
        largest = _mm256_max_epu32(largest, values);
        // The top digits are checked too, because a large value wraps.
        largest_top = _mm256_max_epu32(largest_top, _mm256_or_si256(top, too_long));
        *group = lanes(values);
    }
    all_at_most(largest, LARGEST_TILE) && all_at_most(largest_top, LARGEST_TILE / 100_000_000)
}

/// As [`convert`], up to the first group in which a number has four digits or more. It returns how
/// many groups are done.
///
/// # Safety
///
/// Every offset must lie in `LOOK_BACK..=text.len()`.
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn convert_small(text: &[u8], groups: &mut [[u32; 8]]) -> usize {
    for (done, group) in groups.iter_mut().enumerate() {
        // SAFETY: the caller promises `LOOK_BACK` bytes of text before each offset.
        let load = |lane: usize| unsafe {
            text.as_ptr().add(group[lane] as usize - 4).cast::<i32>().read_unaligned()
        };
        let bytes = _mm256_setr_epi32(
            load(0),
            load(1),
            load(2),
            load(3),
            load(4),
            load(5),
            load(6),
            load(7),
        );
        let (values, goes_on) = four_digits(bytes, _mm256_set1_epi32(-1));
        if _mm256_testz_si256(goes_on, goes_on) == 0 {
            return done;
        }
        *group = lanes(values);
    }
    groups.len()
}

#[inline]
fn lanes(numbers: __m256i) -> [u32; 8] {
    // SAFETY: the types have the same size, and any bytes are valid numbers.
    unsafe { std::mem::transmute(numbers) }
}

/// The value of the digits that end each lane's four bytes, and a mask of the lanes where all four
/// are digits. A lane outside the mask `active` counts as having no digits.
#[inline]
#[target_feature(enable = "avx2")]
fn four_digits(bytes: __m256i, active: __m256i) -> (__m256i, __m256i) {
    let reverse = _mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12);
    let last_first = _mm256_shuffle_epi8(bytes, _mm256_broadcastsi128_si256(reverse));
    let values = _mm256_sub_epi8(last_first, _mm256_set1_epi8(b'0' as i8));
    let digits = _mm256_cmpeq_epi8(_mm256_min_epu8(values, _mm256_set1_epi8(9)), values);
    // Adding 1 carries through the unbroken run of digits, and no further.
    let run = _mm256_andnot_si256(_mm256_sub_epi32(digits, active), digits);
    let twos = _mm256_maddubs_epi16(_mm256_and_si256(values, run), _mm256_set1_epi16(10 << 8 | 1));
    let fours = _mm256_madd_epi16(twos, _mm256_set1_epi32(100 << 16 | 1));
    (fours, _mm256_srai_epi32::<31>(run))
}

#[inline]
#[target_feature(enable = "avx2")]
fn all_at_most(values: __m256i, limit: u32) -> bool {
    let clamped = _mm256_min_epu32(values, _mm256_set1_epi32(limit as i32));
    _mm256_movemask_epi8(_mm256_cmpeq_epi32(clamped, values)) == -1
}
