//! A benchmark's figures, as `--json` saves them. Every later release must open what this writes.

use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;
use std::{fmt, fs};

use serde::{Deserialize, Serialize};

use super::machine::Machine;
use super::statistics::Times;
use crate::exit::{Exit, shown};
use ellys_bounce::bench_support::Probe;
use ellys_bounce::text::{counted, excerpt, printable};

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Saved {
    format_version: u32,
    bounce_version: String,
    pub machine: Machine,
    /// In bytes, where the system tells.
    pub peak_memory: Option<u64>,
    pub workloads: Vec<Measurement>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Measurement {
    pub name: String,
    #[serde(flatten)]
    pub contents: Contents,
    /// End to end, fewest threads first.
    pub timings: Vec<Timing>,
    pub passes: Passes,
    /// Release 0.1.0 did not save this.
    pub work: Option<Work>,
}

/// How a run on one thread went about its work.
#[derive(Serialize, Deserialize)]
pub(super) struct Work {
    /// The records that took the general path, and the place of the first.
    pub slow_sets: u64,
    pub first_slow: Option<(String, u64)>,
    /// The share of the time that more threads could not divide.
    pub serial_share: f64,
}

impl Work {
    pub fn of(probe: &Probe, time: Duration) -> Self {
        Self {
            slow_sets: probe.slow_records,
            first_slow: probe
                .first_slow
                .as_ref()
                .and_then(|first| Some((first.file.clone(), first.line?))),
            serial_share: (probe.emitting + probe.reading).div_duration_f64(time).min(1.0),
        }
    }
}

/// What tells one workload from another, whatever its file is called.
#[derive(Serialize, Deserialize, PartialEq)]
pub(super) struct Contents {
    pub bytes: u64,
    pub sets: u64,
    pub tiles: u64,
    pub checksum: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Timing {
    pub threads: NonZeroUsize,
    pub seconds: Times,
}

/// Runs that stop after each stage, on the fewest threads.
#[derive(Serialize, Deserialize, Default)]
pub(super) struct Passes {
    pub read: Times,
    pub parse: Times,
    pub solve: Times,
}

impl Saved {
    pub fn new(machine: Machine) -> Self {
        let bounce_version = env!("CARGO_PKG_VERSION").into();
        Self {
            format_version: FORMAT_VERSION,
            bounce_version,
            machine,
            peak_memory: None,
            workloads: Vec::new(),
        }
    }

    pub fn to_json(&self) -> Vec<u8> {
        let json =
            serde_json::to_string_pretty(self).expect("numbers and strings always serialise");
        (json + "\n").into_bytes()
    }

    pub fn load(path: &Path) -> Result<Self, Exit> {
        #[derive(Deserialize)]
        struct Version {
            format_version: u32,
        }
        let json = fs::read(path).map_err(|cause| Exit::file("read", path, &cause))?;
        let json = json.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&json);
        let bad = |why: String| Exit::Input(format!("{}: {}", shown(path), printable(&why)));
        let not_ours = |error| bad(format!("this is not a benchmark saved by --json ({error})"));
        let Version { format_version } = serde_json::from_slice(json).map_err(not_ours)?;
        if format_version != FORMAT_VERSION {
            return Err(bad(format!(
                "this release reads format version {FORMAT_VERSION}, not {format_version}; upgrade bounce"
            )));
        }
        let saved: Self = serde_json::from_slice(json).map_err(not_ours)?;
        if !saved.workloads.iter().all(Measurement::has_times) {
            return Err(bad("a workload's times are missing, or not above zero".into()));
        }
        Ok(saved)
    }

    /// Refuses, before any measuring, a baseline that could give no ratio.
    pub fn check_comparable(&self, workloads: usize, threads: &[NonZeroUsize]) -> Result<(), Exit> {
        if self.workloads.len() != workloads {
            return Err(Exit::Usage("the baseline measured a different workload; use the same file, or none if it had none".into()));
        }
        let shares_a_count =
            |workload: &Measurement| threads.iter().any(|&count| workload.times(count).is_some());
        if !self.workloads.iter().all(shares_a_count) {
            return Err(Exit::Usage(
                "the baseline has none of these thread counts; pass its own with -j".into(),
            ));
        }
        Ok(())
    }
}

impl Measurement {
    pub fn times(&self, threads: NonZeroUsize) -> Option<&Times> {
        self.timings.iter().find(|timing| timing.threads == threads).map(|timing| &timing.seconds)
    }

    /// What each stage adds to the pass before it, run by run.
    pub fn stages(&self) -> [(&'static str, Times); 4] {
        let Passes { read, parse, solve } = &self.passes;
        let write = self.timings[0].seconds.less(solve);
        [
            ("read", read.clone()),
            ("parse", parse.less(read)),
            ("solve", solve.less(parse)),
            ("write", write),
        ]
    }

    fn has_times(&self) -> bool {
        let Passes { read, parse, solve } = &self.passes;
        let mut all = self.timings.iter().map(|timing| &timing.seconds).chain([read, parse, solve]);
        !self.timings.is_empty()
            && all.all(|Times(times)| !times.is_empty() && times.iter().all(|&time| time > 0.0))
    }
}

impl fmt::Display for Contents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (bytes, sets) = (counted(self.bytes, "byte"), counted(self.sets, "set"));
        write!(f, "{bytes}, {sets}, checksum {}", excerpt(&self.checksum))
    }
}
