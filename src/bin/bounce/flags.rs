//! Flags that several commands share.

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

pub(crate) use ellys_bounce::support::is_standard;
use ellys_bounce::{Format, ReadOptions, ScoreOptions, Shape};

use crate::console::exit::Exit;
use crate::console::units::{parse_count, parse_size};

/// The tasks by which `--help` groups the flags.
pub(crate) const WRITING: &str = "Writing";
const FIELDS: &str = "Keeping fields";
pub(crate) const CHECKING: &str = "Checking, and bad records";
pub(crate) const FOLDERS: &str = "Folders";

/// Overrides for what is otherwise told from a file's content.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Reading (only needed where bounce cannot tell by itself)")]
pub(crate) struct InputFlags {
    /// The input's format: csv, tsv, jsonl, parquet, or judge for a count and then that many tiles
    #[arg(long, value_name = "FORMAT", ignore_case = true, hide_possible_values = true)]
    from: Option<Format>,
    /// The CSV delimiter: one character, `tab` or `space`
    #[arg(short, long, value_name = "CHAR", value_parser = parse_character)]
    delimiter: Option<u8>,
    /// Read each line of CSV as one record, even if a quote is left open
    #[arg(long)]
    single_line: bool,
    /// Read \" inside quotes as a quote, with --escape '\'; implies --single-line
    #[arg(long, value_name = "CHAR", value_parser = parse_character)]
    escape: Option<u8>,
    /// The key of the JSON array that holds the records, such as data
    #[arg(long, value_name = "PATH")]
    records: Option<String>,
    /// Name the columns of a CSV file that has no header
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    columns: Option<Vec<String>>,
    /// Drop this many lines from the top of each file
    #[arg(long, value_name = "N")]
    skip_lines: Option<u64>,
    /// The column or key of the tiles, or the start of numbered columns, such as t for t1,t2
    /// [default: tiles]
    #[arg(long, value_name = "NAME")]
    tiles: Option<String>,
    /// The column or key of the id [default: id]
    #[arg(long, value_name = "NAME")]
    id: Option<String>,
    /// The column or key of the expected score [default: expected]
    #[arg(long, value_name = "NAME")]
    pub expected: Option<String>,
    /// Ignore this value at the end of a set, such as 0 or -1
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    pad: Option<String>,
    /// The text's encoding, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
    /// Refuse a record larger than this [default: 64MiB]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_record_size: Option<u64>,
    /// Read a file as it stands, where a doubt about its rows or numbers would refuse it
    #[arg(long)]
    as_is: bool,
}

impl From<InputFlags> for ReadOptions {
    fn from(flags: InputFlags) -> Self {
        let mut options = Self::default();
        options.format = flags.from;
        options.delimiter = flags.delimiter;
        options.single_line = flags.single_line;
        options.escape = flags.escape;
        options.records = flags.records;
        options.columns = flags.columns;
        options.skip_lines = flags.skip_lines.unwrap_or(0);
        options.tiles = flags.tiles;
        options.id = flags.id;
        options.expected = flags.expected;
        options.pad = flags.pad;
        options.encoding = flags.encoding;
        options.as_is = flags.as_is;
        options.max_record_size =
            flags.max_record_size.map(|size| size.try_into().unwrap_or(usize::MAX));
        options
    }
}

fn parse_character(text: &str) -> Result<u8, &'static str> {
    match text.to_lowercase().as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        b"\\x01" | b"\\001" | b"0x01" => Ok(0x01),
        &[byte] => Ok(byte),
        _ => Err("expected one ASCII character, `tab` or `space`"),
    }
}

/// The flags of `score` that change the work on each record.
#[derive(clap::Args)]
pub(crate) struct WorkFlags {
    /// Copy these fields of the input to the output
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', help_heading = FIELDS)]
    keep: Vec<String>,
    /// Copy every field of the input to the output
    #[arg(long, conflicts_with = "keep", help_heading = FIELDS)]
    keep_all: bool,
    /// In Parquet output, make numbers and booleans of CSV cells and key=value names
    #[arg(long, help_heading = FIELDS)]
    typed: bool,
    /// Add the columns file and line, which say where each record starts
    #[arg(long, help_heading = FIELDS)]
    source: bool,
    /// Compare each score with the record's `expected`, and add the columns expected and match;
    /// --check=some allows records that have none
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = ALL, hide_possible_values = true, help_heading = CHECKING)]
    pub check: Option<Checked>,
    /// Refuse sets of more than 2,000 tiles, as the contest does
    #[arg(long, help_heading = CHECKING)]
    strict: bool,
    /// Refuse records that have no id, instead of numbering them
    #[arg(long, help_heading = CHECKING)]
    require_ids: bool,
    /// Go on past bad records
    #[arg(long, help_heading = CHECKING)]
    skip_bad: bool,
    /// Leave the files of a folder out that match this pattern, such as '*.bak'; may be repeated
    #[arg(long, value_name = "GLOB", help_heading = FOLDERS)]
    pub exclude: Vec<String>,
    /// Do not put ' before text that a spreadsheet would run as a formula
    #[arg(long, help_heading = WRITING)]
    verbatim: bool,
}

/// The records that must have an expected score.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Checked {
    All,
    Some,
}

/// What a bare `--check` stands for.
const ALL: &str = "all";

impl WorkFlags {
    pub fn options(&self, input: InputFlags) -> ScoreOptions {
        let mut options = ScoreOptions::default();
        options.read = input.into();
        options.check = self.check.is_some();
        options.keep = self.keep.clone();
        options.keep_all = self.keep_all;
        options.typed = self.typed;
        options.source = self.source;
        options.strict = self.strict;
        options.require_ids = self.require_ids;
        options.skip_bad = self.skip_bad;
        options.verbatim = self.verbatim;
        options
    }
}

/// Which sets are made.
#[derive(clap::Args)]
pub(crate) struct SetFlags {
    /// How many sets to make, such as 500, 10k or 1e6
    #[arg(short = 'n', long, value_name = "N", default_value = "1000", value_parser = parse_count)]
    pub sets: u64,
    /// How many tiles a set has: a number, or a range with both ends included
    #[arg(long, value_name = "RANGE", default_value = "1..2000", value_parser = parse_range)]
    length: RangeInclusive<u32>,
    /// The lowest and the highest number on a tile
    #[arg(long, value_name = "RANGE", default_value = "1..1000000000", value_parser = parse_range)]
    values: RangeInclusive<u32>,
    /// The seed of the random numbers; another seed gives other sets
    #[arg(long, value_name = "S", default_value = "0", value_parser = parse_count)]
    pub seed: u64,
}

impl SetFlags {
    pub fn shape(&self) -> Shape {
        let mut shape = Shape::default();
        shape.length = self.length.clone();
        shape.values = self.values.clone();
        shape
    }
}

pub(crate) fn parse_range(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (low, high) = text.split_once("..=").or(text.split_once("..")).unwrap_or((text, text));
    // A number too large for the type is too large for its flag, whose own message says why.
    let end = |text| parse_count(text).map(|end| end.try_into().unwrap_or(u32::MAX));
    let range = end(low).and_then(|low| Ok(low..=end(high)?));
    range.map_err(|_| "expected a whole number or a range, such as 2000 or 1..2000")
}

/// Where a stream of rows goes, and how it is made.
#[derive(clap::Args)]
pub(crate) struct OutputFlags {
    /// Write to this file, which appears only once it is complete; .gz or .zst compresses it
    #[arg(short, long, value_name = "FILE", help_heading = WRITING)]
    output: Option<PathBuf>,
    /// The output's format: csv, tsv, jsonl or parquet [default: from the name of -o, or csv]
    #[arg(long, value_name = "FORMAT", ignore_case = true, hide_possible_values = true, help_heading = WRITING)]
    pub to: Option<Format>,
    /// Write Parquet scores as DECIMAL(38, 0), which holds any score, instead of 64-bit integers
    #[arg(long, help_heading = WRITING)]
    pub decimal_scores: bool,
    /// The number of threads [default: the cores available]
    #[arg(short = 'j', long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Show no progress bar or notes
    #[arg(short, long)]
    pub quiet: bool,
}

impl OutputFlags {
    /// `-` stands for standard output.
    pub fn path(&self) -> &Path {
        self.output.as_deref().unwrap_or(Path::new("-"))
    }

    pub fn format(&self) -> Result<Format, Exit> {
        let format = match self.to {
            Some(format) => format,
            None => Format::for_output(self.path())?,
        };
        match format {
            Format::Parquet if is_standard(self.path()) && std::io::stdout().is_terminal() => {
                Err(Exit::Usage("Parquet is not text, so name a file for it with -o".into()))
            }
            format => Ok(format),
        }
    }
}

pub(crate) fn available_cores() -> NonZeroUsize {
    std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
}

/// The flags of the group `Flags` that were given, as words for another command line.
pub(crate) fn given<Flags: clap::Args>(matches: &clap::ArgMatches) -> Vec<String> {
    let mut words = Vec::new();
    for flag in Flags::augment_args(clap::Command::new("")).get_arguments() {
        let id = flag.get_id().as_str();
        let name = flag.get_long().unwrap_or_default();
        if matches.value_source(id) == Some(clap::parser::ValueSource::CommandLine) {
            words.extend(matches.get_raw(id).into_iter().flatten().map(|value| {
                // Earlier releases take --check only without a value.
                match flag.get_action().takes_values() && !(name == "check" && value == ALL) {
                    true => format!("--{name}={}", value.display()),
                    false => format!("--{name}"),
                }
            }));
        }
    }
    words
}
