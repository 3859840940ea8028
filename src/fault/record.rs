//! What can be wrong with a record, in words that say how to mend it. Text is already an excerpt.

use super::doubt::Doubt;
use crate::code::Code;
use crate::game::CONTEST_TILES;
use crate::wording::counted;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Fault {
    #[error("tile {position} is {}, {problem}", if text.is_empty() { "empty".into() } else { format!("`{text}`") })]
    Tile { position: usize, text: String, problem: TileProblem },
    #[error("the set has no tiles; it needs at least one")]
    NoTiles,
    #[error("the list `{0}` mixes separators; use one kind, and no decimal commas")]
    MixedSeparators(String),
    #[error("the set has {0} tiles, and --strict allows {CONTEST_TILES}")]
    TooManyTiles(usize),
    #[error("the record has no id, and --require-ids is set")]
    NoId,
    #[error("the expected score is `{0}`, not a whole number; correct it or leave it empty")]
    Expected(String),
    #[error("`{0}` is not valid text; name the file's encoding, as in --encoding windows-1252")]
    Encoding(String),
    #[error("a quote is never closed in `{0}`; close it")]
    UnclosedQuote(String),
    #[error("text follows a closing quote in `{text}`; write a quote inside quotes twice{}", escape_hint(*has_backslash))]
    TextAfterQuote { text: String, has_backslash: bool },
    #[error(
        "the quote in `{text}` runs over several lines in a row whose quoting is broken, so it may \
         hide other records; mend it, or pass --single-line if each line is one record{}", escape_hint(*has_backslash)
    )]
    QuoteOverLines { text: String, lines_above: u64, has_backslash: bool },
    #[error(
        "the id `{0}` holds a NUL byte, so the file may be damaged, or UTF-16 that needs --encoding"
    )]
    NulInId(String),
    #[error(
        "cell {number} holds `{text}`, past the last column; quote a list that is one cell, \
         or name the columns with --columns"
    )]
    ExtraCell { number: usize, text: String },
    #[error("the row has {found} of its {wanted} cells; add the others, even if they are empty")]
    ShortRow { found: usize, wanted: usize },
    #[error(
        "the last row has {found} of its {wanted} cells and no line end, so the file may be cut \
         short; end the line if the row is whole"
    )]
    CutRow { found: usize, wanted: usize },
    #[error(
        "the row ends in an empty cell, which may be padding or the last name of --columns; \
         remove the padding, or write NA for a missing value"
    )]
    UnclearLastCell,
    #[error(
        "`{0}` ends in a backslash, which may or may not escape the delimiter after it; put the whole cell in quotes"
    )]
    EscapedDelimiter(String),
    #[error(
        "a different header starts here: `{0}`; score each part as a file of its own, \
         or drop an unwanted first line with --skip-lines"
    )]
    OtherHeader(String),
    #[error(
        "the record is longer than the limit of {limit} bytes{hint}; if it is meant to be, \
         raise --max-record-size"
    )]
    TooLong { limit: usize, hint: String },
    #[error("invalid JSON: {what}{}{hint}", if near.is_empty() { String::new() } else { format!(", at `{near}`") })]
    Syntax { what: String, near: String, hint: &'static str },
    /// Invalid JSON where records span lines, so that there is no telling where the next starts.
    #[error("{0}")]
    BrokenStream(Box<Fault>),
    #[error("`{0}` is not a record; write an object with `tiles`, or an array of tiles")]
    NotARecord(String),
    #[error("the record has no `{wanted}` key{found}; {advice}")]
    NoTilesKey { wanted: String, found: String, advice: String },
    #[error(
        "the tiles hold `{0}`, so they are not a flat list; save one record for each set, \
         as with orient=\"records\" in pandas"
    )]
    Nested(String),
    #[error("the key `{0}` appears twice; keep one")]
    RepeatedKey(String),
    #[error(
        "the column `{column}` cannot be written as text ({why}); leave it out, or write Parquet"
    )]
    NoText { column: String, why: String },
    #[error(
        "the last row has the id `{0}`, so it may add up the others; \
         remove it, skip it with --skip-bad, or pass --as-is to score it"
    )]
    Total(String),
    #[error(
        "`{0}` stands where a count of tiles is due; mend it, or pass --from csv or --from jsonl \
         if this is no judge's file"
    )]
    NotACount(String),
    #[error("the count is {count}, but the file ends after {}", counted(*found, "tile"))]
    CutShort { count: u64, found: u64 },
    /// A doubt refuses the input, so the record is not counted as a bad one.
    #[error(transparent)]
    Doubt(#[from] Doubt),
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub(crate) enum TileProblem {
    #[error("not a number; a tile is a whole number from 1 to 1000000000")]
    NotANumber,
    #[error("not a whole number; a tile is a whole number from 1 to 1000000000")]
    Fraction,
    #[error("out of range; a tile is a whole number from 1 to 1000000000")]
    OutOfRange,
    #[error("but tiles start at 1")]
    Zero,
    #[error("but tiles start at 1; if zeros pad the end of each set, pass --pad 0")]
    PaddingZero,
    #[error("but tiles start at 1; if the first column is an index, pass --columns id,tiles")]
    ZeroFirstCell,
    #[error("so the export was truncated; write the whole list, as with .tolist() in NumPy")]
    Ellipsis,
    #[error(
        "which is not one number; write a tile with no thousands separator or decimal comma, \
         or set the delimiter with -d"
    )]
    Several,
    #[error("which is padding, but a tile follows it; fill the gap or close it")]
    Gap,
}

fn escape_hint(has_backslash: bool) -> &'static str {
    if has_backslash { r", or pass --escape '\' if a backslash escapes a quote" } else { "" }
}

impl Fault {
    /// How many lines below its record's first the fault is.
    pub fn lines_down(&self) -> u64 {
        if let Self::QuoteOverLines { lines_above, .. } = self { *lines_above } else { 0 }
    }

    /// A doubt has none.
    pub fn code(&self) -> Option<Code> {
        Some(match self {
            Self::Tile { problem, .. } => match problem {
                TileProblem::NotANumber | TileProblem::Several => Code::NotANumber,
                TileProblem::Fraction => Code::Fraction,
                TileProblem::OutOfRange
                | TileProblem::Zero
                | TileProblem::PaddingZero
                | TileProblem::ZeroFirstCell => Code::OutOfRange,
                TileProblem::Ellipsis => Code::TruncatedList,
                TileProblem::Gap => Code::Gap,
            },
            Self::NoTiles => Code::NoTiles,
            Self::MixedSeparators(_) => Code::MixedSeparators,
            Self::TooManyTiles(_) => Code::TooManyTiles,
            Self::NoId => Code::NoId,
            Self::Expected(_) => Code::BadExpected,
            Self::Encoding(_) | Self::NulInId(_) | Self::NoText { .. } => Code::InvalidText,
            Self::UnclosedQuote(_) | Self::TextAfterQuote { .. } | Self::QuoteOverLines { .. } => {
                Code::BrokenQuotes
            }
            Self::ExtraCell { .. }
            | Self::ShortRow { .. }
            | Self::CutRow { .. }
            | Self::UnclearLastCell
            | Self::EscapedDelimiter(_) => Code::WrongCells,
            Self::OtherHeader(_) => Code::OtherHeader,
            Self::TooLong { .. } => Code::TooLong,
            Self::Syntax { .. } | Self::BrokenStream(_) => Code::InvalidJson,
            Self::NotARecord(_) => Code::NotARecord,
            Self::NoTilesKey { .. } => Code::NoTilesKey,
            Self::Nested(_) => Code::NestedTiles,
            Self::RepeatedKey(_) => Code::RepeatedKey,
            Self::Total(_) => Code::Total,
            Self::NotACount(_) | Self::CutShort { .. } => Code::WrongCount,
            Self::Doubt(_) => return None,
        })
    }

    /// Whether it ends even a run that skips bad records, because what follows cannot be trusted,
    /// or because the record itself is sound.
    pub fn spoils_the_rest(&self) -> bool {
        matches!(
            self,
            Self::TooLong { .. }
                | Self::OtherHeader(_)
                | Self::BrokenStream(_)
                | Self::NoText { .. }
                | Self::NotACount(_)
                | Self::CutShort { .. }
                | Self::QuoteOverLines { .. }
        )
    }
}
