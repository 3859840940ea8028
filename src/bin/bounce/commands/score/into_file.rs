//! `bounce score` with one file, or standard output, for all the results.

use std::path::Path;

use ellys_bounce::{Event, FileOptions, FileRun, FileSummary, Summary};

use super::args::Args;
use super::report::Report;
use super::summary_file::SummaryFile;
use crate::console::exit::Exit;
use crate::console::{Console, Goal, say_remark};
use crate::flags::Checked;

pub(super) fn run(args: &Args, paths: &[&Path]) -> Result<(), Exit> {
    let mut summary_file = SummaryFile::new(args.summary.as_deref());
    let options = options(args)?;
    let show = |event: Event| say_remark(event, args.output.quiet);
    let mut run = FileRun::start(paths, args.output.path(), &options, show)
        .map_err(Exit::from)
        .and_then(|run| summary_file.create().map(|()| run))
        .map_err(|exit| summary_file.save_failure(&Summary::default(), exit))?;

    let (files, bytes) = run.size();
    let goal = bytes.map_or(Goal::Unknown, Goal::Bytes);
    let console = Console::new(goal, args.output.quiet, run.writes_to_terminal());
    let mut report = Report::new(console, files, bytes.is_some());
    let scored = run.score(|event| report.show(event)).map_err(Exit::from);
    report.show_repeats();

    let FileSummary { scored: summary, failed_check, .. } = run.summary().clone();
    let is_complete = scored.is_ok();
    let outcome = match scored {
        Ok(()) => Exit::of_check(failed_check),
        Err(Exit::ClosedPipe) if summary.mismatched > 0 => return Err(Exit::Check(String::new())),
        Err(Exit::Input(message)) => Err(Exit::Input(message)),
        Err(failure) => return Err(summary_file.save_failure(&summary, failure)),
    };
    // The results take effect last, so that no failure can follow the loss of an earlier file.
    summary_file.save(&summary, &outcome)?;
    run.commit().map_err(|error| summary_file.save_failure(&summary, error.into()))?;
    report.close(&summary, summary_file.seconds(), args.rejects.as_deref(), is_complete);
    outcome
}

fn options(args: &Args) -> Result<FileOptions, Exit> {
    let mut options = FileOptions::default();
    options.score = args.options();
    options.format = Some(args.output.format()?);
    options.exclude = args.work.exclude.clone();
    options.rejects = args.rejects.clone();
    options.max_bad = args.max_bad;
    options.allow_unchecked = args.work.check == Some(Checked::Some);
    options.report = args.summary.clone();
    Ok(options)
}
