//! The flags of `bounce score`.

use std::path::PathBuf;

use ellys_bounce::{MaxBad, ScoreOptions, Stale};

use crate::console::units::parse_max_bad;
use crate::flags::{CHECKING, FOLDERS, InputFlags, OutputFlags, WRITING, WorkFlags};

/// Find the best score of every set in CSV, JSON or Parquet files.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args(describe_output))]
pub(crate) struct Args {
    /// The files or folders to read, in order; - is standard input [default: -]
    #[arg(value_name = "FILE")]
    pub(super) files: Vec<PathBuf>,
    #[command(flatten)]
    pub(super) output: OutputFlags,
    #[command(flatten)]
    pub(super) work: WorkFlags,
    /// Go on past bad records, and write them as JSONL to this file, or to this folder with -o FOLDER/
    #[arg(long, value_name = "FILE", help_heading = CHECKING)]
    pub(super) rejects: Option<PathBuf>,
    /// Write the summary to this file as JSON
    #[arg(long, value_name = "FILE", help_heading = WRITING)]
    pub(super) summary: Option<PathBuf>,
    /// Go on past bad records, but fail if an output would lose more than this, such as 10 or 1%
    #[arg(long, value_name = "N|P%", value_parser = parse_max_bad, help_heading = CHECKING)]
    pub(super) max_bad: Option<MaxBad>,
    /// With -o FOLDER/, score only the inputs that are new or have changed
    #[arg(long, help_heading = FOLDERS)]
    pub(super) update: bool,
    /// With -o FOLDER/, delete or keep the data files there that this run would not write
    #[arg(long, value_name = "ACTION", ignore_case = true, hide_possible_values = true, help_heading = FOLDERS)]
    pub(super) stale: Option<Stale>,
    /// With -o FOLDER/, write nothing, and list each file as new, changed, up to date or stale
    #[arg(long, help_heading = FOLDERS)]
    pub(super) dry_run: bool,
    #[command(flatten)]
    pub(super) input: InputFlags,
}

pub(super) const EXAMPLES: &str = "\
Examples:
  echo 42,13,17,17 | bounce score
  bounce generate --with-expected -o sets.csv
  bounce score sets.csv -o results.jsonl.gz
  bounce score sets.csv --check --rejects bad.jsonl --summary summary.json -o checked.csv
  mkdir lake && mv sets.csv lake
  bounce score lake --keep-all -o scored/ --rejects bad/ --max-bad 1% --update --stale delete";

/// Only this command can write to a folder.
fn describe_output(flag: clap::Arg) -> clap::Arg {
    match flag.get_help() {
        Some(help) if flag.get_id() == "output" => {
            let help = format!("{help}; FOLDER/ gets one file for each input");
            flag.help(help)
        }
        _ => flag,
    }
}

impl Args {
    pub(super) fn options(&self) -> ScoreOptions {
        let mut options = self.work.options(self.input.clone());
        options.threads = self.output.threads;
        options.decimal_scores = self.output.decimal_scores;
        options
    }
}
