//! Numbers all the sets of a shape, shortest first and then in order.

use super::shape::Shape;
use crate::error::Error;
use crate::wording::grouped;

const MOST_SETS: u64 = 100_000_000;

fn base(shape: &Shape) -> u64 {
    u64::from(shape.values.end() - shape.values.start()) + 1
}

/// How many sets a valid `shape` has, unless they are too many.
pub(super) fn count(shape: &Shape) -> Result<u64, Error> {
    let how_many = match shape.most_sets() {
        count @ ..=MOST_SETS => return Ok(count),
        count @ ..u64::MAX => grouped(count),
        u64::MAX => {
            format!("about 10^{:.0}", f64::from(*shape.length.end()) * (base(shape) as f64).log10())
        }
    };
    Err(Error::Usage(format!(
        "--exhaustive would write {how_many} sets, but the limit is {}; narrow --length and --values",
        grouped(MOST_SETS)
    )))
}

/// Appends the set at `index`, which counts from 0 and is below the shape's count.
pub(super) fn append(shape: &Shape, mut index: u64, tiles: &mut Vec<u32>) {
    let base = base(shape);
    let mut length = *shape.length.start();
    let start = tiles.len();
    while let Some(rest) = index.checked_sub(base.pow(length)) {
        index = rest;
        length += 1;
    }
    tiles.resize(start + length as usize, 0);
    for tile in tiles[start..].iter_mut().rev() {
        *tile = shape.values.start() + (index % base) as u32;
        index /= base;
    }
}
