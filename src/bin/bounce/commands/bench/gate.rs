//! What `--fail-below` makes of a finished benchmark.

use super::paired::Verdict;
use super::saved::Saved;
use crate::console::exit::Exit;
use crate::console::warn;

pub(super) fn over_baseline(now: &Saved, baseline: &Saved, floor: f64) -> Result<(), Exit> {
    let mut slow = Vec::new();
    for (now, before) in now.workloads.iter().zip(&baseline.workloads) {
        for timing in &now.timings {
            if let Some(ratio) = timing.speed_over(before).filter(|ratio| ratio.value < floor) {
                slow.push(format!("{} at -j {} is {ratio}", now.title(), timing.threads));
            }
        }
    }
    refuse(&slow, floor, "the baseline")
}

pub(super) fn over_other_build(now: &Saved, floor: f64) -> Result<(), Exit> {
    let mut slow = Vec::new();
    for now in &now.workloads {
        for timing in &now.timings {
            let Some(comparison) = &timing.against else { continue };
            let row = format!("{} at -j {}", now.title(), timing.threads);
            let pairs = comparison.seconds.0.len();
            match comparison.verdict {
                Verdict::Fails => slow.push(format!("{row} is {comparison}")),
                Verdict::Undecided => warn(format_args!(
                    "{pairs} pairs of runs cannot tell whether {row} is below {floor}"
                )),
                _ => {}
            }
        }
    }
    refuse(&slow, floor, "the other build")
}

fn refuse(slow: &[String], floor: f64, reference: &str) -> Result<(), Exit> {
    if slow.is_empty() {
        return Ok(());
    }
    Err(Exit::Check(format!("below {floor} of {reference}'s speed: {}", slow.join("; "))))
}
