//! The steps of a run into a folder.

use std::fs;
use std::path::Path;

use super::context::FolderContext;
use super::existing::{Circumstances, ExistingOutputs};
use super::fingerprint::RunFingerprint;
use super::folder_run::{FolderReport, FolderRun};
use super::options::{FolderOptions, Stale};
use super::outcome::{FolderError, FolderSummary};
use super::refusal::refuse_stale;
use super::scope::InputScopes;
use super::targets::{SUCCESS_NAME, Target, targets};
use crate::data_set::DataSet;
use crate::error::{Error, Remark};
use crate::files::ledger::{Ledger, remove_if_there};
use crate::files::mark::OutputKind;
use crate::files::{Destination, is_standard};
use crate::format::Format;
use crate::input::Depth;
use crate::ordered::Threads;
use crate::run::event::{Event, OnEvent, tell_skipped};
use crate::run::request::Request;
use crate::wording::shown;

/// Gives each file of the `inputs` an output at the same path below the `output` folder, as
/// `bounce score -o FOLDER/` does. An input may be a file or a folder.
///
/// Progress is told as it is made. All other events are told at the end, in input order.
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
///
/// # Errors
///
/// It fails on options that do not go together, on bad input, and if reading or writing fails. It
/// also fails on stale results, unless `stale` says what to do with them. A failed check is no
/// error, and is told in the summary.
#[expect(clippy::result_large_err, reason = "it is returned once for a whole run")]
pub fn score_folder(
    inputs: &[impl AsRef<Path>],
    output: impl AsRef<Path>,
    options: &FolderOptions,
    mut on_event: impl FnMut(Event) + Send,
) -> Result<FolderSummary, FolderError> {
    let paths: Vec<_> = inputs.iter().map(AsRef::as_ref).collect();
    let mut report = FolderReport::default();
    let outcome = run(&paths, output.as_ref(), options, &mut report, &mut on_event);
    let FolderReport { summary, mut failures } = report;
    failures.extend(outcome.err());
    failures.sort_by_key(Error::is_about_data);
    if failures.is_empty() {
        return Ok(summary);
    }
    Err(FolderError { error: failures.remove(0), others: failures.into(), summary: summary.into() })
}

fn run(
    paths: &[&Path],
    output: &Path,
    options: &FolderOptions,
    report: &mut FolderReport,
    on_event: OnEvent,
) -> Result<(), Error> {
    let scoring = options.scoring();
    options.score.check_agrees_with(&scoring)?;
    let file = options.file();
    let mut settings = scoring.settings()?;
    let may_be_parquet = options.format.is_none_or(|format| format == Format::Parquet);
    settings.keeps_unnamed_index = may_be_parquet && file.keeps_all && file.loses_rows;
    let threads =
        Threads::new(options.score.threads)?.keeping(scoring.format.bytes_kept_by_thread());

    let mut inputs = DataSet::list(paths, &options.score.read, &options.exclude)?;
    refuse_streams(&inputs)?;
    let failure = inputs.failure.take();
    let request = Request {
        scoring: &scoring,
        output,
        rejects: options.rejects.as_deref(),
        report: options.report.as_deref(),
    };
    let mut taken = request.check(&inputs)?;
    let scopes = InputScopes::of(&inputs, output)?;
    let targets = targets(&inputs, &scopes.real, output, options, &mut taken)?;
    if let Some(failure) = failure {
        // An earlier night's mark of success must not outlive this one's failure.
        if !options.dry_run && output.exists() {
            take_folder(output, options)?;
        }
        return Err(failure);
    }
    let ledger = take_folder(output, options)?;
    tell_skipped(&inputs, &mut *on_event);
    if let Some(cause) = &ledger.lock_failure {
        let message = format!(
            "cannot lock the folder ({cause}), so make sure that no other run writes to it"
        );
        on_event(Event::Warning(&Remark::new(&output.to_string_lossy(), None, message)));
    }

    let circumstances =
        Circumstances { ledger: &ledger, taken: &taken, scopes: &scopes, choice: options.stale };
    let outputs: Vec<_> = targets.iter().map(|target| &target.results).collect();
    let results = ExistingOutputs::find(OutputKind::Results, output, &outputs, &circumstances)?;
    let outputs: Vec<_> = targets.iter().flat_map(|target| &target.rejects).collect();
    let find_rejects =
        |folder| ExistingOutputs::find(OutputKind::Rejects, folder, &outputs, &circumstances);
    let rejects = options.rejects.as_deref().map(find_rejects).transpose()?;
    report.summary.stale = results.stale.len() as u64;
    let fingerprint = RunFingerprint::new(options, output);
    let context = FolderContext {
        options,
        scoring: &scoring,
        settings: &settings,
        ledger: &ledger,
        fingerprint: &fingerprint,
        threads: &threads,
        results: &results,
        rejects: rejects.as_ref(),
    };
    let mut folder = FolderRun::new(&context, &targets);
    if options.dry_run {
        report.summary.planned = folder.planned()?;
        return Ok(());
    }
    let preview = |target: &Target| target.input().preview(&settings, Depth::Names, &mut || {});
    let has_records = |target| preview(target).is_none_or(|preview| !preview.is_empty);
    refuse_stale(&results, rejects.as_ref(), options.stale, || targets.iter().any(has_records))?;
    results.tidy(&ledger)?;
    rejects.iter().try_for_each(|rejects| rejects.tidy(&ledger))?;

    let outcome = ledger.while_syncing(|| {
        let scored = folder.score(on_event);
        let checked = folder.check_headers();
        folder.report(report, on_event);
        scored.and(checked)?;
        if report.failures.is_empty() {
            folder.conclude(&mut report.summary)?;
        }
        Ok(())
    });
    let summary = &mut report.summary;
    if outcome.is_ok() && report.failures.is_empty() && summary.failed_check.is_none() {
        Destination::create(&output.join(SUCCESS_NAME))?.commit()?;
        summary.is_success = true;
    } else if options.stale == Some(Stale::Delete) {
        summary.undeleted = results.stale.iter().filter(|file| file.is_intact()).count() as u64;
    }
    outcome
}

/// Refuses an input that has no name to give its results.
fn refuse_streams(inputs: &DataSet) -> Result<(), Error> {
    let Some(stream) = inputs.files.iter().find(|file| file.is_stream()) else { return Ok(()) };
    let name =
        if is_standard(&stream.path) { "standard input".into() } else { shown(&stream.path) };
    Err(Error::Usage(format!(
        "with a folder as the output, each input must be a file with a name, but {name} is not"
    )))
}

/// Takes the folder for this run, and marks it as unfinished. A dry run only reads it.
fn take_folder(output: &Path, options: &FolderOptions) -> Result<Ledger, Error> {
    let rejects = options.rejects.as_deref();
    if options.dry_run {
        return Ledger::read(output, rejects);
    }
    fs::create_dir_all(output).map_err(Error::file("create", output))?;
    let ledger = Ledger::open(output, rejects)?;
    remove_if_there(&output.join(SUCCESS_NAME))?;
    Ok(ledger)
}
