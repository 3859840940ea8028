//! The ordered end of a run: it counts each piece, tells the caller about it, and writes it out.

use std::ops::ControlFlow;
use std::time::Instant;

use super::event::Event;
use super::job::{Piece, Total};
use super::probe::Probe;
use super::summary::Summary;
use super::watch::{KeptSeen, Watch};
use crate::error::{Error, Remark};
use crate::output::{Output, PacketWriter, Scored};
use crate::record::{Doubt, Placed};

pub(super) const NOTHING_TO_CHECK: &str = "no record has an expected score, so there is nothing to check; \
                                name its column with --expected, or supply a header with --columns";

pub(super) type OnEvent<'e> = &'e mut (dyn FnMut(Event) + Send);

pub(super) struct Tally<'a> {
    pub output: Box<dyn Output + 'a>,
    pub rejects: Option<PacketWriter<'a>>,
    pub summary: Summary,
    pub probe: Probe,
    /// An input that cannot have expected scores ends the run at once.
    pub must_check_each: bool,
    pub total: Total,
    pub watch: Watch,
    pub check: bool,
    /// The names of the kept fields, and which of them have been seen.
    pub keep: Vec<String>,
    pub kept: KeptSeen,
}

impl Tally<'_> {
    /// It breaks if the output wants no more.
    pub fn emit(&mut self, piece: &mut Piece, on_event: OnEvent) -> Result<ControlFlow<()>, Error> {
        let started = Instant::now();
        self.tell_opening(piece, on_event);
        if self.must_check_each && self.watch.lacks_expected {
            // The refusal waits for any doubts about the first records, which may explain it.
            self.total.add(piece.share());
            let refusal = Error::Input(Remark::new(&piece.news.file, None, NOTHING_TO_CHECK));
            return if self.watch.is_judged { Err(refusal) } else { Ok(ControlFlow::Continue(())) };
        }
        self.tell_records(piece, on_event);
        let flow = self.write(piece)?;
        on_event(Event::Progress(&self.summary));
        let placed = piece.scored(self.total.position).placed;
        let fatal =
            piece.batch.bad.last().filter(|bad| bad.ends_run).map(|bad| placed.bad_set(bad));
        self.total.add(piece.share());
        if flow.is_break() {
            return Ok(flow);
        }
        if let Some(error) =
            fatal.map(|bad| Error::Input(bad.remark)).or(piece.news.cut.failure.take())
        {
            return Err(error);
        }
        self.watch.checked += piece.summary.checked;
        if piece.news.cut.is_last {
            if self.check && !self.must_check_each && self.watch.is_unchecked() {
                voice(&Doubt::Unchecked, &piece.news.file, None, on_event);
            }
            for (line, doubt) in std::mem::take(&mut self.watch).close() {
                voice(&doubt, &piece.news.file, line, on_event);
            }
        }
        self.probe.emitting += started.elapsed();
        Ok(flow)
    }

    pub fn finish_rejects(&mut self) -> Result<(), Error> {
        self.rejects.as_mut().map_or(Ok(()), PacketWriter::finish).map_err(Error::WriteRejects)
    }

    /// Passes on an input's layout, and the doubts about it and about its first records.
    fn tell_opening(&mut self, piece: &Piece, on_event: OnEvent) {
        let (news, placed) = (&piece.news, piece.scored(self.total.position).placed);
        if let Some(opened) = &news.opened {
            self.watch.lacks_expected = !opened.may_have_expected;
            on_event(Event::Opened(&Remark::new(&news.file, None, &opened.description)));
            opened
                .doubts
                .iter()
                .for_each(|(line, doubt)| voice(doubt, &news.file, Some(*line), on_event));
        }
        let is_last = news.cut.is_last
            || news.cut.failure.is_some()
            || piece.batch.bad.last().is_some_and(|bad| bad.ends_run);
        self.watch.see(placed, &piece.first_tiles);
        self.kept.see(&piece.batch, usize::MAX);
        if is_last || self.watch.has_all_first_records() {
            for (line, doubt) in self.watch.judge(&self.keep) {
                voice(&doubt, &news.file, Some(line), on_event);
            }
        }
    }

    /// Passes on what there is to say about a piece's records, before their results.
    fn tell_records(&mut self, piece: &Piece, on_event: OnEvent) {
        let (news, placed) = (&piece.news, piece.scored(self.total.position).placed);
        for (line, doubt) in self.watch.new_doubts(placed) {
            voice(&doubt, &news.file, Some(line), on_event);
        }
        for bad in piece.batch.bad.iter().filter(|bad| !bad.ends_run) {
            on_event(Event::Skipped(&placed.bad_set(bad).remark));
        }
        self.watch.reading += news.cut.time;
        self.probe.reading = self.probe.reading.max(self.watch.reading);
        self.probe.slow_records += piece.batch.slow_records;
        if let (None, Some(line)) = (&self.probe.first_slow, piece.batch.first_slow_line) {
            self.probe.first_slow = Some(Remark::new(&news.file, Some(placed.line(line)), ""));
        }
    }

    fn write(&mut self, piece: &mut Piece) -> Result<ControlFlow<()>, Error> {
        let Piece { news, batch, plays, summary, results, rejects, .. } = piece;
        let (file, before) = (&*news.file, self.total.position);
        (summary.bytes, summary.guarded) = (news.cut.raw_bytes, results.guarded);
        let taken =
            self.output.take(Scored { placed: Placed { batch, file, before }, plays }, results);
        if let Ok(ControlFlow::Break(count)) = taken {
            batch.truncate(count);
            plays.truncate(count);
            let part = Summary::of(Scored { placed: Placed { batch, file, before }, plays });
            *summary = Summary { bytes: summary.bytes, ..part };
        }
        self.summary.add(summary, Scored { placed: Placed { batch, file, before }, plays });
        let flow = taken?.map_break(drop);
        if let Some(writer) = &mut self.rejects {
            writer.write(rejects).map_err(Error::WriteRejects)?;
        }
        if news.cut.is_paused && self.summary.read() > 0 {
            self.output.flush()?;
            self.rejects
                .as_mut()
                .map_or(Ok(()), PacketWriter::flush)
                .map_err(Error::WriteRejects)?;
        }
        Ok(flow)
    }
}

fn voice(doubt: &Doubt, file: &str, line: Option<u64>, on_event: OnEvent) {
    let remark = doubt.remark(file, line);
    on_event(if doubt.is_harmless() { Event::Note(&remark) } else { Event::Warning(&remark) });
}
