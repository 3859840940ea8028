//! What a guess is made from, and what it gives.

use std::ops::Range;

use crate::fault::Notice;
use crate::format::Format;
use crate::syntax::names::Wanted;
use crate::syntax::quotes::Quoting;
use crate::syntax::tile::TileRules;

/// A guess looks at no more than this many rows below the header.
pub(crate) const OPENING_ROWS: usize = 100;

/// The start of an input.
#[derive(Clone, Copy, Default)]
pub(crate) struct Opening<'a> {
    pub text: &'a [u8],
    /// The text reaches the end of the input.
    pub is_whole: bool,
    /// The lines that were dropped from before it.
    pub skipped: u64,
    /// The text was decoded from another encoding.
    pub is_transcoded: bool,
}

impl Opening<'_> {
    pub fn is_blank(&self) -> bool {
        self.is_whole && self.text.trim_ascii().is_empty()
    }
}

/// What the user has said, so that it need not be guessed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hints {
    pub wanted: Wanted,
    /// What a tile is. It tells the rows that would be scored from the bad ones.
    pub tiles: TileRules,
    pub format: Option<Format>,
    pub delimiter: Option<u8>,
    pub quoting: Quoting,
    /// The user has said what escapes a quote.
    pub knows_escape: bool,
    /// The path to a JSON array of records, normalised.
    pub records: Option<String>,
    pub columns: Option<Vec<String>>,
    /// No doubt about rows or numbers refuses the input.
    pub as_is: bool,
}

/// A notice, or the reason why there is no layout, at an offset into the opening.
#[derive(Debug)]
pub(crate) struct At<T> {
    pub offset: usize,
    pub what: T,
}

/// A layout, or why the opening has none or has two.
pub(crate) type Guessed<Layout> = Result<Guess<Layout>, At<String>>;

#[derive(Debug)]
pub(crate) struct Guess<Layout> {
    pub layout: Layout,
    /// Where the records start.
    pub body: usize,
    /// The lines that are skipped as titles or comments.
    pub titles: Range<usize>,
    pub notice: Option<At<Notice>>,
}
