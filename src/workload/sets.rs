//! Seeded random sets. A seed is a promise: what a set holds must never change.

use std::ops::RangeInclusive;

use super::exhaustive;
use super::patterns::{Pattern, Values};
use crate::error::Error;
use crate::game::{CONTEST_TILES, MAX_TILE};
use crate::input::DEFAULT_MAX_RECORD_SIZE;
use crate::random::Random;
use crate::wording::grouped;

/// What random sets look like. Start from the default, and set the fields that you need.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shape {
    /// The number of tiles in a set. By default, 1 to 2,000.
    pub length: RangeInclusive<u32>,
    /// The numbers on the tiles. By default, all that the game allows.
    pub values: RangeInclusive<u32>,
    /// The chance that a tile is odd, for the patterns that leave parity to chance.
    pub odd_ratio: Option<f64>,
    /// How the tiles are chosen.
    pub pattern: Pattern,
}

impl Default for Shape {
    fn default() -> Self {
        let length = 1..=CONTEST_TILES as u32;
        let values = 1..=MAX_TILE;
        Self { length, values, odd_ratio: None, pattern: Pattern::default() }
    }
}

/// An endless, numbered supply of random sets: those that `bounce generate` writes.
///
/// A set depends only on the seed, the shape and its id, on any platform and in any release.
///
/// ```
/// use ellys_bounce::{Shape, Workload};
///
/// let mut shape = Shape::default();
/// shape.length = 5..=5;
/// let workload = Workload::new(7, shape)?;
/// assert_eq!(workload.set(1).len(), 5);
/// assert_ne!(workload.set(1), workload.set(2));
/// # Ok::<(), ellys_bounce::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Workload {
    seed: u64,
    shape: Shape,
    /// How many sets there are, if they are all those of the shape, in order.
    count: Option<u64>,
}

impl Workload {
    /// Refuses a shape that cannot be met, or whose sets could be too long to read by default.
    pub fn new(seed: u64, shape: Shape) -> Result<Self, Error> {
        let workload = Self { seed, shape, count: None };
        workload.contradiction().map_or(Ok(workload), |message| Err(Error::Usage(message)))
    }

    /// Every set of these lengths and values, shortest first and then in order, from the id 1.
    /// After the last they start again. More than 100 million are refused.
    ///
    /// ```
    /// let all = ellys_bounce::Workload::exhaustive(1..=2, 7..=8)?;
    /// assert_eq!((all.count(), all.set(1), all.set(4)), (Some(6), vec![7], vec![7, 8]));
    /// # Ok::<(), ellys_bounce::Error>(())
    /// ```
    pub fn exhaustive(
        length: RangeInclusive<u32>,
        values: RangeInclusive<u32>,
    ) -> Result<Self, Error> {
        let workload = Self::new(0, Shape { length, values, ..Shape::default() })?;
        Ok(Self { count: Some(exhaustive::count(&workload.shape)?), ..workload })
    }

    /// How many different sets an exhaustive workload has. A random one has no count.
    pub fn count(&self) -> Option<u64> {
        self.count
    }

    /// The tiles of the set with this id.
    pub fn set(&self, id: u64) -> Vec<u32> {
        let mut tiles = Vec::new();
        self.append(id, &mut tiles);
        tiles
    }

    pub(super) fn append(&self, id: u64, tiles: &mut Vec<u32>) {
        if let Some(count) = self.count {
            return exhaustive::append(&self.shape, (id % count + count - 1) % count, tiles);
        }
        let Shape { length, odd_ratio, pattern, .. } = &self.shape;
        let mut random = Random::new(self.seed, id);
        let start = tiles.len();
        tiles.resize(start + random.between(*length.start(), *length.end()) as usize, 0);
        pattern.fill(self.values(), *odd_ratio, &mut random, &mut tiles[start..]);
    }

    pub(super) fn longest(&self) -> usize {
        *self.shape.length.end() as usize
    }

    /// About how many bytes a set takes in a file.
    pub(super) fn mean_set_size(&self) -> usize {
        let length = &self.shape.length;
        length.start().midpoint(*length.end()) as usize * self.tile_size() + 24
    }

    fn values(&self) -> Values {
        Values { low: *self.shape.values.start(), high: *self.shape.values.end() }
    }

    /// The most bytes that a tile takes in a file, with its comma.
    fn tile_size(&self) -> usize {
        self.values().high.ilog10() as usize + 2
    }

    fn contradiction(&self) -> Option<String> {
        /// More than an id, an expected score and their keys can take.
        const OTHER_FIELDS: usize = 128;
        let Shape { length, values, odd_ratio, pattern } = &self.shape;
        if length.is_empty() || *length.start() == 0 {
            return Some("--length must run upwards from at least 1, as in 1..2000".into());
        }
        if values.is_empty() || *values.start() == 0 || *values.end() > MAX_TILE {
            return Some(format!("--values must run upwards within 1..{MAX_TILE}"));
        }
        let longest = (DEFAULT_MAX_RECORD_SIZE - OTHER_FIELDS) / self.tile_size();
        if *length.end() as usize > longest {
            return Some(format!(
                "--length is at most {} for these values: a longer set could pass the 64 MiB that \
                 `score` reads without --max-record-size",
                grouped(longest)
            ));
        }
        let (flag, needs_odd, needs_even) = match (pattern, *odd_ratio) {
            (_, Some(ratio)) if !(0.0..=1.0).contains(&ratio) => {
                return Some("--odd-ratio is a chance from 0 to 1".into());
            }
            (
                Pattern::Uniform
                | Pattern::LogUniform
                | Pattern::Increasing
                | Pattern::Decreasing
                | Pattern::Equal,
                Some(ratio),
            ) => ("--odd-ratio", ratio > 0.0, ratio < 1.0),
            (_, Some(_)) => {
                return Some(
                    "this --pattern decides which tiles are odd, so drop --odd-ratio".into(),
                );
            }
            (Pattern::Alternating, None) => ("--pattern alternating", true, true),
            (Pattern::HeavyEnd, None) => ("--pattern heavy-end", false, true),
            _ => return None,
        };
        let kind = if needs_odd && !self.values().has(true) {
            "odd"
        } else if needs_even && !self.values().has(false) {
            "even"
        } else {
            return None;
        };
        Some(format!("{flag} needs {kind} tiles, but --values holds no {kind} number"))
    }
}
