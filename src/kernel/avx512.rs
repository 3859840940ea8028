//! Tile lists with AVX-512: byte permutations give each number of a window a lane, in one pass. It
//! needs VBMI2, so it never runs on the early processors that slow their clocks for wide vectors.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::avx2::Avx2;
use super::index::NumberIndex;
use super::spelling::Blanks;
use super::two_pass::blank_table;
use super::vector::{Classes, LARGEST_TILE, LOOK_BACK, Series, WINDOW, padded};

/// What a byte that is not a digit becomes. A digit becomes its value.
const OTHER: u8 = 0x80;

/// Proof that the processor has the features that this module enables.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx512 {
    /// It does the work that wider vectors do not speed up.
    pub(super) avx2: Avx2,
}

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
        if present { Some(Self { avx2: Avx2::detect()? }) } else { None }
    }

    #[inline]
    pub(super) fn read_tiles(
        self,
        text: &[u8],
        start: usize,
        gap: (u8, Blanks),
        most: usize,
        tiles: &mut Vec<u32>,
    ) -> Option<usize> {
        let read = if gap.1 == Blanks::Spaces { read_tiles::<true> } else { read_tiles::<false> };
        // SAFETY: `self` exists, so `detect` found the features.
        unsafe { read(text, start, gap, most, tiles) }
    }

    pub(super) fn index_numbers(self, stretch: &[u8], index: &mut NumberIndex) {
        // SAFETY: `self` exists, so `detect` found the features.
        unsafe { index_numbers(stretch, index) }
    }
}

/// `SPACES` says that those are the blanks, which is usual and takes fewer steps.
#[target_feature(enable = "avx512vbmi,avx512vbmi2,bmi1,bmi2,lzcnt,popcnt")]
fn read_tiles<const SPACES: bool>(
    text: &[u8],
    mut at: usize,
    (separator, blanks): (u8, Blanks),
    mut most: usize,
    tiles: &mut Vec<u32>,
) -> Option<usize> {
    let mut series = Series::default();
    let mut last_end = None;
    let mut previous = each(OTHER);
    while !series.has_stopped && most > 0 {
        let bytes = text[at..]
            .first_chunk()
            .map_or_else(|| load(padded(&text[at..])), |&window| load(window));
        let (classes, current) =
            classify(bytes, separator, if SPACES { Blanks::Spaces } else { blanks });
        let mut ends = series.number_ends(classes);
        if ends.count_ones() as usize > most {
            ends = _pdep_u64((1 << most) - 1, ends);
        }

        // Indices count through the previous window and then this one. Spare lanes get index 63.
        let last_digits = _mm512_mask_compress_epi8(each(63), ends, table(|index| 63 + index));
        let count = ends.count_ones() as usize;
        tiles.reserve(WINDOW / 2);
        let mut numbers = table(|index| index / 8);
        for (group, slots) in
            tiles.spare_capacity_mut()[..WINDOW / 2].chunks_exact_mut(8).enumerate()
        {
            let lanes = _mm512_permutexvar_epi8(numbers, last_digits);
            let (mut values, tops, long) = eight_numbers([previous, current], lanes);
            if long != 0 {
                // Only one tile has ten digits: a 1 and a 0 before eight more zeros.
                let tops = _mm512_and_si512(tops, _mm512_set1_epi64(0xFF_FFFF));
                let others = _mm512_cmpneq_epi64_mask(tops, _mm512_set1_epi64(0x80_0100))
                    | _mm512_test_epi64_mask(values, values);
                if _bzhi_u32((long & others).into(), (count - 8 * group) as u32) != 0 {
                    return None;
                }
                values = _mm512_mask_set1_epi64(values, long, LARGEST_TILE.into());
            }
            slots.write_copy_of_slice(&narrow(values));
            if count <= 8 * (group + 1) {
                break;
            }
            numbers = _mm512_add_epi8(numbers, each(8));
        }
        // SAFETY: no two ends are neighbours, so there are at most 32, and each gets a slot.
        unsafe { tiles.set_len(tiles.len() + count) };
        last_end = ends.checked_ilog2().map(|bit| at + bit as usize).or(last_end);
        previous = current;
        at += WINDOW;
        most -= count;
    }
    last_end
}

/// See [`super::Kernel::index_numbers`].
#[target_feature(enable = "avx512vbmi,avx512vbmi2,bmi1,bmi2,lzcnt,popcnt")]
fn index_numbers(stretch: &[u8], index: &mut NumberIndex) {
    let separator = index.separator;
    let total = index.add_windows(stretch, |window, separator| {
        classify(load(*window), separator, Blanks::Spaces).0
    });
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
        let (_, current) =
            classify(load(*whole.get(place).unwrap_or(&last)), separator, Blanks::Spaces);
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
            slots.write_copy_of_slice(&narrow(eight_numbers([previous, current], lanes).0));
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
fn classify(bytes: __m512i, separator: u8, blanks: Blanks) -> (Classes, __m512i) {
    let shifted = _mm512_xor_si512(bytes, each(b'0'));
    let equal_to = |byte| _mm512_cmpeq_epi8_mask(bytes, each(byte));
    let digits = _mm512_cmplt_epu8_mask(shifted, each(10));
    let mut classes = Classes {
        digits,
        zeros: equal_to(b'0'),
        separators: equal_to(separator),
        blanks: equal_to(b' '),
    };
    if blanks != Blanks::Spaces {
        let table = load([*blank_table(blanks); 4].as_flattened().as_chunks().0[0]);
        classes.blanks = _mm512_cmpeq_epi8_mask(_mm512_shuffle_epi8(table, bytes), bytes);
        classes.separators |= if separator == b' ' { classes.blanks } else { 0 };
    }
    (classes, _mm512_mask_blend_epi8(digits, each(OTHER), shifted))
}

#[inline]
#[target_feature(enable = "avx512f")]
fn narrow(lanes: __m512i) -> [u32; 8] {
    // SAFETY: the types have the same size, and any bytes are valid numbers.
    unsafe { transmute(_mm512_cvtepi64_epi32(lanes)) }
}

/// The last nine digits of the numbers that end at the indices which fill each 64-bit lane. It also
/// gives the bytes before their last eight digits, and the lanes whose numbers have more than nine.
#[inline]
#[target_feature(enable = "avx512vbmi")]
fn eight_numbers(
    [previous, current]: [__m512i; 2],
    last_digits: __m512i,
) -> (__m512i, __m512i, u8) {
    let [bytes, tops] = [0, 8].map(|skipped| {
        let indices = _mm512_sub_epi8(last_digits, table(|index| skipped + index % 8));
        _mm512_permutex2var_epi8(previous, indices, current)
    });
    // Each lane takes its digits last first, so subtracting 1 finds the run before the first OTHER.
    let others = _mm512_and_si512(bytes, each(OTHER));
    let run = _mm512_andnot_si512(others, _mm512_sub_epi64(others, _mm512_set1_epi64(1)));
    let twos = _mm512_maddubs_epi16(_mm512_and_si512(bytes, run), _mm512_set1_epi16(10 << 8 | 1));
    let fours = _mm512_madd_epi16(twos, _mm512_set1_epi32(100 << 16 | 1));
    let pack = _mm_setr_epi8(0, 1, 4, 5, -1, -1, -1, -1, 8, 9, 12, 13, -1, -1, -1, -1);
    let side_by_side = _mm512_shuffle_epi8(fours, _mm512_broadcast_i32x4(pack));
    let low = _mm512_madd_epi16(side_by_side, _mm512_set1_epi32(10_000 << 16 | 1));
    let has_eight = _mm512_testn_epi64_mask(others, others);
    let ninth = _mm512_and_si512(tops, _mm512_set1_epi64(0x0F));
    let high = _mm512_mul_epu32(ninth, _mm512_set1_epi64(100_000_000));
    let long = _mm512_mask_testn_epi64_mask(has_eight, tops, _mm512_set1_epi64(0x8080));
    (_mm512_mask_add_epi64(low, has_eight, low, high), tops, long)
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
