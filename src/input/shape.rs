//! Which kinds of value some text has held. These are only facts, so their order does not matter,
//! and what type they make is decided elsewhere.

use indexmap::IndexMap;

use crate::syntax::double::exact_double;
use crate::syntax::json::{items, members_of, scalar_end};
use crate::syntax::json_text::has_whole_escapes;

/// JSON that is nested deeper than this is kept as its text.
const DEEPEST: usize = 24;
/// The leaves that all the objects of a table may have. Each object takes room for every leaf of
/// its column, so objects with more are taken for maps, and are kept as their text.
pub(crate) const MOST_LEAVES: usize = 128;
/// The digits of the widest decimal that every reader takes.
pub(crate) const DECIMAL_DIGITS: u8 = 38;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Boolean,
    /// Integers of 64 bits, and those of up to [`DECIMAL_DIGITS`]. No double holds a *long* one.
    Integer,
    LongInteger,
    Decimal,
    LongDecimal,
    /// A double such as `2.0`, which an integer of 64 bits holds too.
    WholeFloat,
    Float,
    String,
    /// JSON that only its own text holds, such as an object that repeats a key.
    Other,
    Tiles,
    List,
    Object,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct ValueShape {
    /// In the order first seen.
    pub kinds: Vec<Kind>,
    /// The items of its lists, and the members of its objects in the order first seen.
    pub items: Option<Box<ValueShape>>,
    pub members: IndexMap<String, ValueShape>,
    /// The objects have too many leaves, so those are no longer noted.
    pub is_map: bool,
}

impl ValueShape {
    #[inline]
    pub fn has(&self, kind: Kind) -> bool {
        self.kinds.contains(&kind)
    }

    #[inline]
    pub fn add(&mut self, kind: Kind) {
        if !self.has(kind) {
            self.kinds.push(kind);
        }
    }

    /// Adds a sound JSON value.
    #[inline]
    pub fn see_json(&mut self, json: &[u8]) {
        self.see_within(json, DEEPEST);
    }

    /// Adds a cell, which may be spelt as a value of another kind than text is.
    pub fn see_cell(&mut self, cell: &[u8]) {
        let is = |word: &str| cell.eq_ignore_ascii_case(word.as_bytes());
        if is("true") || is("false") {
            self.add(Kind::Boolean);
        } else if is_number_cell(cell) {
            let kind = number_kind(cell, || exact_double(cell));
            self.add(if kind == Kind::Other { Kind::String } else { kind });
        } else if matches!(cell, [b'[' | b'{', .., b']' | b'}']) && is_sound_json(cell) {
            self.see_json(cell);
        } else {
            self.add(Kind::String);
        }
    }

    #[inline]
    fn see_within(&mut self, json: &[u8], depth_left: usize) {
        let kind = match json[0] {
            b'n' => return,
            b't' | b'f' => Kind::Boolean,
            b'"' if has_whole_escapes(json) => Kind::String,
            b'-' | b'0'..=b'9' => number_kind(json, || exact_double(json)),
            b'[' | b'{' if depth_left > 0 && !self.is_map => self.see_nested(json, depth_left - 1),
            _ => Kind::Other,
        };
        self.add(kind);
    }

    fn see_nested(&mut self, json: &[u8], depth_left: usize) -> Kind {
        if json[0] == b'[' {
            let shape = self.items.get_or_insert_default();
            items(json).for_each(|item| shape.see_within(item, depth_left));
            return Kind::List;
        }
        let mut places = Vec::new();
        for (key, value) in members_of(json) {
            let Some(place) = str::from_utf8(&key).ok().and_then(|key| self.place_of(key)) else {
                return Kind::Other;
            };
            self.members[place].see_within(value, depth_left);
            places.push(place);
        }
        places.sort_unstable();
        if places.windows(2).any(|two| two[0] == two[1]) { Kind::Other } else { Kind::Object }
    }

    /// `None` once there are too many members for any more to matter.
    fn place_of(&mut self, key: &str) -> Option<usize> {
        let has_room = self.members.len() <= MOST_LEAVES;
        let known = self.members.get_index_of(key);
        known.or_else(|| has_room.then(|| self.members.insert_full(key.into(), Self::default()).0))
    }

    /// Adds all that `other` has seen.
    pub fn join(&mut self, other: Self) {
        other.kinds.into_iter().for_each(|kind| self.add(kind));
        if let Some(items) = other.items {
            self.items.get_or_insert_default().join(*items);
        }
        for (key, member) in other.members {
            if let Some(place) = self.place_of(&key) {
                self.members[place].join(member);
            }
        }
        self.is_map |= other.is_map;
    }

    /// The leaves of its objects, at any depth.
    pub fn leaves(&self) -> usize {
        let of_members: usize = self.members.values().map(|member| member.leaves().max(1)).sum();
        of_members + self.items.as_ref().map_or(0, |items| items.leaves())
    }

    /// Forgets its objects if they have more than this many leaves.
    pub fn limit_leaves(&mut self, most: usize) {
        if self.is_map || self.leaves() > most {
            *self =
                Self { kinds: std::mem::take(&mut self.kinds), is_map: true, ..Self::default() };
        }
    }
}

pub(crate) fn is_sound_json(text: &[u8]) -> bool {
    serde_json::from_slice::<&serde_json::value::RawValue>(text).is_ok()
}

/// Whether a cell is spelt as JSON spells a number. That has no leading zeros, plus signs or spaces,
/// which a number would lose.
#[inline]
pub(crate) fn is_number_cell(cell: &[u8]) -> bool {
    matches!(cell, [b'-' | b'0'..=b'9', ..])
        && scalar_end(cell, 0) == Some(cell.len())
        && !is_code(cell)
}

/// Whether a number is likelier a code, as `32E0134` is. No tool writes an exponent like that.
fn is_code(number: &[u8]) -> bool {
    let Some(letter) = number.iter().position(|byte| b"eE".contains(byte)) else { return false };
    let digits = number[..letter].strip_prefix(b"-").unwrap_or(&number[..letter]);
    digits.len() > 1 && !digits.contains(&b'.') && number[letter + 1].is_ascii_digit()
}

/// The kind of a number in JSON's grammar. `double` gives its [`exact_double`].
#[inline]
pub(crate) fn number_kind(text: &[u8], double: impl FnOnce() -> Option<f64>) -> Kind {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    let is_integer = digits.iter().all(u8::is_ascii_digit) && text != b"-0";
    if is_integer && digits.len() <= f64::DIGITS as usize {
        return Kind::Integer;
    }
    let has_64_bits = is_integer && String::from_utf8_lossy(text).parse::<i64>().is_ok();
    let is_decimal = is_integer && digits.len() <= DECIMAL_DIGITS.into();
    let is_whole = |double: f64| {
        (double as i64 as f64).to_bits() == double.to_bits()
            && double.abs() <= (1u64 << f64::MANTISSA_DIGITS) as f64
    };
    match double() {
        Some(_) if has_64_bits => Kind::Integer,
        None if has_64_bits => Kind::LongInteger,
        Some(_) if is_decimal => Kind::Decimal,
        None if is_decimal => Kind::LongDecimal,
        Some(double) if is_whole(double) => Kind::WholeFloat,
        Some(_) => Kind::Float,
        None => Kind::Other,
    }
}
