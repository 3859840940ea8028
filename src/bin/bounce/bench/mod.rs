//! `bounce bench`.

mod machine;
mod measure;
mod saved;
mod statistics;
mod subjects;
mod table;

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use crate::console::warn;
use crate::exit::Exit;
use crate::files::{self, Destination};
use crate::flags::InputFlags;
use crate::units::parse_size;
use ellys_bounce::{Error, ReadOptions};
use machine::{Machine, available_cores};
use measure::Plan;
use saved::{Measurement, Saved};
use subjects::Subject;

/// Measure how fast `score` runs, on a file or on built-in workloads.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The file to score [default: long and short sets, as CSV and as JSONL]
    file: Option<PathBuf>,
    /// Thread counts [default: 1, doubling up to all cores]
    #[arg(short = 'j', long, value_name = "N,...", value_delimiter = ',')]
    threads: Vec<NonZeroUsize>,
    /// Timed runs after a warm-up [default: 7, or as few as 3 if they are slow]
    #[arg(long, value_name = "N")]
    runs: Option<NonZeroUsize>,
    /// The size of each built-in workload
    #[arg(long, default_value = "128MB", value_parser = parse_size, conflicts_with = "file")]
    size: u64,
    /// Save everything here, with each run's time
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Show each figure as a ratio to the one saved in this file
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Exit 1 if an end-to-end ratio to the baseline is below R
    #[arg(long, value_name = "R", requires = "baseline", value_parser = parse_ratio)]
    fail_below: Option<f64>,
    #[command(flatten)]
    input: InputFlags,
}

const EXAMPLES: &str = "\
Examples:
  bounce bench --size 2MB --json before.json
  bounce bench --size 2MB --baseline before.json
  bounce generate -o sets.csv && bounce bench sets.csv -j 1,2 --runs 3";

fn parse_ratio(text: &str) -> Result<f64, &'static str> {
    let ratio = text.parse().ok().filter(|ratio: &f64| ratio.is_finite() && *ratio > 0.0);
    ratio.ok_or("expected a ratio above 0, such as 0.9")
}

pub(super) fn run(args: Args) -> Result<(), Exit> {
    let stdout = Path::new("-");
    let inputs: Vec<&Path> = args.file.iter().chain(&args.baseline).map(PathBuf::as_path).collect();
    let outputs = [("the table", Some(stdout)), ("--json", args.json.as_deref())];
    files::refuse_clashes(&inputs, &outputs)?;
    let subjects = Subject::choose(args.file.as_deref(), args.size)?;
    let read: ReadOptions = args.input.into();
    let plan = Plan::new(thread_counts(args.threads), args.runs, read, subjects.len());

    let mut saved = Saved::new(Machine::this_one()?);
    let baseline = args.baseline.as_deref().map(Saved::load).transpose()?;
    if let Some(baseline) = &baseline {
        baseline.check_comparable(subjects.len(), &plan.threads)?;
        if baseline.machine != saved.machine {
            warn(format_args!("the baseline is from a different machine: {}", baseline.machine));
        }
    }
    let json = args.json.as_deref().map(Destination::create).transpose()?;
    let mut out = Destination::create(stdout)?;
    let mut print = |text: String| out.write_all(text.as_bytes()).map_err(Error::Write);

    print(table::heading(&saved.machine))?;
    for (index, subject) in subjects.iter().enumerate() {
        let before = baseline.as_ref().map(|baseline| &baseline.workloads[index]);
        let measurement = plan.measure(subject, before)?;
        print(table::workload(&measurement, before))?;
        saved.workloads.push(measurement);
    }
    saved.peak_memory = machine::peak_memory();
    print(table::footing(&saved, baseline.as_ref()))?;
    json.map_or(Ok(()), |file| file.save(&saved.to_json()))?;
    match baseline.zip(args.fail_below) {
        Some((baseline, floor)) => require_ratio(&saved.workloads, &baseline.workloads, floor),
        None => Ok(()),
    }
}

fn thread_counts(mut chosen: Vec<NonZeroUsize>) -> Vec<NonZeroUsize> {
    if chosen.is_empty() {
        let cores = available_cores();
        let doubling = (0..=cores.ilog2()).filter_map(|power| NonZeroUsize::new(1 << power));
        chosen.extend(doubling.chain([cores]));
    }
    chosen.sort_unstable();
    chosen.dedup();
    chosen
}

fn require_ratio(now: &[Measurement], before: &[Measurement], floor: f64) -> Result<(), Exit> {
    let mut slow = Vec::new();
    for (now, before) in now.iter().zip(before) {
        for timing in &now.timings {
            let ratio = before.times(timing.threads).map(|times| timing.seconds.speed_over(times));
            if let Some(ratio) = ratio.filter(|ratio| ratio.value < floor) {
                slow.push(format!("{} at -j {} is {ratio}", now.name, timing.threads));
            }
        }
    }
    if slow.is_empty() {
        return Ok(());
    }
    Err(Exit::Check(format!("below {floor} of the baseline's speed: {}", slow.join("; "))))
}
