//! `bounce score`.

mod report;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::console::{Console, Goal};
use crate::data_set::DataSet;
use crate::endings::compression;
use crate::exit::Exit;
use crate::files::Destination;
use crate::flags::{InputFlags, OutputFlags};
use ellys_bounce::text::grouped;
use ellys_bounce::{ScoreOptions, Scoring, Summary};
use report::Report;

/// Find the best score of every set in CSV, JSON or Parquet files.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The files or folders to read, in order; - is standard input [default: -]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputFlags,
    /// Compare each score with the record's `expected`, and add the columns expected and match
    #[arg(long)]
    check: bool,
    /// Copy these fields of the input to the output
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    keep: Vec<String>,
    /// Copy every field of the input to the output
    #[arg(long, conflicts_with = "keep")]
    keep_all: bool,
    /// In Parquet output, make tiles a list of integers and keep the types of JSON fields
    #[arg(long)]
    typed: bool,
    /// Add the columns file and line, which say where each record starts
    #[arg(long)]
    source: bool,
    /// Refuse sets of more than 2,000 tiles, as the contest does
    #[arg(long)]
    strict: bool,
    /// Refuse records that have no id, instead of numbering them
    #[arg(long)]
    require_ids: bool,
    /// Go on past bad records
    #[arg(long)]
    skip_bad: bool,
    /// Go on past bad records, and write them to this file as JSONL
    #[arg(long, value_name = "FILE")]
    rejects: Option<PathBuf>,
    /// Write the summary to this file as JSON
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// Do not put ' before text that a spreadsheet would run as a formula
    #[arg(long)]
    verbatim: bool,
    #[command(flatten)]
    input: InputFlags,
}

const EXAMPLES: &str = "\
Examples:
  echo 42,13,17,17 | bounce score
  bounce generate --with-expected -o sets.csv
  bounce score sets.csv -o results.jsonl.gz
  bounce score sets.csv --check --rejects bad.jsonl --summary summary.json -o checked.csv";

pub(super) fn run(args: Args) -> Result<(), Exit> {
    let started = Instant::now();
    let (path, quiet) = (args.output.path(), args.output.quiet);
    let mut options = ScoreOptions::default();
    options.read = args.input.into();
    options.format = args.output.format()?;
    options.compression = compression(path);
    options.threads = args.output.threads;
    options.check = args.check;
    options.source = args.source;
    options.keep = args.keep;
    options.keep_all = args.keep_all;
    options.decimal_scores = args.output.decimal_scores;
    options.typed = args.typed;
    options.strict = args.strict;
    options.require_ids = args.require_ids;
    options.skip_bad = args.skip_bad;
    options.verbatim = args.verbatim;
    let data = DataSet::of(&inputs(&args.files)?)?;
    let outputs = [
        ("-o", Some(path)),
        ("--rejects", args.rejects.as_deref()),
        ("--summary", args.summary.as_deref()),
    ];
    data.refuse_clashes(&outputs)?;
    data.report_skipped(quiet);

    let mut results = Destination::create(path)?;
    let mut rejects = args.rejects.as_deref().map(Destination::create).transpose()?;
    let summary_file = args.summary.as_deref().map(Destination::create).transpose()?;
    let goal = data.size().map_or(Goal::Unknown, Goal::Bytes);
    let mut report = Report::new(Console::new(goal, quiet, results.is_terminal()), &data);

    let (outcome, summary) = {
        let mut scoring = Scoring::new(&mut results, &options)?;
        if let Some((file, path)) = rejects.as_mut().zip(args.rejects.as_deref()) {
            scoring.write_rejects(file, compression(path));
        }

        (scoring.score_all(data.inputs(), |event| report.show(event)), scoring.summary().clone())
    };
    report.show_repeats();
    let outcome = outcome.map_err(|error| results.failure(error));
    match outcome {
        Ok(()) | Err(Exit::Input(_)) => {}
        Err(Exit::ClosedPipe) if summary.mismatched > 0 => {
            return Err(Exit::Check(String::new()));
        }
        Err(failure) => return Err(failure),
    }

    // The results take effect last, so that no failure can follow the loss of an earlier file.
    let seconds = started.elapsed().as_secs_f64();
    if let Some((file, path)) = summary_file.zip(args.summary.as_deref()) {
        file.save(&report::as_json(&summary, seconds, compression(path))?)?;
    }
    rejects.map_or(Ok(()), Destination::commit)?;
    let outcome = outcome.and_then(|()| results.commit());
    report.close(&summary, seconds, args.rejects.as_deref(), &outcome);
    outcome.and_then(|()| verdict(&summary))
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

fn verdict(summary: &Summary) -> Result<(), Exit> {
    match summary.mismatched {
        0 => Ok(()),
        count => Err(Exit::Check(format!(
            "{} of {} checked scores mismatched; see the rows where `match` is false",
            grouped(count),
            grouped(summary.checked)
        ))),
    }
}
