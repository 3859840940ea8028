//! A scoring run: any number of inputs, through the ordered map, into one output.

use std::io::{Read, Write};
use std::ops::ControlFlow;

use super::emitter::{Emitter, OnBatch};
use super::event::{Event, OnEvent};
use super::job;
use super::options::ScoreOptions;
use super::plan::Plan;
use super::probe::{Probe, Stage};
use super::sink::{Sink, Wants};
use super::summary::Summary;
use super::surveys::{Findings, require_columns};
use crate::data_set::Input;
use crate::error::Error;
use crate::format::{Compression, Format};
use crate::input::Depth;
use crate::ordered::{Order, Threads};
use crate::output::{Out, TextWriter};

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
///
/// # Errors
///
/// It fails on options that do not go together, on bad input, and if reading or writing fails.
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

/// Makes an `attempt`, and after a misfit a second one, which is told to survey the inputs first.
///
/// # Errors
///
/// It returns the error of the last attempt.
pub fn with_restart<T>(mut attempt: impl FnMut(bool) -> Result<T, Error>) -> Result<T, Error> {
    attempt(false).or_else(|error| if error.needs_survey() { attempt(true) } else { Err(error) })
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
    options: ScoreOptions,
    plan: Plan,
    threads: Threads,
    emitter: Emitter<'a>,
    /// The output until its columns are settled, and what the inputs have shown so far.
    unsettled: Option<Out<'a>>,
    findings: Findings,
    /// The output has said that it wants no more.
    is_stopped: bool,
    is_finished: bool,
}

impl<'a> Scoring<'a> {
    /// Validates the options. Nothing is written until there is an input.
    ///
    /// # Errors
    ///
    /// It fails on options that do not go together, and if the threads cannot be started.
    pub fn new(output: impl Write + Send + 'a, options: &ScoreOptions) -> Result<Self, Error> {
        let mut scoring = Self::without_file(options, None)?;
        options.file().check()?;
        scoring.unsettled = Some(Box::new(output));
        Ok(scoring)
    }

    /// A run that writes nothing, but may hand each batch to `on_batch`.
    pub(super) fn without_file(
        options: &ScoreOptions,
        on_batch: Option<OnBatch<'a>>,
    ) -> Result<Self, Error> {
        let mut emitter = Emitter::default();
        emitter.on_batch = on_batch;
        Ok(Self {
            options: options.clone(),
            plan: Plan::new(options.settings()?, options.schema_without_survey()),
            threads: Threads::new(options.threads)?.keeping(options.format.bytes_kept_by_thread()),
            emitter,
            unsettled: None,
            findings: Findings::default(),
            is_stopped: false,
            is_finished: false,
        })
    }

    /// Goes on past bad records, and writes each to `rejects` as a line of JSON.
    pub fn write_rejects(&mut self, rejects: impl Write + Send + 'a, compression: Compression) {
        self.options.skip_bad = true;
        self.plan.write_rejects(compression);
        self.emitter.rejects = Some(TextWriter::new(Box::new(rejects), compression, Vec::new()));
    }

    /// Reads every record of the inputs, so that the output's columns will hold them all. Without
    /// this, the columns come from the first records, and a later one that does not fit is an error
    /// that [needs a survey](Error::needs_survey). Call it before any scoring.
    ///
    /// ```
    /// use ellys_bounce::{Input, ScoreOptions, Scoring};
    ///
    /// let sets = "[2]\n".repeat(500) + r#"{"tiles": [4], "note": "late"}"#;
    /// let inputs = || [Input::reader("sets", sets.as_bytes())];
    /// let mut options = ScoreOptions::default();
    /// options.keep_all = true;
    ///
    /// let mut results = Vec::new();
    /// let outcome = Scoring::new(&mut results, &options)?.score_all(inputs(), |_| {});
    /// assert!(outcome.is_err_and(|error| error.needs_survey()));
    ///
    /// results.clear();
    /// let mut scoring = Scoring::new(&mut results, &options)?;
    /// scoring.survey(inputs());
    /// scoring.score_all(inputs(), |_| {})?;
    /// drop(scoring);
    /// assert!(results.starts_with(b"id,score,start,direction,tiles,note\n"));
    /// # Ok::<(), ellys_bounce::Error>(())
    /// ```
    pub fn survey<'i>(&mut self, inputs: impl IntoIterator<Item = Input<'i>>) {
        let inputs: Vec<_> = inputs.into_iter().collect();
        let depth = self.prepare_to_look(inputs.len());
        self.findings.add_surveys(inputs, &self.plan.settings, depth, &self.threads);
    }

    /// Scores one input, which messages call `name`. If its data is bad, all results before the
    /// fault have been written and flushed, and the rejects are complete.
    ///
    /// # Errors
    ///
    /// It fails on bad input, and if reading or writing fails.
    pub fn score(
        &mut self,
        name: &str,
        input: impl Read + Send,
        on_event: impl FnMut(Event) + Send,
    ) -> Result<(), Error> {
        self.run(vec![Input::reader(name, input)], on_event)?;
        self.emitter.flush()
    }

    /// Scores a whole data set, and then does what [`Self::finish`] does. Files are read side by
    /// side, but results, events and the first error come as if they were read one after another.
    /// [`Input`] has an example.
    ///
    /// # Errors
    ///
    /// It fails as [`Self::score`] and [`Self::finish`] do.
    pub fn score_all<'i>(
        &mut self,
        inputs: impl IntoIterator<Item = Input<'i>>,
        mut on_event: impl FnMut(Event) + Send,
    ) -> Result<(), Error> {
        let mut inputs: Vec<_> = inputs.into_iter().collect();
        let lacking = self.summary().lacking(&self.plan.settings.rules.wanted.keep);
        require_columns(lacking, &mut inputs, &self.plan.settings, &mut on_event)?;
        self.emitter.must_check_each =
            self.options.check && inputs.len() == 1 && self.summary().checked == 0;
        self.run(inputs, on_event)?;
        self.finish()
    }

    /// Completes the output. To score more after this is wrong usage.
    ///
    /// # Errors
    ///
    /// It is bad input if there were records and all were bad, or if no record had an expected
    /// score to check or a field that was to be kept. It also fails if writing does.
    pub fn finish(&mut self) -> Result<(), Error> {
        self.settle(&mut |_| {})?;
        self.is_finished = true;
        self.emitter.finish()?;
        if self.is_stopped {
            return Ok(());
        }
        self.summary().require_results(self.options.check)?;
        self.summary().require_kept(&self.options.keep)
    }

    /// The totals so far. They stay valid after an error.
    #[must_use]
    pub fn summary(&self) -> &Summary {
        &self.emitter.summary
    }

    /// Says how far this many inputs must be looked into before the columns are settled.
    fn prepare_to_look(&mut self, inputs: usize) -> Depth {
        let file = self.options.file();
        self.plan.settings.keeps_unnamed_index =
            file.format == Format::Parquet && file.keeps_all && file.loses_rows && inputs == 1;
        self.options.depth(file.format)
    }

    /// Decides the columns of a file and starts it, unless that has been done.
    fn settle(&mut self, on_event: OnEvent) -> Result<(), Error> {
        if self.unsettled.is_some() {
            let file = self.options.file();
            let survey = self.findings.survey();
            let columns = self.options.columns(&file, survey)?;
            columns.warnings().iter().for_each(|(_, warning)| on_event(Event::Warning(warning)));
            self.plan.write(&columns, &file, survey)?;
        }
        if let Some(out) = self.unsettled.take() {
            self.emitter.start_file(&self.plan, out, on_event)?;
        }
        Ok(())
    }

    /// Settles the columns, unless they depend on the inputs, and these are all empty.
    fn settle_for(&mut self, inputs: &mut [Input], on_event: OnEvent) -> Result<(), Error> {
        if self.unsettled.is_some() && !self.findings.has_records() {
            let depth = self.prepare_to_look(inputs.len());
            let are_readable = depth > Depth::Format
                && self.findings.add_openings(inputs, &self.plan.settings, depth, on_event);
            if are_readable && !self.findings.has_records() {
                return Ok(());
            }
        }
        self.settle(on_event)
    }

    pub(super) fn run(
        &mut self,
        mut inputs: Vec<Input>,
        mut on_event: impl FnMut(Event) + Send,
    ) -> Result<(), Error> {
        if self.is_finished {
            return Err(Error::Usage(
                "the output is finished, and can take no more results".into(),
            ));
        }
        self.settle_for(&mut inputs, &mut on_event)?;
        self.emitter.start_input();
        let before = self.emitter.total;
        let mut outcome = Ok(ControlFlow::Continue(()));
        let sink = Sink::new(self.plan.clone(), |plan, scored| {
            outcome = self.emitter.emit(plan, scored, &mut on_event);
            if let Ok(ControlFlow::Continue(())) = outcome {
                Wants::MoreBatches
            } else {
                Wants::EndOfRun
            }
        });
        job::run(&self.threads, inputs.into_iter(), Order::Whole, before, &|_, _| {
            Some(sink.clone())
        });
        drop(sink);
        if let Err(error) = &outcome {
            let has_results = self.summary().scored > 0 && matches!(error, Error::Read { .. });
            if has_results || error.is_about_data() {
                self.settle(&mut on_event)?;
                self.emitter.flush()?;
                self.emitter.finish_rejects()?;
            }
        }
        self.is_stopped = outcome?.is_break();
        Ok(())
    }

    #[cfg(any(test, fuzzing))]
    pub(crate) fn settings(&mut self) -> &mut crate::input::ReadSettings {
        &mut self.plan.settings
    }
}

/// Makes a run take each batch only as far as `stage`.
pub fn stop_after(scoring: &mut Scoring, stage: Stage) {
    scoring.plan.stop_after(stage);
}

/// How a run has gone about its work so far.
#[must_use]
pub fn probe(scoring: &Scoring) -> Probe {
    scoring.emitter.probe.clone()
}

impl std::fmt::Debug for Scoring<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scoring").field("summary", self.summary()).finish_non_exhaustive()
    }
}
