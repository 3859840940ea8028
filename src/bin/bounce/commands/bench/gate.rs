//! What `--fail-below` makes of a finished benchmark.

use super::saved::{Measurement, Saved, Timing};
use super::verdict::Verdict;
use crate::console::exit::Exit;
use crate::console::warn;

/// Without a `baseline`, it judges the comparison with the other build.
pub(super) fn judge(now: &Saved, baseline: Option<&Saved>, floor: f64) -> Result<(), Exit> {
    let mut slow = Vec::new();
    for (now, before) in now.beside(baseline) {
        for timing in &now.timings {
            let row = format!("{} at -j {}", now.title(), timing.threads);
            match compare(timing, before, floor) {
                Some((Verdict::Fails, ratio)) => slow.push(format!("{row} is {ratio}")),
                Some((Verdict::Undecided, _)) => {
                    warn(format_args!("the runs cannot tell whether {row} is below {floor}"))
                }
                _ => {}
            }
        }
    }
    if slow.is_empty() {
        return Ok(());
    }
    let reference = if baseline.is_some() { "the baseline" } else { "the other build" };
    Err(Exit::Check(format!("below {floor} of {reference}'s speed: {}", slow.join("; "))))
}

/// The verdict, and the ratio in words.
fn compare(timing: &Timing, before: Option<&Measurement>, floor: f64) -> Option<(Verdict, String)> {
    match before {
        Some(before) => {
            timing.speed_over(before).map(|ratio| (ratio.verdict(Some(floor)), ratio.to_string()))
        }
        None => timing.against.as_ref().map(|pairs| (pairs.verdict, pairs.to_string())),
    }
}
