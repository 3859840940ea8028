//! Finds the random sets that repeat no earlier one.

use std::collections::HashSet;

use super::shape::Shape;
use crate::error::Error;
use crate::wording::{counted, grouped};

const MOST_SETS: u64 = 100_000_000;
/// The search ends after this many repeats in a row, or after repeats that hold this many tiles.
const MOST_REPEATS: u64 = 1_000_000;
const MOST_REPEATED_TILES: usize = 1_000_000_000;

/// The ids of the first `count` different sets, among those that `append` makes of this `shape`.
pub(super) fn first_ids(
    shape: &Shape,
    count: u64,
    append: impl Fn(u64, &mut Vec<u32>),
) -> Result<Vec<u64>, Error> {
    let too_few = |why: String| {
        let wanted = counted(count, "different set");
        Error::Usage(format!("cannot make {wanted}: {why}; widen --length or --values"))
    };
    if count > shape.most_sets() {
        return Err(too_few(format!("the flags allow at most {}", grouped(shape.most_sets()))));
    }
    if count > MOST_SETS {
        return Err(Error::Usage(format!("at most {} sets can be kept apart", grouped(MOST_SETS))));
    }
    // Two sets with one hash only cost us the later, so no set is ever written twice.
    let mut seen = HashSet::with_capacity(count as usize);
    let mut ids = Vec::with_capacity(count as usize);
    let mut tiles = Vec::new();
    let mut repeats = 0;
    let mut repeated_tiles = 0;
    let mut id = 0;
    while (ids.len() as u64) < count {
        id += 1;
        tiles.clear();
        append(id, &mut tiles);
        if seen.insert(hash(&tiles)) {
            ids.push(id);
            repeats = 0;
            repeated_tiles = 0;
            continue;
        }
        repeats += 1;
        repeated_tiles += tiles.len();
        if repeats == MOST_REPEATS || repeated_tiles >= MOST_REPEATED_TILES {
            let found = grouped(ids.len());
            return Err(too_few(format!(
                "after {found} came {} in a row",
                counted(repeats, "repeat")
            )));
        }
    }
    Ok(ids)
}

/// This hash decides which sets a seed gives, so it must be the same in every release and system.
fn hash(tiles: &[u32]) -> u64 {
    let add = |hash: u64, &tile: &u32| {
        let product = u128::from(hash ^ u64::from(tile)) * 0x9E37_79B9_7F4A_7C15;
        product as u64 ^ (product >> 64) as u64
    };
    tiles.iter().fold(0xCBF2_9CE4_8422_2325, add)
}
