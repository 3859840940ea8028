//! A benchmark's figures, as `--json` saves them. Every later release must open what this writes.

use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Duration;

use ellys_bounce::Remark;
use ellys_bounce::support::{Probe, counted, excerpt, printable};
use encoding_rs_io::DecodeReaderBytes;
use serde::{Deserialize, Serialize};

use super::machine::Machine;
use super::paired::Comparison;
use super::statistics::Times;
use crate::console::exit::{Exit, shown};
use crate::console::warn;
use crate::flags::is_standard;

const FORMAT_VERSION: u32 = 1;
/// A file that does not name its version this early is something else, and may be huge.
const VERSION_WITHIN: u64 = 1 << 20;

#[derive(Serialize, Deserialize)]
pub(super) struct Saved {
    format_version: u32,
    bounce_version: String,
    pub machine: Machine,
    /// In bytes, where the system tells.
    pub peak_memory: Option<u64>,
    /// The flags that changed the work. Releases before 0.3.0 did not save them.
    pub flags: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<OtherBuild>,
    /// The lengths that `--length` named. Each has a workload in each built-in format.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lengths: Vec<RangeInclusive<u32>>,
    /// Each named path is a workload of its own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub each: bool,
    pub workloads: Vec<Measurement>,
}

/// The build that `--against` named.
#[derive(Serialize, Deserialize)]
pub(super) struct OtherBuild {
    pub program: String,
    pub version: String,
    pub fail_below: Option<f64>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Measurement {
    pub name: String,
    #[serde(flatten)]
    pub contents: WorkloadIdentity,
    /// End to end, fewest threads first.
    pub timings: Vec<Timing>,
    pub passes: Passes,
    /// Release 0.1.0 did not save this.
    pub work: Option<RunProfile>,
    /// The runs on one thread got too little of a core.
    #[serde(default)]
    pub busy: bool,
    /// Its bytes are counted as they are stored, which is compressed.
    #[serde(default)]
    pub compressed: bool,
}

/// How a run on one thread went about its work.
#[derive(Serialize, Deserialize)]
pub(super) struct RunProfile {
    /// The records that took the general path, and the place of the first.
    pub slow_sets: u64,
    pub first_slow: Option<(String, u64)>,
    /// The share of the time that more threads could not divide.
    pub serial_share: f64,
}

impl RunProfile {
    pub fn of(probe: &Probe, time: Duration) -> Self {
        let place = |first: &Remark| Some((first.file.clone(), first.line?));
        Self {
            slow_sets: probe.slow_records,
            first_slow: probe.first_slow.as_ref().and_then(place),
            serial_share: (probe.emitting + probe.reading).div_duration_f64(time).min(1.0),
        }
    }
}

/// What tells one workload from another, whatever its file is called.
#[derive(Serialize, Deserialize)]
pub(super) struct WorkloadIdentity {
    pub bytes: u64,
    pub sets: u64,
    pub tiles: u64,
    /// Hash of the results.
    pub checksum: String,
    /// Hash of the tiles alone. Releases before 0.5.0 did not save it.
    pub sets_hash: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Timing {
    pub threads: NonZeroUsize,
    pub seconds: Times,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<Comparison>,
}

impl Timing {
    /// The times that a report shows. Beside another build's, they are those of whole processes.
    pub fn shown_seconds(&self) -> &Times {
        self.against.as_ref().map_or(&self.seconds, |against| &against.seconds)
    }
}

/// Runs that stop after each stage, on the fewest threads.
#[derive(Serialize, Deserialize, Default)]
pub(super) struct Passes {
    pub read: Times,
    pub parse: Times,
    pub solve: Times,
}

impl Saved {
    pub fn new(machine: Machine, flags: Vec<String>, against: Option<OtherBuild>) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            bounce_version: env!("CARGO_PKG_VERSION").into(),
            machine,
            peak_memory: None,
            flags: Some(flags),
            against,
            lengths: Vec::new(),
            each: false,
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
        let bad = |why: String| Exit::Input(format!("{}: {}", shown(path), printable(&why)));
        let not_ours = |error: serde_json::Error| match error.is_io() {
            true => Exit::file("read", path, &error.into()),
            false => bad(format!("this is not a benchmark saved by --json ({error})")),
        };
        let json = read_json(path).map_err(not_ours)?;
        let Version { format_version } = Version::deserialize(&json).map_err(not_ours)?;
        if format_version != FORMAT_VERSION {
            return Err(bad(format!(
                "this release reads format version {FORMAT_VERSION}, not {format_version}; upgrade bounce"
            )));
        }
        let saved = Self::deserialize(&json).map_err(not_ours)?;
        if saved.workloads.is_empty() || !saved.workloads.iter().all(Measurement::has_times) {
            return Err(bad("a workload's times are missing, or not above zero".into()));
        }
        Ok(saved)
    }

    /// The release and the machine.
    pub fn setting(&self) -> String {
        format!("bounce {} on {}", excerpt(&self.bounce_version), self.machine)
    }

    pub fn thread_counts(&self) -> Vec<NonZeroUsize> {
        self.workloads[0].timings.iter().map(|timing| timing.threads).collect()
    }

    /// Whether all the workloads are shown in one table.
    pub fn has_one_table(&self) -> bool {
        self.each || !self.lengths.is_empty()
    }

    pub fn is_busy(&self) -> bool {
        self.workloads.iter().any(|workload| workload.busy)
    }

    /// The flags, printable.
    pub fn shown_flags(&self) -> Option<String> {
        let flags = self.flags.as_ref().filter(|flags| !flags.is_empty())?;
        Some(printable(&flags.join(" ")))
    }

    pub fn has_flags_of(&self, other: &Self) -> bool {
        // Earlier releases took --skip-bad, but no other such flag.
        let are_known = self.flags.is_some() && other.flags.is_some();
        let [ours, theirs] = [self, other].map(|saved| {
            saved.flags.iter().flatten().filter(|flag| are_known || *flag != "--skip-bad")
        });
        ours.eq(theirs)
    }

    /// Refuses to be the baseline of other flags, for a gate or if the sets cannot be compared.
    fn check_flags(&self, now: &Self, has_gate: bool) -> Result<(), Exit> {
        let mut all = self.workloads.iter().chain(&now.workloads);
        let knows_sets = all.all(|workload| workload.contents.sets_hash.is_some());
        if self.has_flags_of(now) || knows_sets && !has_gate {
            return Ok(());
        }
        let [before, after] =
            [self, now].map(|saved| saved.shown_flags().unwrap_or("no flags".into()));
        let or_else = if knows_sets { ", or drop --fail-below" } else { "" };
        Err(Exit::Usage(format!(
            "the baseline was measured with {before}, and this with {after}; use the same flags{or_else}"
        )))
    }

    /// Refuses, before any measuring, a baseline that could give no ratio.
    pub fn check_comparable(
        &self,
        now: &Self,
        workloads: usize,
        threads: &[NonZeroUsize],
        has_gate: bool,
    ) -> Result<(), Exit> {
        self.check_flags(now, has_gate)?;
        if self.workloads.len() != workloads {
            let advice = "use the same file, or none if it had none";
            return Err(Exit::Usage(format!(
                "the baseline measured a different workload; {advice}"
            )));
        }
        let shares_a_count =
            |workload: &Measurement| threads.iter().any(|&count| workload.times(count).is_some());
        if !self.workloads.iter().all(shares_a_count) {
            let advice = "measure with the same counts, which is the default without -j";
            return Err(Exit::Usage(format!(
                "the baseline has none of these thread counts; {advice}"
            )));
        }
        if self.machine != now.machine {
            warn(format_args!("the baseline is from a different machine: {}", self.machine));
        }
        Ok(())
    }
}

fn read_json(path: &Path) -> serde_json::Result<serde_json::Value> {
    let file: Box<dyn Read> = match is_standard(path) {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(path).map_err(serde_json::Error::io)?),
    };
    let mut text = DecodeReaderBytes::new(file);
    let mut start = Vec::new();
    text.by_ref().take(VERSION_WITHIN).read_to_end(&mut start).map_err(serde_json::Error::io)?;
    if memchr::memmem::find(&start, b"\"format_version\"").is_none() {
        return Err(serde::de::Error::missing_field("format_version"));
    }
    serde_json::from_reader(BufReader::new(start.as_slice().chain(text)))
}

impl Measurement {
    /// A saved file's name for it could hold anything.
    pub fn title(&self) -> String {
        excerpt(&self.name)
    }

    /// Refuses to be the baseline of other sets, or for a gate, of the same sets in another form.
    pub fn check_contents(&self, now: &WorkloadIdentity, has_gate: bool) -> Result<(), Exit> {
        let before = &self.contents;
        let is_same_work = (before.bytes, before.sets, before.tiles, &before.checksum)
            == (now.bytes, now.sets, now.tiles, &now.checksum);
        let hashes = before.sets_hash.as_ref().zip(now.sets_hash.as_ref());
        let way_out = match hashes.map_or(is_same_work, |(before, now)| before == now) {
            true if is_same_work || !has_gate => return Ok(()),
            true => {
                "the sets are the same, so use the same format and compression, or drop --fail-below"
            }
            false => "use the same sets, or the same --size and --length",
        };
        Err(Exit::Usage(format!(
            "the baseline measured a different workload ({before}), and this is {now}; {way_out}"
        )))
    }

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

impl fmt::Display for WorkloadIdentity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = counted(self.bytes, "byte");
        let sets = counted(self.sets, "set");
        write!(f, "{bytes}, {sets}, checksum {}", excerpt(&self.checksum))
    }
}
