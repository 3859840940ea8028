//! What the caller can say about an input.

use crate::format::Format;

/// The default limit on one record's size: 64 MiB, some 6 million tiles.
pub const DEFAULT_MAX_RECORD_SIZE: usize = 64 << 20;

/// Overrides for what is otherwise told from an input's content.
#[derive(Clone, Debug, Default, Hash)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The format. [`Format::Csv`] leaves the delimiter to be found.
    pub format: Option<Format>,
    /// The CSV delimiter. A space stands for runs of spaces.
    pub delimiter: Option<u8>,
    /// Reads each line of CSV as one record, whatever its quotes.
    pub single_line: bool,
    /// What escapes a quote inside quotes: a backslash, or another quote. It implies `single_line`.
    pub escape: Option<u8>,
    /// The dotted path to the JSON array that holds the records.
    pub records: Option<String>,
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
    /// Reads an input as it stands, where a doubt about its rows or numbers would refuse it.
    pub as_is: bool,
}
