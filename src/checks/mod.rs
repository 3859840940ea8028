//! Properties that must hold for any bytes at all. The property tests and the fuzz targets share
//! them; each panics if its property fails.

#[cfg(all(test, feature = "parquet"))]
mod parquet;
#[cfg(test)]
mod properties;

use std::num::NonZeroUsize;

use crate::kernel::{Blanks, Kernel, LINE_SLACK, Numbers, Spelling};
use crate::syntax::quotes::last_row_end;
use crate::{Compression, Event, Format, Input, ScoreOptions, Scoring, Summary};

/// The cutter finds the last line end that the csv crate would end a row at.
pub fn cutter_agrees_with_csv(text: &[u8], delimiter: u8) {
    let ends_row = |&end: &usize| {
        // The blank line keeps csv from stripping a byte-order mark; the last row shows its state.
        let probe = [b"\n", &text[..=end], b"next"].concat();
        let mut builder = csv::ReaderBuilder::new();
        let reader =
            builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(&*probe);
        reader.into_byte_records().last().unwrap().unwrap() == [&b"next"[..]][..]
    };
    let line_ends = (0..text.len()).rev().filter(|&at| matches!(text[at], b'\n' | b'\r'));
    assert_eq!(
        last_row_end(text, delimiter),
        line_ends.clone().find(ends_row),
        "{}",
        text.escape_ascii()
    );
}

/// Every kernel reads the same run of tiles as the portable one, and lays it out the same way.
pub fn kernels_agree(text: &[u8], start: usize, gap: &[u8], flags: u8, most: usize) {
    let blanks = [Blanks::Spaces, Blanks::All, Blanks::None][usize::from(flags % 3)];
    let numbers = if flags % 4 == 3 { Numbers::ZeroFilled } else { Numbers::Plain };
    let may_start =
        numbers.may_start(text, start) && !text[..start].last().is_some_and(u8::is_ascii_digit);
    let Some(spelling) = Spelling::new(numbers, &[gap], blanks).filter(|_| may_start) else {
        return;
    };
    let read = |kernel: Kernel| {
        let mut tiles = vec![7; start % 3];
        let end = kernel.read_tiles(text, start, &spelling, most, &mut tiles)?;
        let room = tiles.len() + LINE_SLACK;
        let (mut centres, mut positions) = (vec![0; room], vec![0; room]);
        let (odd_count, length) = kernel.lay_out(&tiles, &mut centres, &mut positions);
        Some((end, tiles, centres[..odd_count].to_vec(), positions[..odd_count].to_vec(), length))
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

/// The fast path, under each kernel, gives just what the general path gives. Returns how many
/// records were scored.
pub fn paths_agree(input: &[u8], flags: u8) -> u64 {
    let general = Run::new(input, flags, 1, |scoring| scoring.settings().rules.kernel = None);
    for kernel in Kernel::available() {
        let fast =
            Run::new(input, flags, 1, |scoring| scoring.settings().rules.kernel = Some(kernel));
        assert_eq!(fast, general, "{kernel:?}, flags {flags:#010b}: {}", input.escape_ascii());
    }
    general.summary.scored
}

/// Neither the size of the blocks nor the number of threads changes anything.
pub fn cuts_agree(input: &[u8], flags: u8, block_size: usize, threads: usize) {
    let whole = Run::new(input, flags, 1, |_| {});
    let cut = Run::new(input, flags, threads, |scoring| scoring.settings().block_size = block_size);
    assert_eq!(cut, whole, "blocks of {block_size}, flags {flags:#010b}: {}", input.escape_ascii());
}

/// Nothing depends on where the opening ends, as long as it holds what the guess rests on, or on
/// how the reads are chunked, or on whether threads read a file side by side.
#[cfg(test)]
fn reads_agree(input: &[u8], flags: u8, opening_size: usize, chunk_size: usize) {
    struct Chunked<'a>(&'a [u8], usize);
    impl std::io::Read for Chunked<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            let length = buffer.len().min(self.1);
            self.0.read(&mut buffer[..length])
        }
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    let whole = Run::new(input, flags, 1, |_| {});
    let chunked = Input::reader("input", Chunked(input, chunk_size));
    for source in [chunked, Input::open_file("input", file.reopen().unwrap())] {
        let cut = Run::of(vec![source], flags, 3, |scoring| {
            let settings = scoring.settings();
            (settings.opening_size, settings.block_size) = (opening_size, 7 * chunk_size);
        });
        assert_eq!(
            cut,
            whole,
            "opening of {opening_size}, flags {flags:#010b}: {}",
            input.escape_ascii()
        );
    }
}

/// All that a user can see of a run.
#[derive(Debug, PartialEq)]
struct Run {
    results: String,
    rejects: String,
    /// Sorted, because a block reports its warnings before its bad records.
    messages: Vec<String>,
    summary: Summary,
}

impl Run {
    fn new(input: &[u8], flags: u8, threads: usize, adjust: impl FnOnce(&mut Scoring)) -> Self {
        Self::of(vec![Input::reader("input", input)], flags, threads, adjust)
    }

    /// Each bit of `flags` sets an option.
    fn of(
        inputs: Vec<Input>,
        flags: u8,
        threads: usize,
        adjust: impl FnOnce(&mut Scoring),
    ) -> Self {
        let is_set = |bit: u8| flags >> bit & 1 == 1;
        let mut options = ScoreOptions {
            threads: NonZeroUsize::new(threads),
            check: is_set(1),
            source: is_set(2),
            format: if is_set(3) { Format::Jsonl } else { Format::Csv },
            keep: is_set(4)
                .then(|| if is_set(2) { "note" } else { "tiles" }.to_owned())
                .into_iter()
                .collect(),
            ..ScoreOptions::default()
        };
        options.read.pad = is_set(5).then(|| if is_set(2) { "0" } else { "2" }.to_owned());
        options.keep_all = is_set(1) != is_set(2) && !is_set(4);
        options.read.single_line = is_set(3) && is_set(2);
        options.read.max_record_size = is_set(6).then_some(120);
        options.read.columns =
            is_set(7).then(|| ["id", "tiles", "expected"].map(String::from).into());

        let (mut results, mut rejects, mut messages) = (Vec::new(), Vec::new(), Vec::new());
        let mut scoring = Scoring::new(&mut results, &options).unwrap();
        if is_set(0) {
            scoring.write_rejects(&mut rejects, Compression::None);
        }
        adjust(&mut scoring);
        let outcome = scoring.score_all(inputs, |event| {
            messages.extend((!matches!(event, Event::Progress(_))).then(|| format!("{event:?}")));
        });
        messages.extend(outcome.err().map(|error| error.to_string()));
        messages.sort();
        let mut summary = scoring.summary().clone();
        // How far a run had read when it stopped does depend on the blocks.
        summary.bytes = 0;
        drop(scoring);

        let [results, rejects] = [results, rejects].map(|bytes| String::from_utf8(bytes).unwrap());
        if is_set(0) {
            assert_eq!(json_lines(&rejects), summary.rejected);
        }
        if is_set(3) {
            assert_eq!(json_lines(&results), summary.scored);
        }
        Self { results, rejects, messages, summary }
    }
}

/// Counts the lines, which must each be valid JSON.
fn json_lines(text: &str) -> u64 {
    let check = |line: &&str| _ = serde_json::from_str::<serde::de::IgnoredAny>(line).unwrap();
    text.lines().inspect(check).count() as u64
}
