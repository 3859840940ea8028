//! Brings all the parts of an output folder up to date.

use std::collections::HashSet;
use std::path::Path;

use super::context::FolderContext;
use super::dry_run::layouts;
use super::earlier_table::EarlierTable;
use super::existing::StaleFile;
use super::file_report::Reports;
use super::file_scorer::score_targets;
use super::fingerprint::{counts, with_counts};
use super::options::Stale;
use super::outcome::{FileState, FolderSummary, PlannedFile};
use super::part_headers::PartHeaders;
use super::refusal::IN_WAY;
use super::shared_table::{Reading, SharedTable, TableSettler};
use super::stale::Fate;
use super::targets::Target;
use super::type_changes::type_changes;
use crate::error::Error;
use crate::files::mark::Mark;
use crate::files::marked_file::WaitingFile;
use crate::files::state::output_state;
use crate::files::unstable_hash;
use crate::format::Format;
use crate::input::Depth;
use crate::run::event::{Event, OnEvent};
use crate::run::summary::Summary;
use crate::run::surveys::require_columns;
use crate::text::layout::{Headers, OtherCells};
use crate::wording::shown;

#[derive(Default)]
pub(super) struct FolderReport {
    pub summary: FolderSummary,
    /// The failures of single inputs.
    pub failures: Vec<Error>,
}

pub(super) struct FolderRun<'a> {
    context: &'a FolderContext<'a>,
    targets: &'a [Target<'a>],
    /// For each target, the mark of its results while those are up to date.
    finished: Vec<Option<Mark>>,
    /// For each target that this run has scored, how that went the last time.
    reports: Reports,
    /// The results of those reports that stale files are in the way of.
    waiting: Vec<WaitingFile>,
}

impl<'a> FolderRun<'a> {
    pub fn new(context: &'a FolderContext, targets: &'a [Target]) -> Self {
        let FolderContext { options, fingerprint, ledger, .. } = context;
        let mut finished = vec![None; targets.len()];
        if options.update || options.dry_run {
            let is_allowed =
                |mark: &Mark| counts(mark, 0).require_few_bad(options.max_bad, "").is_ok();
            for (mark, target) in finished.iter_mut().zip(targets) {
                *mark = fingerprint.finished(target, ledger).filter(is_allowed);
            }
        }
        Self { context, targets, finished, reports: Reports::new(), waiting: Vec::new() }
    }

    /// How each file stands.
    pub fn planned(&mut self) -> Result<Vec<PlannedFile>, Error> {
        let FolderContext { settings, threads, results, rejects, .. } = *self.context;
        if let Some(settler) = self.table_settler()?
            && !self.is_settled(&settler)
        {
            let table = self.extended_table(&settler, Reading::Whole);
            let table = table.or_else(|| self.surveyed_table(&settler).ok());
            for mark in &mut self.finished {
                mark.take_if(|mark| table.as_ref().is_none_or(|table| table.hash != mark.table));
            }
        }
        let mut planned = Vec::new();
        for ((target, finished), detail) in
            self.targets.iter().zip(&self.finished).zip(layouts(self.targets, settings, threads))
        {
            let state = match (finished, &target.results.earlier) {
                (Some(_), _) => FileState::UpToDate,
                (None, Some(_)) if !results.blocks(&target.results) => FileState::Changed,
                (None, _) => FileState::New,
            };
            planned.push(PlannedFile { path: target.input.path.clone(), state, detail });
        }
        let rejects = rejects.iter().flat_map(|rejects| &rejects.stale);
        for file in results.stale.iter().chain(rejects.filter(|file| file.is_in_way)) {
            let StaleFile { reason, is_in_way, .. } = file;
            let detail =
                if *is_in_way { format!("{IN_WAY}, and {reason}") } else { reason.to_string() };
            planned.push(PlannedFile { path: file.path.clone(), state: FileState::Stale, detail });
        }
        Ok(planned)
    }

    /// Scores what needs it. One table for all the parts is first guessed, and if that turns out
    /// too narrow, the inputs are surveyed once.
    pub fn score(&mut self, on_event: OnEvent) -> Result<(), Error> {
        self.require_columns(on_event)?;
        let Some(settler) = self.table_settler()? else {
            self.score_unfinished(None, on_event);
            return Ok(());
        };
        if self.is_settled(&settler) {
            return Ok(());
        }
        let up_to_date = self.finished_path().map(Path::to_owned);
        let newcomers = self.unfinished_targets();
        let mut guessed = self.extended_table(&settler, Reading::Openings);
        if let Some(table) = &guessed {
            self.score_unfinished(Some(table), on_event);
            if self.reports.values().any(|report| report.needs_survey()) {
                guessed = None;
            }
        }
        let is_extended = up_to_date.is_some() && guessed.is_some();
        let warnings = match guessed {
            Some(table) => table.columns.warnings(),
            None => {
                self.reports.retain(|_, report| report.mark.is_some());
                let table = self.surveyed_table(&settler)?;
                let mut warnings = table.columns.warnings();
                if let Some(path) = &up_to_date
                    && let Ok(Some(earlier)) = EarlierTable::read(path, &settler.file)
                {
                    let stale = &self.context.results.stale;
                    for change in type_changes(&settler, &earlier, &table, &newcomers, stale) {
                        warnings.retain(|(column, _)| *column != change.0);
                        warnings.push(change);
                    }
                }
                self.score_unfinished(Some(&table), on_event);
                warnings
            }
        };
        warnings.iter().for_each(|(_, warning)| on_event(Event::Warning(warning)));
        // An input that has failed may have widened the table, and may be gone tomorrow.
        let is_clean =
            settler.kept.is_empty() && (is_extended || self.unfinished().next().is_none());
        self.context.ledger.set_table_basis(if is_clean { Some(self.basis()) } else { None })
    }

    /// Hash of the finished inputs, and of the tables of their results.
    fn basis(&self) -> u64 {
        let hash = |mark: &Mark| unstable_hash((mark.work, mark.table, mark.input.path));
        self.finished.iter().flatten().map(hash).fold(0, u64::wrapping_add)
    }

    /// Whether the table of the finished results is the one that their inputs alone give. It is not
    /// once an input has changed or gone, because that may have been what made it so wide.
    fn has_sound_table(&self, settler: &TableSettler) -> bool {
        let is_fixed =
            !settler.kept.is_empty() || settler.options.depth(settler.file.format) == Depth::Format;
        is_fixed
            || self.finished_path().is_none()
            || self.context.ledger.table_basis == Some(self.basis())
    }

    /// Whether every input is finished, and all the results are known to have the right columns.
    fn is_settled(&self, settler: &TableSettler) -> bool {
        let finished = self.finished.iter().flatten().map(|mark| mark.table);
        let tables: HashSet<_> = finished.chain(settler.kept_hashes.iter().copied()).collect();
        self.unfinished().next().is_none() && tables.len() == 1 && self.has_sound_table(settler)
    }

    /// The table of the finished results, if the other inputs seem to fit it.
    fn extended_table(&self, settler: &TableSettler, reading: Reading) -> Option<SharedTable> {
        if !self.has_sound_table(settler) {
            return None;
        }
        settler.extend(self.finished_path(), &self.unfinished_targets(), reading)
    }

    fn surveyed_table(&self, settler: &TableSettler) -> Result<SharedTable, Error> {
        let mut earlier =
            (0..self.targets.len()).filter(|number| !self.reports.contains_key(number));
        let earlier = earlier.find(|&number| self.finished[number].is_some());
        let earlier = earlier.map(|number| &*self.targets[number].results.path);
        settler.survey(&self.targets.iter().collect::<Vec<_>>(), earlier)
    }

    /// The results of some input that is finished.
    fn finished_path(&self) -> Option<&Path> {
        let number = self.finished.iter().position(Option::is_some)?;
        Some(&self.targets[number].results.path)
    }

    /// Refuses a name of `--keep` that no finished input had, and that no header has.
    fn require_columns(&self, on_event: OnEvent) -> Result<(), Error> {
        let settings = self.context.settings;
        let names = &settings.rules.wanted.keep;
        let mut total = Summary::default();
        self.finished.iter().flatten().for_each(|mark| total.merge(&counts(mark, names.len())));
        let lacking = total.lacking(names);
        if lacking.is_empty() {
            return Ok(());
        }
        let mut inputs: Vec<_> = self.targets.iter().map(Target::input).collect();
        require_columns(lacking, &mut inputs, settings, on_event)
    }

    /// What settles the one table of all the outputs, if they make one.
    fn table_settler(&self) -> Result<Option<TableSettler<'a>>, Error> {
        let FolderContext { options, scoring, settings, threads, results, .. } = *self.context;
        let Some(format) = options.format.filter(|&format| format != Format::Jsonl) else {
            return Ok(None);
        };
        let mut settler = TableSettler {
            options: scoring,
            file: options.file(),
            settings,
            threads,
            kept: Vec::new(),
            kept_hashes: HashSet::new(),
        };
        for StaleFile { path, mark, fate, .. } in &results.stale {
            if matches!(fate, Fate::Kept(_)) && Format::of_path(path) == Some(format) {
                let state = path.metadata().ok().as_ref().map(output_state);
                let mark = mark.as_ref().filter(|mark| Some(mark.state) == state);
                settler.keep(path, mark.map_or(0, |mark| mark.table))?;
            }
        }
        Ok(Some(settler))
    }

    fn unfinished(&self) -> impl Iterator<Item = usize> {
        (0..self.targets.len()).filter(|&number| self.finished[number].is_none())
    }

    fn unfinished_targets(&self) -> Vec<&'a Target<'a>> {
        self.unfinished().map(|number| &self.targets[number]).collect()
    }

    fn score_unfinished(&mut self, table: Option<&SharedTable>, on_event: OnEvent) {
        if let Some(table) = table {
            for finished in &mut self.finished {
                finished.take_if(|mark| table.hash != mark.table);
            }
        }
        let numbers: Vec<_> = self.unfinished().collect();
        let targets = self.unfinished_targets();
        let headers = PartHeaders::new(self.context.settings, self.finished_headers(), &targets);
        for (place, report) in score_targets(self.context, &targets, table, &headers, on_event) {
            self.finished[numbers[place]] = report.mark.clone();
            self.reports.insert(numbers[place], report);
        }
    }

    fn finished_headers(&self) -> Headers {
        let mut headers = Headers::default();
        for (target, mark) in self.targets.iter().zip(&self.finished) {
            if let Some(kind) =
                mark.as_ref().and_then(|mark| OtherCells::from_repr(mark.other_cells))
            {
                headers.add(kind, &target.input.path.to_string_lossy());
            }
        }
        headers
    }

    /// Refuses parts of which only some have a header, whichever run scored them.
    pub fn check_headers(&self) -> Result<(), Error> {
        if self.context.settings.rules.as_is {
            return Ok(());
        }
        let reported = self.reports.values().find_map(|report| report.doubt.clone());
        match reported.or_else(|| self.finished_headers().any_doubt()) {
            Some(doubt) => Err(doubt.refusal("", None)),
            None => Ok(()),
        }
    }

    /// Tells the events of each part, and adds up the counts.
    pub fn report(&mut self, report: &mut FolderReport, on_event: OnEvent) {
        let summary = &mut report.summary;
        for (number, target) in self.targets.iter().enumerate() {
            let mut mark = self.finished[number].clone();
            match self.reports.remove(&number) {
                Some(part) => {
                    part.events.iter().for_each(|event| on_event(event.get()));
                    summary.skipped += part.skipped;
                    summary.scored.merge(&part.summary);
                    report.failures.extend(part.failure);
                    self.waiting.extend(part.waiting);
                    mark = Some(with_counts(&part.summary));
                }
                None => summary.up_to_date += u64::from(mark.is_some()),
            }
            let Some(mark) = mark else { continue };
            summary.total.merge(&counts(&mark, self.context.scoring.keep.len()));
            if mark.mismatched > 0 && summary.first_mismatched.is_none() {
                summary.first_mismatched = Some(target.results.path.clone());
            }
        }
    }

    /// Checks the whole of a run in which no input has failed. Stale results are deleted only if
    /// that leaves no `failed_check` in the summary.
    pub fn conclude(&mut self, summary: &mut FolderSummary) -> Result<(), Error> {
        let FolderContext { options, ledger, results, rejects, .. } = *self.context;
        let total = &summary.total;
        total.require_results(options.score.check)?;
        total.require_kept(&options.score.keep)?;
        let deletes = options.stale == Some(Stale::Delete);
        if deletes && total.scored == 0 && summary.stale > 0 {
            return Err(Error::input(
                "the inputs have no records, so no stale result is deleted; remove those yourself if that is right",
            ));
        }
        results.displace(std::mem::take(&mut self.waiting), ledger)?;
        let first = summary.first_mismatched.as_deref().map(shown).unwrap_or_default();
        let needs_all = options.score.check && !options.allow_unchecked;
        summary.failed_check =
            total.failed_check(needs_all, &format!("the rows, such as in {first},"));
        // Inputs with no records may be an upload that has failed, so they take nothing away.
        if summary.failed_check.is_some() || total.scored == 0 {
            return Ok(());
        }
        results.delete_stale(ledger)?;
        if let Some(rejects) = rejects {
            rejects.delete_stale(ledger)?;
        }
        Ok(())
    }
}
