//! The ordered end of a run: it counts each batch, tells the caller about it, and writes it out.

use std::ops::ControlFlow;
use std::time::Instant;

use super::Event;
use super::Probe;
use super::input_checks::{InputChecks, KeptSeen};
use super::job::{ScoredBatch, Total};
use super::plan::Plan;
use super::summary::{NOTHING_TO_CHECK, Summary};
use crate::error::{Error, Remark};
use crate::game::Play;
use crate::output::{FileWriter, Out, TextWriter};
use crate::record::{Batch, Doubt, NumberedBatch, Position};
use crate::text::excerpt;

const MISMATCHES_TOLD: u64 = 5;

pub(super) type OnEvent<'e> = &'e mut (dyn FnMut(Event) + Send);

/// Takes a batch, its file, what came before it, and its plays. A break stops the run, and says
/// how many records were taken.
pub(super) type OnBatch<'a> =
    Box<dyn FnMut(&mut Batch, &str, Position, &[Play]) -> ControlFlow<usize> + Send + 'a>;

/// Where the results go.
pub(super) enum Output<'a> {
    /// A file whose columns are not settled yet.
    Unsettled(Out<'a>),
    File(Box<dyn FileWriter + 'a>),
    Callback(OnBatch<'a>),
}

impl<'a> Output<'a> {
    pub fn file(&mut self) -> Option<&mut (dyn FileWriter + 'a)> {
        if let Self::File(writer) = self { Some(&mut **writer) } else { None }
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        self.file().map_or(Ok(()), FileWriter::flush)
    }
}

pub(super) struct Emitter<'a> {
    pub output: Output<'a>,
    pub rejects: Option<TextWriter<'a>>,
    pub summary: Summary,
    pub probe: Probe,
    /// An input that cannot have expected scores ends the run at once.
    pub must_check_each: bool,
    pub total: Total,
    pub checks: InputChecks,
    pub kept: KeptSeen,
}

impl Emitter<'_> {
    /// It breaks if the output wants no more.
    pub fn emit(
        &mut self,
        plan: &Plan,
        scored: &mut ScoredBatch,
        on_event: OnEvent,
    ) -> Result<ControlFlow<()>, Error> {
        let started = Instant::now();
        self.tell_opening(plan, scored, on_event);
        if self.must_check_each && self.checks.lacks_expected {
            // The refusal waits for any doubts about the first records, which may explain it.
            self.total.add(scored.share());
            let refusal =
                Error::Input(Remark::new(&scored.status.label.name, None, NOTHING_TO_CHECK));
            return if self.checks.is_judged {
                Err(refusal)
            } else {
                Ok(ControlFlow::Continue(()))
            };
        }
        self.tell_records(scored, on_event);
        let flow = self.write(scored)?;
        on_event(Event::Progress(&self.summary));
        let numbered = scored.numbered(self.total.position);
        let fatal =
            scored.batch.bad.last().filter(|bad| bad.ends_run).map(|bad| numbered.bad_set(bad));
        self.total.add(scored.share());
        if flow.is_break() {
            return Ok(flow);
        }
        if let Some(error) =
            fatal.map(|bad| Error::Input(bad.remark)).or(scored.status.stats.failure.take())
        {
            return Err(error);
        }
        self.checks.checked += scored.summary.checked;
        if scored.status.stats.is_last {
            // A lone input with no expected score at all is refused instead.
            if let Some(doubt) = self.checks.unchecked().filter(|_| plan.columns.check)
                && (self.checks.checked > 0 || !self.must_check_each)
            {
                report(&doubt, &scored.status.label.name, None, on_event);
            }
            for (line, doubt) in std::mem::take(&mut self.checks).close() {
                report(&doubt, &scored.status.label.name, line, on_event);
            }
        }
        self.probe.emitting += started.elapsed();
        Ok(flow)
    }

    pub fn finish_rejects(&mut self) -> Result<(), Error> {
        self.rejects.as_mut().map_or(Ok(()), TextWriter::finish).map_err(Error::WriteRejects)
    }

    /// Passes on an input's layout, and the doubts about it and about its first records.
    fn tell_opening(&mut self, plan: &Plan, scored: &ScoredBatch, on_event: OnEvent) {
        let (status, numbered) = (&scored.status, scored.numbered(self.total.position));
        self.summary.files += u64::from(status.is_first);
        status.skipped.notes.iter().for_each(|remark| on_event(Event::Note(remark)));
        status.skipped.warnings.iter().for_each(|remark| on_event(Event::Warning(remark)));
        if status.is_awaited {
            report(&Doubt::Awaited, &status.label.name, None, on_event);
        }
        if status.stats.has_changed && self.checks.is_new(&Doubt::Changed) {
            report(&Doubt::Changed, &status.label.name, None, on_event);
        }
        if let Some(opened) = &status.opened {
            let is_supplied =
                status.label.value(&plan.settings.rules.wanted.expected.text).is_some();
            self.checks.lacks_expected = !opened.may_have_expected && !is_supplied;
            let layout = Remark::new(&status.label.name, None, &opened.description);
            on_event(Event::Opened(&Remark { topic: opened.topic, ..layout }));
            opened
                .doubts
                .iter()
                .for_each(|(line, doubt)| report(doubt, &status.label.name, *line, on_event));
        }
        let is_last = status.stats.is_last
            || status.stats.failure.is_some()
            || scored.batch.bad.last().is_some_and(|bad| bad.ends_run);
        self.checks.see(numbered, &scored.first_tiles);
        if !plan.columns.kept.is_empty() {
            self.kept.see(&scored.batch, usize::MAX);
        }
        if is_last || self.checks.has_all_first_records() {
            for (line, doubt) in self.checks.judge(&plan.columns.kept) {
                report(&doubt, &status.label.name, Some(line), on_event);
            }
        }
    }

    /// Passes on what there is to say about a batch's records, before their results.
    fn tell_records(&mut self, scored: &ScoredBatch, on_event: OnEvent) {
        let (status, numbered) = (&scored.status, scored.numbered(self.total.position));
        for (line, doubt) in self.checks.new_doubts(numbered) {
            report(&doubt, &status.label.name, Some(line), on_event);
        }
        for bad in scored.batch.bad.iter().filter(|bad| !bad.ends_run) {
            on_event(Event::Skipped(&numbered.bad_set(bad).remark));
        }
        self.tell_mismatches(scored, on_event);
        self.checks.reading += status.stats.time;
        self.probe.reading = self.probe.reading.max(self.checks.reading);
        self.probe.slow_records += scored.batch.slow_records;
        if let (None, Some(line)) = (&self.probe.first_slow, scored.batch.first_slow_line) {
            self.probe.first_slow =
                Some(Remark::new(&status.label.name, Some(numbered.line(line)), ""));
        }
    }

    fn tell_mismatches(&self, scored: &ScoredBatch, on_event: OnEvent) {
        let wanted =
            MISMATCHES_TOLD.saturating_sub(self.summary.mismatched).min(scored.summary.mismatched);
        let rows = scored.numbered(self.total.position).sets().zip(&scored.plays);
        for (set, play) in
            rows.filter(|(set, play)| set.matches(play.score) == Some(false)).take(wanted as usize)
        {
            let message = format!(
                "the score is {}, but {} was expected",
                play.score,
                excerpt(&*set.expected().unwrap_or_default())
            );
            on_event(Event::Mismatch(&Remark {
                id: Some(set.id().into_owned()),
                ..Remark::new(set.file(), Some(set.line()), message)
            }));
        }
    }

    fn write(&mut self, scored: &mut ScoredBatch) -> Result<ControlFlow<()>, Error> {
        let ScoredBatch { status, batch, plays, summary, results, rejects, .. } = scored;
        let (file, before) = (&*status.label.name, self.total.position);
        (summary.bytes, summary.guarded) = (status.stats.raw_bytes, results.text.guarded);
        let mut flow = ControlFlow::Continue(());
        if let Output::Callback(on_batch) = &mut self.output
            && let ControlFlow::Break(count) = on_batch(batch, file, before, plays)
        {
            batch.truncate(count);
            plays.truncate(count);
            *summary =
                Summary { bytes: summary.bytes, ..Summary::of(batch, plays, summary.checked > 0) };
            flow = ControlFlow::Break(());
        }
        self.summary.add(summary, NumberedBatch { batch, file, before }, plays);
        self.output.file().map_or(Ok(()), |writer| writer.write(results))?;
        if let Some(writer) = &mut self.rejects {
            writer.write(&mut rejects.text).map_err(Error::WriteRejects)?;
        }
        if status.stats.is_paused && self.summary.read() > 0 {
            self.output.flush()?;
            self.rejects.as_mut().map_or(Ok(()), TextWriter::flush).map_err(Error::WriteRejects)?;
        }
        Ok(flow)
    }
}

fn report(doubt: &Doubt, file: &str, line: Option<u64>, on_event: OnEvent) {
    let remark = doubt.remark(file, line);
    on_event(if doubt.is_harmless() { Event::Note(&remark) } else { Event::Warning(&remark) });
}
