//! The narrowest type that holds some values from text.

use std::collections::HashMap;

use crate::batch::{Value, json_string};
use crate::text::syntax::json::{items, members_of, scalar_end};
use crate::text::syntax::number::Decimal;
use crate::text::syntax::tile::is_missing;

/// JSON that is nested deeper than this is kept as its text.
const DEEPEST: usize = 24;
/// Objects with more keys than this in all are maps, and are kept as their text.
const MOST_KEYS: usize = 1000;
/// The digits of the widest decimal that every reader takes.
pub(crate) const DECIMAL_DIGITS: u8 = 38;

/// It only ever widens, and the order of the values decides only the order of a struct's members.
#[derive(Clone, Default)]
pub(crate) enum ValueType {
    #[default]
    Null,
    Boolean,
    Number(NumberTypes),
    Text,
    Tiles,
    List(Box<ValueType>),
    Struct(Members),
    /// The values share no type.
    Json,
}

/// Which types hold every one of some numbers exactly.
#[derive(Clone, Copy)]
pub(crate) struct NumberTypes {
    pub integer: bool,
    pub decimal: bool,
    pub double: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Members {
    /// In the order first seen.
    pub types: Vec<(String, ValueType)>,
    places: HashMap<String, usize>,
}

/// What one field has held in text. JSON has types of its own, and cells only look as if they do.
#[derive(Clone, Default)]
pub(crate) struct SeenTypes {
    pub json: ValueType,
    pub cells: ValueType,
    /// Some cell was a word for a missing value, such as `NA`. Those do not count in `cells`.
    pub has_null_words: bool,
}

impl SeenTypes {
    #[inline]
    pub fn see(&mut self, value: Value) {
        match value {
            Value::Missing | Value::Blank | Value::Number(_) => {}
            Value::Tiles(_) => self.json = ValueType::Tiles,
            Value::Json(json) => self.json.see_json(json, DEEPEST),
            Value::Text(_) if matches!(self.cells, ValueType::Text) => {}
            Value::Text(cell) => self.see_cell(cell),
        }
    }

    fn see_cell(&mut self, cell: &[u8]) {
        let is = |word: &str| cell.eq_ignore_ascii_case(word.as_bytes());
        // JSON's grammar has no leading zeros, plus signs or spaces, which a number would lose.
        let kind = if is_missing(cell) {
            self.has_null_words = true;
            ValueType::Null
        } else if is("true") || is("false") {
            ValueType::Boolean
        } else if scalar_end(cell, 0) == Some(cell.len()) {
            ValueType::of_number(cell)
        } else {
            ValueType::Text
        };
        self.join_cells(kind);
    }

    fn join_cells(&mut self, kind: ValueType) {
        self.cells.join(kind);
        if matches!(self.cells, ValueType::Json) {
            self.cells = ValueType::Text;
        }
    }

    pub fn join(&mut self, other: Self) {
        self.json.join(other.json);
        self.join_cells(other.cells);
        self.has_null_words |= other.has_null_words;
    }
}

impl ValueType {
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// Widens it to hold the values of `other` too.
    #[inline]
    pub fn join(&mut self, other: Self) {
        match (&mut *self, other) {
            (_, Self::Null)
            | (Self::Tiles, _)
            | (Self::Boolean, Self::Boolean)
            | (Self::Text, Self::Text) => {}
            (Self::Null, other) | (_, other @ Self::Tiles) => *self = other,
            (Self::Number(ours), Self::Number(theirs)) => {
                ours.integer &= theirs.integer;
                ours.decimal &= theirs.decimal;
                ours.double &= theirs.double;
                if !ours.decimal && !ours.double {
                    *self = Self::Json;
                }
            }
            (Self::List(ours), Self::List(theirs)) => ours.join(*theirs),
            (Self::Struct(ours), Self::Struct(theirs)) => {
                for (key, kind) in theirs.types {
                    let place = ours.place_of(&key);
                    ours.types[place].1.join(kind);
                }
                if ours.types.len() > MOST_KEYS {
                    *self = Self::Json;
                }
            }
            _ => *self = Self::Json,
        }
    }

    #[inline]
    fn see_json(&mut self, json: &[u8], depth_left: usize) {
        match json[0] {
            _ if matches!(self, Self::Json | Self::Tiles) => {}
            b'n' => {}
            b't' | b'f' => self.join(Self::Boolean),
            b'"' if json_string(json).is_some() => self.join(Self::Text),
            b'-' | b'0'..=b'9' => self.join(Self::of_number(json)),
            b'[' | b'{' if depth_left > 0 => self.see_nested(json, depth_left - 1),
            _ => *self = Self::Json,
        }
    }

    fn see_nested(&mut self, json: &[u8], depth_left: usize) {
        match (&mut *self, json[0]) {
            (Self::Null, opener) => {
                *self = if opener == b'[' {
                    Self::List(Box::default())
                } else {
                    Self::Struct(Members::default())
                };
                self.see_nested(json, depth_left);
            }
            (Self::List(kind), b'[') => {
                items(json).for_each(|item| kind.see_json(item, depth_left))
            }
            (Self::Struct(members), b'{') => {
                if members.see(json, depth_left).is_none() {
                    *self = Self::Json;
                }
            }
            _ => *self = Self::Json,
        }
    }

    /// The type of a number in JSON's grammar.
    #[inline]
    fn of_number(text: &[u8]) -> Self {
        let digits = text.strip_prefix(b"-").unwrap_or(text);
        let is_whole = digits.iter().all(u8::is_ascii_digit) && text != b"-0";
        if is_whole && digits.len() <= f64::DIGITS as usize {
            return Self::Number(NumberTypes { integer: true, decimal: true, double: true });
        }
        let types = NumberTypes {
            integer: is_whole && String::from_utf8_lossy(text).parse::<i64>().is_ok(),
            decimal: is_whole && digits.len() <= DECIMAL_DIGITS.into(),
            double: exact_double(text).is_some(),
        };
        if types.decimal || types.double { Self::Number(types) } else { Self::Json }
    }
}

impl Members {
    fn place_of(&mut self, key: &str) -> usize {
        self.places.get(key).copied().unwrap_or_else(|| {
            self.places.insert(key.to_owned(), self.types.len());
            self.types.push((key.to_owned(), ValueType::Null));
            self.types.len() - 1
        })
    }

    /// `None` if no struct holds the object: a key is repeated or is no text, or there are too many.
    fn see(&mut self, object: &[u8], depth_left: usize) -> Option<()> {
        let mut places = Vec::new();
        for (key, value) in members_of(object) {
            let place = self.place_of(str::from_utf8(&key).ok()?);
            if place >= MOST_KEYS {
                return None;
            }
            self.types[place].1.see_json(value, depth_left);
            places.push(place);
        }
        places.sort_unstable();
        let has_repeats = places.windows(2).any(|two| two[0] == two[1]);
        if has_repeats { None } else { Some(()) }
    }
}

/// The double that a number stands for, unless that would lose some of its digits.
pub(crate) fn exact_double(text: &[u8]) -> Option<f64> {
    let number = Decimal::parse(text)?;
    let double: f64 = str::from_utf8(text).ok()?.parse().ok()?;
    let digits = number.significant_digits();
    let is_spelt =
        |back: String| Decimal::parse(back.as_bytes()).is_some_and(|back| back.equals(&number));
    let is_exact = if number.decimals() == 0 && number.exponent().is_none() {
        text.len() <= f64::DIGITS as usize || is_spelt(format!("{double:.0}"))
    } else {
        // A double may be written with more digits than it needs, as in 0.10000000000000001.
        digits == 0
            || digits <= f64::DIGITS as usize && double.is_normal()
            || is_spelt(format!("{double:e}"))
            || is_spelt(format!("{double:.*e}", digits - 1))
    };
    is_exact.then_some(double)
}
