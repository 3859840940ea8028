//! What is read as it stands, but may not be what was meant. Text is already an excerpt.

use crate::text::grouped;

use crate::error::Remark;
use crate::text::counted;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Doubt {
    #[error(
        "the tile `{0}` has fewer digits than its value, so the export may have rounded it; \
         export whole numbers to be sure"
    )]
    Rounded(String),
    #[error("the tile `{0}` is read with a decimal point, but that may be a thousands separator")]
    DecimalPoint(String),
    #[error(
        "the first lists all look like `1,337`, and are read as several tiles each; \
         if those are thousands separators, export the numbers without them"
    )]
    GroupedLists,
    #[error("skipped {} at the top, such as `{example}`", counted(*count, "title line"))]
    Titles { count: u64, example: String },
    #[error(
        "skipped {} at the top, such as `{example}`, which holds a number but is not scored",
        counted(*count, "title line")
    )]
    TitlesWithNumber { count: u64, example: String },
    #[error(
        "each row ends with the score of its other cells, but that is read as a tile; \
         name it with --columns, as in --columns id,tiles,expected"
    )]
    ScoreLast,
    #[error(
        "each row starts with the score of its other cells, but that is read as a tile; \
         name it with --columns, as in --columns id,expected,tiles"
    )]
    ScoreFirst,
    #[error(
        "the first cells rise from row to row, but are read as tiles; \
         if they are ids, pass --columns id,tiles"
    )]
    RisingFirstCells,
    #[error("there are no records")]
    NoRecords,
    #[error(
        "every set has one tile, as each row is read as a set of its own; \
         put a whole set in one row"
    )]
    SingleTiles,
    #[error(
        "a quoted cell spans lines and holds as many delimiters as a row, so stray quotes may hide \
         records; pass --single-line if each line is one record"
    )]
    SwallowedRows,
    #[error(
        "most rows hold two numbers and a few hold a list, so the first cells are read as ids; \
         pass --columns id,tiles to confirm that, or --columns tiles if they are tiles"
    )]
    FewLists,
    #[error(
        "each of the first sets comes after a count of its tiles, but that count is read as a \
         tile; remove it, or if it starts the row, pass --columns count,tiles"
    )]
    Counts,
    #[error(
        "the first line looks like a count of what follows, but it is scored as a set; pass --skip-lines 1"
    )]
    CountLine,
    #[error(
        "the last id is `Total`, so this row may be a total of the others, but it is scored as a set"
    )]
    Total,
    #[error("--keep names `{0}`, but the first records have no such key")]
    LateKey(String),
    #[error("no record of this file has an expected score, so none of its scores is checked")]
    Unchecked,
    #[error(
        "{} of {} scored records have no expected score, so they are not checked",
        grouped(lacking),
        grouped(scored)
    )]
    PartlyChecked { lacking: u64, scored: u64 },
    #[error(
        "the field `{0}` is left out, because the first records did not have it and a table's columns are fixed; pass --to jsonl to keep every field"
    )]
    LateField(String),
    #[error("waiting for the first 100 rows, or the end of the input, to tell how to read it")]
    Awaited,
    #[error("the file changed while it was read, so the results may mix its old and new sets")]
    Changed,
    #[error("the column `{0}` holds bytes, which are written in hexadecimal")]
    Hexadecimal(String),
    #[error(
        "the column `{column}` holds an infinity or NaN, which JSON cannot, so it is written as a string"
    )]
    NotFinite { column: String, is_nested: bool },
    #[error(
        "a column has an Arrow type that bounce does not know, so the output has only the Parquet types, without such details as categories"
    )]
    UnknownArrowType,
}

impl Doubt {
    pub const ROUNDED: &str = "rounded";
    pub const DECIMAL_POINT: &str = "decimal point";

    /// What doubts of one kind share, whatever their examples.
    pub fn topic(&self) -> &'static str {
        match self {
            Self::Rounded(_) => Self::ROUNDED,
            Self::DecimalPoint(_) => Self::DECIMAL_POINT,
            Self::GroupedLists => "grouped lists",
            Self::Titles { .. } => "titles",
            Self::TitlesWithNumber { .. } => "titles with a number",
            Self::ScoreLast => "score last",
            Self::ScoreFirst => "score first",
            Self::RisingFirstCells => "rising first cells",
            Self::NoRecords => "no records",
            Self::SingleTiles => "single tiles",
            Self::SwallowedRows => "swallowed rows",
            Self::FewLists => "few lists",
            Self::Counts | Self::CountLine => "counts",
            Self::Total => "total",
            Self::LateKey(_) => "late key",
            Self::Unchecked | Self::PartlyChecked { .. } => "unchecked",
            Self::LateField(_) => "late field",
            Self::Awaited => "awaited",
            Self::Changed => "changed",
            Self::Hexadecimal(_) => "hexadecimal",
            Self::NotFinite { is_nested: true, .. } => "nested infinity",
            Self::NotFinite { is_nested: false, .. } => "infinity",
            Self::UnknownArrowType => "unknown Arrow type",
        }
    }

    /// Whether it matters only if the results are written as JSON.
    pub fn concerns_only_json(&self) -> bool {
        matches!(self, Self::NotFinite { is_nested: false, .. })
    }

    /// Whether it earns only a note, and not a warning.
    pub fn is_harmless(&self) -> bool {
        matches!(self, Self::Titles { .. } | Self::Awaited)
    }

    pub fn remark(&self, file: &str, line: Option<u64>) -> Remark {
        Remark { topic: self.topic(), ..Remark::new(file, line, self) }
    }
}
