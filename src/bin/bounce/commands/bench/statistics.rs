//! Medians, spreads, and ratios that carry their uncertainty.

use serde::{Deserialize, Serialize};

use super::ratio::{Ratio, Verdict};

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

    /// How many times as fast these runs are as `other`, with a verdict on any `gate`.
    pub fn speed_over(&self, other: &Self, gate: Option<f64>) -> Ratio {
        let value = other.median() / self.median();
        let spread = self.spread() + other.spread();
        let noise = if gate.is_some() { spread } else { spread.max(LEAST_CHANGE) };
        let verdict = match self.0.len().min(other.0.len()) {
            ..3 => Verdict::Undecided,
            _ => Verdict::of(value / (1.0 + noise), value * (1.0 + noise), gate),
        };
        Ratio { value, low: value / (1.0 + spread), high: value * (1.0 + spread), verdict }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compare(now: &[f64], before: &[f64]) -> String {
        Times(now.to_vec()).speed_over(&Times(before.to_vec()), None).to_string()
    }

    #[test]
    fn only_a_ratio_beyond_its_spread_is_a_change() {
        assert_eq!(compare(&[1.0, 1.0, 1.0], &[2.0, 1.8, 2.2]), "2.00x (1.82-2.20) faster");
        assert_eq!(compare(&[2.0, 1.8, 2.2], &[1.0, 1.0, 1.0]), "2.00x (1.82-2.20) slower");
        assert_eq!(compare(&[0.8, 1.0, 1.2], &[1.1, 1.2, 1.3]), "1.20x (0.94-1.54) within noise");
        assert_eq!(
            compare(&[1.0, 1.0, 1.0], &[1.02, 1.02, 1.02]),
            "1.02x (1.02-1.02) within noise"
        );
        assert_eq!(compare(&[1.0], &[2.0, 4.0]), "3.00x (2.25-4.00) undecided");
    }

    #[test]
    fn a_gate_fails_only_a_ratio_that_is_surely_below_it() {
        let verdict =
            |now: &[f64]| Times(now.to_vec()).speed_over(&Times(vec![1.0; 3]), Some(0.9)).verdict;
        assert_eq!(verdict(&[1.25, 1.25, 1.25]), Verdict::Fails);
        assert_eq!(verdict(&[1.0, 1.25, 1.5]), Verdict::Undecided);
        assert_eq!(verdict(&[9.0, 9.0]), Verdict::Undecided);
        assert_eq!(verdict(&[1.0, 1.0, 1.1]), Verdict::Passes);
    }
}
