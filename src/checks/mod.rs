//! Properties that must hold for any bytes at all. The property tests and the fuzz targets share
//! them; each panics if its property fails.

#[cfg(all(test, feature = "parquet"))]
mod parquet;
#[cfg(test)]
mod properties;
#[cfg(test)]
mod refusals;

use std::num::NonZeroUsize;

use crate::kernel::{Blanks, Edges, Kernel, LINE_SLACK, NumberIndex, Numbers, Spelling};
use crate::syntax::quotes::{Quoting, Style, last_row_end};
use crate::{Compression, Event, Format, Input, MAX_TILE, ScoreOptions, Scoring, Summary};

/// The cutter finds the first and the last line end that the csv crate would end a row at.
pub fn cutter_agrees_with_csv(text: &[u8], delimiter: u8) {
    let ends_row = |&end: &usize| {
        // The blank line keeps csv from stripping a byte-order mark; the last row shows its state.
        let probe = [b"\n", &text[..=end], b"next"].concat();
        let mut builder = csv::ReaderBuilder::new();
        let reader =
            builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(&*probe);
        reader.into_byte_records().last().unwrap().unwrap() == [&b"next"[..]][..]
    };
    let line_ends = (0..text.len()).filter(|&at| matches!(text[at], b'\n' | b'\r'));
    let ends: Vec<_> = line_ends.filter(ends_row).collect();
    let (first, _) = Style { delimiter, quoting: Quoting::Standard }.row_end(text);
    assert_eq!(first, *ends.first().unwrap_or(&text.len()), "{}", text.escape_ascii());
    assert_eq!(last_row_end(text, delimiter), ends.last().copied(), "{}", text.escape_ascii());
}

/// Every kernel reads the same series of tiles as the portable one, and lays it out the same way.
pub fn kernels_agree(text: &[u8], start: usize, gap: &[u8], variant: u8, most: usize) {
    let blanks = [Blanks::Spaces, Blanks::All, Blanks::None][usize::from(variant % 3)];
    let numbers = if variant % 4 == 3 { Numbers::ZeroFilled } else { Numbers::Plain };
    let may_start =
        numbers.may_start(text, start) && !text[..start].last().is_some_and(u8::is_ascii_digit);
    if !may_start {
        return;
    }
    let Some(spelling) = Spelling::new(numbers, &[gap], blanks) else { return };
    let read = |kernel: Kernel| {
        let mut tiles = vec![7; start % 3];
        let mut spelling = spelling;
        let end = kernel.read_tiles(text, start, &mut spelling, most, &mut tiles)?;
        let room = tiles.len() + LINE_SLACK;
        let mut centres = vec![0; room];
        let mut positions = vec![0; room];
        let (odd_count, length) =
            kernel.lay_out::<false>(&tiles, &mut centres, &mut positions, Edges::default());
        let line = (centres[..odd_count].to_vec(), positions[..odd_count].to_vec(), length);
        let short = &tiles[..tiles.len().min(1000)];
        let mut left = vec![0; room];
        let mut odd_before = vec![0; room];
        let edges = Edges { left: &mut left, odd_before: &mut odd_before };
        kernel.lay_out::<true>(short, &mut centres, &mut positions, edges);
        let edges: Vec<_> = left.into_iter().zip(odd_before).take(short.len() + 1).collect();
        let found = kernel.find_all(text, start, [gap[0], b'\n']);
        let between = kernel.find_between(text, 0, [variant.min(gap[0]), variant.max(gap[0])]);
        Some((end, tiles, line, edges, found, between))
    };
    for kernel in Kernel::available() {
        assert_eq!(
            read(kernel),
            read(Kernel::Portable),
            "{kernel:?} at {start}, {spelling:?}: {}",
            text.escape_ascii()
        );
    }
}

/// Every kernel's index of a stretch holds the same lists as the portable kernel reads there.
pub fn indexes_agree(text: &[u8], start: usize, length: usize, separator: u8, most: usize) {
    let may_start = |&at: &usize| !text[..at].last().is_some_and(u8::is_ascii_digit);
    if start < 16 || !may_start(&start) || separator.is_ascii_digit() || separator == 0 {
        return;
    }
    let cut = &text[..text.len().min(start + length)];
    let spelling = || Spelling::plain(separator, Blanks::Spaces);
    let portable = |at: usize| {
        let mut tiles = Vec::new();
        if Numbers::Plain.may_start(cut, at) {
            Kernel::Portable.read_tiles(cut, at, &mut spelling(), most, &mut tiles);
        }
        // A list of an index stops before a number of ten digits.
        tiles.truncate(tiles.iter().take_while(|&&tile| tile < MAX_TILE).count());
        if tiles.is_empty() {
            return None;
        }
        let end =
            Kernel::Portable.read_tiles(cut, at, &mut spelling(), tiles.len(), &mut Vec::new())?;
        Some((tiles, end))
    };
    for kernel in Kernel::available().into_iter().skip(1) {
        let mut index = NumberIndex::default();
        kernel.index(&mut index, text, start, length, separator);
        for at in (start..cut.len()).filter(may_start) {
            let list = index.list(cut, at, most).map(|(numbers, end)| {
                let mut tiles = Vec::new();
                index.copy([numbers].into_iter(), &mut tiles);
                (tiles, end)
            });
            assert_eq!(
                list,
                portable(at),
                "{kernel:?} at {at} from {start}: {}",
                text.escape_ascii()
            );
        }
    }
}

/// The fast path, under each kernel, gives just what the general path gives. Returns how many
/// records were scored.
#[must_use]
pub fn paths_agree(input: &[u8], flags: Flags) -> u64 {
    let general =
        Observed::new(input, flags, 1, |scoring| scoring.settings().rules.tries_fast_path = false);
    for kernel in Kernel::available() {
        let fast =
            Observed::new(input, flags, 1, |scoring| scoring.settings().rules.kernel = kernel);
        assert_eq!(fast, general, "{kernel:?}, {flags:?}: {}", input.escape_ascii());
    }
    general.summary.scored
}

/// Every kernel keeps and checks the same fields, where each `row` of a streak is this text.
pub fn streaks_agree(row: &[u8], jsonl: bool) {
    let rows = [b"a,\"2,4\",6,x\n", row, b"\n", row, b"\n"].concat().repeat(3);
    let flags = Flags { rejects: true, check: true, keep_all: true, jsonl, ..Flags::default() };
    _ = paths_agree(&[b"id,tiles,expected,note\n", &rows[..]].concat(), flags);
}

/// Neither the size of the blocks nor the number of threads changes anything.
pub fn cuts_agree(input: &[u8], flags: Flags, block_size: usize, threads: usize) {
    let whole = Observed::new(input, flags, 1, |_| {});
    let cut =
        Observed::new(input, flags, threads, |scoring| scoring.settings().block_size = block_size);
    assert_eq!(cut, whole, "blocks of {block_size}, {flags:?}: {}", input.escape_ascii());
}

/// The options of a run under test.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flags {
    rejects: bool,
    check: bool,
    source: bool,
    jsonl: bool,
    keep: Option<&'static str>,
    keep_all: bool,
    pad: Option<&'static str>,
    single_line: bool,
    has_small_limit: bool,
    names_columns: bool,
    as_is: bool,
    is_judge: bool,
    /// The tiles, the id and the expected score are inside `extra`.
    has_dotted_names: bool,
}

impl Flags {
    /// Makes each choice with `decide`, which is given the chance that it should have.
    fn choose(mut decide: impl FnMut(f64) -> bool) -> Self {
        let mut one_of = |chance, [one, other]: [&'static str; 2]| {
            decide(chance).then(|| if decide(0.5) { one } else { other })
        };
        let keep = one_of(0.15, ["note", "tiles"]).or_else(|| one_of(0.1, ["extra", "note.a"]));
        let pad = one_of(0.2, ["0", "2"]);
        Self {
            rejects: decide(0.8),
            check: decide(0.2),
            source: decide(0.5),
            jsonl: decide(0.5),
            keep_all: keep.is_none() && decide(0.4),
            single_line: decide(0.25),
            has_small_limit: decide(0.15),
            names_columns: decide(0.05),
            as_is: decide(0.5),
            is_judge: false,
            has_dotted_names: decide(0.0),
            keep,
            pad,
        }
    }

    /// Makes each choice with one of a fuzzer's bits.
    #[must_use]
    pub fn from_bytes(bytes: [u8; 2]) -> Self {
        let mut bits = (0..16).map(|bit| u16::from_le_bytes(bytes) >> bit & 1 == 1);
        Self::choose(|_| bits.next().unwrap_or_default())
    }

    fn options(self) -> ScoreOptions {
        let mut options = ScoreOptions {
            check: self.check,
            source: self.source,
            format: if self.jsonl { Format::Jsonl } else { Format::Csv },
            keep: self.keep.map(String::from).into_iter().collect(),
            keep_all: self.keep_all,
            ..ScoreOptions::default()
        };
        options.read.pad = self.pad.map(String::from);
        if self.has_dotted_names {
            options.read.tiles = Some("extra.tiles".into());
            options.read.id = Some("extra.id".into());
            options.read.expected = Some("extra.expected".into());
        }
        options.read.as_is = self.as_is;
        options.read.format = self.is_judge.then_some(Format::Judge);
        options.read.single_line = self.single_line;
        options.read.max_record_size = self.has_small_limit.then_some(120);
        options.read.columns =
            self.names_columns.then(|| ["id", "tiles", "expected"].map(String::from).into());
        options
    }
}

/// All that a user can see of a run.
#[derive(Debug, PartialEq)]
struct Observed {
    results: String,
    rejects: String,
    /// Sorted, because a block reports its warnings before its bad records.
    messages: Vec<String>,
    summary: Summary,
    has_failed: bool,
}

impl Observed {
    fn new(input: &[u8], flags: Flags, threads: usize, adjust: impl FnOnce(&mut Scoring)) -> Self {
        Self::of(vec![Input::reader("input", input)], flags, threads, adjust)
    }

    fn of(
        inputs: Vec<Input>,
        flags: Flags,
        threads: usize,
        adjust: impl FnOnce(&mut Scoring),
    ) -> Self {
        let options = ScoreOptions { threads: NonZeroUsize::new(threads), ..flags.options() };
        let mut results = Vec::new();
        let mut rejects = Vec::new();
        let mut messages = Vec::new();
        let mut scoring = Scoring::new(&mut results, &options).unwrap();
        if flags.rejects {
            scoring.write_rejects(&mut rejects, Compression::None);
        }
        adjust(&mut scoring);
        let outcome = scoring.score_all(inputs, |event| match event {
            Event::Progress(_) => {}
            Event::Note(remark) if remark.topic == "awaited" => {}
            event => messages.push(format!("{event:?}")),
        });
        let has_failed = outcome.is_err();
        messages.extend(outcome.err().map(|error| error.with_cause()));
        messages.sort();
        let mut summary = scoring.summary().clone();
        // How far a run had read when it stopped does depend on the blocks.
        summary.bytes = 0;
        drop(scoring);

        let [results, rejects] = [results, rejects].map(|bytes| String::from_utf8(bytes).unwrap());
        if flags.rejects {
            assert_eq!(json_lines(&rejects), summary.rejected);
        }
        if flags.jsonl {
            assert_eq!(json_lines(&results), summary.scored);
        }
        Self { results, rejects, messages, summary, has_failed }
    }
}

/// Counts the lines, which must each be valid JSON.
fn json_lines(text: &str) -> u64 {
    let check = |line: &&str| _ = serde_json::from_str::<serde::de::IgnoredAny>(line).unwrap();
    text.lines().inspect(check).count() as u64
}
