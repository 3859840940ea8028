//! Times whole runs of [`Scoring`], the code that `score` runs.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::time::Instant;

use ellys_bounce::support::{
    Checksum, Probe, Stage, counted, grouped, probe, stop_after, with_restart,
};
use ellys_bounce::{Error, Format, ScoreOptions, Scoring, Summary};

use super::saved::{Contents, Measurement, Passes, Timing, Work};
use super::statistics::Times;
use super::subjects::Prepared;
use crate::console::Console;
use crate::console::exit::Exit;

/// Fewer tiles take only a millisecond or two, of which starting the threads is a large part.
const FEWEST_TILES: u64 = 1_000_000;

/// What the timed runs of all workloads may take when their number is not given.
const SECONDS_IN_ALL: f64 = 12.0;

pub(super) struct Schedule {
    /// In rising order.
    pub threads: Vec<NonZeroUsize>,
    runs: Option<NonZeroUsize>,
    options: ScoreOptions,
    seconds_each: f64,
}

impl Schedule {
    pub fn new(
        threads: Vec<NonZeroUsize>,
        runs: Option<NonZeroUsize>,
        options: ScoreOptions,
        workloads: usize,
    ) -> Self {
        Self { threads, runs, options, seconds_each: SECONDS_IN_ALL / workloads as f64 }
    }

    pub fn measure(
        &self,
        input: &Prepared,
        baseline: Option<&Measurement>,
        console: &Console,
        on_progress: impl Fn(f64),
    ) -> Result<Measurement, Exit> {
        let (contents, work) = self.warm_up(input, console)?;
        baseline.map_or(Ok(()), |baseline| baseline.check_contents(&contents))?;
        if matches!(input, Prepared::Given(..)) && contents.tiles < FEWEST_TILES {
            console.warning(format_args!(
                "{} is too small to time, with {}; use at least {} tiles",
                input.name(),
                counted(contents.tiles, "tile"),
                grouped(FEWEST_TILES)
            ));
        }
        let timings = self.threads.iter().map(|&threads| Timing {
            threads,
            seconds: Times::default(),
            against: None,
        });
        let mut measurement = Measurement {
            name: input.name(),
            contents,
            timings: timings.collect(),
            passes: Passes::default(),
            work: Some(work),
        };

        // All take turns in each round, so that a slow spell falls on them alike.
        let started = Instant::now();
        for done in 1.. {
            for Timing { threads, seconds, .. } in &mut measurement.timings {
                seconds.0.push(self.time(input, *threads, Stage::Write)?);
            }
            let Passes { read, parse, solve } = &mut measurement.passes;
            for (stage, seconds) in
                [(Stage::Read, read), (Stage::Parse, parse), (Stage::Solve, solve)]
            {
                seconds.0.push(self.time(input, self.threads[0], stage)?);
            }
            on_progress(done as f64 / self.runs.map_or(7, NonZeroUsize::get) as f64);
            let after_another = started.elapsed().as_secs_f64() * (done + 1) as f64 / done as f64;
            let is_enough = done == 7 || done >= 3 && after_another > self.seconds_each;
            if self.runs.map_or(is_enough, |runs| done == runs.get()) {
                break;
            }
        }
        Ok(measurement)
    }

    /// Scores the input once at each thread count, and makes sure that the results are the same.
    fn warm_up(&self, input: &Prepared, console: &Console) -> Result<(Contents, Work), Exit> {
        // Two releases may store the same values as different Parquet, so those are hashed as JSON.
        let mut as_text = self.options.clone();
        if as_text.format == Format::Parquet {
            as_text.format = Format::Jsonl;
            as_text.typed = false;
        }
        let contents = |threads| {
            let (Summary { bytes, scored: sets, tiles, .. }, _, checksum) =
                score::<Checksum>(&as_text, input, threads, Stage::Write)?;
            Ok::<_, Error>(Contents { bytes, sets, tiles, checksum: checksum.to_string() })
        };
        let first = contents(self.threads[0])?;
        if first.sets == 0 {
            return Err(Exit::Input(format!("{}: there are no records to measure", input.name())));
        }
        for &threads in &self.threads[1..] {
            if contents(threads)? != first {
                return Err(Exit::Check(format!(
                    "{}: the results differ at -j {threads}",
                    input.name()
                )));
            }
        }
        let started = Instant::now();
        let (summary, probe, _) =
            score::<io::Sink>(&self.options, input, NonZeroUsize::MIN, Stage::Write)?;
        let work = Work::of(&probe, started.elapsed());
        if summary.rejected > 0 {
            console.warning(format_args!(
                "each run skips {}",
                counted(summary.rejected, "bad record")
            ));
        }
        Ok((first, work))
    }

    fn time(
        &self,
        input: &Prepared,
        threads: NonZeroUsize,
        last_stage: Stage,
    ) -> Result<f64, Error> {
        let started = Instant::now();
        score::<io::Sink>(&self.options, input, threads, last_stage)?;
        Ok(started.elapsed().as_secs_f64())
    }
}

/// As for a file of results, it starts again if a late record does not fit the columns.
fn score<Output: Write + Send + Default>(
    options: &ScoreOptions,
    input: &Prepared,
    threads: NonZeroUsize,
    last_stage: Stage,
) -> Result<(Summary, Probe, Output), Error> {
    let mut options = options.clone();
    options.threads = Some(threads);
    with_restart(|surveys| {
        let mut output = Output::default();
        let mut scoring = Scoring::new(&mut output, &options)?;
        stop_after(&mut scoring, last_stage);
        if surveys {
            scoring.survey(input.inputs()?);
        }
        scoring.score_all(input.inputs()?, |_| {})?;
        let summary = scoring.summary().clone();
        let probe = probe(&scoring);
        drop(scoring);
        Ok((summary, probe, output))
    })
}
