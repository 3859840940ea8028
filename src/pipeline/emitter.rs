//! The ordered end of a run: it counts each piece, tells the caller about it, and writes it out.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::event::Event;
use super::input_checks::{InputChecks, KeptSeen};
use super::job::{ScoredBatch, Total};
use super::plan::{Learnt, Plan};
use super::probe::Probe;
use super::summary::Summary;
use crate::error::{Error, Remark};
use crate::output::{Output, PacketWriter, Scored};
use crate::record::{Doubt, NumberedBatch};
use crate::text::excerpt;

pub(super) const NOTHING_TO_CHECK: &str = "no record has an expected score, so there is nothing to check; \
                                name its column with --expected, or supply a header with --columns";

const MISMATCHES_TOLD: u64 = 5;

pub(super) type OnEvent<'e> = &'e mut (dyn FnMut(Event) + Send);

pub(super) struct Emitter<'a> {
    pub output: Box<dyn Output + 'a>,
    pub rejects: Option<PacketWriter<'a>>,
    pub summary: Summary,
    pub probe: Probe,
    /// An input that cannot have expected scores ends the run at once.
    pub must_check_each: bool,
    pub total: Total,
    pub checks: InputChecks,
    pub has_header: bool,
    pub kept: KeptSeen,
}

impl Emitter<'_> {
    /// It breaks if the output wants no more.
    pub fn emit(
        &mut self,
        plan: &Plan,
        piece: &mut ScoredBatch,
        on_event: OnEvent,
    ) -> Result<ControlFlow<()>, Error> {
        let started = Instant::now();
        self.tell_opening(plan, piece, on_event);
        if self.must_check_each && self.checks.lacks_expected {
            // The refusal waits for any doubts about the first records, which may explain it.
            self.total.add(piece.share());
            let refusal =
                Error::Input(Remark::new(&piece.status.label.name, None, NOTHING_TO_CHECK));
            return if self.checks.is_judged {
                Err(refusal)
            } else {
                Ok(ControlFlow::Continue(()))
            };
        }
        self.tell_records(piece, on_event);
        if let Some(learnt) = piece.share().learnt {
            plan.settings.lacks_headings.store(false, Relaxed);
            self.write_header(plan, Some(&learnt))?;
        } else if !plan.learns_columns {
            self.write_header(plan, None)?;
        }
        let flow = self.write(piece)?;
        on_event(Event::Progress(&self.summary));
        let numbered = piece.scored(self.total.position).numbered;
        let fatal =
            piece.batch.bad.last().filter(|bad| bad.ends_run).map(|bad| numbered.bad_set(bad));
        self.total.add(piece.share());
        if flow.is_break() {
            return Ok(flow);
        }
        if let Some(error) =
            fatal.map(|bad| Error::Input(bad.remark)).or(piece.status.stats.failure.take())
        {
            return Err(error);
        }
        self.checks.checked += piece.summary.checked;
        if piece.status.stats.is_last {
            if plan.columns.check && !self.must_check_each && self.checks.is_unchecked() {
                report(&Doubt::Unchecked, &piece.status.label.name, None, on_event);
            }
            for (line, doubt) in std::mem::take(&mut self.checks).close() {
                report(&doubt, &piece.status.label.name, line, on_event);
            }
        }
        self.probe.emitting += started.elapsed();
        Ok(flow)
    }

    /// Starts the output, unless that has been done.
    pub fn write_header(&mut self, plan: &Plan, learnt: Option<&Learnt>) -> Result<(), Error> {
        if std::mem::replace(&mut self.has_header, true) {
            return Ok(());
        }
        let mut header = plan.header(learnt);
        self.summary.guarded += header.text.guarded;
        self.output.start(&mut header)
    }

    pub fn finish_rejects(&mut self) -> Result<(), Error> {
        self.rejects.as_mut().map_or(Ok(()), PacketWriter::finish).map_err(Error::WriteRejects)
    }

    /// Passes on an input's layout, and the doubts about it and about its first records.
    fn tell_opening(&mut self, plan: &Plan, piece: &ScoredBatch, on_event: OnEvent) {
        let (status, numbered) = (&piece.status, piece.scored(self.total.position).numbered);
        self.summary.files += u64::from(status.is_first);
        if status.is_awaited {
            report(&Doubt::Awaited, &status.label.name, None, on_event);
        }
        if status.stats.has_changed && self.checks.is_new(&Doubt::Changed) {
            report(&Doubt::Changed, &status.label.name, None, on_event);
        }
        if let Some(opened) = &status.opened {
            self.checks.lacks_expected = !opened.may_have_expected;
            on_event(Event::Opened(&Remark::new(&status.label.name, None, &opened.description)));
            opened
                .doubts
                .iter()
                .for_each(|(line, doubt)| report(doubt, &status.label.name, Some(*line), on_event));
        }
        let is_last = status.stats.is_last
            || status.stats.failure.is_some()
            || piece.batch.bad.last().is_some_and(|bad| bad.ends_run);
        self.checks.see(numbered, &piece.first_tiles);
        if !plan.columns.kept.is_empty() {
            self.kept.see(&piece.batch, usize::MAX);
        }
        if is_last || self.checks.has_all_first_records() {
            for (line, doubt) in self.checks.judge(&plan.columns.kept) {
                report(&doubt, &status.label.name, Some(line), on_event);
            }
        }
    }

    /// Passes on what there is to say about a piece's records, before their results.
    fn tell_records(&mut self, piece: &ScoredBatch, on_event: OnEvent) {
        let (status, numbered) = (&piece.status, piece.scored(self.total.position).numbered);
        for (line, doubt) in self.checks.new_doubts(numbered) {
            report(&doubt, &status.label.name, Some(line), on_event);
        }
        for bad in piece.batch.bad.iter().filter(|bad| !bad.ends_run) {
            on_event(Event::Skipped(&numbered.bad_set(bad).remark));
        }
        self.tell_mismatches(piece, on_event);
        self.checks.reading += status.stats.time;
        self.probe.reading = self.probe.reading.max(self.checks.reading);
        self.probe.slow_records += piece.batch.slow_records;
        if let (None, Some(line)) = (&self.probe.first_slow, piece.batch.first_slow_line) {
            self.probe.first_slow =
                Some(Remark::new(&status.label.name, Some(numbered.line(line)), ""));
        }
    }

    fn tell_mismatches(&self, piece: &ScoredBatch, on_event: OnEvent) {
        let wanted =
            MISMATCHES_TOLD.saturating_sub(self.summary.mismatched).min(piece.summary.mismatched);
        let rows = piece.scored(self.total.position).rows();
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

    fn write(&mut self, piece: &mut ScoredBatch) -> Result<ControlFlow<()>, Error> {
        let ScoredBatch { status, batch, plays, summary, results, rejects, .. } = piece;
        let (file, before) = (&*status.label.name, self.total.position);
        (summary.bytes, summary.guarded) = (status.stats.raw_bytes, results.text.guarded);
        let taken = self
            .output
            .take(Scored { numbered: NumberedBatch { batch, file, before }, plays }, results);
        if let Ok(ControlFlow::Break(count)) = taken {
            batch.truncate(count);
            plays.truncate(count);
            let part =
                Summary::of(Scored { numbered: NumberedBatch { batch, file, before }, plays });
            *summary = Summary { bytes: summary.bytes, ..part };
        }
        self.summary
            .add(summary, Scored { numbered: NumberedBatch { batch, file, before }, plays });
        let flow = taken?.map_break(drop);
        if let Some(writer) = &mut self.rejects {
            writer.write(rejects).map_err(Error::WriteRejects)?;
        }
        if status.stats.is_paused && self.summary.read() > 0 {
            self.output.flush()?;
            self.rejects
                .as_mut()
                .map_or(Ok(()), PacketWriter::flush)
                .map_err(Error::WriteRejects)?;
        }
        Ok(flow)
    }
}

fn report(doubt: &Doubt, file: &str, line: Option<u64>, on_event: OnEvent) {
    let remark = doubt.remark(file, line);
    on_event(if doubt.is_harmless() { Event::Note(&remark) } else { Event::Warning(&remark) });
}
