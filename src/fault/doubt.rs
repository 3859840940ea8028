//! Signs that a file may not mean what it would be read as. Text is already an excerpt.

use crate::error::{Error, Remark};

/// A doubt refuses the whole input, even in a run that skips bad records.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Doubt {
    #[error(
        "the tile `{0}` has fewer digits than its value, so the export may have rounded it; \
         export whole numbers, or pass --as-is if it is exact"
    )]
    Rounded(String),
    #[error(
        "the tile `{0}` is stored as a float that is too narrow for it, so it may have been \
         rounded; store integers, or pass --as-is if it is exact"
    )]
    NarrowFloat(String),
    #[error(
        "the tile `{0}` stands beside plain numbers, so its point may be a thousands separator; \
         export the numbers without those, or pass --as-is if it is a decimal point"
    )]
    DecimalPoint(String),
    #[error(
        "the first lists all look like `{0}`, which may be one number with thousands separators; \
         export the numbers without those, or pass --as-is if they are lists"
    )]
    GroupedLists(String),
    #[error(
        "`{text}` is no header, but would be skipped as a title although it is a good record; \
         move it among the records, or drop it with --skip-lines {lines}"
    )]
    RecordAsTitle { text: String, lines: u64 },
    #[error(
        "there is no header, and the first cells are in order, or nearly so; \
         pass --columns id,tiles if they are ids, or --columns tiles if they are tiles"
    )]
    OrderedFirstCells,
    #[error(
        "there is no header, and each first cell ends in a space and a number, as `{0}` does; pass \
         -d space if a list of tiles starts there, or name the columns with --columns if it does not"
    )]
    SpaceBeforeList(String),
    #[error(
        "there is no header, and the numbers after the ids are in order, or nearly so; \
         pass --columns id,serial,tiles if they are no tiles, or --columns id,tiles if they are"
    )]
    OrderedAfterIds,
    #[error(
        "there is no header, but the numbers of the first row count up as the names of columns do; \
         pass --skip-lines {lines} --columns {ids}tiles if they are names, or --columns {ids}tiles if they are tiles"
    )]
    NumbersAsHeader { lines: u64, ids: &'static str },
    #[error(
        "there is no header, and the first row starts with the number of rows below it; \
         pass --skip-lines {0} if it counts them, or --columns tiles if it is a set"
    )]
    CountOfRows(u64),
    #[error(
        "there is no header, and numbers follow the list `{list}` in every row; pass \
         --columns {before}tiles if those numbers are the tiles, or --as-is if the list is"
    )]
    NumbersAfterList { list: String, before: String },
    #[error(
        "each record has one tile, and a number in `{field}` that may be another; if it is, name \
         the tiles' columns t1, t2 and so on, or save each set as one list; if not, pass {flag}"
    )]
    NumberBesideTile { field: String, flag: String },
    #[error(
        "each row has one cell more than the header has names, as when rows have names of their \
         own; add a name at the front, or pass --skip-lines {lines} --columns {columns}"
    )]
    NameMissing { lines: u64, columns: String },
    #[error(
        "there is no header, and each row ends with the score of its other cells; \
         pass --columns {0}tiles,expected if that is no tile, or --columns {0}tiles if it is"
    )]
    ScoreLast(&'static str),
    #[error(
        "there is no header, and each row starts with the score of its other cells; \
         pass --columns {0}expected,tiles if that is no tile, or --columns {0}tiles if it is"
    )]
    ScoreFirst(&'static str),
    #[error(
        "there is no header, and each row starts with a count of its tiles; \
         pass --columns {0}count,tiles if that is no tile, or --columns {0}tiles if it is"
    )]
    CountFirst(&'static str),
    #[error(
        "there is no header, and most rows hold two numbers while a few hold a list; \
         pass --columns id,tiles if the first cells are ids, or --columns tiles if they are tiles"
    )]
    FewLists,
    #[error(
        "each set comes after a line with a count of its tiles; \
         pass --from judge to read it so, or --as-is if each line is a set"
    )]
    CountLines,
    #[error(
        "the first line counts the sets, and each set comes after a count of its tiles; \
         pass --from judge --skip-lines {0} to read it so, or --as-is if that line counts no sets"
    )]
    CountOfSets(u64),
    #[error(
        "the rows hold one tile each, and have no ids or repeat them, so they may be parts of \
         longer sets; put each set in one row, or pass --as-is if each row is a set"
    )]
    SingleTiles,
    #[error(
        "a quoted cell spans lines and holds what looks like further rows, so stray quotes may \
         hide records; pass --single-line if each line is one record, or --as-is if it is one cell"
    )]
    HiddenRows,
    #[error(
        "{headerless} has no header, though {with_header} has one, so its ids or other fields may \
         be read as tiles; name the columns with --columns, or pass --as-is if the files differ"
    )]
    LostHeader { headerless: String, with_header: String },
    #[error("the file of answers beside it has more answers than it has sets; mend one of the two")]
    SpareAnswers,
    #[error(
        "the name `{0}` is kept, but is not valid UTF-8; \
         rename it, or name the file's encoding, as in --encoding windows-1252"
    )]
    NameIsNoText(String),
    #[error("the folder name `{0}` is kept, but is not valid UTF-8; rename the folder")]
    FolderIsNoText(String),
}

impl Doubt {
    pub fn refusal(&self, file: &str, line: Option<u64>) -> Error {
        Error::Input(Remark::new(file, line, self))
    }
}
