//! Scores some inputs side by side, each into files of its own.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;

use super::context::FolderContext;
use super::file_report::{FileReport, Reports};
use super::part_headers::PartHeaders;
use super::shared_table::SharedTable;
use super::target_files::TargetFiles;
use super::targets::Target;
use crate::batch::Schema;
use crate::data_set::Input;
use crate::error::Error;
use crate::format::{Compression, Format};
use crate::input::{Depth, Preview, Survey};
use crate::ordered::Order;
use crate::output::OutputSettings;
use crate::run::event::{Event, OnEvent};
use crate::run::job::run;
use crate::run::plan::Plan;
use crate::run::scored::{ScoredBatch, Total};
use crate::run::sink::{Sink, Wants};
use crate::run::summary::Summary;

/// One run over some targets.
struct Pass<'a> {
    context: &'a FolderContext<'a>,
    headers: &'a PartHeaders<'a>,
    table: Option<&'a SharedTable>,
    file: OutputSettings,
    /// The totals so far, and who is told of them.
    progress: Mutex<(Summary, OnEvent<'a>)>,
    reports: Mutex<Reports>,
    /// A file could not be read or written, or the table is too narrow. Bad data, in contrast,
    /// spoils only its own file.
    has_stopped: AtomicBool,
}

/// Scores the `targets`, into one `table` if there is one. It returns the report on each that came
/// to an end, by its place among them.
pub(super) fn score_targets<'a>(
    context: &'a FolderContext,
    targets: &[&'a Target],
    table: Option<&'a SharedTable>,
    headers: &'a PartHeaders,
    on_event: OnEvent<'a>,
) -> Reports {
    let bytes = targets.iter().map(|target| target.input.size().unwrap_or(0)).sum();
    on_event(Event::Planned { files: targets.len() as u64, bytes });
    let pass = Pass {
        context,
        headers,
        table,
        file: context.options.file(),
        progress: Mutex::new((Summary::default(), on_event)),
        reports: Mutex::default(),
        has_stopped: AtomicBool::new(false),
    };
    let inputs =
        targets.iter().map(|target| target.input()).take_while(|_| !pass.has_stopped.load(Relaxed));
    run(context.threads, inputs, Order::PerInput, Total::default(), &|number, input| match pass
        .sink(number, targets[number], input)
    {
        Ok(sink) => Some(sink),
        Err(error) => {
            pass.add(number, FileReport { failure: Some(error), ..FileReport::default() });
            None
        }
    });
    pass.reports.into_inner()
}

impl Pass<'_> {
    /// Takes the report on one input.
    fn add(&self, number: usize, report: FileReport) -> Wants {
        let needs_survey = report.needs_survey();
        self.has_stopped.fetch_or(!matches!(report.failure, None | Some(Error::Input(_))), Relaxed);
        self.reports.lock().insert(number, Box::new(report));
        if needs_survey { Wants::EndOfRun } else { Wants::NextInput }
    }

    /// Opens the `input` of a `target`, and starts its results.
    fn sink<'p>(
        &'p self,
        number: usize,
        target: &'p Target,
        input: &mut Input,
    ) -> Result<Arc<Sink<'p>>, Error> {
        let opened = File::open(&target.input.path).and_then(|file| {
            let metadata = file.metadata()?;
            input.read_from(file).map(|()| metadata)
        });
        let metadata = opened.map_err(Error::read(input.name()))?;
        let (plan, compression) = self.plan(input, &target.results.path)?;
        let mut unended =
            Some(TargetFiles::create(self.context, target, &metadata, &plan, compression)?);
        Ok(Sink::new(plan, move |plan, scored| {
            let outcome = match &mut unended {
                Some(files) => files.write(plan, scored),
                None => Ok(()),
            };
            self.advance(scored);
            if (outcome.is_err() || scored.status.stats.is_last)
                && let Some(files) = unended.take()
            {
                let table = self.table.map_or(0, |table| table.hash);
                return self.add(number, files.end(outcome, table, self.headers));
            }
            Wants::MoreBatches
        }))
    }

    fn advance(&self, scored: &ScoredBatch) {
        let (totals, on_event) = &mut *self.progress.lock();
        totals.files += u64::from(scored.status.is_first);
        totals.bytes += scored.status.stats.raw_bytes;
        totals.scored += scored.summary.scored;
        totals.rejected += scored.summary.rejected;
        on_event(Event::Progress(totals));
    }

    /// Settles how one input is written to `path`. An input with nothing in it has no format of its
    /// own, so its output is empty too, unless there is one format for all.
    fn plan(&self, input: &mut Input, path: &Path) -> Result<(Plan, Compression), Error> {
        let FolderContext { options, scoring, settings, .. } = self.context;
        let mut plan = Plan::new((*settings).clone(), Schema::open());
        if options.rejects.is_some() {
            plan.write_rejects(Compression::None);
        }
        let mut file = OutputSettings { compression: Compression::of_path(path), ..self.file };
        let is_worth_a_look = options
            .format
            .is_none_or(|format| format == Format::Parquet && input.is_parquet(settings));
        let preview =
            if is_worth_a_look { input.preview(settings, Depth::Format, &mut || {}) } else { None };
        let Preview { format, compression, survey: own, .. } = preview.unwrap_or_default();
        match (options.format, format) {
            (None, None) => return Ok((plan, file.compression)),
            (None, Some(format)) => file = OutputSettings { format, compression, ..file },
            (Some(_), _) => {}
        }
        let mut survey = Survey::default();
        survey.add_input(own);
        match self.table {
            Some(table) => plan.write(&table.columns, &file, &survey)?,
            None => plan.write(&scoring.columns(&file, &survey)?, &file, &survey)?,
        }
        Ok((plan, file.compression))
    }
}
