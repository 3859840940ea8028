//! The sink that writes one input's own files.

use std::collections::BTreeMap;
use std::fs::{File, Metadata};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;

use super::existing::ExistingOutputs;
use super::fingerprint::{RunFingerprint, with_counts};
use super::options::FolderOptions;
use super::shared_table::SharedTable;
use super::targets::Target;
use crate::batch::Schema;
use crate::data_set::Input;
use crate::error::Error;
use crate::files::ledger::Ledger;
use crate::files::mark::Mark;
use crate::files::marked_file::{MarkedFile, WaitingFile};
use crate::format::{Compression, Format};
use crate::input::{Depth, Preview, ReadSettings, Survey};
use crate::ordered::{Order, Threads};
use crate::output::{OutputSettings, TextWriter};
use crate::run::emitter::{Emitter, Output};
use crate::run::event::{Event, HeldEvent, OnEvent};
use crate::run::job::run;
use crate::run::options::ScoreOptions;
use crate::run::plan::Plan;
use crate::run::scored::{ScoredBatch, Total};
use crate::run::sink::Sink;
use crate::run::summary::Summary;
use crate::text::layout::OtherCells;

/// The skipped records of one input that are told as events.
const SKIPPED_TOLD: u64 = 5;

/// What is the same for every input.
pub(super) struct FileScorer<'a> {
    pub options: &'a FolderOptions,
    pub scoring: &'a ScoreOptions,
    pub settings: &'a ReadSettings,
    pub ledger: &'a Ledger,
    pub fingerprint: &'a RunFingerprint,
    pub threads: &'a Threads,
    /// What is in the two folders before the run.
    pub results: &'a ExistingOutputs,
    pub rejects: Option<&'a ExistingOutputs>,
}

/// What there is to say about one input. It is said in the order of the inputs.
pub(super) struct FileReport {
    pub summary: Summary,
    pub events: Vec<HeldEvent>,
    pub skipped: u64,
    /// The mark of its results, or why it has none.
    pub outcome: Result<Mark, Error>,
    /// The results themselves, if a stale file is in their way.
    pub waiting: Option<WaitingFile>,
}

/// One run over some targets.
struct Pass<'a> {
    scorer: &'a FileScorer<'a>,
    table: Option<&'a SharedTable>,
    file: OutputSettings,
    /// The totals so far, and who is told of them.
    progress: Mutex<(Summary, OnEvent<'a>)>,
    reports: Mutex<BTreeMap<usize, FileReport>>,
    /// A file could not be read or written, or the table is too narrow. Bad data, in contrast,
    /// spoils only its own file.
    has_stopped: AtomicBool,
}

impl<'a> FileScorer<'a> {
    /// Scores the `targets`, into one `table` if there is one. It returns the report on each that
    /// came to an end, by its place among them.
    pub fn score(
        &'a self,
        targets: &[&'a Target],
        table: Option<&'a SharedTable>,
        on_event: OnEvent<'a>,
    ) -> BTreeMap<usize, FileReport> {
        let bytes = targets.iter().map(|target| target.input.size().unwrap_or(0)).sum();
        on_event(Event::Planned { files: targets.len() as u64, bytes });
        let pass = Pass {
            scorer: self,
            table,
            file: self.options.file(),
            progress: Mutex::new((Summary::default(), on_event)),
            reports: Mutex::default(),
            has_stopped: AtomicBool::new(false),
        };
        let inputs = targets
            .iter()
            .map(|target| target.input())
            .take_while(|_| !pass.has_stopped.load(Relaxed));
        run(self.threads, inputs, Order::PerInput, Total::default(), &|number, input| {
            match FileSink::begin(&pass, number, targets[number], input) {
                Ok(part) => Some(Arc::new(part)),
                Err(error) => {
                    let report = FileReport {
                        summary: Summary::default(),
                        events: Vec::new(),
                        skipped: 0,
                        outcome: Err(error),
                        waiting: None,
                    };
                    _ = pass.add(number, report);
                    None
                }
            }
        });
        pass.reports.into_inner()
    }
}

impl Pass<'_> {
    /// Takes the report on one input, and breaks if no other is worth finishing.
    fn add(&self, number: usize, report: FileReport) -> ControlFlow<()> {
        let error = report.outcome.as_ref().err();
        let needs_survey = error.is_some_and(Error::needs_survey);
        self.has_stopped
            .fetch_or(error.is_some_and(|error| !matches!(error, Error::Input(_))), Relaxed);
        self.reports.lock().insert(number, report);
        if needs_survey { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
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
        let FileScorer { options, scoring, settings, .. } = self.scorer;
        let mut plan = Plan::new((*settings).clone(), Schema::open());
        if options.rejects.is_some() {
            plan.write_rejects(Compression::None);
        }
        let mut file = OutputSettings { compression: Compression::of_path(path), ..self.file };
        let is_worth_a_look = options
            .format
            .is_none_or(|format| format == Format::Parquet && input.is_parquet(settings));
        let preview =
            is_worth_a_look.then(|| input.preview(settings, Depth::Format, &mut || {})).flatten();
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

struct FileSink<'p, 'a> {
    pass: &'p Pass<'a>,
    number: usize,
    target: &'p Target<'p>,
    plan: Plan,
    /// The state of the input when it was opened.
    input_state: u64,
    /// The files being written, until the input has ended.
    open: Mutex<Option<OpenFiles>>,
    has_ended: AtomicBool,
}

struct OpenFiles {
    emitter: Emitter<'static>,
    results: MarkedFile,
    /// The file of rejects, which is made with the first bad record.
    rejects: Option<MarkedFile>,
    events: Vec<HeldEvent>,
    skipped: u64,
    other_cells: OtherCells,
}

impl<'p, 'a> FileSink<'p, 'a> {
    fn begin(
        pass: &'p Pass<'a>,
        number: usize,
        target: &'p Target,
        input: &mut Input,
    ) -> Result<Self, Error> {
        let opened = File::open(&target.input.path).and_then(|file| {
            let metadata = file.metadata()?;
            input.read_from(file).map(|()| metadata)
        });
        let metadata = opened.map_err(|cause| Error::Read { file: input.name().into(), cause })?;
        let input_state = RunFingerprint::state_of_input(target, &metadata);
        let (plan, compression) = pass.plan(input, &target.results.path)?;

        let results =
            MarkedFile::create(&target.results.path, pass.scorer.results.blocks(&target.results))?;
        let out = Box::new(results.writer());
        let mut emitter = Emitter::default();
        let mut events = Vec::new();
        if plan.encoding().is_some() {
            emitter.start_file(&plan, out, &mut |event| events.push(HeldEvent::new(event)))?;
        } else {
            emitter.output = Output::File(Box::new(TextWriter::new(out, compression, Vec::new())));
        }
        let open = OpenFiles {
            emitter,
            results,
            rejects: None,
            events,
            skipped: 0,
            other_cells: OtherCells::default(),
        };
        Ok(Self {
            pass,
            number,
            target,
            plan,
            input_state,
            open: Mutex::new(Some(open)),
            has_ended: AtomicBool::new(false),
        })
    }

    fn write(&self, open: &mut OpenFiles, scored: &mut ScoredBatch) -> Result<(), Error> {
        if self.plan.encoding().is_none() && scored.batch.rows() > 0 {
            let cause = std::io::Error::other("the file changed while it was read");
            return Err(Error::Read { file: scored.status.label.name.to_string(), cause });
        }
        if let Some(rejects) = self
            .target
            .rejects
            .as_ref()
            .filter(|_| open.rejects.is_none() && !scored.batch.bad.is_empty())
        {
            let out =
                Box::new(open.rejects.insert(MarkedFile::create(&rejects.path, false)?).writer());
            open.emitter.rejects = Some(TextWriter::new(out, Compression::None, Vec::new()));
        }
        if let Some(opened) = &scored.status.opened {
            open.other_cells = opened.other_cells;
        }
        let mut hold = |event: Event| {
            open.skipped += u64::from(matches!(event, Event::Skipped(_)));
            match event {
                Event::Progress(_) => {}
                Event::Skipped(_) if open.skipped > SKIPPED_TOLD => {}
                event => open.events.push(HeldEvent::new(event)),
            }
        };
        open.emitter.emit(&self.plan, scored, &mut hold).map(drop)
    }

    /// Puts the files in place. Bad input leaves its rejects, and any earlier results.
    fn end(&self, open: OpenFiles, outcome: Result<(), Error>) -> FileReport {
        let OpenFiles { mut emitter, results, rejects, events, skipped, other_cells } = open;
        let FileScorer { options, ledger, fingerprint, .. } = self.pass.scorer;
        let target = self.target;
        let mut waiting = None;
        let put_in_place = || {
            let outcome = outcome.and_then(|()| emitter.finish()).and_then(|()| {
                emitter
                    .summary
                    .require_few_bad(options.max_bad, &target.input.path.to_string_lossy())
            });
            if outcome.as_ref().is_err_and(|error| !matches!(error, Error::Input(_))) {
                return outcome.map(|()| Mark::default());
            }
            emitter.finish_rejects()?;
            let rejects_state = self.replace_rejects(rejects, outcome.is_ok())?;
            outcome?;
            let mut mark = Mark {
                output: target.results.key,
                input: target.place.clone(),
                table: self.pass.table.map_or(0, |table| table.hash),
                other_cells: other_cells as u64,
                ..with_counts(&emitter.summary)
            };
            mark.work = fingerprint.hash(target, self.input_state, rejects_state, &mark);
            waiting = results.finish(&mut mark, ledger)?;
            Ok(mark)
        };
        let outcome = put_in_place().map_err(|error| match (error, &target.rejects) {
            (Error::Write(cause), _) => Error::file("write", &target.results.path)(cause),
            (Error::WriteRejects(cause), Some(rejects)) => {
                Error::file("write", &rejects.path)(cause)
            }
            (error, _) => error,
        });
        FileReport { summary: emitter.summary, events, skipped, outcome, waiting }
    }

    /// Returns the state of the new rejects. An input that `is_whole` without any loses its old ones.
    fn replace_rejects(
        &self,
        file: Option<MarkedFile>,
        is_whole: bool,
    ) -> Result<Option<u64>, Error> {
        let ledger = self.pass.scorer.ledger;
        match (&self.target.rejects, file) {
            (Some(rejects), Some(file)) => {
                let mut mark = Mark {
                    output: rejects.key,
                    input: self.target.place.clone(),
                    ..Mark::default()
                };
                file.finish(&mut mark, ledger).map(|_| Some(mark.state))
            }
            (Some(rejects), None)
                if is_whole && rejects.earlier.as_ref().is_some_and(Metadata::is_file) =>
            {
                ledger.remove(rejects.key, &rejects.path).map(|()| None)
            }
            _ => Ok(None),
        }
    }
}

impl Sink for FileSink<'_, '_> {
    fn plan(&self) -> &Plan {
        &self.plan
    }

    fn wants_more(&self) -> bool {
        !self.has_ended.load(Relaxed)
    }

    fn take(&self, scored: &mut ScoredBatch) -> ControlFlow<()> {
        let mut open = self.open.lock();
        let outcome = open.as_mut().map_or(Ok(()), |open| self.write(open, scored));
        self.pass.advance(scored);
        let Some(open) = open.take_if(|_| outcome.is_err() || scored.status.stats.is_last) else {
            return ControlFlow::Continue(());
        };
        self.has_ended.store(true, Relaxed);
        self.pass.add(self.number, self.end(open, outcome))
    }
}
