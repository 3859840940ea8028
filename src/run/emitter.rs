//! The ordered end of a run: it counts each batch, tells the caller about it, and writes it out.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::event::{Event, OnEvent, tell_names};
use super::plan::Plan;
use super::probe::Probe;
use super::scored::{ScoredBatch, Total};
use super::summary::{NOTHING_TO_CHECK, Summary};
use crate::batch::{Batch, NumberedBatch, Position};
use crate::error::{Error, Remark};
use crate::fault::Notice;
use crate::game::Play;
use crate::output::{FileWriter, Out, TextWriter};
use crate::text::layout::{Headers, OtherCells, RowCount, SingleTiles};
use crate::wording::excerpt;

const MISMATCHES_TOLD: u64 = 5;

/// Takes a batch, its file, what came before it, and its plays. A break stops the run, and says
/// how many records were taken.
pub(super) type OnBatch<'a> =
    Box<dyn FnMut(&mut Batch, &str, Position, &[Play]) -> ControlFlow<usize> + Send + 'a>;

/// What is remembered of one input while its batches go by.
#[derive(Default)]
struct CurrentInput {
    reading: Duration,
    has_records: bool,
    /// Watches the ids, if the opening held one tile in each row.
    single_tiles: Option<SingleTiles>,
    /// Every cell is read as a tile, so the first row may only count the others.
    may_count_rows: bool,
    row_count: Option<RowCount>,
    /// The topics of the notices that have been told.
    told: Vec<&'static str>,
}

#[derive(Default)]
pub(super) struct Emitter<'a> {
    /// The file of results, from when its columns are settled until it is finished.
    pub results: Option<Box<dyn FileWriter + 'a>>,
    pub on_batch: Option<OnBatch<'a>>,
    pub rejects: Option<TextWriter<'a>>,
    pub summary: Summary,
    pub probe: Probe,
    /// An input that cannot have expected scores ends the run at once.
    pub must_check_each: bool,
    pub total: Total,
    input: CurrentInput,
    headers: Headers,
}

impl<'a> Emitter<'a> {
    /// Starts the file that the `plan` writes.
    pub fn start_file(
        &mut self,
        plan: &Plan,
        out: Out<'a>,
        on_event: OnEvent,
    ) -> Result<(), Error> {
        if let Some(encoding) = plan.encoding() {
            self.summary.guarded += encoding.encoder.header().guarded;
            self.results = Some(encoding.encoder.writer(out, encoding.compression)?);
            encoding.encoder.note().iter().for_each(|note| on_event(Event::Note(note)));
        }
        Ok(())
    }

    /// Forgets an input that an error has cut short.
    pub fn start_input(&mut self) {
        self.total.position.lines = 0;
        self.input = CurrentInput::default();
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        if let Some(writer) = &mut self.results {
            writer.flush()?;
        }
        Ok(())
    }

    /// Completes the results and the rejects.
    pub fn finish(&mut self) -> Result<(), Error> {
        if let Some(writer) = self.results.take() {
            writer.finish()?;
        }
        self.finish_rejects()
    }

    /// Passes on one batch, and breaks if the output wants no more.
    pub fn emit(
        &mut self,
        plan: &Plan,
        scored: &mut ScoredBatch,
        on_event: OnEvent,
    ) -> Result<ControlFlow<()>, Error> {
        let started = Instant::now();
        self.open(plan, scored, on_event)?;
        self.watch(scored)?;
        self.tell_records(scored, on_event);
        let flow = self.write(plan, scored)?;
        on_event(Event::Progress(&self.summary));
        let failure = ending_error(scored.numbered(self.total.position));
        self.total.add(scored.share());
        if flow.is_break() {
            return Ok(flow);
        }
        if let Some(error) = failure.or(scored.status.stats.failure.take()) {
            return Err(error);
        }
        if scored.status.stats.is_last && !std::mem::take(&mut self.input).has_records {
            report(&Notice::NoRecords, &scored.status.label.name, None, on_event);
        }
        self.probe.emitting += started.elapsed();
        Ok(flow)
    }

    pub fn finish_rejects(&mut self) -> Result<(), Error> {
        if let Some(writer) = &mut self.rejects {
            writer.finish().map_err(Error::WriteRejects)?;
        }
        Ok(())
    }

    /// Passes on what is known about an input before its records, or refuses it.
    fn open(&mut self, plan: &Plan, scored: &ScoredBatch, on_event: OnEvent) -> Result<(), Error> {
        let status = &scored.status;
        let file = &status.label.name;
        self.summary.files += u64::from(status.is_first);
        tell_names(&status.skipped, &mut *on_event);
        if status.is_awaited {
            report(&Notice::Awaited, file, None, on_event);
        }
        let Some(opened) = &status.opened else { return Ok(()) };
        self.probe.has_compressed_input |= opened.is_compressed;
        on_event(Event::Opened(&Remark::new(file, None, &opened.description)));
        if let Some((line, notice)) = &opened.notice {
            report(notice, file, *line, on_event);
        }
        let rules = &plan.settings.rules;
        if !rules.as_is {
            self.input.may_count_rows = opened.other_cells == OtherCells::AllTiles;
            self.headers.add(opened.other_cells, file);
            if let Some(doubt) = self.headers.any_doubt() {
                return Err(doubt.refusal("", None));
            }
        }
        let is_supplied = status.label.value(&rules.wanted.expected.text).is_some();
        if self.must_check_each && !opened.may_have_expected && !is_supplied {
            return Err(Error::input_in(file, NOTHING_TO_CHECK));
        }
        Ok(())
    }

    /// Looks at a batch for what no single record shows.
    fn watch(&mut self, scored: &ScoredBatch) -> Result<(), Error> {
        let numbered = scored.numbered(self.total.position);
        let input = &mut self.input;
        if input.may_count_rows && !input.has_records {
            input.row_count = scored.first_tile.and_then(|tile| RowCount::of(numbered, tile));
        }
        input.has_records |= scored.batch.count() > 0;
        if scored.status.has_single_tiles {
            input.single_tiles.get_or_insert_default();
        }
        if let Some(single_tiles) = &mut input.single_tiles
            && let Err((line, doubt)) = single_tiles.see(&scored.batch)
        {
            return Err(doubt.refusal(numbered.file, Some(numbered.line(line))));
        }
        if let Some(row_count) = &mut input.row_count {
            row_count.add(numbered);
            let stats = &scored.status.stats;
            let is_whole = stats.is_last && stats.failure.is_none() && !scored.batch.ends_run();
            if is_whole && let Some((line, doubt)) = row_count.doubt() {
                return Err(doubt.refusal(numbered.file, Some(line)));
            }
        }
        Ok(())
    }

    /// Passes on what there is to say about a batch's records, before their results.
    fn tell_records(&mut self, scored: &ScoredBatch, on_event: OnEvent) {
        let status = &scored.status;
        let numbered = scored.numbered(self.total.position);
        for (line, notice) in &scored.batch.notices {
            if !self.input.told.contains(&notice.topic()) {
                self.input.told.push(notice.topic());
                report(notice, numbered.file, Some(numbered.line(*line)), on_event);
            }
        }
        for (index, _) in scored.batch.bad.iter().enumerate().filter(|(_, bad)| !bad.ends_run) {
            on_event(Event::Skipped(&numbered.bad_set(index).remark));
        }
        self.tell_mismatches(scored, on_event);
        self.input.reading += status.stats.time;
        self.probe.reading = self.probe.reading.max(self.input.reading);
        self.probe.bulk_records += scored.batch.bulk_records;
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
            let expected = excerpt(&*set.expected().unwrap_or_default());
            let message = format!("the score is {}, but {expected} was expected", play.score);
            let remark = Remark::new(set.file(), Some(set.line()), message);
            on_event(Event::Mismatch(&Remark { id: Some(set.id().into_owned()), ..remark }));
        }
    }

    fn write(&mut self, plan: &Plan, scored: &mut ScoredBatch) -> Result<ControlFlow<()>, Error> {
        let ScoredBatch { status, batch, plays, summary, results, rejects, .. } = scored;
        let file = &*status.label.name;
        let before = self.total.position;
        let mut flow = ControlFlow::Continue(());
        if let Some(on_batch) = &mut self.on_batch
            && let ControlFlow::Break(count) = on_batch(batch, file, before, plays)
        {
            batch.truncate(count);
            plays.truncate(count);
            *summary = Summary::of(batch, plays, &plan.settings.rules.wanted);
            flow = ControlFlow::Break(());
        }
        summary.bytes = status.stats.raw_bytes;
        summary.guarded = results.text.guarded;
        self.summary.add(summary, NumberedBatch { batch, file, before }, plays);
        if let Some(writer) = &mut self.results {
            writer.write(results)?;
        }
        if let Some(writer) = &mut self.rejects {
            writer.write(rejects).map_err(Error::WriteRejects)?;
        }
        if status.stats.is_paused && self.summary.read() > 0 {
            self.flush()?;
            if let Some(writer) = &mut self.rejects {
                writer.flush().map_err(Error::WriteRejects)?;
            }
        }
        Ok(flow)
    }
}

/// The error that ends the run after a batch's good records, if one does.
fn ending_error(numbered: NumberedBatch) -> Option<Error> {
    let Batch { bad, doubt, misfit, .. } = numbered.batch;
    let place = |line| Some(numbered.line(line));
    if let Some(misfit) = misfit {
        return Some(misfit.error(numbered.file, place(misfit.line)));
    }
    if bad.last().is_some_and(|last| last.ends_run) {
        return Some(Error::Input(numbered.bad_set(bad.len() - 1).remark));
    }
    doubt.as_ref().map(|(line, doubt)| doubt.refusal(numbered.file, place(*line)))
}

fn report(notice: &Notice, file: &str, line: Option<u64>, on_event: OnEvent) {
    let remark = notice.remark(file, line);
    on_event(if notice.is_note() { Event::Note(&remark) } else { Event::Warning(&remark) });
}
