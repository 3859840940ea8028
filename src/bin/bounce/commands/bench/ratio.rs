//! What a comparison of two speeds comes to.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One speed over another, with the range in which it surely lies. Above 1 is faster.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Ratio {
    #[serde(rename = "ratio")]
    pub value: f64,
    pub low: f64,
    pub high: f64,
    pub verdict: Verdict,
}

impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { value, low, high, verdict } = *self;
        // A fifth of the speed is five times slower.
        let [value, low, high] = match verdict {
            Verdict::Slower => [value, high, low].map(f64::recip),
            _ => [value, low, high],
        };
        write!(f, "{value:.2}x ({low:.2}-{high:.2}) {verdict}")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "snake_case")]
pub(super) enum Verdict {
    /// With no gate, the ratio is surely above 1, surely below it, or neither.
    Faster,
    Slower,
    #[strum(to_string = "within noise")]
    WithinNoise,
    /// With a gate, the same for its ratio.
    Passes,
    #[strum(to_string = "FAILS")]
    Fails,
    Undecided,
}

impl Verdict {
    /// The verdict on a ratio which surely lies from `low` to `high`.
    pub fn of(low: f64, high: f64, gate: Option<f64>) -> Self {
        match gate {
            Some(floor) if low >= floor => Self::Passes,
            Some(floor) if high < floor => Self::Fails,
            Some(_) => Self::Undecided,
            None if low > 1.0 => Self::Faster,
            None if high < 1.0 => Self::Slower,
            None => Self::WithinNoise,
        }
    }
}
