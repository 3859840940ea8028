//! How many bad records one output may lose.

use std::fmt;

use super::summary::Summary;
use crate::wording::{counted, grouped};

/// A limit on the bad records of one output.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum MaxBad {
    /// This many.
    Records(u64),
    /// This share of all its records, to a millionth of a percent.
    Percent(f64),
}

impl MaxBad {
    /// A message, if too many records were rejected.
    pub fn excess(self, summary: &Summary) -> Option<String> {
        /// Whole numbers let a count that is on the limit pass exactly.
        const MILLION: u32 = 1_000_000;
        let bad = summary.rejected;
        let is_allowed = match self {
            Self::Records(most) => bad <= most,
            Self::Percent(most) => {
                let millionths = (most.min(100.0) * f64::from(MILLION)).round() as u128;
                u128::from(bad) * u128::from(100 * MILLION)
                    <= millionths * u128::from(summary.read())
            }
        };
        let all = || grouped(summary.read());
        (!is_allowed).then(|| {
            format!(
                "{} among {} is more than --max-bad {self} allows",
                counted(bad, "bad record"),
                all()
            )
        })
    }
}

impl fmt::Display for MaxBad {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Records(most) => most.fmt(f),
            Self::Percent(most) => write!(f, "{most}%"),
        }
    }
}
