//! `bounce bench`.

mod against;
mod checksum;
mod machine;
mod markdown;
mod measure;
mod paired;
mod ratio;
mod saved;
mod statistics;
mod subjects;
mod table;
mod view;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use ellys_bounce::support::{DataSet, excerpt, tell_skipped};
use ellys_bounce::{Compression, Destination, Error, Format};
use tempfile::TempDir;

use crate::commands::interrupt::on_interrupt;
use crate::console::exit::{Exit, ignoring_closed_pipe};
use crate::console::units::parse_size;
use crate::console::{Console, Goal, say_remark, warn};
use crate::flags::{InputFlags, WorkFlags, available_cores, given, is_standard, parse_range};
use against::Builds;
use machine::Machine;
use measure::Schedule;
use saved::Saved;
use subjects::{BuiltIn, Subject, no_room};
use view::{BUSY, View};

/// Measure how fast `score` runs, on your data or on built-in workloads.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The files or folders to score [default: long and short sets, as CSV and as JSONL]
    #[arg(value_name = "FILE")]
    file: Vec<PathBuf>,
    /// Time each file or folder on its own, and compare them in one table
    #[arg(long, requires = "file")]
    each: bool,
    /// The thread counts to try [default: the baseline's, or 1, 2, 4 and so on up to all cores]
    #[arg(short = 'j', long, value_name = "N,...", value_delimiter = ',')]
    threads: Vec<NonZeroUsize>,
    /// How many runs to time after a warm-up [default: 7, or as few as 3 if they are slow]
    #[arg(long, value_name = "N")]
    runs: Option<NonZeroUsize>,
    /// The lengths of the built-in sets, to compare in one table, such as 5,50,2000 or 1..20
    #[arg(long, value_name = "RANGE,...", value_delimiter = ',', value_parser = parse_range, conflicts_with = "file")]
    length: Vec<RangeInclusive<u32>>,
    /// The size of each built-in workload [default: the baseline's, or 128MB]
    #[arg(long, value_parser = parse_size, conflicts_with = "file")]
    size: Option<u64>,
    #[command(flatten)]
    work: WorkFlags,
    /// The format of the results, which are thrown away: csv, tsv, jsonl or parquet [default: csv]
    #[arg(long, value_name = "FORMAT", ignore_case = true, hide_possible_values = true)]
    to: Option<Format>,
    /// Show no progress bar or notes
    #[arg(short, long)]
    quiet: bool,
    /// Save the benchmark here, with the time of each run; - is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the table here as Markdown; - is standard output
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Show a benchmark that --json saved, instead of running one
    #[arg(long, value_name = "FILE", conflicts_with_all = ["file", "threads", "runs", "length", "size", "to", "against", "WorkFlags", "InputFlags"])]
    load: Option<PathBuf>,
    /// Compare with a benchmark of the same sets that --json saved, under any flags or format
    #[arg(long, value_name = "FILE", group = "reference")]
    baseline: Option<PathBuf>,
    /// Compare with another build of bounce, by running the two in turns
    #[arg(long, value_name = "OTHER", group = "reference")]
    against: Option<PathBuf>,
    /// Exit with 1 if any speed is surely less than R times that of the baseline or the other build
    #[arg(long, value_name = "R", requires = "reference", value_parser = parse_ratio)]
    fail_below: Option<f64>,
    #[command(flatten)]
    input: InputFlags,
}

const EXAMPLES: &str = "\
Examples:
  bounce bench --length 5,50,2000 --size 1MB -j 1
  bounce bench --size 2MB --json before.json
  bounce bench --baseline before.json --json after.json
  bounce bench --load after.json --baseline before.json --markdown -
  bounce generate -o sets.csv && bounce bench sets.csv -j 1,2 --runs 3
  bounce generate -o sets.jsonl.zst && bounce bench sets.csv sets.jsonl.zst --each -j 1
  bounce bench sets.csv -j 1 --keep-all --to jsonl --against bounce";

fn parse_ratio(text: &str) -> Result<f64, &'static str> {
    let ratio = text.parse().ok().filter(|ratio: &f64| ratio.is_finite() && *ratio > 0.0);
    ratio.ok_or("expected a ratio above 0, such as 0.9")
}

/// The paths of a workload that the user has named, and the files that those stand for.
type Given = (Vec<PathBuf>, DataSet);

pub(crate) fn run(args: Args, matches: &ArgMatches) -> Result<(), Exit> {
    let jobs: Vec<_> = if args.each { args.file.chunks(1).collect() } else { vec![&args.file[..]] };
    let mut data = Vec::new();
    for paths in jobs {
        let mut listed = DataSet::list(paths, &args.input.clone().into(), &args.work.exclude)?;
        listed.check_openable()?;
        data.push((paths.to_vec(), listed));
    }
    let mut screen = screen_for_table(&args, &data)?;
    let mut show = |text: String| {
        ignoring_closed_pipe(screen.write_all(text.as_bytes()).map_err(Error::Write))
    };
    let baseline = args.baseline.as_deref().map(Saved::load).transpose()?;
    let json_file = args.json.as_deref().map(Destination::create).transpose()?;
    let markdown_file = args.markdown.as_deref().map(Destination::create).transpose()?;
    let baseline = baseline.as_ref();
    let floor = args.fail_below;

    let now = match &args.load {
        Some(path) => load(path, baseline, floor, &mut show)?,
        None => measure(args, matches, &data, baseline, &mut show)?,
    };
    let view = View { now: &now, baseline, floor };
    show(table::footing(view))?;
    for (saved, machine) in [(Some(&now), "the machine"), (baseline, "the baseline's machine")] {
        if saved.is_some_and(Saved::is_busy) {
            warn(format_args!("{machine} {BUSY}"));
        }
    }
    if let Some(file) = json_file {
        ignoring_closed_pipe(file.save(&now.to_json()))?;
    }
    if let Some(file) = markdown_file {
        ignoring_closed_pipe(file.save(markdown::report(view).as_bytes()))?;
    }
    view.apply_gate()
}

/// Standard output, unless a report goes there. It first refuses files that clash.
fn screen_for_table(args: &Args, data: &[Given]) -> Result<Box<dyn Write>, Exit> {
    let json = args.json.as_deref();
    let markdown = args.markdown.as_deref();
    let is_taken = json.into_iter().chain(markdown).any(is_standard);
    let stdout = if is_taken { None } else { Some(Path::new("-")) };
    let outputs = [("the table", stdout), ("--json", json), ("--markdown", markdown)];
    let saved: Vec<_> = args.load.iter().chain(&args.baseline).map(PathBuf::as_path).collect();
    Destination::refuse_clashes(&saved, &outputs)?;
    for (_, files) in data {
        files.refuse_clashes(&outputs)?;
    }
    Ok(match stdout {
        Some(stdout) => Box::new(Destination::create(stdout)?),
        None => Box::new(io::stderr()),
    })
}

fn load(
    path: &Path,
    baseline: Option<&Saved>,
    floor: Option<f64>,
    mut show: impl FnMut(String) -> Result<(), Exit>,
) -> Result<Saved, Exit> {
    let saved = Saved::load(path)?;
    if let Some(baseline) = baseline {
        let threads = saved.thread_counts();
        baseline.check_comparable(&saved, saved.workloads.len(), &threads, floor.is_some())?;
        for (now, before) in saved.workloads.iter().zip(&baseline.workloads) {
            before.check_contents(&now.contents, floor.is_some())?;
        }
    }
    let view = View { now: &saved, baseline, floor };
    show(table::heading(view))?;
    (0..saved.workloads.len()).try_for_each(|workload| show(table::workload(view, workload)))?;
    Ok(saved)
}

fn measure(
    args: Args,
    matches: &ArgMatches,
    data: &[Given],
    baseline: Option<&Saved>,
    mut show: impl FnMut(String) -> Result<(), Exit>,
) -> Result<Saved, Exit> {
    let floor = args.fail_below;
    let lengths = match baseline {
        Some(baseline) if args.length.is_empty() && args.file.is_empty() => {
            baseline.lengths.clone()
        }
        _ => args.length,
    };
    if !data.iter().all(|(_, files)| files.is_repeatable()) {
        return Err(Exit::Usage(
            "bench reads its input many times, so it needs a regular file or a folder".into(),
        ));
    }
    let built_in =
        if args.file.is_empty() { BuiltIn::all(&lengths, args.size, baseline) } else { Vec::new() };
    let count = built_in.len().max(data.len());
    for (_, files) in data {
        tell_skipped(files, |event| say_remark(event, args.quiet));
    }
    let mut options = args.work.options(args.input);
    let mut flags = given::<WorkFlags>(matches);
    options.format = args.to.unwrap_or_default();
    flags.extend(args.to.filter(|&to| to != Format::default()).map(|to| format!("--to={to}")));
    let schedule = Schedule {
        threads: thread_counts(args.threads, baseline),
        runs: args.runs,
        options,
        workloads: count,
    };
    let all_flags = [flags.clone(), given::<InputFlags>(matches)].concat();
    let builds =
        args.against.map(|other| Builds::new(&other, all_flags, args.runs, floor)).transpose()?;
    let mut saved =
        Saved::new(Machine::this_one()?, flags, builds.as_ref().map(Builds::other).transpose()?);
    saved.lengths = lengths;
    saved.each = args.each;
    if let Some(baseline) = baseline {
        baseline.check_comparable(&saved, count, &schedule.threads, floor.is_some())?;
    }
    let folder = builds.as_ref().map(|_| temporary_folder()).transpose()?;
    show(table::heading(View { now: &saved, baseline, floor }))?;
    let console = Console::new(Goal::Parts(count), args.quiet, false);
    if !args.each && differ_in_format(&args.file) {
        console.note("these files are timed as one job; pass --each to compare their formats");
    }
    // The bar gives as much to the runs of this process as to each thread count's comparison.
    let steps = 1 + builds.as_ref().map_or(0, |_| schedule.threads.len());
    let advance =
        |step: usize, share: f64| console.advance_part((step as f64 + share) / steps as f64);
    let inputs: Box<dyn Iterator<Item = _>> = if built_in.is_empty() {
        Box::new(data.iter().map(|(paths, files)| Ok(Subject::Given(paths, files))))
    } else {
        Box::new(built_in.iter().map(BuiltIn::write))
    };
    for (index, input) in inputs.enumerate() {
        let input = input?;
        let before = baseline.map(|baseline| &baseline.workloads[index]);
        let check = |now: &_| match before {
            Some(before) => before.check_contents(now, floor.is_some()),
            None => Ok(()),
        };
        console.start_part(index, excerpt(input.name()));
        let mut measurement =
            schedule.measure(&input, check, &console, |share| advance(0, share))?;
        if let Some((builds, folder)) = builds.as_ref().zip(folder.as_ref()) {
            let paths = input.paths(folder.path())?;
            for (step, timing) in (1..).zip(&mut measurement.timings) {
                timing.against =
                    Some(builds.compare(&paths, timing.threads, |share| advance(step, share))?);
            }
        }
        saved.workloads.push(measurement);
        console.suspend(|| show(table::workload(View { now: &saved, baseline, floor }, index)))?;
    }
    saved.peak_memory = machine::peak_memory();
    Ok(saved)
}

fn differ_in_format(paths: &[PathBuf]) -> bool {
    let form = |path: &Path| (Format::of_path(path), Compression::of_path(path));
    paths.windows(2).any(|two| form(&two[0]) != form(&two[1]))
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

/// A folder that is removed even after Ctrl-C.
fn temporary_folder() -> Result<TempDir, Exit> {
    let folder = tempfile::tempdir().and_then(|folder| {
        let path = folder.path().to_owned();
        on_interrupt(move || std::fs::remove_dir_all(path)).map(|()| folder)
    });
    folder.map_err(no_room)
}
