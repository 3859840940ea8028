//! What the caller can say about an input, and those settings once validated.

use encoding_rs::{Encoding, UTF_8};

use super::names::normalise;
use super::tiles::Padding;
use crate::kernel::Kernel;
use crate::text::printable;
use crate::{Error, Format};

/// The default limit on one record's size: 64 MiB, some 6 million tiles.
pub const DEFAULT_MAX_RECORD_SIZE: usize = 64 << 20;

/// Overrides for what is otherwise told from an input's content.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The format. [`Format::Csv`] leaves the delimiter to be found.
    pub format: Option<Format>,
    /// The CSV delimiter. A space stands for runs of spaces.
    pub delimiter: Option<u8>,
    /// Column names for CSV that has no header.
    pub columns: Option<Vec<String>>,
    /// Physical lines to drop first.
    pub skip_lines: u64,
    /// The name or stem of the tiles, in place of `tiles`.
    pub tiles: Option<String>,
    /// The name of the id, in place of `id`.
    pub id: Option<String>,
    /// The name of the expected score, in place of `expected`.
    pub expected: Option<String>,
    /// One more value that counts as padding after the last tile.
    pub pad: Option<String>,
    /// A WHATWG encoding label such as `windows-1252`. A byte-order mark overrides it.
    pub encoding: Option<String>,
    /// The limit on one record in bytes, in place of [`DEFAULT_MAX_RECORD_SIZE`].
    pub max_record_size: Option<usize>,
}

/// How every input of a run is read. Names are normalised.
#[derive(Clone, Debug)]
pub(crate) struct Rules {
    pub format: Option<Format>,
    pub delimiter: Option<u8>,
    pub columns: Option<Vec<String>>,
    pub skip_lines: u64,
    pub tiles: Name,
    pub id: Name,
    pub expected: Name,
    pub padding: Padding,
    /// `None` for UTF-8, which is passed through so that invalid bytes are seen.
    pub encoding: Option<&'static Encoding>,
    pub max_record_size: usize,
    pub keep: Vec<String>,
    pub check: bool,
    pub strict: bool,
    pub require_ids: bool,
    pub skip_bad: bool,
    /// `None` sends every record down the general path.
    pub kernel: Option<Kernel>,
    /// The most bytes to read for a block, unless one record needs more.
    pub block_size: usize,
}

/// The name of a column or key that has a meaning.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub text: String,
    /// The user chose it, so an input that lacks it is bad.
    pub chosen: bool,
}

impl Rules {
    /// Large enough that turns at the locks are rare, and small enough for a core's own cache.
    const BLOCK_SIZE: usize = 512 << 10;

    pub fn new(options: &ReadOptions) -> Result<Self, Error> {
        let name = |chosen: &Option<String>, usual| Name {
            text: normalise(chosen.as_deref().unwrap_or(usual)),
            chosen: chosen.is_some(),
        };
        let (format, delimiter) = format_and_delimiter(options)?;
        let padding = Padding::new(options.pad.as_deref());
        let rules = Self {
            format,
            delimiter,
            columns: options.columns.as_ref().map(|names| names.iter().map(normalise).collect()),
            skip_lines: options.skip_lines,
            tiles: name(&options.tiles, "tiles"),
            id: name(&options.id, "id"),
            expected: name(&options.expected, "expected"),
            encoding: options.encoding.as_deref().map(encoding).transpose()?.flatten(),
            max_record_size: options.max_record_size.unwrap_or(DEFAULT_MAX_RECORD_SIZE),
            keep: Vec::new(),
            check: false,
            strict: false,
            require_ids: false,
            skip_bad: false,
            // The kernels would take such padding for a tile.
            kernel: (!padding.looks_like_a_tile()).then(Kernel::chosen),
            padding,
            block_size: Self::BLOCK_SIZE,
        };
        if rules.tiles.text == rules.id.text || rules.tiles.text == rules.expected.text {
            return Err(Error::Usage("--tiles must differ from --id and --expected".into()));
        }
        Ok(rules)
    }

    /// Each name that an input must have, with the flag that asks for it.
    pub fn required_names(&self) -> impl Iterator<Item = (&str, &'static str)> {
        let id = self.id.chosen.then_some((&self.id.text, "--id"));
        let expected = (self.check && self.expected.chosen).then_some(&self.expected.text);
        (id.into_iter().chain(expected.map(|name| (name, "--expected"))))
            .chain(self.keep.iter().map(|name| (name, "--keep")))
            .map(|(name, flag)| (name.as_str(), flag))
    }
}

fn format_and_delimiter(options: &ReadOptions) -> Result<(Option<Format>, Option<u8>), Error> {
    let usage = |message: &str| Err(Error::Usage(message.into()));
    match (options.format, options.delimiter) {
        (_, Some(delimiter)) if !super::csv::can_delimit(delimiter) => {
            usage("the delimiter must be a tab, a space or ASCII punctuation other than a quote")
        }
        (Some(Format::Jsonl), delimiter) if delimiter.is_some() || options.columns.is_some() => {
            usage("--delimiter and --columns are for CSV, not --from jsonl")
        }
        (Some(Format::Tsv), None | Some(b'\t')) => Ok((Some(Format::Csv), Some(b'\t'))),
        (Some(Format::Tsv), _) => usage("--from tsv means tabs; with --delimiter use --from csv"),
        settings => Ok(settings),
    }
}

fn encoding(label: &str) -> Result<Option<&'static Encoding>, Error> {
    match Encoding::for_label_no_replacement(label.as_bytes()) {
        Some(encoding) => Ok(Some(encoding).filter(|&encoding| encoding != UTF_8)),
        None => Err(Error::Usage(format!(
            "`{}` is not an encoding; try utf-8, windows-1252, latin1, utf-16le or shift_jis",
            printable(label)
        ))),
    }
}
