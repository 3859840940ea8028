//! A benchmark beside any baseline: the figures that every form of report shows, and the gate.

use std::num::NonZeroUsize;

use ellys_bounce::support::{counted, excerpt, grouped};

use super::ratio::{Ratio, Verdict};
use super::saved::{OtherBuild, Saved, Timing, WorkloadIdentity};
use crate::console::exit::Exit;
use crate::console::units::{rate, size};
use crate::console::warn;

/// The columns of a row, before that of any ratio.
const COLUMNS: [&str; 7] =
    ["workload", "threads", "sets/s", "tiles/s", "MB/s", "spread", "speed-up"];

/// Whether a column holds text, as the workload's and the ratio's do. The others hold figures.
pub(super) fn holds_text(column: usize) -> bool {
    column == 0 || column == COLUMNS.len()
}

pub(super) const BUSY: &str =
    "was busy: runs on one thread got under 80% of a core, so the speeds are too low";

#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub now: &'a Saved,
    /// A baseline has as many workloads, of the same sets.
    pub baseline: Option<&'a Saved>,
    /// The ratio that `--fail-below` asks for.
    pub floor: Option<f64>,
}

impl<'a> View<'a> {
    /// What the speeds are compared with, if anything.
    pub fn reference(self) -> Option<&'static str> {
        let other_build = self.now.against.as_ref().map(|_| "the other build");
        self.baseline.map(|_| "the baseline").or(other_build)
    }

    fn ratio(self, workload: usize, timing: &Timing) -> Option<Ratio> {
        let Some(baseline) = self.baseline else { return Some(timing.against.as_ref()?.ratio) };
        let before = baseline.workloads[workload].times(timing.threads)?;
        Some(timing.seconds.speed_over(before, self.floor))
    }

    /// The workload and the timing of each row. Lengths that can be compared stand together.
    pub fn timings(self) -> Vec<(usize, &'a Timing)> {
        let mut timings = Vec::new();
        for (workload, measurement) in self.now.workloads.iter().enumerate() {
            timings.extend(measurement.timings.iter().map(|timing| (workload, timing)));
        }
        let lengths = self.now.lengths.len().max(1);
        timings.sort_by_key(|(workload, timing)| (workload / lengths, timing.threads));
        timings
    }

    pub fn header(self) -> Vec<String> {
        let ratio = self.reference().map(|reference| format!("over {reference}"));
        COLUMNS.map(String::from).into_iter().chain(ratio).collect()
    }

    /// One cell for each of the [`Self::header`].
    pub fn row(self, (workload, timing): (usize, &Timing)) -> Vec<String> {
        let now = &self.now.workloads[workload];
        let per_second = |count: u64| count as f64 / timing.seconds.median();
        let speed_up =
            now.times(NonZeroUsize::MIN).map(|one| one.median() / timing.seconds.median());
        let mut cells = vec![
            now.title(),
            timing.threads.to_string(),
            rate(per_second(now.contents.sets)),
            rate(per_second(now.contents.tiles)),
            grouped((per_second(now.contents.bytes) / 1e6).round() as u64),
            format!("±{:.0}%", 100.0 * timing.seconds.spread()),
            speed_up.map_or("n/a".into(), |speed_up| format!("{speed_up:.2}x")),
        ];
        let ratio = self.ratio(workload, timing).map(|ratio| ratio.to_string());
        cells.extend(self.reference().map(|_| ratio.unwrap_or_default()));
        cells
    }

    /// Lines about the whole: the flags, and how what it is compared with differs.
    pub fn settings(self) -> impl Iterator<Item = String> {
        let other_flags = self.baseline.filter(|baseline| !baseline.has_flags_of(self.now));
        let other_build = |OtherBuild { program, version, fail_below }: &OtherBuild| {
            let gate =
                fail_below.map(|floor| format!(", to fail below {floor}")).unwrap_or_default();
            format!("against: {}, {}{gate}", excerpt(program), excerpt(version))
        };
        let lines = [
            self.now.shown_flags().map(|flags| format!("flags: {flags}")),
            other_flags.map(|saved| {
                format!("the baseline's flags: {}", saved.shown_flags().unwrap_or("none".into()))
            }),
            self.now.against.as_ref().map(other_build),
        ];
        lines.into_iter().flatten()
    }

    /// Lines about one workload: what it is, how it was timed, and the baseline's if that differs.
    pub fn about(self, workload: usize) -> Vec<String> {
        let now = &self.now.workloads[workload];
        let WorkloadIdentity { bytes, sets, ref checksum, .. } = now.contents;
        let runs = counted(now.timings[0].seconds.0.len() as u64, "run");
        let mut lines = vec![
            format!("{}: {}, {}", now.title(), size(bytes as f64), counted(sets, "set")),
            format!("checksum {}, median of {runs}", excerpt(checksum)),
        ];
        let before = self.baseline.map(|baseline| &baseline.workloads[workload]);
        if let Some(before) = before.filter(|before| before.contents.bytes != bytes) {
            let size = size(before.contents.bytes as f64);
            lines.push(format!("the baseline read these sets as {}, {size}", before.title()));
        }
        lines
    }

    /// What `--fail-below` makes of the ratios.
    pub fn apply_gate(self) -> Result<(), Exit> {
        let Some((floor, reference)) = self.floor.zip(self.reference()) else { return Ok(()) };
        let mut slow = Vec::new();
        for (workload, timing) in self.timings() {
            let Some(ratio) = self.ratio(workload, timing) else { continue };
            let row = format!("{} at -j {}", self.now.workloads[workload].title(), timing.threads);
            match ratio.verdict {
                Verdict::Fails => slow.push(format!("{row} is {ratio}")),
                Verdict::Undecided => {
                    warn(format_args!("the runs cannot tell whether {row} is below {floor}"))
                }
                _ => {}
            }
        }
        if slow.is_empty() {
            return Ok(());
        }
        Err(Exit::Check(format!("below {floor} of {reference}'s speed: {}", slow.join("; "))))
    }
}
