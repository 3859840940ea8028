//! A scoring run: any number of inputs, through the ordered map, into one output.

use std::io::{Read, Write};
use std::ops::ControlFlow;

use super::Event;
use super::emitter::{Emitter, Output};
use super::input_checks::{InputChecks, KeptSeen};
use super::job::{ScoreJob, Total};
use super::options::ScoreOptions;
use super::plan::Plan;
use super::summary::Summary;
use super::{Probe, Stage};
use crate::batch::{NumberedBatch, Set};
use crate::error::{Error, Remark};
use crate::format::Compression;
use crate::game::Play;
use crate::input::Input;
use crate::ordered::Threads;
use crate::output::TextWriter;
use crate::text::layout::Parts;
use crate::wording::excerpt;

/// Scores one stream of CSV or JSON records, which may be compressed, and writes the results in
/// order. For several inputs, warnings or progress, use [`Scoring`].
///
/// ```
/// use ellys_bounce::{ScoreOptions, score_stream};
///
/// let mut results = Vec::new();
/// let summary = score_stream(&b"[42, 13, 17, 17]\n"[..], &mut results, &ScoreOptions::default())?;
/// assert_eq!(results, b"id,score,start,direction\n1,139,2,right\n");
/// assert_eq!(summary.max_score, Some(139));
/// # Ok::<(), ellys_bounce::Error>(())
/// ```
pub fn score_stream(
    input: impl Read + Send,
    output: impl Write + Send,
    options: &ScoreOptions,
) -> Result<Summary, Error> {
    let mut scoring = Scoring::new(output, options)?;
    scoring.score("input", input, |_| {})?;
    scoring.finish()?;
    Ok(scoring.summary().clone())
}

/// A run over any number of inputs, each with its own layout. Memory does not grow with their size.
///
/// ```
/// use ellys_bounce::{Event, Format, ScoreOptions, Scoring};
///
/// let mut options = ScoreOptions::default();
/// options.format = Format::Jsonl;
/// options.skip_bad = true;
///
/// let mut skipped = Vec::new();
/// let mut scoring = Scoring::new(std::io::sink(), &options)?;
/// scoring.score("sets.csv", &b"id,tiles\na,1337\nb,oops\n"[..], |event| {
///     if let Event::Skipped(remark) = event {
///         skipped.push(remark.line);
///     }
/// })?;
/// scoring.finish()?;
/// assert_eq!((scoring.summary().scored, skipped), (1, vec![Some(3)]));
/// # Ok::<(), ellys_bounce::Error>(())
/// ```
pub struct Scoring<'a> {
    plan: Plan,
    threads: Threads,
    emitter: Emitter<'a>,
    /// The output wants no more.
    is_stopped: bool,
}

impl<'a> Scoring<'a> {
    /// Validates the options. Nothing is written until there is an input.
    pub fn new(output: impl Write + Send + 'a, options: &ScoreOptions) -> Result<Self, Error> {
        options.columns()?;
        options.file().check()?;
        Self::with_output(Output::Unsettled(Box::new(output)), options)
    }

    /// A run that writes nothing, but hands each set and its best play to `on_result`, in order.
    /// Once that breaks, the run reads no more. [`score_each`](crate::score_each) has an example.
    pub fn with_callback(
        options: &ScoreOptions,
        mut on_result: impl FnMut(Set, Play) -> ControlFlow<()> + Send + 'a,
    ) -> Result<Self, Error> {
        let output = Output::Callback(Box::new(move |batch, file, before, plays| {
            let mut rows = NumberedBatch { batch, file, before }.sets().zip(plays).zip(1..);
            rows.try_for_each(|((set, &play), taken)| on_result(set, play).map_break(|()| taken))
        }));
        Self::with_output(output, options)
    }

    pub(super) fn with_output(output: Output<'a>, options: &ScoreOptions) -> Result<Self, Error> {
        Ok(Self {
            plan: Plan::new(options)?,
            threads: Threads::new(options.threads)?,
            emitter: Emitter {
                output,
                rejects: None,
                summary: Summary::default(),
                probe: Probe::default(),
                must_check_each: false,
                total: Total::default(),
                checks: InputChecks::default(),
                kept: KeptSeen::default(),
                parts: Parts::default(),
            },
            is_stopped: false,
        })
    }

    /// Goes on past bad records, and writes each to `rejects` as a line of JSON.
    pub fn write_rejects(&mut self, rejects: impl Write + Send + 'a, compression: Compression) {
        self.plan.settings.rules.skip_bad = true;
        self.plan.rejects = Some(compression);
        self.emitter.rejects = Some(TextWriter::new(Box::new(rejects), compression, Vec::new()));
        self.plan.settings.saves_rejects = true;
    }

    /// Scores one input, which messages call `name`. If its data is bad, all results before the
    /// fault have been written and flushed, and the rejects are complete.
    pub fn score(
        &mut self,
        name: &str,
        input: impl Read + Send,
        on_event: impl FnMut(Event) + Send,
    ) -> Result<(), Error> {
        self.run(vec![Input::reader(name, input)], on_event)?;
        self.emitter.output.flush()
    }

    /// Scores a whole data set, and then does what [`Self::finish`] does. Files are read side by
    /// side, but results, events and the first error come as if they were read one after another.
    /// [`Input`] has an example.
    pub fn score_all<'i>(
        &mut self,
        inputs: impl IntoIterator<Item = Input<'i>>,
        on_event: impl FnMut(Event) + Send,
    ) -> Result<(), Error> {
        let inputs: Vec<_> = inputs.into_iter().collect();
        self.emitter.must_check_each =
            self.plan.columns.check && inputs.len() == 1 && self.summary().checked == 0;
        self.run(inputs, on_event)?;
        self.finish()
    }

    /// Scores one part of a larger data set, and completes the output. Unlike [`Self::score_all`],
    /// it is no error if this part has nothing to check or to keep, or has only bad records.
    ///
    /// ```
    /// use ellys_bounce::{Input, ScoreOptions, Scoring, Summary};
    ///
    /// let mut all = Summary::default();
    /// for part in Input::folder("data")? {
    ///     let mut scoring = Scoring::new(std::io::sink(), &ScoreOptions::default())?;
    ///     scoring.score_part(part, |_| {})?;
    ///     all.merge(scoring.summary());
    /// }
    /// assert_eq!((all.files, all.scored), (3, 30));
    /// # Ok::<(), ellys_bounce::Error>(())
    /// ```
    pub fn score_part(
        &mut self,
        input: Input,
        on_event: impl FnMut(Event) + Send,
    ) -> Result<(), Error> {
        self.run(vec![input], on_event)?;
        self.complete_files()
    }

    fn complete_files(&mut self) -> Result<(), Error> {
        self.settle()?;
        self.emitter.output.file().map_or(Ok(()), |writer| writer.finish())?;
        self.emitter.finish_rejects()
    }

    /// Completes the output. It is bad input if there were records and all were bad, or if no
    /// record had an expected score to check or a field that was to be kept.
    ///
    /// Text can take more inputs after this. A Parquet file cannot, so that is then wrong usage.
    pub fn finish(&mut self) -> Result<(), Error> {
        self.complete_files()?;
        if self.is_stopped {
            return Ok(());
        }
        self.summary().require_results(self.plan.columns.check)?;
        let Some(name) = self.emitter.kept.lacking(&self.plan.columns.kept) else { return Ok(()) };
        let message = format!("--keep names `{}`, but no record has such a key", excerpt(name));
        Err(Error::Input(Remark::new("", None, message)))
    }

    /// The totals so far. They stay valid after an error.
    pub fn summary(&self) -> &Summary {
        &self.emitter.summary
    }

    /// Decides the columns of a file and starts it, unless that has been done.
    fn settle(&mut self) -> Result<(), Error> {
        if let Output::Unsettled(out) = &mut self.emitter.output {
            let compression = self.plan.file.compression;
            let encoder = self.plan.settle()?;
            self.emitter.summary.guarded += encoder.header().guarded;
            let out = std::mem::replace(out, Box::new(std::io::sink()));
            self.emitter.output = Output::File(encoder.writer(out, compression));
        }
        Ok(())
    }

    pub(super) fn run(
        &mut self,
        mut inputs: Vec<Input>,
        mut on_event: impl FnMut(Event) + Send,
    ) -> Result<(), Error> {
        if self.is_stopped {
            return Ok(());
        }
        if self.emitter.output.file().is_some_and(|writer| writer.is_closed()) {
            return Err(Error::Usage(
                "the output is finished, and its format can take no more results".into(),
            ));
        }
        if matches!(self.emitter.output, Output::Unsettled(_))
            && self.plan.preview(&mut inputs, &mut on_event)
        {
            self.settle()?;
        }
        let emitter = &mut self.emitter;
        emitter.total.position.lines = 0;
        emitter.checks = InputChecks::default();
        let job = ScoreJob::new(&self.plan);
        let tasks = inputs.into_iter().map(Input::into_task);
        let flow = self.threads.map_in_order(&job, tasks, emitter.total, |scored| {
            match emitter.emit(&self.plan, scored, &mut on_event) {
                Ok(flow) => flow.map_break(Ok),
                Err(error) => ControlFlow::Break(Err(error)),
            }
        });
        match flow.break_value() {
            None => {}
            Some(Ok(())) => self.is_stopped = true,
            Some(Err(error)) => {
                let has_results = emitter.summary.scored > 0 && matches!(error, Error::Read { .. });
                if has_results || matches!(error, Error::Input(_)) {
                    self.settle()?;
                    self.emitter.output.flush()?;
                    self.emitter.finish_rejects()?;
                }
                return Err(error);
            }
        }
        Ok(())
    }

    pub(crate) fn stop_after(&mut self, stage: Stage) {
        self.plan.last_stage = stage;
        self.plan.settings.parses = stage > Stage::Read;
    }

    pub(crate) fn probe(&self) -> &Probe {
        &self.emitter.probe
    }

    #[cfg(any(test, fuzzing))]
    pub(crate) fn settings(&mut self) -> &mut crate::input::Settings {
        &mut self.plan.settings
    }
}

impl std::fmt::Debug for Scoring<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scoring").field("summary", self.summary()).finish_non_exhaustive()
    }
}
