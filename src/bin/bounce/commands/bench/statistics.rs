//! Medians, spreads, and ratios that carry their uncertainty.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::verdict::Verdict;

/// Two processes differ by about this much even when each one's own runs agree.
const LEAST_CHANGE: f64 = 0.05;

/// The seconds that each run took.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Times(pub Vec<f64>);

impl Times {
    pub fn median(&self) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
    }

    /// Half the range of the runs, as a share of their median.
    pub fn spread(&self) -> f64 {
        let extreme = |pick: fn(f64, f64) -> f64| self.0.iter().copied().fold(self.0[0], pick);
        (extreme(f64::max) - extreme(f64::min)) / 2.0 / self.median()
    }

    pub fn less(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(ours, theirs)| (ours - theirs).max(0.0)).collect())
    }

    /// How many times as fast these runs are as `other`.
    pub fn speed_over(&self, other: &Self) -> Ratio {
        let has_enough_runs = self.0.len().min(other.0.len()) >= 3;
        Ratio {
            value: other.median() / self.median(),
            spread: self.spread() + other.spread(),
            has_enough_runs,
        }
    }
}

pub(super) struct Ratio {
    pub value: f64,
    /// As a share of the value.
    spread: f64,
    has_enough_runs: bool,
}

impl Ratio {
    pub fn verdict(&self, gate: Option<f64>) -> Verdict {
        let noise = 1.0 + if gate.is_some() { self.spread } else { self.spread.max(LEAST_CHANGE) };
        if !self.has_enough_runs {
            return Verdict::Undecided;
        }
        Verdict::of(self.value / noise, self.value * noise, gate)
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A stage too quick to measure has no ratio.
        if !(self.value * self.spread).is_finite() {
            return f.pad("n/a");
        }
        f.pad(&format!("{:.2}x ±{:.0}%", self.value, (100.0 * self.spread).min(999.0)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compare(now: &[f64], before: &[f64]) -> String {
        let ratio = Times(now.to_vec()).speed_over(&Times(before.to_vec()));
        format!("{ratio} {}", ratio.verdict(None))
    }

    #[test]
    fn only_a_ratio_beyond_its_spread_is_a_change() {
        assert_eq!(compare(&[1.0, 1.0, 1.0], &[2.0, 1.8, 2.2]), "2.00x ±10% faster");
        assert_eq!(compare(&[2.0, 1.8, 2.2], &[1.0, 1.0, 1.0]), "0.50x ±10% slower");
        assert_eq!(compare(&[0.8, 1.0, 1.2], &[1.1, 1.2, 1.3]), "1.20x ±28% within noise");
        assert_eq!(compare(&[1.0, 1.0, 1.0], &[1.02, 1.02, 1.02]), "1.02x ±0% within noise");
        assert_eq!(compare(&[1.0], &[2.0, 4.0]), "3.00x ±33% undecided");
    }

    #[test]
    fn a_gate_fails_only_a_ratio_that_is_surely_below_it() {
        let verdict =
            |now: &[f64]| Times(now.to_vec()).speed_over(&Times(vec![1.0; 3])).verdict(Some(0.9));
        assert_eq!(verdict(&[1.25, 1.25, 1.25]), Verdict::Fails);
        assert_eq!(verdict(&[1.0, 1.25, 1.5]), Verdict::Undecided);
        assert_eq!(verdict(&[9.0, 9.0]), Verdict::Undecided);
        assert_eq!(verdict(&[1.0, 1.0, 1.1]), Verdict::Passes);
    }
}
