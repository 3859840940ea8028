//! Compares two builds from times that were taken in pairs. No clock is read here.

use serde::{Deserialize, Serialize};

use super::ratio::{Ratio, Verdict};
use super::statistics::Times;

/// The chance that the interval misses the true median.
const RISK: f64 = 0.01;
/// Fewer pairs give no interval at that risk.
const FEWEST_PAIRS: usize = 8;
/// A gate decides only after these numbers of pairs. The looks share the risk of being wrong.
const LOOKS: [usize; 3] = [10, 25, 60];

/// The numbers of pairs after which to decide, if the user wants at least `runs`.
pub(super) fn looks(runs: usize, gate: Option<f64>) -> Vec<usize> {
    if gate.is_none() {
        return vec![runs.max(FEWEST_PAIRS)];
    }
    let mut looks = LOOKS.map(|pairs| pairs.max(runs)).to_vec();
    looks.dedup();
    looks
}

/// The two builds' times, and what follows from them.
#[derive(Serialize, Deserialize)]
pub(super) struct Comparison {
    pub seconds: Times,
    pub other_seconds: Times,
    /// The median of the pairs' ratios, and its interval.
    #[serde(flatten)]
    pub ratio: Ratio,
}

impl Comparison {
    /// There must be as many pairs as one of the [`looks`] has.
    pub fn of(seconds: Times, other_seconds: Times, gate: Option<f64>) -> Self {
        let mut ratios: Vec<_> =
            other_seconds.0.iter().zip(&seconds.0).map(|(other, ours)| other / ours).collect();
        ratios.sort_by(f64::total_cmp);
        let risk = if gate.is_some() { RISK / LOOKS.len() as f64 } else { RISK };
        let outside = left_out(ratios.len(), risk);
        let low = ratios[outside];
        let high = ratios[ratios.len() - 1 - outside];
        let verdict = Verdict::of(low, high, gate);
        let ratio = Ratio { value: Times(ratios).median(), low, high, verdict };
        Self { seconds, other_seconds, ratio }
    }
}

/// How many ratios at each end lie outside the interval. Each falls below the true median as a coin
/// falls, whatever the noise is like, so this is the sign test.
fn left_out(pairs: usize, risk: f64) -> usize {
    // Logarithms keep the chances of many pairs from vanishing.
    let mut log_chance = pairs as f64 * 0.5f64.ln();
    let mut tail = 0.0;
    let is_rare = |&below: &usize| {
        tail += log_chance.exp();
        log_chance += ((pairs - below) as f64 / (below + 1) as f64).ln();
        2.0 * tail <= risk
    };
    (0..pairs).take_while(is_rare).count().saturating_sub(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The machine's speed changes from pair to pair, which must not matter.
    fn compare(ratios: &[f64], gate: Option<f64>) -> Ratio {
        let ours: Vec<_> = (0..ratios.len()).map(|pair| f64::from(1 << (pair % 3))).collect();
        let other = ours.iter().zip(ratios).map(|(ours, ratio)| ours * ratio).collect();
        Comparison::of(Times(ours), Times(other), gate).ratio
    }

    #[test]
    fn the_interval_is_that_of_the_sign_test() {
        assert_eq!(
            [8, 11, 12, 15, 20, 60, 2000].map(|pairs| left_out(pairs, RISK)),
            [0, 0, 1, 2, 3, 19, 941]
        );
    }

    #[test]
    fn a_gate_is_decided_only_by_an_interval_on_one_side() {
        let ratios = [1.9, 2.0, 2.1, 1.8, 2.0, 2.2, 2.0, 2.0, 2.0, 2.0];
        assert_eq!(compare(&ratios, Some(1.8)).to_string(), "2.00x (1.80-2.20) passes");
        assert_eq!(compare(&ratios, Some(2.3)).verdict, Verdict::Fails);
        assert_eq!(compare(&ratios, Some(2.2)).verdict, Verdict::Undecided);
        assert_eq!(compare(&ratios, None).verdict, Verdict::Faster);
        assert_eq!(compare(&[0.9; 8], None).verdict, Verdict::Slower);
        assert_eq!(compare(&[0.9, 1.1].repeat(4), None).verdict, Verdict::WithinNoise);
    }

    #[test]
    fn more_pairs_outweigh_a_slow_spell() {
        let mut ratios = [vec![0.5], vec![1.0; 9]].concat();
        assert_eq!(compare(&ratios, Some(0.9)).verdict, Verdict::Undecided);
        ratios.resize(LOOKS[1], 1.0);
        assert_eq!(compare(&ratios, Some(0.9)).verdict, Verdict::Passes);
    }

    /// If the true ratio is the gate's own, each pair falls below it as a coin falls.
    #[test]
    fn all_the_looks_together_keep_to_the_risk() {
        for runs in 0..70 {
            let looks = looks(runs, Some(1.0));
            // The chance of each number of pairs below, with no verdict so far.
            let mut chances = vec![1f64];
            let mut wrong = 0.0;
            for pairs in 1..=looks[looks.len() - 1] {
                let padded = [&[0.0], &chances[..], &[0.0]].concat();
                chances = padded.windows(2).map(|two| two[0].midpoint(two[1])).collect();
                if !looks.contains(&pairs) {
                    continue;
                }
                for (below, chance) in chances.iter_mut().enumerate() {
                    let ratios = [vec![0.5; below], vec![2.0; pairs - below]].concat();
                    if compare(&ratios, Some(1.0)).verdict != Verdict::Undecided {
                        wrong += std::mem::take(chance);
                    }
                }
            }
            assert!(0.0 < wrong && wrong <= RISK, "{wrong} with {runs} runs");
        }
    }
}
