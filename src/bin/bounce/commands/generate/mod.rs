//! `bounce generate`.

mod judge_files;
mod parts;

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::arguments::flags::{OutputFlags, SetFlags};
use crate::arguments::streams::Destination;
use crate::console::exit::{Exit, shown};
use crate::console::units::{parse_count, parse_size, rate, size};
use crate::console::{Console, Goal};
use ellys_bounce::support::counted;
use ellys_bounce::{Amount, Compression, Pattern, Workload, WriteOptions, Written};
use parts::Parts;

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
    /// Write each set to this folder as NNNN.in, with its score in NNNN.ans, as a judge needs them
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["size", "wide", "parts", "output", "to", "decimal_scores"])]
    tests: Option<PathBuf>,
    /// The first id, so that several machines can each make one part
    #[arg(long, value_name = "I", default_value = "1", value_parser = parse_count)]
    first: u64,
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
  bounce generate --exhaustive --length 1..2 --values 1..3 --tests tests
  bounce generate --with-expected | bounce score --check -o checked.csv";

pub(crate) fn run(args: Args) -> Result<(), Exit> {
    let started = Instant::now();
    let path = args.output.path();
    let mut shape = args.which.shape();
    shape.odd_ratio = args.odd_ratio;
    shape.pattern = args.pattern;
    let workload = match args.exhaustive {
        true => Workload::exhaustive(shape.length, shape.values)?,
        false => Workload::new(args.which.seed, shape)?,
    };
    let sets = workload.count().unwrap_or(args.which.sets);
    if let Some(folder) = &args.tests {
        return judge_files::write(&workload, args.first, sets, folder, args.output.quiet);
    }
    let mut options = WriteOptions::default();
    options.amount = args.size.map_or(Amount::Sets(sets), Amount::Bytes);
    options.first = args.first;
    options.wide = args.wide;
    options.decimal_scores = args.output.decimal_scores;
    options.with_expected = args.with_expected;
    options.format = args.output.format()?;
    options.compression = Compression::of_path(path);
    options.threads = args.output.threads;

    let parts = args.parts.map(|count| Parts::new(path, count, &workload, &options)).transpose()?;
    let goal = args.size.map_or(Goal::Sets(sets), Goal::Bytes);
    let single = parts.is_none().then(|| Destination::create(path)).transpose()?;
    let console = Console::new(
        goal,
        args.output.quiet,
        single.as_ref().is_some_and(Destination::is_terminal),
    );
    let mut written = Written::default();
    let mut write = |mut file: Destination, options: &WriteOptions| {
        let show =
            |now: Written| console.advance(written.bytes + now.bytes, written.sets + now.sets);
        let more = workload.write(&mut file, options, show).map_err(|error| file.failure(error))?;
        written.sets = written.sets + more.sets;
        written.bytes = written.bytes + more.bytes;
        file.commit()
    };
    single.map_or(Ok(()), |file| write(file, &options))?;
    for (path, options) in parts.iter().flat_map(Parts::iter) {
        let folder = path.parent().unwrap_or(Path::new(""));
        std::fs::create_dir_all(folder).map_err(|cause| Exit::file("create", folder, &cause))?;
        write(Destination::create(&path)?, &options)?;
    }
    if let Some(leftover) = parts.and_then(|parts| parts.leftover()) {
        console.warning(format_args!(
            "{} is left from an earlier run, and is not one of these parts",
            shown(&leftover)
        ));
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
