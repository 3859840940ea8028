//! The stable names of what can make a record bad.

use serde::Serialize;
use strum::{Display, IntoStaticStr};

/// The kind of a bad record. Messages may be reworded in a later release, but codes are not.
///
/// ```
/// use ellys_bounce::{Code, Error, ScoreOptions, score_stream};
///
/// let outcome = score_stream(&b"[42, 4.5]"[..], std::io::sink(), &ScoreOptions::default());
/// let Err(Error::Input(remark)) = outcome else { panic!("4.5 is no tile") };
/// assert_eq!(remark.code, Some(Code::Fraction));
/// assert_eq!(Code::Fraction.as_str(), "fraction");
/// ```
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, IntoStaticStr, Serialize,
)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Code {
    /// A tile is not one number.
    NotANumber,
    /// A tile is not a whole number.
    Fraction,
    /// A tile is below 1 or above [`MAX_TILE`](crate::MAX_TILE).
    OutOfRange,
    /// The tool that wrote the list left part of it out.
    TruncatedList,
    /// A tile follows padding.
    Gap,
    /// The set has no tiles.
    NoTiles,
    /// The list has more than one kind of separator.
    MixedSeparators,
    /// The set is longer than the contest allows, and the run is strict.
    TooManyTiles,
    /// The record has no id, and the run requires one.
    NoId,
    /// The expected score is not a whole number.
    BadExpected,
    /// A field that goes to the output is not valid text.
    InvalidText,
    /// A quote is never closed, or text follows a closing quote.
    BrokenQuotes,
    /// The row's cells do not fit the columns.
    WrongCells,
    /// The row is a header that differs from the first.
    OtherHeader,
    /// The record is over the size limit.
    TooLong,
    /// The record is not valid JSON.
    InvalidJson,
    /// The JSON value is neither an object nor an array.
    NotARecord,
    /// The JSON object has no key for the tiles.
    NoTilesKey,
    /// The tiles are not a flat list.
    NestedTiles,
    /// A JSON key that is in use appears twice.
    RepeatedKey,
    /// The last row has an id such as `Total`, so it may add up the others.
    Total,
    /// In a judge's file, a count is no whole number or has too few tiles after it.
    WrongCount,
}

impl Code {
    /// The code as the rejects and the summary spell it, such as `out_of_range`.
    #[must_use]
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}
