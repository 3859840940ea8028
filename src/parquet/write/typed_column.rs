//! Reads each value of CSV or JSON once, straight into a column of one of the types that text
//! gives. `None` means that a value needs the rules of `from_text`, or does not fit at all.
//!
//! Its strings are binary to Arrow, which would otherwise check their text a second time.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::builder::make_view;
use arrow_array::{ArrayRef, BinaryViewArray, BooleanArray, Float64Array, Int64Array};
use arrow_buffer::{BooleanBuffer, NullBuffer};
use arrow_schema::{DataType, Field, Fields};

use super::convert::{lists, structs};
use crate::batch::Value;
use crate::input::shape::{Kind, is_number_cell, number_kind};
use crate::kernel::WINDOW;
use crate::parquet::types::{LONGEST_INLINE, is_json, strict_cast};
use crate::syntax::double::exact_double;
use crate::syntax::json::{key_at, scalar_end, skip_space, value_end};
use crate::syntax::json_text::push_unescaped;
use crate::syntax::number::bare_number;
use crate::syntax::tile::is_missing;

pub(super) struct TypedColumn<'f> {
    field: &'f Field,
    values: Values<'f>,
    /// For each row, whether it is not null.
    filled: Vec<bool>,
    /// A bit for each [`Sort`] of value that it has taken.
    sorts: u32,
}

enum Values<'f> {
    Integers(Vec<i64>),
    Doubles(Vec<f64>),
    Booleans(Vec<bool>),
    /// JSON is kept as it is spelt, and any other string without its quotes and escapes.
    Strings {
        strings: Strings,
        are_json: bool,
    },
    Lists {
        offsets: Vec<usize>,
        items: Box<TypedColumn<'f>>,
    },
    Structs {
        fields: &'f Fields,
        members: Vec<TypedColumn<'f>>,
    },
}

/// What a value says about the type of its column. Two values of one sort say the same.
#[derive(Clone, Copy)]
enum Sort {
    Json(Kind),
    Cell(Kind),
    /// A cell such as `NA`.
    NullWord,
}

impl Sort {
    #[inline(always)]
    fn bit(self) -> u32 {
        match self {
            Self::Json(kind) => 1 << kind as u32,
            Self::Cell(kind) => 1 << (16 + kind as u32),
            Self::NullWord => 1 << 31,
        }
    }
}

/// Whether a value is of a sort that no earlier one at its place in the column was.
pub(super) type IsNew = bool;

impl<'f> TypedColumn<'f> {
    /// An empty column with room for some `rows`, if the `field` has such a type.
    pub fn new(field: &'f Field, rows: usize) -> Option<Self> {
        let values = match field.data_type() {
            DataType::Int64 => Values::Integers(Vec::with_capacity(rows)),
            DataType::Float64 => Values::Doubles(Vec::with_capacity(rows)),
            DataType::Boolean => Values::Booleans(Vec::with_capacity(rows)),
            DataType::Utf8View => {
                let strings = Strings { views: Vec::with_capacity(rows), bytes: Vec::new() };
                Values::Strings { strings, are_json: is_json(field) }
            }
            DataType::List(item) => {
                Values::Lists { offsets: vec![0], items: Box::new(Self::new(item, 0)?) }
            }
            DataType::Struct(fields) => {
                let members = fields.iter().map(|member| Self::new(member, rows));
                Values::Structs { fields, members: members.collect::<Option<_>>()? }
            }
            _ => return None,
        };
        Some(Self { field, values, filled: Vec::with_capacity(rows), sorts: 0 })
    }

    /// Makes room for values of these `lengths`, if it is a column of strings.
    pub fn reserve_text(&mut self, lengths: impl Iterator<Item = usize>) {
        if let Values::Strings { strings, .. } = &mut self.values {
            strings.bytes.reserve(lengths.sum::<usize>() + WINDOW);
        }
    }

    /// An array of exactly the `field`'s type.
    pub fn of_values(values: &[Value], field: &'f Field) -> Option<ArrayRef> {
        let mut column = Self::new(field, values.len())?;
        for &value in values {
            column.push(value)?;
        }
        strict_cast(&column.finish()?, field.data_type()).ok()
    }

    #[inline(always)]
    pub fn push(&mut self, value: Value) -> Option<IsNew> {
        match value {
            _ if value.is_null() => Some(self.push_null()),
            Value::Text(cell) => self.push_cell(cell, 0..cell.len()),
            Value::Json(json) => self.push_json(json, 0..json.len()),
            _ => None,
        }
    }

    /// Adds the sound JSON in this `span` of a `text`. It is read faster if more text follows it.
    #[inline(always)]
    pub fn push_json(&mut self, text: &[u8], span: Range<usize>) -> Option<IsNew> {
        let is_spelt = matches!(self.values, Values::Strings { are_json: true, .. });
        match text[span.start] {
            b'n' => Some(self.push_null()),
            b'"' | b'[' | b'{' if !is_spelt => {
                self.push_inner(text, span.start).map(|(_, is_new)| is_new)
            }
            _ => self.push_scalar(&text[span]),
        }
    }

    /// Adds a cell for each of some sets, which is its tile at `position` or else blank. The sets
    /// have the `tiles` from each of the `offsets` to the next.
    pub fn push_tiles(&mut self, tiles: &[u32], offsets: &[usize], position: usize) -> Option<()> {
        // Which sets are long enough is too unpredictable for a branch, so the others give any tile.
        let cells = offsets.windows(2).map(|ends| tiles[(ends[0] + position).min(ends[1] - 1)]);
        let filled = offsets.windows(2).map(|ends| ends[0] + position < ends[1]);
        match &mut self.values {
            Values::Integers(integers) => integers.extend(cells.map(i64::from)),
            Values::Doubles(doubles) => doubles.extend(cells.map(f64::from)),
            _ => {
                let mut digits = itoa::Buffer::new();
                for (tile, is_filled) in cells.zip(filled) {
                    let cell = Value::Text(digits.format(tile).as_bytes());
                    self.push(if is_filled { cell } else { Value::Blank })?;
                }
                return Some(());
            }
        }
        self.filled.extend(filled);
        Some(())
    }

    #[inline(always)]
    fn note(&mut self, bit: u32) -> IsNew {
        let is_new = bit & !self.sorts != 0;
        self.sorts |= bit;
        is_new
    }

    #[inline(always)]
    fn end_row(&mut self, sort: Sort) -> IsNew {
        self.filled.push(true);
        self.note(sort.bit())
    }

    fn push_null(&mut self) -> IsNew {
        match &mut self.values {
            Values::Integers(integers) => integers.push(0),
            Values::Doubles(doubles) => doubles.push(0.0),
            Values::Booleans(booleans) => booleans.push(false),
            Values::Strings { strings, .. } => strings.views.push(0),
            Values::Lists { offsets, items } => offsets.push(items.filled.len()),
            Values::Structs { members, .. } => {
                members.iter_mut().for_each(|member| _ = member.push_null())
            }
        }
        self.filled.push(false);
        false
    }

    /// As [`Self::push_json`], for a cell.
    #[inline(always)]
    pub fn push_cell(&mut self, text: &[u8], span: Range<usize>) -> Option<IsNew> {
        let cell = &text[span.clone()];
        let kind = match &mut self.values {
            Values::Strings { are_json: true, .. } => return None,
            Values::Strings { strings, .. } => {
                strings.push(&text[span.start..], cell.len())?;
                // After a cell that is a value, a column of text has nothing more to learn.
                let has_value = self.sorts & Sort::Cell(Kind::String).bit() != 0;
                let is_word = !has_value && is_missing(cell);
                return Some(self.end_row(if is_word {
                    Sort::NullWord
                } else {
                    Sort::Cell(Kind::String)
                }));
            }
            Values::Integers(integers) => push_integer(cell, integers),
            Values::Doubles(doubles) if is_number_cell(cell) => push_double(cell, doubles),
            Values::Booleans(booleans) => push_boolean(cell, booleans),
            _ => None,
        };
        match kind {
            Some(kind) => Some(self.end_row(Sort::Cell(kind))),
            None if is_missing(cell) => Some(self.push_null() | self.note(Sort::NullWord.bit())),
            None => None,
        }
    }

    /// Adds a number or a boolean, or to a column of JSON any value that is not null.
    #[inline(always)]
    fn push_scalar(&mut self, json: &[u8]) -> Option<IsNew> {
        let kind = match &mut self.values {
            Values::Strings { strings, are_json: true } => {
                strings.push(json, json.len()).map(|()| Kind::Other)
            }
            Values::Integers(integers) => push_integer(json, integers),
            Values::Doubles(doubles) => push_double(json, doubles),
            Values::Booleans(booleans) => push_boolean(json, booleans),
            _ => None,
        };
        Some(self.end_row(Sort::Json(kind?)))
    }

    /// Adds the sound value that stands in some `json` at `start`, and says where it ends.
    #[inline(always)]
    fn push_inner(&mut self, json: &[u8], start: usize) -> Option<(usize, IsNew)> {
        let end = match (json[start], &mut self.values) {
            (b'[' | b'{', _) => return self.push_nested(json, start),
            (b'n', _) => return Some((start + b"null".len(), self.push_null())),
            (b'"', Values::Strings { strings, are_json: false }) => {
                let end = strings.push_unescaped(json, start)?;
                return Some((end, self.end_row(Sort::Json(Kind::String))));
            }
            (b'"', _) => value_end(json, start)?,
            _ => scalar_end(json, start)?,
        };
        Some((end, self.push_scalar(&json[start..end])?))
    }

    /// As [`Self::push_inner`], for an array or an object. It goes only as deep as the type does.
    fn push_nested(&mut self, json: &[u8], start: usize) -> Option<(usize, IsNew)> {
        let row = self.filled.len();
        let mut at = skip_space(json, start + 1);
        let mut has_new = false;
        let mut step_over = |(end, is_new): (usize, IsNew)| {
            has_new |= is_new;
            let after = skip_space(json, end);
            if json[after] == b',' { skip_space(json, after + 1) } else { after }
        };
        let kind = match (&mut self.values, json[start]) {
            (Values::Lists { offsets, items }, b'[') => {
                while json[at] != b']' {
                    at = step_over(items.push_inner(json, at)?);
                }
                offsets.push(items.filled.len());
                Kind::List
            }
            (Values::Structs { fields, members }, b'{') => {
                let mut next = 0;
                while json[at] != b'}' {
                    let (key, key_end) = key_at(json, at)?;
                    // Most objects have their keys in one order.
                    let mut places = (next..fields.len()).chain(0..next);
                    let place = places.find(|&place| fields[place].name().as_bytes() == &*key)?;
                    if members[place].filled.len() > row {
                        return None;
                    }
                    let value = skip_space(json, skip_space(json, key_end) + 1);
                    at = step_over(members[place].push_inner(json, value)?);
                    next = place + 1;
                }
                for member in members.iter_mut().filter(|member| member.filled.len() == row) {
                    member.push_null();
                }
                Kind::Object
            }
            _ => return None,
        };
        Some((at + 1, self.end_row(Sort::Json(kind)) || has_new))
    }

    pub fn finish(self) -> Option<ArrayRef> {
        let bits = |flags: &[bool]| BooleanBuffer::collect_bool(flags.len(), |row| flags[row]);
        let nulls =
            Some(NullBuffer::new(bits(&self.filled))).filter(|nulls| nulls.null_count() > 0);
        Some(match self.values {
            Values::Integers(integers) => Arc::new(Int64Array::new(integers.into(), nulls)),
            Values::Doubles(doubles) => Arc::new(Float64Array::new(doubles.into(), nulls)),
            Values::Booleans(booleans) => Arc::new(BooleanArray::new(bits(&booleans), nulls)),
            Values::Strings { strings: Strings { views, mut bytes }, .. } => {
                bytes.shrink_to_fit();
                Arc::new(BinaryViewArray::try_new(views.into(), vec![bytes.into()], nulls).ok()?)
            }
            Values::Lists { offsets, items } => {
                let (item, items) = items.finish_with_field()?;
                lists(&DataType::List(item.into()), items, &offsets, nulls)?
            }
            Values::Structs { members, .. } => {
                let members = members.into_iter().map(Self::finish_with_field);
                let (fields, members): (Vec<_>, _) = members.collect::<Option<_>>()?;
                structs(&fields.into(), members, nulls)?
            }
        })
    }

    fn finish_with_field(self) -> Option<(Field, ArrayRef)> {
        let field = self.field.clone();
        let array = self.finish()?;
        Some((field.with_data_type(array.data_type().clone()), array))
    }
}

/// The parts of an array of string views.
struct Strings {
    views: Vec<u128>,
    bytes: Vec<u8>,
}

impl Strings {
    /// Adds the string of this `length` that `text` starts with.
    #[inline(always)]
    fn push(&mut self, text: &[u8], length: usize) -> Option<()> {
        // Lengths are too unpredictable for the branches of `make_view`.
        if length <= LONGEST_INLINE
            && let Some(&bytes) = text.first_chunk()
        {
            let string = u128::from_le_bytes(bytes) & ((1 << (8 * length)) - 1);
            self.views.push(string << u32::BITS | length as u128);
            return Some(());
        }
        let string = &text[..length];
        self.views.push(make_view(string, 0, self.bytes.len().try_into().ok()?));
        if length > LONGEST_INLINE {
            self.bytes.extend_from_slice(string);
        }
        Some(())
    }

    /// Adds the string that stands in some `json` at `start`, and says where it ends.
    #[inline(always)]
    fn push_unescaped(&mut self, json: &[u8], start: usize) -> Option<usize> {
        let offset = self.bytes.len();
        let end = push_unescaped(json, start, &mut self.bytes)?;
        self.views.push(make_view(&self.bytes[offset..], 0, offset.try_into().ok()?));
        if self.bytes.len() - offset <= LONGEST_INLINE {
            self.bytes.truncate(offset);
        }
        Some(end)
    }
}

/// Adds an integer that is spelt as it would be printed, and returns its kind.
#[inline(always)]
fn push_integer(text: &[u8], integers: &mut Vec<i64>) -> Option<Kind> {
    let integer = match text {
        [b'-', b'0', ..] | [b'0', _, ..] => return None,
        [b'-', digits @ ..] => 0i64.checked_sub_unsigned(bare_number(digits)?)?,
        _ => bare_number(text)?.try_into().ok()?,
    };
    integers.push(integer);
    let is_double = integer as f64 as i128 == i128::from(integer);
    Some(if is_double { Kind::Integer } else { Kind::LongInteger })
}

#[inline(always)]
fn push_double(text: &[u8], doubles: &mut Vec<f64>) -> Option<Kind> {
    let double = exact_double(text)?;
    doubles.push(double);
    Some(number_kind(text, || Some(double)))
}

#[inline(always)]
fn push_boolean(text: &[u8], booleans: &mut Vec<bool>) -> Option<Kind> {
    let is_true = text.eq_ignore_ascii_case(b"true");
    if !is_true && !text.eq_ignore_ascii_case(b"false") {
        return None;
    }
    booleans.push(is_true);
    Some(Kind::Boolean)
}
