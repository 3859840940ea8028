//! `bounce bench`.

mod machine;
mod markdown;
mod measure;
mod saved;
mod statistics;
mod subjects;
mod table;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use crate::console::warn;
use crate::data_set::DataSet;
use crate::exit::Exit;
use crate::files::{self, Destination, is_standard};
use crate::flags::{InputFlags, available_cores};
use crate::units::parse_size;
use ellys_bounce::{Error, ScoreOptions};
use machine::Machine;
use measure::Plan;
use saved::{Measurement, Saved};
use subjects::Subject;

/// Measure how fast `score` runs, on your data or on built-in workloads.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The file or folder to score [default: long and short sets, as CSV and as JSONL]
    file: Option<PathBuf>,
    /// The thread counts to try [default: the baseline's, or 1, 2, 4 and so on up to all cores]
    #[arg(short = 'j', long, value_name = "N,...", value_delimiter = ',')]
    threads: Vec<NonZeroUsize>,
    /// How many runs to time after a warm-up [default: 7, or as few as 3 if they are slow]
    #[arg(long, value_name = "N")]
    runs: Option<NonZeroUsize>,
    /// The size of each built-in workload [default: the baseline's, or 128MB]
    #[arg(long, value_parser = parse_size, conflicts_with = "file")]
    size: Option<u64>,
    /// Go on past bad records
    #[arg(long)]
    skip_bad: bool,
    /// Save the benchmark here, with the time of each run; - is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the table here as Markdown; - is standard output
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Show a benchmark that --json saved, instead of running one
    #[arg(long, value_name = "FILE", conflicts_with_all = ["file", "threads", "runs", "size", "skip_bad", "InputFlags"])]
    load: Option<PathBuf>,
    /// Compare with a benchmark that --json saved
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Exit with 1 if any speed is less than R times the baseline's
    #[arg(long, value_name = "R", requires = "baseline", value_parser = parse_ratio)]
    fail_below: Option<f64>,
    #[command(flatten)]
    input: InputFlags,
}

const EXAMPLES: &str = "\
Examples:
  bounce bench --size 2MB --json before.json
  bounce bench --baseline before.json --json after.json
  bounce bench --load after.json --baseline before.json --markdown -
  bounce generate -o sets.csv && bounce bench sets.csv -j 1,2 --runs 3";

fn parse_ratio(text: &str) -> Result<f64, &'static str> {
    let ratio = text.parse().ok().filter(|ratio: &f64| ratio.is_finite() && *ratio > 0.0);
    ratio.ok_or("expected a ratio above 0, such as 0.9")
}

pub(super) fn run(args: Args) -> Result<(), Exit> {
    let data = DataSet::of(args.file.as_slice())?;
    let mut screen = screen_for_table(&args, &data)?;
    let mut show = |text: String| {
        ignoring_closed_pipe(
            screen.write_all(text.as_bytes()).map_err(|cause| Error::Write(cause).into()),
        )
    };
    let baseline = args.baseline.as_deref().map(Saved::load).transpose()?;
    let json_file = args.json.as_deref().map(Destination::create).transpose()?;
    let markdown_file = args.markdown.as_deref().map(Destination::create).transpose()?;
    let (baseline, floor) = (baseline.as_ref(), args.fail_below);

    let now = match &args.load {
        Some(path) => load(path, baseline, &mut show)?,
        None => measure(args, &data, baseline, &mut show)?,
    };
    show(table::footing(&now, baseline))?;
    if let Some(file) = json_file {
        ignoring_closed_pipe(file.save(&now.to_json()))?;
    }
    if let Some(file) = markdown_file {
        ignoring_closed_pipe(file.save(markdown::report(&now, baseline).as_bytes()))?;
    }
    match baseline.zip(floor) {
        Some((baseline, floor)) => require_ratio(&now.workloads, &baseline.workloads, floor),
        None => Ok(()),
    }
}

/// Standard output, unless a report goes there. It first refuses files that clash.
fn screen_for_table(args: &Args, data: &DataSet) -> Result<Box<dyn Write>, Exit> {
    let (json, markdown) = (args.json.as_deref(), args.markdown.as_deref());
    let stdout =
        Some(Path::new("-")).filter(|_| !json.into_iter().chain(markdown).any(is_standard));
    let outputs = [("the table", stdout), ("--json", json), ("--markdown", markdown)];
    let saved: Vec<_> = args.load.iter().chain(&args.baseline).map(PathBuf::as_path).collect();
    files::refuse_clashes(&saved, &outputs)?;
    data.refuse_clashes(&outputs)?;
    Ok(match stdout {
        Some(stdout) => Box::new(Destination::create(stdout)?),
        None => Box::new(io::stderr()),
    })
}

/// A reader that has seen enough must change neither what is saved nor the verdict.
fn ignoring_closed_pipe(outcome: Result<(), Exit>) -> Result<(), Exit> {
    match outcome {
        Err(Exit::ClosedPipe) => Ok(()),
        outcome => outcome,
    }
}

fn load(
    path: &Path,
    baseline: Option<&Saved>,
    mut show: impl FnMut(String) -> Result<(), Exit>,
) -> Result<Saved, Exit> {
    let saved = Saved::load(path)?;
    if let Some(baseline) = baseline {
        baseline.check_comparable(saved.workloads.len(), &saved.thread_counts())?;
        for (now, before) in saved.workloads.iter().zip(&baseline.workloads) {
            before.check_contents(&now.contents)?;
        }
        warn_of_other_machine(&saved, baseline);
    }
    show(table::heading(&saved.machine))?;
    for (now, before) in saved.beside(baseline) {
        show(table::workload(now, before))?;
    }
    Ok(saved)
}

fn measure(
    args: Args,
    data: &DataSet,
    baseline: Option<&Saved>,
    mut show: impl FnMut(String) -> Result<(), Exit>,
) -> Result<Saved, Exit> {
    let subjects = match &args.file {
        Some(path) => vec![Subject::of(path, data)?],
        None => Subject::built_in(args.size, baseline),
    };
    let mut options = ScoreOptions::default();
    (options.read, options.skip_bad) = (args.input.into(), args.skip_bad);
    let plan = Plan::new(thread_counts(args.threads, baseline), args.runs, options, subjects.len());
    let mut saved = Saved::new(Machine::this_one()?);
    if let Some(baseline) = baseline {
        baseline.check_comparable(subjects.len(), &plan.threads)?;
        warn_of_other_machine(&saved, baseline);
    }
    show(table::heading(&saved.machine))?;
    for (index, subject) in subjects.iter().enumerate() {
        let before = baseline.map(|baseline| &baseline.workloads[index]);
        let measurement = plan.measure(&subject.prepare()?, before)?;
        show(table::workload(&measurement, before))?;
        saved.workloads.push(measurement);
    }
    saved.peak_memory = machine::peak_memory();
    Ok(saved)
}

fn warn_of_other_machine(now: &Saved, baseline: &Saved) {
    if baseline.machine != now.machine {
        warn(format_args!("the baseline is from a different machine: {}", baseline.machine));
    }
}

fn thread_counts(mut chosen: Vec<NonZeroUsize>, baseline: Option<&Saved>) -> Vec<NonZeroUsize> {
    if chosen.is_empty() {
        let cores = available_cores();
        let doubling = (0..=cores.ilog2()).filter_map(|power| NonZeroUsize::new(1 << power));
        chosen = baseline.map_or_else(|| doubling.chain([cores]).collect(), Saved::thread_counts);
    }
    chosen.sort_unstable();
    chosen.dedup();
    chosen
}

fn require_ratio(now: &[Measurement], before: &[Measurement], floor: f64) -> Result<(), Exit> {
    let mut slow = Vec::new();
    for (now, before) in now.iter().zip(before) {
        for timing in &now.timings {
            if let Some(ratio) = timing.speed_over(before).filter(|ratio| ratio.value < floor) {
                slow.push(format!("{} at -j {} is {ratio}", now.title(), timing.threads));
            }
        }
    }
    if slow.is_empty() {
        return Ok(());
    }
    Err(Exit::Check(format!("below {floor} of the baseline's speed: {}", slow.join("; "))))
}
