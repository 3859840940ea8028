//! Seeded boards for the benchmarks.

use ellys_bounce::{Pattern, Shape, Workload};

/// Boards of one length, about `tiles` tiles in all: enough that no branch is learnt by heart.
pub fn boards(pattern: Pattern, length: u32, tiles: u32) -> Vec<Vec<u32>> {
    let mut shape = Shape::default();
    shape.pattern = pattern;
    shape.length = length..=length;
    let workload = Workload::new(0, shape).unwrap();
    (0..tiles.div_ceil(length)).map(|id| workload.set(id.into())).collect()
}
