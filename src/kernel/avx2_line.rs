//! Lays a board along the solver's line with AVX2, four tiles at a time.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::avx2::Avx2;
use super::portable::Edges;
use super::vector::LINE_SLACK;

/// For each pattern of four parities, the lanes of the odd tiles, packed to the front.
static ODD_LANES: [[u32; 4]; 16] = {
    let mut table = [[0; 4]; 16];
    let mut parities = 0usize;
    while parities < 16 {
        let mut left = parities;
        while left != 0 {
            table[parities][(parities ^ left).count_ones() as usize] = left.trailing_zeros();
            left &= left - 1;
        }
        parities += 1;
    }
    table
};

/// For each pattern, how many odd tiles come before each lane, in 16 bits apiece.
static ODD_BEFORE: [u64; 16] = {
    let mut table = [0; 16];
    let mut entry = 0usize;
    while entry < 64 {
        let parities = entry / 4;
        let lane = entry % 4;
        table[parities] |= ((parities % (1 << lane)).count_ones() as u64) << (16 * lane);
        entry += 1;
    }
    table
};

impl Avx2 {
    #[inline]
    pub(super) fn lay_out<const EDGES: bool>(
        self,
        tiles: &[u32],
        centres: &mut [u64],
        positions: &mut [u32],
        edges: Edges,
    ) -> (usize, u64) {
        // SAFETY: `self` exists, so `detect` found the features.
        unsafe { lay_out::<EDGES>(tiles, centres, positions, edges) }
    }
}

#[target_feature(enable = "avx2,popcnt")]
fn lay_out<const EDGES: bool>(
    tiles: &[u32],
    centres: &mut [u64],
    positions: &mut [u32],
    Edges { left, odd_before }: Edges,
) -> (usize, u64) {
    assert!(!EDGES || left.len().min(odd_before.len()) >= tiles.len() + LINE_SLACK);
    assert!(centres.len().min(positions.len()) >= tiles.len() + LINE_SLACK);
    let mut odd_count = 0;
    let mut edge = _mm256_setzero_si256();
    let mut position = _mm_setzero_si128();
    let mut step = |first: usize, four: __m128i| {
        let parities = _mm_movemask_ps(_mm_castsi128_ps(_mm_slli_epi32::<31>(four))) as usize;
        let odd_lanes = vector(ODD_LANES[parities]);
        // Four widths add up to at most 4 × 10⁹, which fits a lane.
        let halves = _mm_srli_epi32::<1>(_mm_add_epi32(four, _mm_set1_epi32(1)));
        let widths = _mm_add_epi32(halves, halves);
        let pairs = _mm_add_epi32(widths, _mm_slli_si128::<4>(widths));
        let edges = _mm_add_epi32(pairs, _mm_slli_si128::<8>(pairs));
        let packed = _mm_permutevar_ps(_mm_castsi128_ps(_mm_sub_epi32(edges, halves)), odd_lanes);
        let odd_centres = _mm256_add_epi64(edge, _mm256_cvtepu32_epi64(_mm_castps_si128(packed)));
        // SAFETY: `odd_count` is at most the tile count, and both buffers have four slots more.
        unsafe {
            _mm256_storeu_si256(centres.as_mut_ptr().add(odd_count).cast(), odd_centres);
            _mm_storeu_si128(
                positions.as_mut_ptr().add(odd_count).cast(),
                _mm_add_epi32(position, odd_lanes),
            );
        }
        if EDGES {
            let lefts = _mm256_add_epi64(edge, _mm256_cvtepu32_epi64(_mm_slli_si128::<4>(edges)));
            let counts = ODD_BEFORE[parities]
                .wrapping_add((odd_count as u64).wrapping_mul(u64::MAX / 0xFFFF));
            // SAFETY: `first` is at most the tile count, and both buffers have four slots more.
            unsafe {
                _mm256_storeu_si256(left.as_mut_ptr().add(first).cast(), lefts);
                odd_before.as_mut_ptr().add(first).cast::<u64>().write_unaligned(counts);
            }
        }
        odd_count += parities.count_ones() as usize;
        edge = _mm256_add_epi64(edge, _mm256_broadcastq_epi64(_mm_srli_si128::<12>(edges)));
        position = _mm_add_epi32(position, _mm_set1_epi32(4));
    };
    let (fours, rest) = tiles.as_chunks();
    fours.iter().enumerate().for_each(|(index, &four)| step(4 * index, vector(four)));
    // The lanes past the end load as 0, which is even and has no width.
    let present = _mm_cmpgt_epi32(_mm_set1_epi32(rest.len() as i32), _mm_setr_epi32(0, 1, 2, 3));
    // SAFETY: the mask covers only `rest`, and other lanes are not read.
    step(4 * fours.len(), unsafe { _mm_maskload_epi32(rest.as_ptr().cast(), present) });
    (odd_count, _mm256_extract_epi64::<0>(edge) as u64)
}

#[inline]
fn vector(lanes: [u32; 4]) -> __m128i {
    // SAFETY: the types have the same size, and any bytes are a valid vector.
    unsafe { transmute(lanes) }
}
