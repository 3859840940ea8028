//! What random sets look like, and which wishes for that cannot be met.

use std::ops::RangeInclusive;

use super::patterns::{Pattern, ValueRange};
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

impl Shape {
    /// Appends one set of this shape.
    #[inline]
    pub(super) fn append(&self, random: &mut Random, tiles: &mut Vec<u32>) {
        let start = tiles.len();
        tiles.resize(start + random.between(*self.length.start(), *self.length.end()) as usize, 0);
        self.pattern.fill(self.range(), self.odd_ratio, random, &mut tiles[start..]);
    }

    /// Some patterns and ratios need values of both parities, which a narrow range may lack.
    pub(super) fn or_uniform(self) -> Self {
        match self.contradiction() {
            None => self,
            Some(_) => Self { pattern: Pattern::Uniform, odd_ratio: None, ..self },
        }
    }

    /// No workload of this shape has more different sets.
    pub(super) fn most_sets(&self) -> u64 {
        let values = u64::from(self.values.end() - self.values.start()) + 1;
        let odd_values = u64::from(self.values.end().div_ceil(2) - self.values.start() / 2);
        let values = match self.odd_ratio {
            Some(1.0) => odd_values,
            Some(0.0) => values - odd_values,
            _ => values,
        };
        let lengths = u64::from(self.length.end() - self.length.start()) + 1;
        match self.pattern {
            Pattern::Worst => lengths,
            Pattern::Equal => lengths * values,
            _ => {
                let add = |sum: u64, length| sum.checked_add(values.checked_pow(length)?);
                self.length.clone().try_fold(0, add).unwrap_or(u64::MAX)
            }
        }
    }

    pub(super) fn longest(&self) -> usize {
        *self.length.end() as usize
    }

    /// About how many bytes a set takes in a file.
    pub(super) fn mean_set_size(&self) -> usize {
        let length = &self.length;
        length.start().midpoint(*length.end()) as usize * self.tile_size() + 24
    }

    fn range(&self) -> ValueRange {
        ValueRange { low: *self.values.start(), high: *self.values.end() }
    }

    /// The most bytes that a tile takes in a file, with its comma.
    fn tile_size(&self) -> usize {
        self.range().high.ilog10() as usize + 2
    }

    /// Why no workload can have it, if none can.
    pub(super) fn contradiction(&self) -> Option<String> {
        /// More than an id, an expected score and their keys can take.
        const OTHER_FIELDS: usize = 128;
        let Shape { length, values, odd_ratio, pattern } = self;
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
            (_, Some(ratio)) if pattern.leaves_parity_to_chance() => {
                ("--odd-ratio", ratio > 0.0, ratio < 1.0)
            }
            (_, Some(_)) => {
                return Some(
                    "this --pattern decides which tiles are odd, so drop --odd-ratio".into(),
                );
            }
            (Pattern::Alternating, None) => ("--pattern alternating", true, true),
            (Pattern::Spiky, None) => ("--pattern spiky", true, true),
            (Pattern::HeavyEnd, None) => ("--pattern heavy-end", false, true),
            _ => return None,
        };
        let kind = if needs_odd && !self.range().has(true) {
            "odd"
        } else if needs_even && !self.range().has(false) {
            "even"
        } else {
            return None;
        };
        Some(format!("{flag} needs {kind} tiles, but --values holds no {kind} number"))
    }
}
