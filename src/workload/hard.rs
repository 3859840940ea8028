//! The one source of hard boards, for `bounce test` and for the pattern `mixed`.

use super::patterns::Pattern;
use super::shape::Shape;
use crate::random::Random;

/// The patterns that take turns. `mixed` must keep its sets, so no other may join them.
pub(super) const PATTERNS: [Pattern; 8] = [
    Pattern::Uniform,
    Pattern::LogUniform,
    Pattern::Alternating,
    Pattern::HeavyEnd,
    Pattern::Worst,
    Pattern::Increasing,
    Pattern::Decreasing,
    Pattern::Equal,
];
/// How far the values reach above the lowest. These take turns too.
const SPREADS: [u32; 3] = [u32::MAX, 9, 999];
/// Any this many mixed sets in a row hold all the edge cases.
const ROUND: u64 = 40;

/// The shape of the board at `index` among `count` that a solver is tested on, within valid
/// `limits`. Every third is spiky, and long enough for its place.
#[must_use]
pub fn for_solver(limits: &Shape, index: u64, count: u64) -> Shape {
    let shape = varied(limits, index, count);
    if index % 3 != 2 {
        return shape;
    }
    let (fewest, most) = shape.length.into_inner();
    Shape { length: fewest.midpoint(most)..=most, pattern: Pattern::Spiky, ..limits.clone() }
        .or_uniform()
}

/// The shape of the board at `index` among `count`, within valid `limits`. The patterns take turns,
/// and so do large, small and middling values. The longest length doubles at even steps.
fn varied(limits: &Shape, index: u64, count: u64) -> Shape {
    let Shape { length, values, .. } = limits;
    let round = (index / PATTERNS.len() as u64) as usize;
    let lengths = length.end() - length.start();
    let left = count - 1 - index;
    let halvings = u128::from(lengths.max(4).ilog2() - 1) * u128::from(left) / u128::from(count);
    let spread = SPREADS[round % SPREADS.len()].min(values.end() - values.start());
    Shape {
        length: *length.start()..=length.start() + (lengths >> halvings),
        values: *values.start()..=values.start() + spread,
        odd_ratio: None,
        pattern: PATTERNS[index as usize % PATTERNS.len()],
    }
    .or_uniform()
}

/// The shape of the longest boards of a `pattern`, within valid `limits`.
#[must_use]
pub fn longest(limits: &Shape, pattern: Pattern) -> Shape {
    let most = *limits.length.end();
    Shape { length: most..=most, pattern, ..limits.clone() }.or_uniform()
}

/// The shape of the mixed set with this `id`.
pub(super) fn mixed(limits: &Shape, id: u64, random: &mut Random) -> Shape {
    /// Enough that each pattern comes with each spread at each length.
    const CHOICES: u64 = 1 << 16;
    let fewest = *limits.length.start();
    let most = *limits.length.end();
    let uniform = Shape { pattern: Pattern::Uniform, ..limits.clone() };
    let long = Shape { length: fewest.midpoint(most)..=most, ..uniform.clone() };
    let shape = match id % ROUND {
        1 => Shape { length: fewest..=fewest, ..uniform },
        2 => longest(limits, Pattern::Uniform),
        3 => longest(limits, Pattern::Worst),
        4 => longest(limits, Pattern::HeavyEnd),
        5 => Shape { odd_ratio: Some(0.0), ..long },
        6 => Shape { odd_ratio: Some(1.0), ..long },
        7 => {
            let lowest = *limits.values.start();
            Shape { values: lowest..=(lowest + SPREADS[1]).min(*limits.values.end()), ..long }
        }
        _ => {
            let shape = varied(limits, random.below(CHOICES), CHOICES);
            let odd_ratio = [None, None, Some(0.1), Some(0.9)][random.below(4) as usize];
            if shape.pattern.leaves_parity_to_chance() {
                Shape { odd_ratio, ..shape }
            } else {
                shape
            }
        }
    };
    shape.or_uniform()
}
