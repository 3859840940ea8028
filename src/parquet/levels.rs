//! Finds where the rows of a page start, which is at each repetition level of 0.

use bytes::Bytes;

use super::prefixes::varint;

/// About how many levels are read at a time.
const STEP: u64 = 4096;

/// Levels in Parquet's mix of repeated runs, and of runs that are packed in groups of eight.
pub(super) struct Levels {
    bytes: Bytes,
    /// The bits of one level. A column without lists has none.
    width: usize,
    /// The levels that are left in the page.
    pub left: u64,
    /// The groups that are left in the packed run that is being read.
    groups: u64,
}

impl Levels {
    pub fn new(bytes: Bytes, highest: i16, count: u64) -> Self {
        let width = highest.checked_ilog2().map_or(0, |log| log as usize + 1);
        Self { bytes, width, left: count, groups: 0 }
    }

    /// Reads some more levels, and returns their count, unless they are malformed. For each stretch
    /// of zeros, it tells `on_rows` its place among those levels, and its length.
    #[inline(always)]
    pub fn read(&mut self, mut on_rows: impl FnMut(u64, u64)) -> Option<u64> {
        let Self { width, left, .. } = *self;
        let rest = &mut &self.bytes[..];
        let mut read = 0;
        while read < left.min(STEP) {
            if self.groups == 0 {
                let header = if width == 0 { left << 1 } else { varint(rest)? };
                if header & 1 == 1 {
                    self.groups = header >> 1;
                    continue;
                }
                let count = (left - read).min(header >> 1);
                if rest.split_off(..width.div_ceil(8))?.iter().all(|&byte| byte == 0) {
                    on_rows(read, count);
                }
                read += count;
                continue;
            }
            // Most levels take one bit, and then a word holds several groups.
            let groups = self.groups.min(if width == 1 { 8 } else { 1 });
            let count = (left - read).min(8 * groups);
            let packed = rest.split_off(..(count as usize * width).div_ceil(8))?;
            let mut zeros = zeros_in(packed, width) & u64::MAX >> (64 - count);
            while zeros != 0 {
                on_rows(read + u64::from(zeros.trailing_zeros()), 1);
                zeros &= zeros - 1;
            }
            self.groups -= groups;
            read += count;
        }
        self.bytes = self.bytes.slice_ref(rest);
        self.left -= read;
        Some(read)
    }
}

/// One bit for each `packed` level, which is set if the level is 0.
#[inline(always)]
fn zeros_in(packed: &[u8], width: usize) -> u64 {
    if let (1, Some(&word)) = (width, packed.first_chunk()) {
        return !u64::from_le_bytes(word);
    }
    let word = packed.iter().rev().fold(0u128, |high, &low| high << 8 | u128::from(low));
    if width == 1 {
        return !word as u64;
    }
    (0..8).map(|at| u64::from(word >> (at * width) & ((1 << width) - 1) == 0) << at).sum()
}

#[test]
fn rows_are_found_in_repeated_and_packed_runs() {
    let rows = |bytes: &'static [u8], highest, count| {
        let mut stretches = Vec::new();
        let read = Levels::new(bytes.into(), highest, count).read(|at, n| stretches.push((at, n)));
        read.filter(|&read| read == count).map(|_| stretches)
    };
    // Three zeros, 300 ones, and then six packed levels, of which two are 0.
    assert_eq!(
        rows(&[6, 0, 0xD8, 4, 1, 3, 0b0011_0110], 1, 309),
        Some(vec![(0, 3), (303, 1), (306, 1)])
    );
    assert_eq!(rows(&[3, 0b0010_0100, 0b1010_1000], 2, 8), Some(vec![(0, 1), (3, 1), (4, 1)]));
    let ten_groups = &[21, 0xFE, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0x7F, 0xFF, 0x05];
    assert_eq!(rows(ten_groups, 1, 75), Some(vec![(0, 1), (63, 1), (73, 1)]));
    assert_eq!(rows(&[], 0, 9000), Some(vec![(0, 9000)]));
    assert_eq!(rows(&[6, 0], 1, 4), None);
}
