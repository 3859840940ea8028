//! `bounce score -o FOLDER/`: one output for each input, and with `--update`, only where needed.

mod finished;
mod part;
mod targets;

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};

use ellys_bounce::support::counted;
use ellys_bounce::{Compression, Error, ScoreOptions, Scoring, Summary};
use parking_lot::Mutex;

use super::report::{MOST_SHOWN, Report};
use super::summary_file::SummaryFile;
use super::{Args, verdict};
use crate::arguments::data_set::DataSet;
use crate::arguments::flags::{Checked, available_cores};
use crate::arguments::streams::{Destination, is_standard};
use crate::console::exit::{Exit, shown};
use crate::console::{Console, Goal};
use finished::{FinishedWork, Settings, Written};
use part::{PartReport, PartScorer};
use targets::{Places, Target, targets};

const SUCCESS_NAME: &str = "_SUCCESS";

/// A file of this size keeps all threads busy by itself, unless it is compressed.
const LARGE_FILE: u64 = 8 << 20;

pub(super) fn run(
    args: &Args,
    paths: &[&Path],
    mut options: ScoreOptions,
    mut summary_file: SummaryFile,
) -> Result<(), Exit> {
    let folder = args.output.path();
    let rejects = args.rejects.as_deref();
    let format = args.output.to;
    options.format = format.unwrap_or_default();
    // This finds wrong options before any folder is made.
    Scoring::new(io::sink(), &options)?;
    let (data, listed) = DataSet::list(paths, args.work.listing(&options.read)?);
    if let Some(pipe) = data
        .files
        .iter()
        .find(|file| is_standard(&file.path) || file.metadata.is_none() && listed.is_ok())
    {
        let name =
            if is_standard(&pipe.path) { "standard input".into() } else { shown(&pipe.path) };
        return Err(Exit::Usage(format!(
            "with a folder as the output, each input must be a file with a name, but {name} is not"
        )));
    }
    let targets = targets(
        &data,
        &Places { results: folder, rejects, summary: args.summary.as_deref(), format },
    )?;
    let started =
        start(folder, listed).and_then(|finished| summary_file.create().map(|()| finished));
    let mut finished =
        started.map_err(|exit| summary_file.save_failure(&Summary::default(), exit))?;
    data.report_skipped(args.output.quiet);

    let settings = Settings::new(&options, format.is_none(), rejects.is_some(), folder);
    let mut totals = Totals::default();
    let mut to_score = Vec::new();
    for target in &targets {
        let is_allowed = |counts: &Summary| {
            args.update && args.max_bad.is_none_or(|limit| limit.check(counts).is_ok())
        };
        match finished.take(target, &settings).filter(is_allowed) {
            Some(counts) => totals.add(target, &counts),
            None => to_score.push(target),
        }
    }
    summary_file.up_to_date = (targets.len() - to_score.len()) as u64;
    let bytes = to_score
        .iter()
        .filter_map(|target| target.input.metadata.as_ref())
        .map(fs::Metadata::len)
        .sum();
    let mut report = Report::new(Console::new(Goal::Bytes(bytes), args.output.quiet, false), &data);
    warn_of_left_over(&finished.left_over(folder), &report.console);

    let scorer =
        PartScorer { options, keeps_format: format.is_none(), max_bad: args.max_bad, settings };
    let (parts, noted) = score_all(&scorer, &to_score, &mut finished, &report.console);
    let mut summary = Summary::default();
    let mut failures = Vec::new();
    for (index, part) in parts {
        let skipped = report.skipped + part.skipped;
        part.events.iter().for_each(|event| report.show(event.get()));
        report.skipped = skipped;
        summary.merge(&part.summary);
        totals.add(to_score[index], &part.summary);
        failures.extend(part.failure);
    }
    failures.extend(noted.err());
    report.show_repeats();

    let outcome = worst(failures, &report.console).and_then(|()| totals.verdict(args.work.check));
    let saved = summary_file.save(&summary, &outcome);
    report.close(
        &summary,
        summary_file.seconds(),
        rejects,
        matches!(outcome, Ok(()) | Err(Exit::Check(_))),
    );
    if args.update {
        report
            .console
            .note(format_args!("{} already up to date", counted(summary_file.up_to_date, "file")));
    }
    saved.and(outcome)?;
    let marked = Destination::create(&folder.join(SUCCESS_NAME)).and_then(|file| file.save(b""));
    marked.map_err(|exit| summary_file.save_failure(&summary, exit))
}

/// Takes the folder for this run, and marks it as unfinished, even if the inputs were not `listed`.
fn start(folder: &Path, listed: Result<(), Exit>) -> Result<FinishedWork, Exit> {
    if !folder.exists() {
        listed.clone()?;
        fs::create_dir_all(folder).map_err(|cause| Exit::file("create", folder, &cause))?;
    }
    let finished = FinishedWork::open(folder)?;
    let success = folder.join(SUCCESS_NAME);
    match fs::remove_file(&success) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => {
            Err(Exit::file("remove", &success, &cause))
        }
        _ => listed.map(|()| finished),
    }
}

fn warn_of_left_over(outputs: &[PathBuf], console: &Console) {
    for output in outputs.iter().take(MOST_SHOWN as usize) {
        console.warning(format_args!("{} is left from an earlier run, and no input makes it now; remove it if it is not wanted", shown(output)));
    }
    if let Some(more @ 1..) = (outputs.len() as u64).checked_sub(MOST_SHOWN) {
        console.warning(format_args!("and so are {}", counted(more, "other output")));
    }
}

/// The first failure of the highest exit code. Some of the others are shown.
fn worst(mut failures: Vec<Exit>, console: &Console) -> Result<(), Exit> {
    failures.sort_by_key(|failure| std::cmp::Reverse(failure.code()));
    let Some((worst, others)) = failures.split_first() else { return Ok(()) };
    others.iter().take(MOST_SHOWN as usize).for_each(|other| console.error(other.message()));
    if others.len() as u64 > MOST_SHOWN {
        console.error(format_args!("{} failed in all", counted(failures.len() as u64, "file")));
    }
    Err(worst.clone())
}

/// The counts of the whole data set, whichever run scored each file.
#[derive(Default)]
struct Totals {
    summary: Summary,
    first_with_mismatch: Option<PathBuf>,
}

impl Totals {
    fn add(&mut self, target: &Target, counts: &Summary) {
        self.summary.merge(counts);
        if counts.mismatched > 0 {
            self.first_with_mismatch.get_or_insert_with(|| target.results.path.clone());
        }
    }

    fn verdict(&self, check: Option<Checked>) -> Result<(), Exit> {
        self.summary.require_results(check.is_some())?;
        let first = self.first_with_mismatch.as_deref().map(shown).unwrap_or_default();
        verdict(&self.summary, check, &format!("the rows, such as in {first},"))
    }
}

/// Scores the targets and notes them as finished. It returns the report on each that was tried.
fn score_all(
    scorer: &PartScorer,
    targets: &[&Target],
    finished: &mut FinishedWork,
    console: &Console,
) -> (BTreeMap<usize, PartReport>, Result<(), Exit>) {
    let is_large = |&index: &usize| {
        let file = targets[index].input;
        file.metadata.iter().any(|file| file.len() >= LARGE_FILE)
            && Compression::of_path(&file.path) == Compression::None
    };
    let (large, small): (Vec<_>, Vec<_>) = (0..targets.len()).partition(is_large);
    let threads = scorer.options.threads.unwrap_or_else(available_cores).get();
    let (written, to_note) = mpsc::channel();
    let workers = Workers { scorer, targets, console, written, shared: Progress::default() };
    std::thread::scope(|scope| {
        let noting = std::thread::Builder::new().spawn_scoped(scope, || finished.note_all(to_note));
        let scored = workers
            .score(&small, threads.min(small.len()), threads)
            .and_then(|()| workers.score(&large, 1, threads));
        let reports = workers.into_reports();
        let noted = scored.and(noting).map_err(|cause| Error::Threads(cause).into());
        (
            reports,
            noted.and_then(|noting| {
                noting.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            }),
        )
    })
}

struct Workers<'a> {
    scorer: &'a PartScorer,
    targets: &'a [&'a Target<'a>],
    console: &'a Console,
    written: Sender<Written>,
    shared: Progress,
}

#[derive(Default)]
struct Progress {
    files: AtomicU64,
    bytes: AtomicU64,
    records: AtomicU64,
    /// A file could not be read or written. Bad data, in contrast, spoils only its own file.
    has_stopped: AtomicBool,
    reports: Mutex<BTreeMap<usize, PartReport>>,
}

impl Workers<'_> {
    /// Scores the targets at these indices, `count` at a time, sharing out the `threads`.
    fn score(&self, indices: &[usize], count: usize, threads: usize) -> io::Result<()> {
        let Progress { files, bytes, records, has_stopped, reports } = &self.shared;
        let next = AtomicUsize::new(0);
        let threads_each = NonZeroUsize::new(threads / count.max(1)).unwrap_or(NonZeroUsize::MIN);
        let advance = |more_bytes, more_records| {
            let bytes = bytes.fetch_add(more_bytes, Relaxed) + more_bytes;
            self.console.advance(bytes, records.fetch_add(more_records, Relaxed) + more_records);
        };
        let work = || {
            while !has_stopped.load(Relaxed)
                && let Some(&index) = indices.get(next.fetch_add(1, Relaxed))
            {
                self.console.count_files(files.fetch_add(1, Relaxed) + 1, self.targets.len());
                let (report, written) =
                    self.scorer.score(self.targets[index], threads_each, &advance);
                let is_noted = written.is_none_or(|written| self.written.send(written).is_ok());
                has_stopped
                    .fetch_or(!is_noted || matches!(report.failure, Some(Exit::File(_))), Relaxed);
                reports.lock().insert(index, report);
            }
        };
        std::thread::scope(|scope| {
            (0..count)
                .try_for_each(|_| std::thread::Builder::new().spawn_scoped(scope, work).map(drop))
        })
    }

    /// Also closes the channel of written files.
    fn into_reports(self) -> BTreeMap<usize, PartReport> {
        self.shared.reports.into_inner()
    }
}
