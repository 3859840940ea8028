//! The caller's options once they are validated, shared out among the steps that use them.

use std::sync::Arc;
use std::time::Duration;

use encoding_rs::Encoding;

use super::label::Label;
use super::options::{DEFAULT_MAX_RECORD_SIZE, ReadOptions};
use super::stored::StoredTypes;
use crate::batch::Rules;
use crate::error::Error;
use crate::format::{Format, is_judge_file};
use crate::kernel::{Kernel, NAMES, VARIABLE};
use crate::syntax::names::{Name, Wanted, normalise};
use crate::syntax::quotes::Quoting;
use crate::syntax::tile::{Padding, TileRules};
use crate::text::layout::{Hints, can_delimit};
use crate::wording::printable;

/// Large enough that turns at the locks are rare, and small enough for a core's own cache.
const BLOCK_SIZE: usize = 512 << 10;

/// About how many bytes a batch and its results may hold, for each byte that a block may.
const BATCH_TO_BLOCK: usize = 8;

const OPENING_SIZE: usize = 1_000_000;

#[derive(Clone)]
pub(crate) struct ReadSettings {
    pub encoding: Option<&'static Encoding>,
    pub skip_lines: u64,
    /// The bytes that a layout is guessed from.
    pub opening_size: usize,
    /// The most bytes to read for a block, unless one record needs more.
    pub block_size: usize,
    /// How often the results from a pipe are delivered.
    pub pause_interval: Duration,
    /// The hints of the flags, which [`Self::hints`] completes for each input.
    pub hints: Hints,
    pub rules: Rules,
    /// Only a benchmark's pass leaves the blocks unparsed.
    pub parses: bool,
    /// A pandas index is a field even if it has no name, since rows may be lost.
    pub keeps_unnamed_index: bool,
    /// A survey tries the values of text against these.
    pub stored_types: Option<Arc<dyn StoredTypes>>,
}

impl ReadSettings {
    pub fn new(options: &ReadOptions) -> Result<Self, Error> {
        let (format, delimiter) = format_and_delimiter(options)?;
        let columns = options.columns.clone();
        let block_size = block_size();
        Ok(Self {
            encoding: options.encoding.as_deref().map(encoding).transpose()?,
            skip_lines: options.skip_lines,
            opening_size: OPENING_SIZE,
            block_size,
            pause_interval: Duration::from_millis(50),
            hints: Hints {
                wanted: Wanted::default(),
                tiles: TileRules {
                    padding: Padding::new(options.pad.as_deref()),
                    ..TileRules::default()
                },
                format,
                delimiter,
                columns,
                quoting: quoting(options)?,
                knows_escape: options.escape.is_some(),
                records: records(options)?,
                as_is: options.as_is,
            },
            rules: Rules {
                wanted: wanted(options)?,
                kernel: Kernel::chosen(),
                tries_fast_path: true,
                tiles: TileRules {
                    padding: Padding::new(options.pad.as_deref()),
                    doubts_rounding: !options.as_is,
                    doubts_points: !options.as_is,
                },
                as_is: options.as_is,
                has_named_columns: options.columns.is_some(),
                max_record_size: options.max_record_size.unwrap_or(DEFAULT_MAX_RECORD_SIZE),
                batch_size: block_size * BATCH_TO_BLOCK,
                strict: false,
                require_ids: false,
                skip_bad: false,
                has_backslash_escapes: options.escape == Some(b'\\'),
            },
            parses: true,
            keeps_unnamed_index: false,
            stored_types: None,
        })
    }

    /// The hints for an input. Its name makes it a judge's file unless a flag says otherwise.
    pub(crate) fn hints(&self, label: &Label) -> Hints {
        let Hints { format, delimiter, records, columns, .. } = &self.hints;
        let is_told =
            delimiter.is_some() || records.is_some() || columns.is_some() || self.skip_lines > 0;
        let is_judge = !is_told && label.path.as_deref().is_some_and(is_judge_file);
        let wanted = label.rules(&self.rules).wanted.clone();
        Hints { format: format.or(is_judge.then_some(Format::Judge)), wanted, ..self.hints.clone() }
    }
}

/// The name of the vector code that this process uses, such as `avx2` or `portable`.
///
/// ```
/// assert!(!ellys_bounce::kernel_name()?.is_empty());
/// # Ok::<(), ellys_bounce::Error>(())
/// ```
///
/// # Errors
///
/// It is wrong usage if the environment variable `BOUNCE_KERNEL` names one that does not exist.
pub fn kernel_name() -> Result<&'static str, Error> {
    let name = std::env::var_os(VARIABLE).unwrap_or_default();
    if name.is_empty() || NAMES.iter().any(|&known| name == known) {
        return Ok(Kernel::chosen().name());
    }
    let (name, known) = (printable(&name.to_string_lossy()), NAMES.join(", "));
    Err(Error::Usage(format!("{VARIABLE} is `{name}`, which is not one of {known}")))
}

/// With small blocks, a small file has all the seams of a large one. No result depends on them.
fn block_size() -> usize {
    let chosen = std::env::var("BOUNCE_BLOCK_SIZE").ok().and_then(|size| size.parse().ok());
    chosen.unwrap_or(BLOCK_SIZE).clamp(1, BLOCK_SIZE)
}

fn wanted(options: &ReadOptions) -> Result<Wanted, Error> {
    let tiles = Name::new(options.tiles.as_deref(), "tiles");
    let id = Name::new(options.id.as_deref(), "id");
    let expected = Name::new(options.expected.as_deref(), "expected");
    if tiles.text == id.text || tiles.text == expected.text {
        return Err(Error::Usage("--tiles must differ from --id and --expected".into()));
    }
    Ok(Wanted { tiles, id, expected, ..Wanted::default() })
}

fn quoting(options: &ReadOptions) -> Result<Quoting, Error> {
    match options.escape {
        Some(b'\\') if options.delimiter != Some(b'\\') => Ok(Quoting::Backslash),
        Some(b'"') => Ok(Quoting::SingleLine),
        Some(_) => Err(Error::Usage(
            "--escape must be a backslash or a quote, and differ from the delimiter".into(),
        )),
        None => Ok(if options.single_line { Quoting::SingleLine } else { Quoting::Standard }),
    }
}

fn records(options: &ReadOptions) -> Result<Option<String>, Error> {
    if options.records.is_some() && options.format.is_some_and(|format| format != Format::Jsonl) {
        return Err(Error::Usage("--records is for JSON, so drop it or --from".into()));
    }
    Ok(options.records.as_ref().map(normalise))
}

fn format_and_delimiter(options: &ReadOptions) -> Result<(Option<Format>, Option<u8>), Error> {
    let usage = |message: &str| Err(Error::Usage(message.into()));
    match (options.format, options.delimiter) {
        (_, Some(delimiter)) if !can_delimit(delimiter) => usage(
            "the delimiter must be a tab, a space, 0x01 or ASCII punctuation other than a quote",
        ),
        (Some(format @ (Format::Jsonl | Format::Judge)), delimiter)
            if delimiter.is_some() || options.columns.is_some() =>
        {
            usage(&format!("--delimiter and --columns are for CSV, not --from {format}"))
        }
        (Some(Format::Tsv), None | Some(b'\t')) => Ok((Some(Format::Csv), Some(b'\t'))),
        (Some(Format::Tsv), _) => usage("--from tsv means tabs; with --delimiter use --from csv"),
        settings => Ok(settings),
    }
}

fn encoding(label: &str) -> Result<&'static Encoding, Error> {
    let advice = "try utf-8, windows-1252, latin1, utf-16le or shift_jis";
    let unknown = || Error::Usage(format!("`{}` is not an encoding; {advice}", printable(label)));
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(unknown)
}
