//! `bounce generate`.

mod judge_files;
mod leftovers;
mod parts;
mod splits;

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::Instant;

use clap::ArgMatches;
use clap::parser::ValueSource;
use ellys_bounce::support::counted;
use ellys_bounce::{
    Amount, Compression, Destination, Error, Pattern, Shape, Workload, WriteOptions, Written,
};

use crate::console::exit::Exit;
use crate::console::units::{parse_count, parse_size, rate, size};
use crate::console::{Console, Goal};
use crate::flags::{OutputFlags, SetFlags};
use splits::{Split, parse_split};

/// Write random tile sets. A seed gives the same sets everywhere, in every release.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    which: SetFlags,
    /// Write sets until the output has this size before compression, such as 2GB
    #[arg(long, value_parser = parse_size, conflicts_with = "sets")]
    size: Option<u64>,
    /// The chance that a tile is odd, from 0 to 1
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    odd_ratio: Option<f64>,
    /// How the tiles are chosen
    #[arg(long, value_name = "NAME", default_value = "uniform")]
    pattern: Pattern,
    /// Write every set that --length and --values allow, shortest first; at most 100 million
    #[arg(long, conflicts_with_all = ["sets", "size", "odd_ratio", "pattern", "seed", "first"])]
    exhaustive: bool,
    /// Write no set twice; at most 100 million
    #[arg(long, conflicts_with = "first")]
    unique: bool,
    /// Write one file for each name, which replaces {} in the name of -o; no set is written twice
    #[arg(long, value_name = "NAME=N,...", value_delimiter = ',', value_parser = parse_split, requires = "output", conflicts_with_all = ["sets", "size", "first", "parts", "tests", "exhaustive"])]
    split: Vec<Split>,
    /// Write each set to this folder as NNNN.in, with its score in NNNN.ans, as a judge needs them
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["size", "wide", "parts", "output", "to", "decimal_scores"])]
    tests: Option<PathBuf>,
    /// The first id, so that several machines can each make one part [default: 1]
    #[arg(long, value_name = "I", value_parser = parse_count)]
    first: Option<u64>,
    /// Add each set's score as `expected`
    #[arg(long)]
    with_expected: bool,
    /// Give each tile its own column: id,t0,t1,...
    #[arg(long)]
    wide: bool,
    /// Split the sets among N files; each file's number replaces {} in the name of -o
    #[arg(long, value_name = "N", requires = "output", value_parser = parse_parts)]
    parts: Option<NonZeroU64>,
    #[command(flatten)]
    output: OutputFlags,
}

const EXAMPLES: &str = "\
Examples:
  bounce generate -n 3 --length 5 --values 1..99
  bounce generate --size 10MB --pattern log-uniform --seed 7 -o sets.jsonl.zst
  bounce generate -n 10k --length 1..50 --parts 4 -o 'sets/part-{}.csv.gz'
  bounce generate -n 40 --pattern mixed --tests tests
  bounce generate -n 40 --first 41 --pattern spiky --tests tests
  bounce generate --split train=800,test=200 --length 1..50 --with-expected -o 'splits/{}.jsonl'
  bounce generate --with-expected | bounce score --check -o checked.csv";

impl Args {
    fn options(&self) -> Result<WriteOptions, Exit> {
        let mut options = WriteOptions::default();
        options.amount = self.size.map_or(Amount::Sets(self.which.sets), Amount::Bytes);
        options.first = self.first.unwrap_or(1);
        options.wide = self.wide;
        options.decimal_scores = self.output.decimal_scores;
        options.with_expected = self.with_expected;
        options.format = self.output.format()?;
        options.compression = Compression::of_path(self.output.path());
        options.threads = self.output.threads;
        Ok(options)
    }

    fn workload(&self, options: &WriteOptions) -> Result<Workload, Error> {
        let seed = self.which.seed;
        let mut shape = self.which.shape();
        shape.odd_ratio = self.odd_ratio;
        shape.pattern = self.pattern;
        if self.exhaustive {
            return Workload::exhaustive(shape.length, shape.values);
        }
        if !self.split.is_empty() {
            let count = self.split.iter().map(|split| split.sets).fold(0, u64::saturating_add);
            return Workload::unique(seed, shape, count).map(Workload::shuffled);
        }
        match (self.unique, self.size) {
            (false, _) => Workload::new(seed, shape),
            (true, None) => Workload::unique(seed, shape, self.which.sets),
            (true, Some(_)) => unique_up_to_size(seed, shape, options),
        }
    }
}

/// Only a trial shows how many sets reach a size.
fn unique_up_to_size(seed: u64, shape: Shape, options: &WriteOptions) -> Result<Workload, Error> {
    let mut trial = options.clone();
    trial.compression = Compression::None;
    let mut workload = Workload::new(seed, shape.clone())?;
    loop {
        let needed = workload.write(std::io::sink(), &trial, |_| {})?.sets;
        if workload.count() >= Some(needed) {
            return Ok(workload);
        }
        workload = Workload::unique(seed, shape.clone(), needed)?;
    }
}

pub(crate) fn run(args: Args, matches: &ArgMatches) -> Result<(), Exit> {
    let started = Instant::now();
    let path = args.output.path();
    let mut options = args.options()?;
    let workload = args.workload(&options)?;
    let sets = workload.count().unwrap_or(args.which.sets);
    if let Some(folder) = &args.tests {
        return judge_files::write(&workload, args.first, sets, folder, args.output.quiet);
    }
    options.amount = args.size.map_or(Amount::Sets(sets), Amount::Bytes);
    let parts =
        args.parts.map(|count| parts::files(path, count, &workload, &options)).transpose()?;

    let mut splits = Vec::new();
    if !args.split.is_empty() {
        splits = splits::files(&args.split, path, &options)?;
    }

    let goal = args.size.map_or(Goal::Sets(sets), Goal::Bytes);
    let is_single = parts.is_none() && splits.is_empty();
    let single = is_single.then(|| Destination::create_with_folder(path)).transpose()?;
    let is_terminal = single.as_ref().is_some_and(Destination::is_terminal);
    let has_count = matches.value_source("sets") == Some(ValueSource::CommandLine);
    if is_terminal && !has_count && args.size.is_none() && !args.exhaustive {
        return Err(Exit::Usage(
            "say how many sets to show, as in `bounce generate -n 3 --length 5 --values 1..99`, \
             or name a file for them with -o"
                .into(),
        ));
    }
    // The reader of a pipe may draw a bar of its own.
    let hides_bar = is_terminal || single.as_ref().is_some_and(Destination::is_pipe);
    let console = Console::new(goal, args.output.quiet, hides_bar);
    let mut written = Written::default();
    let mut write = |mut file: Destination, options: &WriteOptions| {
        let show =
            |now: Written| console.advance(written.bytes + now.bytes, written.sets + now.sets);
        let more = workload.write(&mut file, options, show).map_err(|error| file.failure(error))?;
        written.sets += more.sets;
        written.bytes += more.bytes;
        file.commit()
    };
    if let Some(file) = single {
        write(file, &options)?;
    }
    for (path, options) in parts.into_iter().flatten().chain(splits) {
        write(Destination::create_with_folder(&path)?, &options)?;
    }
    console.clear_bar();
    let seconds = started.elapsed().as_secs_f64();
    console.note(format_args!(
        "wrote {}, {} before compression, in {seconds:.2} s: {} sets/s",
        counted(written.sets, "set"),
        size(written.bytes as f64),
        rate(written.sets as f64 / seconds)
    ));
    Ok(())
}

fn parse_parts(text: &str) -> Result<NonZeroU64, &'static str> {
    NonZeroU64::new(parse_count(text)?).ok_or("expected at least 1")
}
