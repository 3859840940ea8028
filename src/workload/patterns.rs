//! How each pattern chooses its tiles. Whole numbers only, so that every platform agrees.

use strum::{Display, EnumString, VariantNames};

use crate::named::UnknownName;
use crate::random::Random;

/// How a random set's tiles are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[strum(parse_err_ty = UnknownName, parse_err_fn = UnknownName::among::<Self>)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Pattern {
    /// Every value is equally likely.
    #[default]
    Uniform,
    /// Small values are more likely, so that tiles of every number of digits are common.
    LogUniform,
    /// Odd and even tiles take turns.
    Alternating,
    /// Large even tiles stand at one end, so the best start is far from the middle.
    HeavyEnd,
    /// The set has the highest score that its length and the values allow.
    Worst,
    /// No tile is smaller than the one before it.
    Increasing,
    /// No tile is larger than the one before it.
    Decreasing,
    /// All tiles of a set are the same.
    Equal,
    /// The patterns above, lengths and sizes of tile vary from set to set, with all the edge cases.
    Mixed,
    /// A few heavy tiles stand among small ones, so the best start may be anywhere.
    Spiky,
}

impl Pattern {
    pub(super) fn leaves_parity_to_chance(self) -> bool {
        matches!(
            self,
            Self::Uniform | Self::LogUniform | Self::Increasing | Self::Decreasing | Self::Equal
        )
    }

    pub(super) fn fill(
        self,
        values: ValueRange,
        odd_ratio: Option<f64>,
        random: &mut Random,
        tiles: &mut [u32],
    ) {
        match (self, odd_ratio) {
            (Self::Mixed, _) => unreachable!("each mixed set is given another pattern"),
            (Self::Uniform, None) => tiles.fill_with(|| values.uniform(random)),
            (Self::Uniform, Some(ratio)) => tiles.fill_with(|| {
                let is_odd = random.chance(ratio);
                values.of_parity(is_odd, random)
            }),
            (Self::LogUniform, _) => tiles.fill_with(|| {
                let is_odd = odd_ratio.map(|ratio| random.chance(ratio));
                values.log_uniform(is_odd, random)
            }),
            (Self::Alternating, _) => {
                for (position, tile) in tiles.iter_mut().enumerate() {
                    *tile = values.of_parity(position % 2 == 0, random);
                }
            }
            (Self::HeavyEnd, _) => heavy_end(values, random, tiles),
            (Self::Spiky, _) => spiky(values, random, tiles),
            (Self::Worst, _) => worst(values, tiles),
            (Self::Increasing, _) => {
                Self::Uniform.fill(values, odd_ratio, random, tiles);
                tiles.sort_unstable();
            }
            (Self::Decreasing, _) => {
                Self::Increasing.fill(values, odd_ratio, random, tiles);
                tiles.reverse();
            }
            (Self::Equal, _) => {
                Self::Uniform.fill(values, odd_ratio, random, &mut tiles[..1]);
                tiles.fill(tiles[0]);
            }
        }
    }
}

/// The numbers that tiles may hold, both ends included.
#[derive(Clone, Copy)]
pub(super) struct ValueRange {
    pub low: u32,
    pub high: u32,
}

impl ValueRange {
    pub fn has(self, is_odd: bool) -> bool {
        self.low < self.high || (self.low % 2 == 1) == is_odd
    }

    fn uniform(self, random: &mut Random) -> u32 {
        random.between(self.low, self.high)
    }

    fn of_parity(self, is_odd: bool, random: &mut Random) -> u32 {
        let parity = u32::from(is_odd);
        2 * random.between((self.low + 1 - parity) / 2, (self.high - parity) / 2) + parity
    }

    /// A value with a chance in proportion to its reciprocal, by rejection. Octaves double from
    /// `low`; a draw gives each value of one the weight 1/base, and keeping it with the chance
    /// base/value makes that exact.
    fn log_uniform(self, is_odd: Option<bool>, random: &mut Random) -> u32 {
        let low = u64::from(self.low);
        let high = u64::from(self.high);
        let last_octave = u64::from((high / low).ilog2());
        let last_base = low << last_octave;
        loop {
            let draw = random.below(last_octave * last_base + (high + 1 - last_base));
            let octave = draw / last_base;
            let offset = draw % last_base;
            let base = low << octave;
            let value = base + (offset >> (last_octave - octave));
            if random.below(value) < base && is_odd.is_none_or(|is_odd| is_odd == (value % 2 == 1))
            {
                return value as u32;
            }
        }
    }
}

/// Starting in the heavy run crosses it twice. The light tiles are so few or so small that their
/// whole zigzag, under count² × cap / 2, earns less than that second crossing.
fn heavy_end(ValueRange { low, high }: ValueRange, random: &mut Random, tiles: &mut [u32]) {
    let length = tiles.len() as u32;
    let cap = (high / length).max(low + 1).min(high);
    let count = (u64::from(length) * u64::from(high) / (4 * u64::from(cap))).isqrt();
    let (light, heavy) = tiles.split_at_mut(count as usize);
    light.fill_with(|| ValueRange { low, high: cap }.uniform(random));
    heavy.fill_with(|| ValueRange { low: low.max(high / 2), high }.of_parity(false, random));
    if random.chance(0.5) {
        tiles.reverse();
    }
}

/// A start on an even heavy tile crosses it once more than a start nearer the middle does. That
/// wins if the small tiles' whole zigzag, under length² × cap / 2, earns less. All the spikes are
/// on one side of the middle, so the innermost is the best start, though another may be heavier.
fn spiky(ValueRange { low, high }: ValueRange, random: &mut Random, tiles: &mut [u32]) {
    const MOST_OUTER_SPIKES: u32 = 3;
    const WIDEST_SPIKE: u32 = 3;
    let length = tiles.len() as u32;
    let cap = (high / length / length).clamp(low + 1, low + 8).min(high);
    // Odd tiles make the starts differ.
    let odd_ratio = [1.0, 1.0, 0.9, 0.75][random.below(4) as usize];
    Pattern::Uniform.fill(ValueRange { low, high: cap }, Some(odd_ratio), random, tiles);

    // Every solver tries the middle and the ends, so the places between them are likelier.
    let innermost = random.between(0, length / 2).midpoint(random.between(0, length / 2));
    let heavy = ValueRange { low: low.max(high / 2), high };
    for spike in 0..=random.between(0, MOST_OUTER_SPIKES) {
        let last = if spike == 0 { innermost } else { random.between(0, innermost) };
        let first = last.saturating_sub(random.between(0, WIDEST_SPIKE - 1));
        tiles[first as usize..=last as usize].fill_with(|| heavy.of_parity(false, random));
    }
    if random.chance(0.5) {
        tiles.reverse();
    }
}

/// Odd tiles make the longest game. The middle one may be even at no cost in turns, and then its
/// first visit pays in full.
fn worst(ValueRange { low, high }: ValueRange, tiles: &mut [u32]) {
    tiles.fill((high - 1 + high % 2).max(low));
    tiles[tiles.len() / 2] = high;
}
