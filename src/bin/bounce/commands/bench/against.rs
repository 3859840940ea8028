//! Times `score` of this build and of another as whole processes, in turns.

use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use ellys_bounce::support::{excerpt, printable};

use super::checksum::Checksum;
use super::paired::{Comparison, looks};
use super::ratio::Verdict;
use super::saved::OtherBuild;
use super::statistics::Times;
use crate::console::exit::{Exit, shown};

pub(super) struct Builds {
    /// This build, and the other.
    programs: [PathBuf; 2],
    /// The flags of the timed runs, and those of the runs whose results are compared.
    timed_flags: Vec<String>,
    compared_flags: Vec<String>,
    /// The numbers of pairs after which it decides.
    looks: Vec<usize>,
    gate: Option<f64>,
}

impl Builds {
    pub fn new(
        other: &Path,
        flags: Vec<String>,
        runs: Option<NonZeroUsize>,
        gate: Option<f64>,
    ) -> Result<Self, Exit> {
        let ours = std::env::current_exe()
            .map_err(|cause| Exit::file("find", Path::new("bounce"), &cause))?;
        // Two releases may store the same values as different Parquet, so JSON is compared.
        let as_text = |flag: &String| match flag.to_lowercase().as_str() {
            "--to=parquet" => Some("--to=jsonl".into()),
            "--typed" => None,
            _ => Some(flag.clone()),
        };
        Ok(Self {
            programs: [ours, other.to_owned()],
            compared_flags: flags.iter().filter_map(as_text).collect(),
            timed_flags: flags,
            looks: looks(runs.map_or(0, NonZeroUsize::get), gate),
            gate,
        })
    }

    /// What is saved about the other build. It is an error if that cannot be started.
    pub fn other(&self) -> Result<OtherBuild, Exit> {
        let program = &self.programs[1];
        let said = Command::new(program).arg("--version").stdin(Stdio::null()).output();
        let said = said.map_err(|cause| Exit::file("start", program, &cause))?.stdout;
        let version = String::from_utf8_lossy(&said).lines().next().unwrap_or_default().into();
        Ok(OtherBuild { program: shown(program), version, fail_below: self.gate })
    }

    /// Times pairs of runs, and tells `on_progress` what share of the fewest pairs is done.
    pub fn compare(
        &self,
        inputs: &[PathBuf],
        threads: NonZeroUsize,
        on_progress: impl Fn(f64),
    ) -> Result<Comparison, Exit> {
        let score = |side: usize, flags: &[String]| {
            let mut command = Command::new(&self.programs[side]);
            command.args(["score", "-q", "-j", &threads.to_string()]);
            command.args(flags).arg("--").args(inputs);
            command
        };
        // This warms both up, too.
        let checksum = |side| run(score(side, &self.compared_flags).stdout(Stdio::piped()));
        if checksum(0)? != checksum(1)? {
            return Err(Exit::Check(format!(
                "{} gives other results than this build",
                shown(&self.programs[1])
            )));
        }
        let mut times = [Times::default(), Times::default()];
        loop {
            let pairs = times[0].0.len();
            for side in [pairs % 2, 1 - pairs % 2] {
                let started = Instant::now();
                run(score(side, &self.timed_flags).stdout(Stdio::null()))?;
                times[side].0.push(started.elapsed().as_secs_f64());
            }
            on_progress(((pairs + 1) as f64 / self.looks[0] as f64).min(1.0));
            if self.looks.contains(&(pairs + 1)) {
                let [ours, other] = times.clone();
                let comparison = Comparison::of(ours, other, self.gate);
                if comparison.ratio.verdict != Verdict::Undecided
                    || self.looks.last() == Some(&(pairs + 1))
                {
                    return Ok(comparison);
                }
            }
        }
    }
}

/// Returns the checksum of what the command writes, if that is piped.
fn run(command: &mut Command) -> Result<String, Exit> {
    let program = PathBuf::from(command.get_program());
    let mut checksum = Checksum::default();
    let outcome =
        command.stdin(Stdio::null()).stderr(Stdio::piped()).spawn().and_then(|mut child| {
            let results = child.stdout.take();
            std::thread::scope(|scope| {
                let checksum = &mut checksum;
                results.map(|mut results| scope.spawn(move || io::copy(&mut results, checksum)));
                child.wait_with_output()
            })
        });
    let ended = outcome.map_err(|cause| Exit::file("start", &program, &cause))?;
    // A mismatch under --check is a result like any other.
    let checks = command.get_args().any(|flag| flag == "--check" || flag == "--check=some");
    if ended.status.success() || checks && ended.status.code() == Some(1) {
        return Ok(checksum.to_hex());
    }
    let errors = String::from_utf8_lossy(&ended.stderr);
    let why = errors.lines().find(|line| line.starts_with("error"));
    let why = why.map_or_else(|| excerpt(errors.trim()), printable);
    Err(Exit::File(format!("{} failed ({}): {why}", shown(&program), ended.status)))
}
