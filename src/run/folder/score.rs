//! The steps of a run into a folder.

use std::fs;
use std::path::Path;

use super::existing::ExistingOutputs;
use super::file_sink::FileScorer;
use super::fingerprint::RunFingerprint;
use super::folder_run::{FolderRun, Report};
use super::options::FolderOptions;
use super::outcome::{FolderError, FolderSummary};
use super::targets::{Inputs, SUCCESS_NAME, targets};
use crate::error::Error;
use crate::files::OutputFile;
use crate::files::ledger::{Ledger, remove_if_there};
use crate::files::taken_paths::TakenPaths;
use crate::format::Format;
use crate::ordered::Threads;
use crate::run::event::{Event, OnEvent};

/// Gives each file of the `inputs` an output at the same path below the `output` folder, as
/// `bounce score -o FOLDER/` does. An input may be a file or a folder.
///
/// Progress is told as it is made. All other events are told at the end, in the order of the inputs.
///
/// ```
/// use ellys_bounce::{FolderOptions, Stale, score_folder};
///
/// let mut options = FolderOptions::default();
/// options.score.keep_all = true;
/// options.update = true;
/// options.stale = Some(Stale::Delete);
///
/// let scored = tempfile::tempdir()?;
/// let first = score_folder(&["data"], &scored, &options, |_event| {})?;
/// assert_eq!((first.scored.files, first.total.scored), (3, 30));
/// let second = score_folder(&["data"], &scored, &options, |_event| {})?;
/// assert_eq!((second.up_to_date, second.total.scored), (3, 30));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn score_folder(
    inputs: &[impl AsRef<Path>],
    output: impl AsRef<Path>,
    options: &FolderOptions,
    mut on_event: impl FnMut(Event) + Send,
) -> Result<FolderSummary, FolderError> {
    let paths: Vec<_> = inputs.iter().map(AsRef::as_ref).collect();
    let mut report = Report::default();
    let outcome = run(&paths, output.as_ref(), options, &mut report, &mut on_event);
    let Report { summary, mut failures } = report;
    failures.extend(outcome.err());
    failures.sort_by_key(|error| matches!(error, Error::Input(_)));
    if failures.is_empty() {
        return Ok(summary);
    }
    Err(FolderError {
        error: failures.remove(0),
        others: failures.into(),
        summary: Box::new(summary),
    })
}

fn run(
    paths: &[&Path],
    output: &Path,
    options: &FolderOptions,
    report: &mut Report,
    on_event: OnEvent,
) -> Result<(), Error> {
    let scoring = options.scoring();
    let file = options.file();
    let mut settings = scoring.settings()?;
    settings.keeps_unnamed_index = file.keeps_all
        && file.loses_rows
        && options.format.is_none_or(|format| format == Format::Parquet);
    file.check()?;
    let threads = Threads::new(options.score.threads)?;

    let (inputs, listed) = Inputs::list(paths, output, options)?;
    let files = inputs.files.iter().map(|file| (&*file.path, &file.metadata));
    let mut taken = TakenPaths::new(files, &inputs.listing.folders);
    let targets = targets(&inputs, output, options, &mut taken)?;
    let ledger = take_folder(output, options, listed)?;
    inputs.listing.notes().iter().for_each(|note| on_event(Event::Note(note)));
    inputs.listing.warnings().iter().for_each(|warning| on_event(Event::Warning(warning)));

    let earlier = ExistingOutputs::find(output, options, &ledger, &inputs, &targets, &taken)?;
    report.summary.stale = earlier.stale().count() as u64;
    let fingerprint = RunFingerprint::new(options, output);
    let scorer = FileScorer {
        options,
        scoring: &scoring,
        settings: &settings,
        ledger: &ledger,
        fingerprint: &fingerprint,
        threads: &threads,
    };
    let mut parts = FolderRun::new(&scorer, &targets, &earlier);
    if options.dry_run {
        report.summary.planned = parts.planned();
        return Ok(());
    }
    earlier.tidy(&ledger)?;
    earlier.check(options.stale)?;

    let is_success = ledger.while_syncing(|| {
        let scored = parts.score(on_event);
        let judged = parts.judge_headers();
        parts.report(report, on_event);
        scored.and(judged)?;
        if report.failures.is_empty() { parts.conclude(output, &report.summary) } else { Ok(false) }
    })??;
    if is_success {
        let path = output.join(SUCCESS_NAME);
        OutputFile::create(&path)
            .and_then(OutputFile::commit)
            .map_err(Error::file("write", &path))?;
        report.summary.is_success = true;
    }
    Ok(())
}

/// Takes the folder for this run, and marks it as unfinished, even if the inputs were not `listed`.
fn take_folder(
    output: &Path,
    options: &FolderOptions,
    listed: Result<(), Error>,
) -> Result<Ledger, Error> {
    let rejects = options.rejects.as_deref();
    if options.dry_run {
        return listed.and_then(|()| Ledger::read(output, rejects));
    }
    if !output.exists() {
        listed?;
        fs::create_dir_all(output).map_err(Error::file("create", output))?;
        return Ledger::open(output, rejects);
    }
    let ledger = Ledger::open(output, rejects)?;
    remove_if_there(&output.join(SUCCESS_NAME))?;
    listed.map(|()| ledger)
}
