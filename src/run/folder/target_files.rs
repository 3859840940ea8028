//! The results and the rejects of one input, from its first batch until they are in place.

use std::fs::Metadata;

use super::context::FolderContext;
use super::file_report::FileReport;
use super::fingerprint::{RunFingerprint, with_counts};
use super::part_headers::PartHeaders;
use super::targets::Target;
use crate::error::Error;
use crate::files::mark::Mark;
use crate::files::marked_file::MarkedFile;
use crate::format::Compression;
use crate::output::TextWriter;
use crate::run::emitter::Emitter;
use crate::run::event::{Event, HeldEvent};
use crate::run::plan::Plan;
use crate::run::scored::ScoredBatch;
use crate::text::layout::OtherCells;

/// The skipped records of one input that are told as events.
const SKIPPED_TOLD: u64 = 5;

pub(super) struct TargetFiles<'a> {
    context: &'a FolderContext<'a>,
    target: &'a Target<'a>,
    /// The state of the input when it was opened.
    input_state: u64,
    emitter: Emitter<'static>,
    results: MarkedFile,
    /// The file of rejects, which is made with the first bad record.
    rejects: Option<MarkedFile>,
    other_cells: OtherCells,
    report: FileReport,
}

impl<'a> TargetFiles<'a> {
    /// Starts the results of a `target`, whose `input` has just been opened.
    pub fn create(
        context: &'a FolderContext,
        target: &'a Target,
        input: &Metadata,
        plan: &Plan,
        compression: Compression,
    ) -> Result<Self, Error> {
        let results = if context.results.blocks(&target.results) {
            MarkedFile::create_waiting(&target.results.path)?
        } else {
            MarkedFile::create(&target.results.path)?
        };
        let out = Box::new(results.writer());
        let mut emitter = Emitter::default();
        let mut report = FileReport::default();
        if plan.encoding().is_some() {
            emitter
                .start_file(plan, out, &mut |event| report.events.push(HeldEvent::new(event)))?;
        } else {
            emitter.results = Some(Box::new(TextWriter::new(out, compression, Vec::new())));
        }
        Ok(Self {
            context,
            target,
            input_state: RunFingerprint::state_of_input(target, input),
            emitter,
            results,
            rejects: None,
            other_cells: OtherCells::default(),
            report,
        })
    }

    pub fn write(&mut self, plan: &Plan, scored: &mut ScoredBatch) -> Result<(), Error> {
        if plan.encoding().is_none() && scored.batch.rows() > 0 {
            let cause = std::io::Error::other("the file changed while it was read");
            return Err(Error::read(&scored.status.label.name)(cause));
        }
        let starts_rejects = self.rejects.is_none() && !scored.batch.bad.is_empty();
        if starts_rejects && let Some(rejects) = &self.target.rejects {
            let out = self.rejects.insert(MarkedFile::create(&rejects.path)?).writer();
            self.emitter.rejects =
                Some(TextWriter::new(Box::new(out), Compression::None, Vec::new()));
        }
        if let Some(opened) = &scored.status.opened {
            self.other_cells = opened.other_cells;
        }
        let FileReport { events, skipped, .. } = &mut self.report;
        let mut hold = |event: Event| {
            *skipped += u64::from(matches!(event, Event::Skipped(_)));
            match event {
                Event::Progress(_) => {}
                Event::Skipped(_) if *skipped > SKIPPED_TOLD => {}
                event => events.push(HeldEvent::new(event)),
            }
        };
        self.emitter.emit(plan, scored, &mut hold).map(drop)
    }

    /// Ends an input that has had this `outcome`, and whose results have the `table` of this hash.
    pub fn end(
        mut self,
        outcome: Result<(), Error>,
        table: u64,
        headers: &PartHeaders,
    ) -> FileReport {
        let mut report = std::mem::take(&mut self.report);
        report.summary = self.emitter.summary.clone();
        let Target { input, results, rejects, .. } = self.target;
        report.doubt = headers.doubt(self.other_cells, &input.path.to_string_lossy());
        if report.doubt.is_some() {
            report.failure = outcome.err();
            return report;
        }
        let failure = self.put_in_place(outcome, table, &mut report).err();
        report.failure = failure.map(|error| match (error, rejects) {
            (Error::Write(cause), _) => Error::file("write", &results.path)(cause),
            (Error::WriteRejects(cause), Some(rejects)) => {
                Error::file("write", &rejects.path)(cause)
            }
            (error, _) => error,
        });
        report
    }

    /// Bad input leaves its rejects, and any earlier results.
    fn put_in_place(
        mut self,
        outcome: Result<(), Error>,
        table: u64,
        report: &mut FileReport,
    ) -> Result<(), Error> {
        let FolderContext { options, ledger, fingerprint, .. } = self.context;
        let name = self.target.input.path.to_string_lossy();
        let outcome = outcome.and_then(|()| self.emitter.finish());
        let outcome = outcome.and(report.summary.require_few_bad(options.max_bad, &name));
        if !matches!(outcome, Ok(()) | Err(Error::Input(_))) {
            return outcome;
        }
        self.emitter.finish_rejects()?;
        let rejects_state = self.replace_rejects(outcome.is_ok())?;
        outcome?;
        let mut mark = Mark {
            output: self.target.results.key,
            input: self.target.place.clone(),
            table,
            other_cells: self.other_cells as u64,
            ..with_counts(&report.summary)
        };
        mark.work = fingerprint.hash(self.target, self.input_state, rejects_state, &mark);
        report.waiting = self.results.finish(&mut mark, ledger)?;
        report.mark = Some(mark);
        Ok(())
    }

    /// Returns the state of the new rejects. If the input `is_whole` and has none, its old
    /// rejects are removed.
    fn replace_rejects(&mut self, is_whole: bool) -> Result<Option<u64>, Error> {
        let Target { rejects: Some(rejects), place, .. } = self.target else { return Ok(None) };
        if let Some(file) = self.rejects.take() {
            let mut mark = Mark { output: rejects.key, input: (*place).clone(), ..Mark::default() };
            return file.finish(&mut mark, self.context.ledger).map(|_| Some(mark.state));
        }
        if is_whole && rejects.earlier.as_ref().is_some_and(Metadata::is_file) {
            self.context.ledger.remove(rejects.key, &rejects.path)?;
        }
        Ok(None)
    }
}
