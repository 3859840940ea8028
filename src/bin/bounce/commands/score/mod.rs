//! `bounce score`.

mod folder;
mod max_bad;
mod report;
mod summary_file;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use ellys_bounce::support::grouped;
use ellys_bounce::{Compression, ScoreOptions, Scoring, Summary};

use crate::arguments::data_set::DataSet;
use crate::arguments::flags::{Checked, InputFlags, OutputFlags, WorkFlags};
use crate::arguments::streams::{self, Destination};
use crate::console::exit::Exit;
use crate::console::{Console, Goal};
use max_bad::MaxBad;
use report::Report;
use summary_file::SummaryFile;

/// Find the best score of every set in CSV, JSON or Parquet files.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The files or folders to read, in order; - is standard input [default: -]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    work: WorkFlags,
    /// Go on past bad records, and write them as JSONL to this file, or to this folder with -o FOLDER/
    #[arg(long, value_name = "FILE")]
    rejects: Option<PathBuf>,
    /// Write the summary to this file as JSON
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// Go on past bad records, but fail if an output would lose more than this, such as 10 or 1%
    #[arg(long, value_name = "N|P%")]
    max_bad: Option<MaxBad>,
    /// With -o FOLDER/, score only the inputs that are new or have changed
    #[arg(long)]
    update: bool,
    #[command(flatten)]
    input: InputFlags,
}

const EXAMPLES: &str = "\
Examples:
  echo 42,13,17,17 | bounce score
  bounce generate --with-expected -o sets.csv
  bounce score sets.csv -o results.jsonl.gz
  bounce score sets.csv --check --rejects bad.jsonl --summary summary.json -o checked.csv
  mkdir lake && mv sets.csv lake
  bounce score lake --keep-all -o scored/ --rejects bad/ --max-bad 1% --update";

pub(crate) fn run(args: Args) -> Result<(), Exit> {
    let mut options = args.work.options(args.input.clone());
    options.threads = args.output.threads;
    options.decimal_scores = args.output.decimal_scores;
    options.skip_bad |= args.max_bad.is_some();
    let summary_file = SummaryFile::new(args.summary.as_deref());
    let paths = inputs(&args.files)?;
    let path = args.output.path();
    let is_folder = path.to_string_lossy().ends_with(std::path::is_separator)
        || !streams::is_standard(path) && path.is_dir();
    if is_folder {
        return folder::run(&args, &paths, options, summary_file);
    }
    if args.update {
        return Err(Exit::Usage("--update needs a folder as the output, as in -o scored/".into()));
    }
    options.format = args.output.format()?;
    options.compression = Compression::of_path(path);
    into_one_file(&args, &paths, &options, summary_file)
}

fn into_one_file(
    args: &Args,
    paths: &[&Path],
    options: &ScoreOptions,
    mut summary_file: SummaryFile,
) -> Result<(), Exit> {
    let path = args.output.path();
    let rejects_path = args.rejects.as_deref();
    let quiet = args.output.quiet;
    let (data, listed) = DataSet::list(paths, args.work.listing(&options.read)?);
    data.refuse_clashes(&[
        ("-o", Some(path)),
        ("--rejects", rejects_path),
        ("--summary", args.summary.as_deref()),
    ])?;
    let files = listed.and_then(|()| data.check_openable()).and_then(|()| {
        data.report_skipped(quiet);
        Ok((
            Destination::create(path)?,
            rejects_path.map(Destination::create).transpose()?,
            summary_file.create()?,
        ))
    });
    let (mut results, mut rejects, ()) =
        files.map_err(|exit| summary_file.save_failure(&Summary::default(), exit))?;
    let goal = data.size().map_or(Goal::Unknown, Goal::Bytes);
    let mut report = Report::new(Console::new(goal, quiet, results.is_terminal()), &data);

    let (outcome, summary) = {
        let mut scoring = Scoring::new(&mut results, options)?;
        if let Some((file, path)) = rejects.as_mut().zip(rejects_path) {
            scoring.write_rejects(file, Compression::of_path(path));
        }
        (scoring.score_all(data.inputs(), |event| report.show(event)), scoring.summary().clone())
    };
    report.show_repeats();
    let outcome = match outcome.map_err(|error| results.failure(error)) {
        Ok(()) => args.max_bad.map_or(Ok(()), |limit| limit.check(&summary).map_err(Exit::Input)),
        Err(Exit::ClosedPipe) if summary.mismatched > 0 => return Err(Exit::Check(String::new())),
        Err(Exit::Input(message)) => Err(Exit::Input(message)),
        Err(failure) => return Err(summary_file.save_failure(&summary, failure)),
    };

    // The results take effect last, so that no failure can follow the loss of an earlier file.
    let is_complete = outcome.is_ok();
    let outcome = outcome.and_then(|()| verdict(&summary, args.work.check, "the rows"));
    summary_file.save(&summary, &outcome)?;
    let committed = rejects
        .map_or(Ok(()), Destination::commit)
        .and_then(|()| if is_complete { results.commit() } else { Ok(()) });
    committed.map_err(|exit| summary_file.save_failure(&summary, exit))?;
    report.close(&summary, summary_file.seconds(), rejects_path, is_complete);
    outcome
}

fn inputs(files: &[PathBuf]) -> Result<Vec<&Path>, Exit> {
    match files {
        [] if io::stdin().is_terminal() => Err(Exit::Usage(format!(
            "name a file to score, or pipe sets in\n\nUsage: bounce score [OPTIONS] [FILE]...\n\n{EXAMPLES}"
        ))),
        [] => Ok(vec![Path::new("-")]),
        files => Ok(files.iter().map(PathBuf::as_path).collect()),
    }
}

/// `rows` says where the results are.
fn verdict(summary: &Summary, check: Option<Checked>, rows: &str) -> Result<(), Exit> {
    let unchecked = summary.scored - summary.checked;
    match summary.mismatched {
        0 if unchecked > 0 && check == Some(Checked::All) => Err(Exit::Check(format!(
            "{} of {} scored records have no expected score; pass --check=some to allow that",
            grouped(unchecked),
            grouped(summary.scored)
        ))),
        0 => Ok(()),
        count => Err(Exit::Check(format!(
            "{} of {} checked scores mismatched; see {rows} where `match` is false",
            grouped(count),
            grouped(summary.checked)
        ))),
    }
}
