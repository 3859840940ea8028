//! A scoring run: one input after another, through the ordered map, into one output.

use std::io::{Read, Write};

use super::worker::{Job, Outcome, Position, Worker};
use super::{Ledger, ScoreOptions, Stage, Summary, Threads};
use crate::input::{self, Doubt, Opened, Parser, Rules};
use crate::output::{PacketWriter, RowWriter};
use crate::{Compression, Error, Remark};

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

/// What a run tells its caller as it goes, in input order.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// An input's layout is decided. The message describes it.
    Opened(&'a Remark),
    /// Something harmless was skipped, such as a title.
    Note(&'a Remark),
    /// The input may not mean what it was read as.
    Warning(&'a Remark),
    /// A bad record was skipped.
    Skipped(&'a Remark),
    /// More results are out. These are the totals so far.
    Progress(&'a Summary),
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
    pub(crate) rules: Rules,
    pub(crate) last_stage: Stage,
    /// No other input follows, so one that cannot have `expected` fails `--check` at once.
    pub(crate) is_only_input: bool,
    threads: Threads,
    rows: RowWriter,
    outputs: Outputs<'a>,
}

/// The ordered stage's side of a run.
struct Outputs<'a> {
    results: PacketWriter<'a>,
    rejects: Option<PacketWriter<'a>>,
    summary: Summary,
}

const NOTHING_TO_CHECK: &str = "no record has an expected score, so there is nothing to check; \
                                name its column with --expected, or supply a header with --columns";

impl<'a> Scoring<'a> {
    /// Validates the options. Nothing is written until there is an input.
    pub fn new(output: impl Write + Send + 'a, options: &ScoreOptions) -> Result<Self, Error> {
        let mut header = Vec::new();
        let rows =
            RowWriter::new(options.format, &options.columns()?, !options.verbatim, &mut header);
        let results = PacketWriter::new(output, options.compression, header);
        let summary = Summary { guarded: rows.guarded, ..Summary::default() };
        Ok(Self {
            options: options.clone(),
            rules: options.rules()?,
            last_stage: Stage::Write,
            is_only_input: false,
            threads: Threads::new(options.threads)?,
            rows,
            outputs: Outputs { results, rejects: None, summary },
        })
    }

    /// Goes on past bad records, and writes each to `rejects` as a line of JSON.
    pub fn write_rejects(&mut self, rejects: impl Write + Send + 'a, compression: Compression) {
        self.rules.skip_bad = true;
        self.outputs.rejects = Some(PacketWriter::new(rejects, compression, Vec::new()));
    }

    /// Scores one input, which messages call `name`. If its data is bad, all results before the
    /// fault have been written and flushed, and the rejects are complete.
    pub fn score(
        &mut self,
        name: &str,
        input: impl Read + Send,
        mut on_event: impl FnMut(Event) + Send,
    ) -> Result<(), Error> {
        let result = self.score_input(name, Box::new(input), &mut on_event);
        if let Err(Error::Input(_)) = result {
            self.outputs.results.flush().map_err(Error::Write)?;
            self.outputs.finish_rejects()?;
        }
        result
    }

    /// Completes the output. It is bad input if there were records and all were bad, or if the run
    /// was to check scores and no record had one.
    pub fn finish(&mut self) -> Result<(), Error> {
        self.outputs.results.finish().map_err(Error::Write)?;
        self.outputs.finish_rejects()?;
        let message = match self.summary() {
            Summary { scored: 0, rejected: 1.., .. } => "every record is bad",
            Summary { checked: 0, .. } if self.options.check => NOTHING_TO_CHECK,
            _ => return Ok(()),
        };
        Err(Error::Input(Remark::new("", None, message)))
    }

    /// The totals so far. They stay valid after an error.
    pub fn summary(&self) -> &Summary {
        &self.outputs.summary
    }

    fn score_input<'i>(
        &mut self,
        file: &'i str,
        input: Box<dyn Read + Send + 'i>,
        on_event: &mut (dyn FnMut(Event) + Send),
    ) -> Result<(), Error> {
        let Opened { mut blocks, layout, transcoded, description, lines_before, notes, warnings } =
            input::open(file, input, &self.rules)?;
        on_event(Event::Opened(&Remark::new(file, None, description)));
        notes.iter().for_each(|note| on_event(Event::Note(note)));
        warnings.iter().for_each(|warning| on_event(Event::Warning(warning)));
        if self.options.check && self.is_only_input && !layout.may_have_expected() {
            return Err(Error::Input(Remark::new(file, None, NOTHING_TO_CHECK)));
        }

        let before = self.outputs.summary.clone();
        let rejects = self.outputs.rejects.as_ref().map(PacketWriter::compression);
        let job = Job { file, options: &self.options, rejects, last_stage: self.last_stage };
        let ledger = Ledger::new(Position { records: before.read(), lines: lines_before });
        let mut doubts = Vec::new();
        self.threads.map_in_order(
            || Worker::new(job, Parser::new(&layout, &self.rules, transcoded), self.rows.clone()),
            |worker| blocks.next(&mut worker.block).then(|| ledger.ticket()),
            Worker::work,
            |outcome: &mut Outcome| {
                for (line, doubt) in outcome.doubts.drain(..) {
                    if Doubt::note(&mut doubts, doubt.clone()) {
                        on_event(Event::Warning(&Remark::new(file, Some(line), doubt)));
                    }
                }
                outcome.skipped.drain(..).for_each(|remark| on_event(Event::Skipped(&remark)));
                self.outputs.summary.bytes = before.bytes + outcome.raw_bytes;
                self.outputs.write(outcome)?;
                on_event(Event::Progress(&self.outputs.summary));
                outcome.fatal.take().map_or(Ok(()), |remark| Err(Error::Input(remark)))
            },
        )?;
        blocks.finish()?;
        if let Some(message) = closing_warning(&before, self.summary()) {
            on_event(Event::Warning(&Remark::new(file, None, message)));
        }
        Ok(())
    }
}

impl Outputs<'_> {
    fn write(&mut self, outcome: &mut Outcome) -> Result<(), Error> {
        self.summary.add(&outcome.summary);
        self.results.write(&mut outcome.results).map_err(Error::Write)?;
        let written = self.rejects.as_mut().map(|rejects| rejects.write(&mut outcome.rejects));
        written.unwrap_or(Ok(())).map_err(Error::WriteRejects)
    }

    fn finish_rejects(&mut self) -> Result<(), Error> {
        self.rejects.as_mut().map_or(Ok(()), PacketWriter::finish).map_err(Error::WriteRejects)
    }
}

/// What can be said only once a whole input is read, given the totals before and after it.
fn closing_warning(before: &Summary, after: &Summary) -> Option<&'static str> {
    let scored = after.scored - before.scored;
    if after.read() == before.read() {
        Some("there are no records")
    } else if scored >= 2 && after.tiles - before.tiles == scored {
        Some(
            "every set has one tile, as each row is read as a set of its own; put a whole set in one row",
        )
    } else {
        None
    }
}
