//! A benchmark beside any baseline: the figures that every form of report shows, and the gate.

use ellys_bounce::support::{counted, excerpt, grouped};

use super::ratio::{Ratio, Verdict};
use super::saved::{OtherBuild, Saved, Timing, WorkloadIdentity};
use crate::console::exit::Exit;
use crate::console::units::{rate, size};
use crate::console::warn;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Column {
    Workload,
    Threads,
    Seconds,
    Sets,
    Tiles,
    Bytes,
    Spread,
    SpeedUp,
    /// The speed of the other build, and the pairs of runs.
    OtherSets,
    Pairs,
    Ratio,
}

impl Column {
    /// The others hold figures.
    pub fn holds_text(self) -> bool {
        matches!(self, Self::Workload | Self::Ratio)
    }
}

pub(super) const BUSY: &str =
    "was busy: runs on one thread got under 80% of a core, so the speeds are too low";

pub(super) const COMPRESSED: &str = "MB/s counts compressed bytes";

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
        if self.baseline.is_some() {
            Some("the baseline")
        } else if self.now.against.is_some() {
            Some("the other build")
        } else if self.now.each
            && (1..self.now.workloads.len()).any(|other| self.has_first_sets(other))
        {
            Some("the first")
        } else {
            None
        }
    }

    /// Whether a `workload` has the same sets as the first.
    fn has_first_sets(self, workload: usize) -> bool {
        let [first, other] =
            [0, workload].map(|index| &self.now.workloads[index].contents.sets_hash);
        first.is_some() && first == other
    }

    fn ratio(self, workload: usize, timing: &Timing) -> Option<Ratio> {
        let before = match (self.baseline, &timing.against) {
            (Some(baseline), _) => &baseline.workloads[workload],
            (None, Some(against)) => return Some(against.ratio),
            (None, None) if workload > 0 && self.has_first_sets(workload) => &self.now.workloads[0],
            (None, None) => return None,
        };
        Some(timing.seconds.speed_over(before.times(timing.threads)?, self.floor))
    }

    /// The workload and the timing of each row. Those that can be compared stand together.
    pub fn timings(self) -> Vec<(usize, &'a Timing)> {
        let mut timings = Vec::new();
        for (workload, measurement) in self.now.workloads.iter().enumerate() {
            timings.extend(measurement.timings.iter().map(|timing| (workload, timing)));
        }
        let together =
            if self.now.each { self.now.workloads.len() } else { self.now.lengths.len() };
        timings.sort_by_key(|(workload, timing)| (workload / together.max(1), timing.threads));
        timings
    }

    pub fn columns(self) -> Vec<Column> {
        use Column::*;
        let mut columns = vec![Workload, Threads, Seconds, Sets, Tiles, Bytes, Spread, SpeedUp];
        if self.now.against.is_some() {
            columns.extend([OtherSets, Pairs]);
        }
        if self.reference().is_some() {
            columns.push(Ratio);
        }
        columns
    }

    pub fn heading(self, column: Column) -> String {
        let name = match column {
            Column::Workload => "workload",
            Column::Threads => "threads",
            Column::Seconds => "seconds",
            Column::Sets => "sets/s",
            Column::Tiles => "tiles/s",
            Column::Bytes => "MB/s",
            Column::Spread => "spread",
            Column::SpeedUp => "speed-up",
            Column::OtherSets => "other sets/s",
            Column::Pairs => "pairs",
            Column::Ratio => return format!("over {}", self.reference().unwrap_or_default()),
        };
        name.into()
    }

    pub fn cell(self, (workload, timing): (usize, &Timing), column: Column) -> String {
        let now = &self.now.workloads[workload];
        let seconds = timing.shown_seconds().median();
        let per_second = |count: u64| count as f64 / seconds;
        match (column, &timing.against) {
            (Column::Workload, _) => now.title(),
            (Column::Threads, _) => timing.threads.to_string(),
            (Column::Seconds, _) => format!("{seconds:.3}"),
            (Column::Sets, _) => rate(per_second(now.contents.sets)),
            (Column::Tiles, _) => rate(per_second(now.contents.tiles)),
            (Column::Bytes, _) => grouped((per_second(now.contents.bytes) / 1e6).round() as u64),
            (Column::Spread, _) => format!("±{:.0}%", 100.0 * timing.shown_seconds().spread()),
            (Column::SpeedUp, _) => match now.timings.iter().find(|one| one.threads.get() == 1) {
                Some(one) => format!("{:.2}x", one.shown_seconds().median() / seconds),
                None => "n/a".into(),
            },
            (Column::OtherSets, Some(against)) => {
                rate(now.contents.sets as f64 / against.other_seconds.median())
            }
            (Column::Pairs, Some(against)) => against.seconds.0.len().to_string(),
            (Column::OtherSets | Column::Pairs, None) => String::new(),
            (Column::Ratio, _) => {
                self.ratio(workload, timing).map(|ratio| ratio.to_string()).unwrap_or_default()
            }
        }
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
        let mut method = format!("checksum {}", excerpt(checksum));
        if self.now.against.is_none() {
            method +=
                &format!(", median of {}", counted(now.timings[0].seconds.0.len() as u64, "run"));
        }
        let mut lines = vec![
            format!("{}: {}, {}", now.title(), size(bytes as f64), counted(sets, "set")),
            method,
        ];
        if now.compressed {
            lines.push(COMPRESSED.into());
        }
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
