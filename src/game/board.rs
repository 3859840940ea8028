//! What a board and a play are.

use serde::Serialize;
use strum::{Display, EnumString, VariantNames};

use crate::kernel::LARGEST_TILE;
use crate::named::UnknownName;

/// The largest number that a tile may hold, 1,000,000,000. The smallest is 1.
pub const MAX_TILE: u32 = LARGEST_TILE;

/// The most tiles that the contest allows. Longer boards are scored too.
pub const CONTEST_TILES: usize = 2000;

/// The way the hero faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[strum(parse_err_ty = UnknownName, parse_err_fn = UnknownName::among::<Self>)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Direction {
    /// Towards position 0.
    Left,
    /// Away from position 0.
    Right,
}

impl Direction {
    /// `"left"` or `"right"`, as in the results.
    #[must_use]
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Left => "left",
            Self::Right => "right",
        }
    }

    /// The other way.
    #[must_use]
    pub fn reversed(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }
}

/// A starting tile and a direction, with the score that they earn.
///
/// ```
/// let best = ellys_bounce::solve(&[42, 13, 17, 17])?;
/// assert_eq!(serde_json::to_string(&best)?, r#"{"score":139,"start":2,"direction":"right"}"#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Play {
    /// The sum of the tiles that the hero steps on.
    pub score: u128,
    /// The starting tile's position, from 0.
    pub start: usize,
    /// The way the hero faces at the start.
    pub direction: Direction,
}

/// Why a board cannot be played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BoardError {
    /// There are no tiles.
    #[error("the board has no tiles")]
    Empty,
    /// There are more than [`u32::MAX`] tiles.
    #[error("the board has more than {} tiles", u32::MAX)]
    TooLong,
    /// A tile is 0 or above [`MAX_TILE`].
    #[error("tile {position} is {value}, but tiles run from 1 to {MAX_TILE}")]
    TileOutOfRange {
        /// The tile's position, from 0.
        position: usize,
        /// The number that it holds.
        value: u32,
    },
    /// The play starts past the last tile.
    #[error("there is no tile {start}: positions count from 0, and the board has {length} tiles")]
    StartOutOfRange {
        /// The position asked for.
        start: usize,
        /// The number of tiles.
        length: usize,
    },
}

pub(super) fn validate(tiles: &[u32]) -> Result<(), BoardError> {
    if tiles.is_empty() {
        return Err(BoardError::Empty);
    }
    if u32::try_from(tiles.len()).is_err() {
        return Err(BoardError::TooLong);
    }
    let out_of_range = |tile: &u32| !(1..=MAX_TILE).contains(tile);
    // A fold has no early exit, so it vectorises.
    let any = tiles.iter().fold(false, |any, tile| any | out_of_range(tile));
    if any && let Some(position) = tiles.iter().position(out_of_range) {
        return Err(BoardError::TileOutOfRange { position, value: tiles[position] });
    }
    Ok(())
}

pub(super) fn validate_start(tiles: &[u32], start: usize) -> Result<(), BoardError> {
    validate(tiles)?;
    let length = tiles.len();
    if start < length { Ok(()) } else { Err(BoardError::StartOutOfRange { start, length }) }
}
