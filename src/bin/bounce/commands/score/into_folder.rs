//! `bounce score -o FOLDER/`.

use std::fmt::Write;
use std::path::Path;

use ellys_bounce::support::{counted, printable};
use ellys_bounce::{
    Destination, FolderError, FolderOptions, FolderSummary, PlannedFile, Stale, score_folder,
};

use super::args::Args;
use super::report::{MOST_SHOWN, Report};
use super::summary_file::SummaryFile;
use crate::console::exit::{Exit, shown};
use crate::console::{Console, Goal};
use crate::flags::Checked;

pub(super) fn run(args: &Args, paths: &[&Path]) -> Result<(), Exit> {
    let output = args.output.path();
    let options = options(args);
    let summary_path = if args.dry_run { None } else { args.summary.as_deref() };
    let mut summary_file = SummaryFile::new(summary_path);
    // The run refuses a summary inside the output folder, which need not exist yet.
    if args.summary.as_ref().is_none_or(|summary| !summary.starts_with(output)) {
        summary_file.create()?;
    }
    let console = Console::new(Goal::Bytes(0), args.output.quiet, args.dry_run);
    let mut report = Report::new(console, 1, true);
    let scored = score_folder(paths, output, &options, |event| report.show(event));
    report.show_repeats();

    let (folder, outcome) = match scored {
        Ok(folder) if args.dry_run => return print_plan(&folder.planned),
        Ok(folder) => {
            let outcome = Exit::of_check(folder.failed_check.clone());
            (folder, outcome)
        }
        Err(FolderError { error, others, summary, .. }) => {
            for other in others.iter().take(MOST_SHOWN as usize) {
                report.console.error(other.with_cause());
            }
            if others.len() as u64 > MOST_SHOWN {
                let files = counted(others.len() as u64 + 1, "file");
                report.console.error(format_args!("{files} failed in all"));
            }
            (*summary, Err(error.into()))
        }
    };
    if matches!(outcome, Err(Exit::Usage(_))) {
        return outcome;
    }
    let outcome = outcome.map_err(|exit| match folder.undeleted {
        0 => exit,
        count => exit.followed_by(format!(
            "; the output still has {}, so rows may count twice",
            counted(count, "stale result")
        )),
    });
    close(args, &mut report, &folder, &outcome, summary_file.seconds());
    let summary = folder.scored.clone();
    summary_file.folder = Some(folder);
    // The folder must not claim a success that the exit code denies.
    let saved = summary_file
        .save(&summary, &outcome)
        .inspect_err(|_| _ = std::fs::remove_file(output.join("_SUCCESS")));
    saved.and(outcome)
}

fn options(args: &Args) -> FolderOptions {
    let mut options = FolderOptions::default();
    options.score = args.options();
    options.format = args.output.to;
    options.exclude = args.work.exclude.clone();
    options.rejects = args.rejects.clone();
    options.max_bad = args.max_bad;
    options.allow_unchecked = args.work.check == Some(Checked::Some);
    options.update = args.update;
    options.stale = args.stale;
    options.dry_run = args.dry_run;
    options.report = args.summary.clone();
    options
}

fn close(
    args: &Args,
    report: &mut Report,
    folder: &FolderSummary,
    outcome: &Result<(), Exit>,
    seconds: f64,
) {
    let is_complete = matches!(outcome, Ok(()) | Err(Exit::Check(_)));
    report.skipped = folder.skipped;
    report.close(&folder.scored, seconds, args.rejects.as_deref(), is_complete);
    if args.update && (is_complete || folder.up_to_date > 0) {
        report
            .console
            .note(format_args!("{} already up to date", counted(folder.up_to_date, "file")));
    }
    if folder.is_success && folder.stale > 0 {
        let verb = if args.stale == Some(Stale::Keep) { "kept" } else { "removed" };
        report.console.note(format_args!("{verb} {}", counted(folder.stale, "stale result")));
    }
}

fn print_plan(files: &[PlannedFile]) -> Result<(), Exit> {
    let mut text = String::new();
    for PlannedFile { path, state, detail, .. } in files {
        _ = writeln!(text, "{state:<10}  {}: {}", shown(path), printable(detail));
    }
    Ok(Destination::create(Path::new("-"))?.save(text.as_bytes())?)
}
