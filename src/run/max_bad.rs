//! How many bad records one output may lose.

use std::fmt;

use super::summary::Summary;
use crate::error::Error;
use crate::wording::{counted, grouped};

/// A limit on the bad records of one output.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum MaxBad {
    /// A number of records.
    Records(u64),
    /// A share of all the records, to a millionth of a percent.
    Percent(f64),
}

impl Summary {
    /// Fails if more records of this `file`, or of all, were rejected than a `limit` allows.
    pub(super) fn require_few_bad(&self, limit: Option<MaxBad>, file: &str) -> Result<(), Error> {
        /// Whole numbers let a count that is on the limit pass exactly.
        const MILLION: u32 = 1_000_000;
        let Some(limit) = limit else { return Ok(()) };
        let is_allowed = match limit {
            MaxBad::Records(most) => self.rejected <= most,
            MaxBad::Percent(most) => {
                let millionths = (most.min(100.0) * f64::from(MILLION)).round() as u128;
                u128::from(self.rejected) * u128::from(100 * MILLION)
                    <= millionths * u128::from(self.read())
            }
        };
        if is_allowed {
            return Ok(());
        }
        let [bad, all] = [counted(self.rejected, "bad record"), grouped(self.read())];
        Err(Error::input_in(
            file,
            format!("{bad} among {all} is more than --max-bad {limit} allows"),
        ))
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
