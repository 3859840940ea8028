//! Judges two builds from times that were taken in pairs. No clock is read here.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::statistics::Times;

/// The chance that the interval misses the true median.
const RISK: f64 = 0.01;
/// Fewer pairs give no interval at that risk.
pub(super) const FEWEST_PAIRS: usize = 8;
/// A gate that has no answer by then gives up.
pub(super) const MOST_PAIRS: usize = 60;

/// The two builds' times, and what follows from them.
#[derive(Serialize, Deserialize)]
pub(super) struct Comparison {
    pub seconds: Times,
    other_seconds: Times,
    /// The median of the pairs' ratios, and its interval. Above 1, this build is faster.
    ratio: f64,
    low: f64,
    high: f64,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Verdict {
    /// With no gate, the interval lies above 1, below it, or round it.
    Faster,
    Slower,
    WithinNoise,
    /// With a gate, the same for its ratio.
    Passes,
    Fails,
    Undecided,
}

impl Comparison {
    /// There must be at least [`FEWEST_PAIRS`].
    pub fn of(seconds: Times, other_seconds: Times, gate: Option<f64>) -> Self {
        let mut ratios: Vec<_> =
            other_seconds.0.iter().zip(&seconds.0).map(|(other, ours)| other / ours).collect();
        ratios.sort_by(f64::total_cmp);
        let outside = left_out(ratios.len());
        let low = ratios[outside];
        let high = ratios[ratios.len() - 1 - outside];
        let verdict = match gate {
            Some(floor) if low >= floor => Verdict::Passes,
            Some(floor) if high < floor => Verdict::Fails,
            Some(_) => Verdict::Undecided,
            None if low > 1.0 => Verdict::Faster,
            None if high < 1.0 => Verdict::Slower,
            None => Verdict::WithinNoise,
        };
        Self { seconds, other_seconds, ratio: Times(ratios).median(), low, high, verdict }
    }

    pub fn wants_more_pairs(&self) -> bool {
        self.verdict == Verdict::Undecided && self.seconds.0.len() < MOST_PAIRS
    }
}

/// How many ratios at each end lie outside the interval. Each falls below the true median as a coin
/// falls, whatever the noise is like, so this is the sign test.
fn left_out(pairs: usize) -> usize {
    // Logarithms keep the chances of many pairs from vanishing.
    let mut log_chance = pairs as f64 * 0.5f64.ln();
    let mut tail = 0.0;
    let is_rare = |&below: &usize| {
        tail += log_chance.exp();
        log_chance += ((pairs - below) as f64 / (below + 1) as f64).ln();
        2.0 * tail <= RISK
    };
    (0..pairs).take_while(is_rare).count().saturating_sub(1)
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = match self.verdict {
            Verdict::Faster => "faster",
            Verdict::Slower => "slower",
            Verdict::WithinNoise => "within noise",
            Verdict::Passes => "passes",
            Verdict::Fails => "FAILS",
            Verdict::Undecided => "undecided",
        };
        write!(f, "{:.2}x ({:.2}-{:.2}) {verdict}", self.ratio, self.low, self.high)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The machine's speed changes from pair to pair, which must not matter.
    fn compare(ratios: &[f64], gate: Option<f64>) -> Comparison {
        let ours: Vec<_> = (0..ratios.len()).map(|pair| f64::from(1 << (pair % 3))).collect();
        let other = ours.iter().zip(ratios).map(|(ours, ratio)| ours * ratio).collect();
        Comparison::of(Times(ours), Times(other), gate)
    }

    #[test]
    fn the_interval_is_that_of_the_sign_test() {
        assert_eq!([8, 11, 12, 15, 20, 60, 2000].map(left_out), [0, 0, 1, 2, 3, 19, 941]);
    }

    #[test]
    fn a_gate_is_decided_only_by_an_interval_on_one_side() {
        let ratios = [1.9, 2.0, 2.1, 1.8, 2.0, 2.2, 2.0, 2.0];
        assert_eq!(compare(&ratios, Some(1.8)).to_string(), "2.00x (1.80-2.20) passes");
        assert_eq!(compare(&ratios, Some(2.3)).verdict, Verdict::Fails);
        assert_eq!(compare(&ratios, Some(2.2)).verdict, Verdict::Undecided);
        assert_eq!(compare(&ratios, None).verdict, Verdict::Faster);
        assert_eq!(compare(&[0.9; 8], None).verdict, Verdict::Slower);
        assert_eq!(compare(&[0.9, 1.1].repeat(4), None).verdict, Verdict::WithinNoise);
    }

    #[test]
    fn more_pairs_outweigh_a_slow_spell_up_to_the_limit() {
        let mut ratios = [vec![0.5], vec![1.0; 10]].concat();
        assert!(compare(&ratios, Some(0.9)).wants_more_pairs());
        ratios.push(1.0);
        assert_eq!(compare(&ratios, Some(0.9)).verdict, Verdict::Passes);
        let endless = compare(&[0.8, 1.0].repeat(MOST_PAIRS / 2), Some(0.9));
        assert!(endless.verdict == Verdict::Undecided && !endless.wants_more_pairs());
    }
}
