//! `bounce generate`.

mod parts;

use std::num::NonZeroU64;
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Instant;

use crate::console::{Console, Goal};
use crate::exit::{Exit, shown};
use crate::files::Destination;
use crate::flags::OutputFlags;
use crate::units::{parse_count, parse_size, rate, size};
use ellys_bounce::text::counted;
use ellys_bounce::{Amount, Compression, Pattern, Shape, Workload, WriteOptions, Written};
use parts::Parts;

/// Write random tile sets. A seed gives the same sets everywhere, in every release.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// How many sets to write, such as 500, 10k or 1e6
    #[arg(short = 'n', long, value_name = "N", default_value = "1000", value_parser = parse_count)]
    sets: u64,
    /// Write sets until the output has this size before compression, such as 2GB
    #[arg(long, value_parser = parse_size, conflicts_with = "sets")]
    size: Option<u64>,
    /// How many tiles a set has: a number, or a range with both ends included
    #[arg(long, value_name = "RANGE", default_value = "1..2000", value_parser = parse_range)]
    length: RangeInclusive<u32>,
    /// The lowest and the highest number on a tile
    #[arg(long, value_name = "RANGE", default_value = "1..1000000000", value_parser = parse_range)]
    values: RangeInclusive<u32>,
    /// The chance that a tile is odd, from 0 to 1
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    odd_ratio: Option<f64>,
    /// How the tiles are chosen
    #[arg(long, value_name = "NAME", default_value = "uniform")]
    pattern: Pattern,
    /// The seed of the random numbers; another seed gives other sets
    #[arg(long, value_name = "S", default_value = "0", value_parser = parse_count)]
    seed: u64,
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
  bounce generate --with-expected | bounce score --check -o checked.csv";

pub(super) fn run(args: Args) -> Result<(), Exit> {
    let (started, path) = (Instant::now(), args.output.path());
    let mut shape = Shape::default();
    (shape.length, shape.values) = (args.length, args.values);
    (shape.odd_ratio, shape.pattern) = (args.odd_ratio, args.pattern);
    let workload = Workload::new(args.seed, shape)?;
    let mut options = WriteOptions::default();
    options.amount = args.size.map_or(Amount::Sets(args.sets), Amount::Bytes);
    options.first = args.first;
    options.wide = args.wide;
    options.decimal_scores = args.output.decimal_scores;
    options.with_expected = args.with_expected;
    options.format = args.output.format()?;
    options.compression = Compression::of_path(path);
    options.threads = args.output.threads;

    let parts = args.parts.map(|count| Parts::new(path, count, &workload, &options)).transpose()?;
    let goal = args.size.map_or(Goal::Sets(args.sets), Goal::Bytes);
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
        (written.sets, written.bytes) = (written.sets + more.sets, written.bytes + more.bytes);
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

fn parse_range(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (low, high) = text.split_once("..=").or(text.split_once("..")).unwrap_or((text, text));
    // A number too large for the type is too large for its flag, whose own message says why.
    let end = |text| parse_count(text).map(|end| end.try_into().unwrap_or(u32::MAX));
    let range = end(low).and_then(|low| Ok(low..=end(high)?));
    range.map_err(|_| "expected a whole number or a range, such as 2000 or 1..2000")
}
