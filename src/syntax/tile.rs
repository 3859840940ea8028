//! One tile, in every spelling, and the padding that may stand in its place.

use super::number::{Decimal, bare_number, unquoted};
use crate::fault::TileProblem;
use crate::game::MAX_TILE;

/// How the items of a set are checked.
#[derive(Clone, Debug, Default)]
pub(crate) struct TileRules {
    pub padding: Padding,
    /// A tile that an export must have rounded refuses the input.
    pub doubts_rounding: bool,
    /// So does one such as `1.000`.
    pub doubts_points: bool,
}

/// What may follow the last tile.
#[derive(Clone, Debug, Default)]
pub(crate) struct Padding {
    chosen: Option<Box<[u8]>>,
    /// The chosen padding, if it could be a tile.
    pub tile: Option<u32>,
}

impl Padding {
    pub fn new(chosen: Option<&str>) -> Self {
        let chosen = chosen.map(|text| unquoted(text.as_bytes()));
        Self { chosen: chosen.map(Box::from), tile: chosen.and_then(parse_tile) }
    }

    pub fn is_chosen(&self) -> bool {
        self.chosen.is_some()
    }

    pub fn matches(&self, text: &[u8]) -> bool {
        self.covers(text, Decimal::parse(text).as_ref())
    }

    /// As [`Self::matches`], given the number that `text` holds.
    #[inline]
    pub fn covers(&self, text: &[u8], number: Option<&Decimal>) -> bool {
        let Some(chosen) = self.chosen.as_deref() else {
            return number.is_none() && is_missing(text);
        };
        match number.map(|number| (number, to_tile(number))) {
            Some((_, Ok(tile))) => self.tile == Some(tile),
            Some((number, Err(_))) => {
                Decimal::parse(chosen).is_some_and(|chosen| chosen.equals(number))
            }
            None => is_missing(text) || chosen.eq_ignore_ascii_case(unquoted(text)),
        }
    }
}

/// How many of some `numbers` stand before their `padding`. `None` if a tile follows some.
#[inline]
pub(crate) fn unpadded_length(numbers: &[u32], padding: u32) -> Option<usize> {
    let length = numbers.iter().rposition(|&tile| tile != padding).map_or(0, |last| last + 1);
    (!numbers[..length].contains(&padding)).then_some(length)
}

/// Whether `text` is one of the usual ways to write "no value".
pub(crate) fn is_missing(text: &[u8]) -> bool {
    let text = unquoted(text);
    ["", "na", "nan", "null", "\\n"].iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes()))
}

/// As [`parse_tile`], but in one pass, and only for the usual tile of bare digits.
#[inline(always)]
pub(crate) fn plain_tile(text: &[u8]) -> Option<u32> {
    let tile = bare_number(text.trim_ascii_start())?;
    (1..=MAX_TILE.into()).contains(&tile).then_some(tile as u32)
}

pub(crate) fn parse_tile(text: &[u8]) -> Option<u32> {
    to_tile(&Decimal::parse(text)?).ok()
}

#[inline]
pub(crate) fn to_tile(number: &Decimal) -> Result<u32, TileProblem> {
    match number.whole_magnitude().ok_or(TileProblem::Fraction)? {
        0 => Err(TileProblem::Zero),
        value if number.is_negative() || value > MAX_TILE.into() => Err(TileProblem::OutOfRange),
        value => Ok(value as u32),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tile(text: &str) -> Option<Result<u32, TileProblem>> {
        Decimal::parse(text.as_bytes()).map(|number| to_tile(&number))
    }

    #[test]
    fn a_tile_is_exact_in_any_spelling() {
        for text in ["42", "+042", "42.", "4.2e1", "4200E-2", " '42' ", "np.uint8(42)", ".42e2"] {
            assert_eq!(tile(text), Some(Ok(42)), "{text}");
        }
        assert_eq!(tile("999999999.000000000000000000000"), Some(Ok(999_999_999)));
        assert_eq!(tile("0000000000000000000000001e9"), Some(Ok(MAX_TILE)));
    }

    #[test]
    fn what_is_no_tile_is_told_apart() {
        assert_eq!(tile("-0.0"), Some(Err(TileProblem::Zero)));
        for text in ["4.5", "1e-1", "42.00000000000000000001"] {
            assert_eq!(tile(text), Some(Err(TileProblem::Fraction)), "{text}");
        }
        for text in ["-3", "1000000001", "18446744073709551658", "1e99999999999999999999"] {
            assert_eq!(tile(text), Some(Err(TileProblem::OutOfRange)), "{text}");
        }
        for text in ["", ".", "1e", "0x10", "4 2", "inf"] {
            assert_eq!(tile(text), None, "{text}");
        }
    }

    #[test]
    fn only_a_valid_tile_of_bare_digits_is_plain() {
        for (text, tile) in [("1", 1), (" 042", 42), ("999999999", 999_999_999)] {
            assert_eq!(plain_tile(text.as_bytes()), Some(tile));
            assert_eq!(parse_tile(text.as_bytes()), Some(tile));
        }
        for text in ["", " ", "000", "1000000001", "4294967338", "4 2", "4/", "4:", "-4", "1.000"] {
            assert_eq!(plain_tile(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn padding_matches_by_value_or_by_word() {
        let matches = |chosen, text: &str| Padding::new(chosen).matches(text.as_bytes());
        assert!(matches(None, " NaN") && matches(None, "\\N") && !matches(None, "0"));
        assert!(matches(Some("-1"), "-1.0") && !matches(Some("-1"), "1"));
        assert!(matches(Some("x"), "'X'"));
    }
}
