//! `--max-bad`: how many bad records one output may lose.

use std::fmt;
use std::str::FromStr;

use ellys_bounce::Summary;
use ellys_bounce::support::{counted, grouped};

use crate::console::units::parse_count;

/// A share is kept in millionths of a percent, so that a count on the limit passes exactly.
const PERCENT: u64 = 1_000_000;

#[derive(Clone, Copy)]
pub(super) enum MaxBad {
    Records(u64),
    Share(u64),
}

impl MaxBad {
    /// Fails with a message if too many records were rejected.
    pub fn check(self, summary: &Summary) -> Result<(), String> {
        let bad = summary.rejected;
        let all = summary.read();
        let is_allowed = match self {
            Self::Records(most) => bad <= most,
            Self::Share(most) => {
                u128::from(bad) * u128::from(100 * PERCENT) <= u128::from(most) * u128::from(all)
            }
        };
        if is_allowed {
            Ok(())
        } else {
            Err(format!(
                "{} among {} is more than --max-bad {self} allows",
                counted(bad, "bad record"),
                grouped(all)
            ))
        }
    }
}

impl FromStr for MaxBad {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let limit = match text.trim().strip_suffix('%') {
            Some(percent) => parse_count(&format!("{}e6", percent.trim()))
                .ok()
                .filter(|&share| share <= 100 * PERCENT)
                .map(Self::Share),
            None => parse_count(text).ok().map(Self::Records),
        };
        limit.ok_or("expected a number of records, such as 10, or a share up to 100%, such as 0.5%")
    }
}

impl fmt::Display for MaxBad {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Records(most) => most.fmt(f),
            Self::Share(most) => write!(f, "{}%", most as f64 / PERCENT as f64),
        }
    }
}
