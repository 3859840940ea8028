//! Times whole runs of [`Scoring`], the code that `score` runs.

use std::hash::Hasher;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use ellys_bounce::support::{Probe, Stage, counted, grouped, probe, stop_after, with_restart};
use ellys_bounce::{Error, Format, ScoreOptions, Scoring, Summary, try_score_each};

use super::checksum::Checksum;
use super::machine::processor_time;
use super::saved::{Measurement, Passes, RunProfile, Timing, WorkloadIdentity};
use super::statistics::Times;
use super::subjects::Subject;
use crate::console::Console;
use crate::console::exit::Exit;

/// Fewer tiles take only a millisecond or two, of which starting the threads is a large part.
const FEWEST_TILES: u64 = 1_000_000;

/// What the timed runs of all workloads may take when their number is not given.
const SECONDS_IN_ALL: f64 = 12.0;

pub(super) struct Schedule {
    /// In rising order.
    pub threads: Vec<NonZeroUsize>,
    pub runs: Option<NonZeroUsize>,
    pub options: ScoreOptions,
    pub workloads: usize,
}

impl Schedule {
    /// Times one workload. The caller may `check` its contents before any run is timed.
    pub fn measure(
        &self,
        input: &Subject,
        check: impl FnOnce(&WorkloadIdentity) -> Result<(), Exit>,
        console: &Console,
        on_progress: impl Fn(f64),
    ) -> Result<Measurement, Exit> {
        let contents = self.warm_up(input, console)?;
        check(&contents)?;
        let mut one_thread = CoreShare::default();
        let (probe, time) = one_thread.add(|| self.time(input, NonZeroUsize::MIN, Stage::Write))?;
        if matches!(input, Subject::Given(..)) && contents.tiles < FEWEST_TILES {
            console.warning(format_args!(
                "{} is too small to time, with {}; use at least {} tiles",
                input.name(),
                counted(contents.tiles, "tile"),
                grouped(FEWEST_TILES)
            ));
        }
        let timing = |&threads| Timing { threads, seconds: Times::default(), against: None };
        let mut measurement = Measurement {
            name: input.name(),
            contents,
            timings: self.threads.iter().map(timing).collect(),
            passes: Passes::default(),
            work: Some(RunProfile::of(&probe, time)),
            busy: false,
            compressed: probe.has_compressed_input,
        };

        let seconds_each = SECONDS_IN_ALL / self.workloads as f64;
        // All take turns in each round, so that a slow spell falls on them alike.
        let started = Instant::now();
        for done in 1.. {
            for Timing { threads, seconds, .. } in &mut measurement.timings {
                let run = || self.time(input, *threads, Stage::Write);
                let (_, time) = if threads.get() == 1 { one_thread.add(run) } else { run() }?;
                seconds.0.push(time.as_secs_f64());
            }
            let Passes { read, parse, solve } = &mut measurement.passes;
            for (stage, seconds) in
                [(Stage::Read, read), (Stage::Parse, parse), (Stage::Solve, solve)]
            {
                seconds.0.push(self.time(input, self.threads[0], stage)?.1.as_secs_f64());
            }
            on_progress(done as f64 / self.runs.map_or(7, NonZeroUsize::get) as f64);
            let after_another = started.elapsed().as_secs_f64() * (done + 1) as f64 / done as f64;
            let is_enough = done == 7 || done >= 3 && after_another > seconds_each;
            if self.runs.map_or(is_enough, |runs| done == runs.get()) {
                break;
            }
        }
        measurement.busy = one_thread.is_low();
        Ok(measurement)
    }

    /// Scores the input once at each thread count, and makes sure that the results are the same.
    fn warm_up(&self, input: &Subject, console: &Console) -> Result<WorkloadIdentity, Exit> {
        // Two releases may store the same values as different Parquet, so those are hashed as JSON.
        let mut as_text = self.options.clone();
        if as_text.format == Format::Parquet {
            as_text.format = Format::Jsonl;
            as_text.typed = false;
        }
        let results = |threads| {
            let (summary, _, checksum) = score::<Checksum>(&as_text, input, threads, Stage::Write)?;
            Ok::<_, Error>((summary, checksum.to_hex()))
        };
        let first = results(self.threads[0])?;
        let Summary { bytes, scored: sets, tiles, rejected, .. } = first.0;
        if sets == 0 {
            return Err(Exit::Input(format!("{}: there are no records to measure", input.name())));
        }
        for &threads in &self.threads[1..] {
            if results(threads)? != first {
                return Err(Exit::Check(format!(
                    "{}: the results differ at -j {threads}",
                    input.name()
                )));
            }
        }
        if rejected > 0 {
            console.warning(format_args!("each run skips {}", counted(rejected, "bad record")));
        }
        let sets_hash = Some(self.sets_hash(input)?.to_hex());
        Ok(WorkloadIdentity { bytes, sets, tiles, checksum: first.1, sets_hash })
    }

    /// Hash of each set's length and tiles, which no format or flag changes.
    fn sets_hash(&self, input: &Subject) -> Result<Checksum, Error> {
        let mut hash = Checksum::default();
        let add = |set: ellys_bounce::Set, _| {
            hash.0.write(&(set.tiles().len() as u64).to_le_bytes());
            set.tiles().iter().for_each(|tile| hash.0.write(&tile.to_le_bytes()));
            Ok::<_, Error>(())
        };
        try_score_each(input.inputs()?, &self.options, |_| {}, add)?;
        Ok(hash)
    }

    fn time(
        &self,
        input: &Subject,
        threads: NonZeroUsize,
        last_stage: Stage,
    ) -> Result<(Probe, Duration), Error> {
        let started = Instant::now();
        let (_, probe, _) = score::<io::Sink>(&self.options, input, threads, last_stage)?;
        Ok((probe, started.elapsed()))
    }
}

/// How much of a core some runs on one thread have had.
#[derive(Default)]
struct CoreShare {
    on_core: Duration,
    in_all: Duration,
}

impl CoreShare {
    fn add<T>(&mut self, run: impl FnOnce() -> T) -> T {
        let (started, before) = (Instant::now(), processor_time());
        let outcome = run();
        if let Some((before, after)) = before.zip(processor_time()) {
            self.on_core += after - before;
            self.in_all += started.elapsed();
        }
        outcome
    }

    /// In runs that are over at once, starting a thread could look like waiting for a core.
    fn is_low(&self) -> bool {
        self.in_all > Duration::from_millis(100) && self.on_core < self.in_all.mul_f64(0.8)
    }
}

/// One run, which starts again if a late record does not fit the columns, as `score` does.
fn score<Results: Write + Send + Default>(
    options: &ScoreOptions,
    input: &Subject,
    threads: NonZeroUsize,
    last_stage: Stage,
) -> Result<(Summary, Probe, Results), Error> {
    let mut options = options.clone();
    options.threads = Some(threads);
    with_restart(|surveys| {
        let mut output = Results::default();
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

#[test]
fn a_machine_is_busy_if_long_runs_get_little_of_a_core() {
    let is_low = |[on_core, in_all]: [u64; 2]| {
        let [on_core, in_all] = [on_core, in_all].map(Duration::from_millis);
        CoreShare { on_core, in_all }.is_low()
    };
    assert_eq!([[790, 1000], [810, 1000], [1, 50]].map(is_low), [true, false, false]);
}
