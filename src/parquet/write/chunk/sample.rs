//! Judges from some values of its first page how a chunk is best stored.

use std::io;

use foldhash::HashSet;

use super::plain::PlainValues;
use crate::random::Random;

/// Higher levels are slower, and lower ones are no faster on text.
pub(super) const ZSTD_LEVEL: i32 = 1;
/// The most values that are looked at, and the most bytes of those that are compressed.
const MOST_VALUES: usize = 1024;
const MOST_BYTES: usize = 16 << 10;
/// Values with fewer bytes than this are cheap to compress, and too few to judge by.
const FEWEST_BYTES: usize = 1024;
/// A dictionary pays if there are no more different values than this.
const MOST_VARIETY: usize = 1 << 16;

/// Whether the `values` repeat themselves as often as [`MOST_VARIETY`] numbers would.
pub(super) fn has_repeats(values: &PlainValues) -> bool {
    let sample = sample_of(values);
    let wanted = sample.len().pow(2).div_ceil(2 * MOST_VARIETY);
    let mut seen = HashSet::default();
    sample.filter(|&value| !seen.insert(value)).take(wanted).count() == wanted
}

/// zstd saves a few percent of large random numbers, and takes longer than all other work on them.
pub(super) fn is_worth_compressing(values: &PlainValues) -> io::Result<bool> {
    let mut bytes = Vec::new();
    for value in sample_of(values) {
        bytes.extend_from_slice(&value[..value.len().min(MOST_BYTES - bytes.len())]);
    }
    Ok(bytes.len() < FEWEST_BYTES
        || zstd::bulk::compress(&bytes, ZSTD_LEVEL)?.len() < bytes.len() / 14 * 13)
}

/// One value from each part of the `values`. Even steps could miss the repeats of some that go round.
fn sample_of(values: &PlainValues) -> impl ExactSizeIterator<Item = &[u8]> {
    let mut random = Random::new(0, 0);
    let step = values.count().div_ceil(MOST_VALUES).max(1);
    (0..values.count() / step)
        .map(move |part| values.get(part * step + random.below(step as u64) as usize))
}
