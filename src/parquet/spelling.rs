//! Decoded values as text that can be read back. Every output format gets the same spelling.

use std::io::Write;
use std::ops::Range;
use std::time::Duration;

use arrow_array::cast::AsArray;
use arrow_array::temporal_conversions::timestamp_s_to_datetime;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{
    Array, ArrayRef, FixedSizeBinaryArray, Int64Array, ListLikeArray, StringViewArray, StructArray,
};
use arrow_buffer::{BooleanBuffer, NullBuffer, ScalarBuffer};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType, Field, FieldRef};
use uuid::Uuid;

use super::timestamps::{BILLION, TimestampType};
use super::types::{Extension, any_nulls, is_json};
use crate::batch::Value;
use crate::digits::push_number_and;
use crate::input::shape::is_sound_json;
use crate::syntax::json_respelling::push_respelt;
use crate::syntax::json_text::push_json_string;
use crate::syntax::words::push_first;

type Result<T> = std::result::Result<T, ArrowError>;

/// Where values are spelt, and what there has been among them that may surprise.
#[derive(Default)]
pub(crate) struct SpeltValues {
    pub bytes: Vec<u8>,
    pub has_hex: bool,
    pub has_non_finite: bool,
}

pub(crate) struct TextColumn<'a> {
    nulls: Option<NullBuffer>,
    kind: ColumnKind<'a>,
}

enum ColumnKind<'a> {
    /// The usual numbers, which are worth printing quickly.
    Integers(ScalarBuffer<i64>),
    Doubles(&'a [f64]),
    Booleans(&'a BooleanBuffer),
    Strings(&'a StringViewArray),
    /// Strings that should each be JSON.
    Json(&'a StringViewArray),
    /// Other numbers, which Arrow spells as JSON does.
    Literals(ArrayFormatter<'a>),
    /// Times and dates, with the integers that they are stored as.
    Times(ArrayFormatter<'a>, Option<Int64Array>, Option<TimestampType>),
    Bytes(ArrayFormatter<'a>),
    Extension(Extension, &'a FixedSizeBinaryArray),
    Lists(&'a dyn ListLikeArray, Box<TextColumn<'a>>),
    /// The offsets of the maps, their keys and their values.
    Maps(&'a [i32], Vec<TextColumn<'a>>),
    /// The key of each member, as JSON spells it, and its values.
    Structs(Vec<Vec<u8>>, Vec<TextColumn<'a>>),
}

impl<'a> TextColumn<'a> {
    pub fn new(field: &Field, array: &'a ArrayRef) -> Result<Self> {
        use ColumnKind::*;
        let formatter = || ArrayFormatter::try_new(array, &FormatOptions::new());
        let lists = |lists: &'a dyn ListLikeArray, item| -> Result<_> {
            Ok(Lists(lists, Self::new(item, lists.values())?.into()))
        };
        let members = |structs: &'a StructArray| -> Result<_> {
            let members = structs.fields().iter().zip(structs.columns());
            members.map(|(field, array)| Self::new(field, array)).collect()
        };
        let kind = match (array.data_type(), super::types::Extension::of(field)) {
            (kind, _) if kind.is_integer() && *kind != DataType::UInt64 => Integers(
                cast(array, &DataType::Int64)?.as_primitive::<Int64Type>().values().clone(),
            ),
            (DataType::Float64, _) => Doubles(array.as_primitive::<Float64Type>().values()),
            (DataType::Utf8View, _) if is_json(field) => Json(array.as_string_view()),
            (DataType::Utf8View, _) => Strings(array.as_string_view()),
            (DataType::FixedSizeBinary(_), Some(kind)) => {
                Extension(kind, array.as_fixed_size_binary())
            }
            (DataType::Struct(fields), _) => {
                let key = |member: &FieldRef| {
                    let mut key = Vec::new();
                    Value::Text(member.name().as_bytes()).write_key(&mut key);
                    key
                };
                Structs(fields.iter().map(key).collect(), members(array.as_struct())?)
            }
            (DataType::List(item), _) => lists(array.as_list::<i32>(), item)?,
            (DataType::LargeList(item), _) => lists(array.as_list::<i64>(), item)?,
            (DataType::FixedSizeList(item, _), _) => lists(array.as_fixed_size_list(), item)?,
            (DataType::Map(..), _) => {
                Maps(array.as_map().offsets(), members(array.as_map().entries())?)
            }
            (DataType::Boolean, _) => Booleans(array.as_boolean().values()),
            (kind, _) if kind.is_numeric() => Literals(formatter()?),
            (kind, _) if kind.is_temporal() => {
                let stored = cast(array, &DataType::Int64).ok();
                let stored = stored.map(|stored| stored.as_primitive().clone());
                Times(formatter()?, stored, TimestampType::of(kind))
            }
            _ => Bytes(formatter()?),
        };
        Ok(Self { nulls: any_nulls(array), kind })
    }

    /// One value, which may be spelt in `out`. Text that is JSON stands for itself if the output
    /// `holds_json`. It fails for a time that no calendar has.
    #[inline(always)]
    pub fn value<'b>(
        &'b self,
        row: usize,
        holds_json: bool,
        out: &'b mut SpeltValues,
    ) -> Result<Value<'b>> {
        if let ColumnKind::Strings(strings) = self.kind
            && !self.is_null(row)
        {
            return Ok(Value::Text(strings.value(row).as_bytes()));
        }
        out.bytes.clear();
        let is_json = self.append(row, holds_json, out)?;
        Ok(if is_json { Value::Json(&out.bytes) } else { Value::Text(&out.bytes) })
    }

    /// Appends what [`Self::value`] gives, and says whether it is spelt as JSON, or else as text.
    #[inline(always)]
    pub fn append(&self, row: usize, holds_json: bool, out: &mut SpeltValues) -> Result<bool> {
        let bytes = &mut out.bytes;
        match &self.kind {
            _ if self.is_null(row) => bytes.extend_from_slice(b"null"),
            ColumnKind::Integers(integers) => push_integer(integers[row], bytes),
            ColumnKind::Json(_) if holds_json => return self.write(row, out),
            ColumnKind::Strings(strings) | ColumnKind::Json(strings) => {
                bytes.extend_from_slice(strings.value(row).as_bytes());
                return Ok(false);
            }
            _ => return self.write(row, out),
        }
        Ok(true)
    }

    #[inline(always)]
    fn is_null(&self, row: usize) -> bool {
        self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row))
    }

    #[inline(always)]
    fn write_json(&self, row: usize, out: &mut SpeltValues) -> Result<()> {
        let start = out.bytes.len();
        match &self.kind {
            _ if self.is_null(row) => out.bytes.extend_from_slice(b"null"),
            ColumnKind::Integers(integers) => push_integer(integers[row], &mut out.bytes),
            ColumnKind::Strings(strings) => {
                push_json_string(strings.value(row).as_bytes(), &mut out.bytes)
            }
            _ if self.write(row, out)? => {}
            _ => push_json_string(&out.bytes.split_off(start), &mut out.bytes),
        }
        Ok(())
    }

    /// Appends a value that is not null, and says whether it is spelt as JSON, or else as text.
    fn write(&self, row: usize, out: &mut SpeltValues) -> Result<bool> {
        use ColumnKind::*;
        let bytes = &mut out.bytes;
        match &self.kind {
            Integers(integers) => push_integer(integers[row], bytes),
            Doubles(doubles) => {
                push_double(doubles[row], bytes);
                out.has_non_finite |= !doubles[row].is_finite();
                return Ok(doubles[row].is_finite());
            }
            Booleans(booleans) => {
                // Both take one length, so that the value causes no branch.
                let is_true = booleans.value(row);
                let word = if is_true { b"true " } else { b"false" };
                push_first(word, word.len() - usize::from(is_true), bytes);
            }
            Literals(formatter) => {
                write!(bytes, "{}", formatter.value(row))?;
                let is_finite = !bytes.ends_with(b"inf") && !bytes.ends_with(b"NaN");
                out.has_non_finite |= !is_finite;
                return Ok(is_finite);
            }
            Lists(lists, items) => {
                let places = lists.element_range(row);
                match &**items {
                    Self { nulls: None, kind: Integers(integers) } if !places.is_empty() => {
                        push_integers(&integers[places], bytes)
                    }
                    _ => write_joined(*b"[]", places, out, |place, out| {
                        items.write_json(place, out)
                    })?,
                }
            }
            Maps(offsets, parts) => {
                let places = offsets[row] as usize..offsets[row + 1] as usize;
                let mut key = SpeltValues::default();
                write_joined(*b"{}", places, out, |place, out| {
                    let name = parts[0].value(place, false, &mut key)?.text().unwrap_or_default();
                    Value::Text(&name).write_key(&mut out.bytes);
                    out.has_hex |= key.has_hex;
                    parts[1].write_json(place, out)
                })?
            }
            Structs(keys, members) => write_joined(*b"{}", 0..members.len(), out, |place, out| {
                out.bytes.extend_from_slice(&keys[place]);
                members[place].write_json(row, out)
            })?,
            Json(strings) if is_sound_json(strings.value(row).as_bytes()) => {
                push_respelt(strings.value(row).as_bytes(), b"null", true, bytes);
                return Ok(true);
            }
            Strings(strings) | Json(strings) => {
                bytes.extend_from_slice(strings.value(row).as_bytes())
            }
            Times(_, Some(stored), Some(kind)) if kind.write(stored.value(row), bytes) => {}
            Times(formatter, stored, _) => {
                // Arrow spells a duration that it cannot hold, where it fails for a time.
                let text = formatter.value(row).try_to_string().and_then(|text| match &*text {
                    "<invalid>" => Err(out_of_range("duration")),
                    _ => Ok(text),
                });
                let infinity = || Some(infinity(stored.as_ref()?.value(row))?.to_owned());
                bytes.extend(text.or_else(|error| infinity().ok_or(error))?.bytes());
            }
            Bytes(formatter) => {
                out.has_hex = true;
                write!(bytes, "{}", formatter.value(row))?
            }
            Extension(extension, values) => write_extension(*extension, values.value(row), bytes)?,
        }
        Ok(matches!(self.kind, Integers(_) | Booleans(_) | Lists(..) | Maps(..) | Structs(..)))
    }
}

fn out_of_range(what: &str) -> ArrowError {
    ArrowError::CastError(format!("the {what} is out of range"))
}

#[inline(always)]
fn push_integer(integer: i64, out: &mut Vec<u8>) {
    push_integer_and(integer, 0, out);
    out.pop();
}

#[inline(always)]
fn push_integer_and(integer: i64, next: u8, out: &mut Vec<u8>) {
    if integer < 0 {
        out.push(b'-');
    }
    push_number_and(integer.unsigned_abs().into(), next, out);
}

/// Appends a double as Arrow spells other floats, with no plus sign in an exponent.
#[inline(always)]
fn push_double(double: f64, out: &mut Vec<u8>) {
    let mut digits = zmij::Buffer::new();
    let text = digits.format(double);
    if double.abs() < 1e16 {
        out.extend_from_slice(text.as_bytes());
    } else {
        out.extend(text.bytes().filter(|&byte| byte != b'+'));
    }
}

/// Appends a list that is not empty. Tiles are the bulk of most rows, so they skip all other checks.
fn push_integers(integers: &[i64], out: &mut Vec<u8>) {
    out.push(b'[');
    for &integer in integers {
        push_integer_and(integer, b',', out);
    }
    out.pop();
    out.push(b']');
}

#[inline(always)]
fn write_joined(
    [opener, closer]: [u8; 2],
    places: Range<usize>,
    out: &mut SpeltValues,
    mut write: impl FnMut(usize, &mut SpeltValues) -> Result<()>,
) -> Result<()> {
    out.bytes.push(opener);
    for place in places.clone() {
        write(place, out)?;
        out.bytes.push(b',');
    }
    if !places.is_empty() {
        out.bytes.pop();
    }
    out.bytes.push(closer);
    Ok(())
}

/// DuckDB and PostgreSQL store an endless time or date as the largest number of its type.
fn infinity(stored: i64) -> Option<&'static str> {
    let is_largest = [i64::MAX, i32::MAX.into()].contains(&stored.saturating_abs())
        || stored == i64::from(i32::MIN);
    is_largest.then_some(if stored < 0 { "-infinity" } else { "infinity" })
}

fn write_extension(extension: Extension, bytes: &[u8], out: &mut Vec<u8>) -> Result<()> {
    match extension {
        Extension::Interval => {
            let [months, days, milliseconds] =
                [0, 1, 2].map(|part| u32::from_le_bytes(bytes.as_chunks().0[part]));
            let (seconds, rest) = (milliseconds / 1000, milliseconds % 1000);
            write!(out, "{months} months {days} days {seconds}.{rest:03} seconds")?;
        }
        Extension::Int96 => {
            let (seconds, nanoseconds) = int96_time(bytes);
            let time = timestamp_s_to_datetime(seconds).ok_or_else(|| out_of_range("time"))?;
            write!(out, "{:?}Z", time + Duration::from_nanos(nanoseconds.into()))?;
        }
        Extension::Uuid | Extension::Json => {
            write!(out, "{}", Uuid::from_bytes(bytes.as_chunks().0[0]))?
        }
    }
    Ok(())
}

/// The seconds since 1970 and the nanoseconds of a time that is stored as twelve bytes: the
/// nanoseconds of its day, and then its Julian day.
pub(crate) fn int96_time(bytes: &[u8]) -> (i64, u32) {
    const JULIAN_1970: i64 = 2_440_588;
    let nanoseconds = i64::from_le_bytes(bytes.as_chunks().0[0]);
    let days = i64::from(i32::from_le_bytes(bytes.as_chunks().0[2])) - JULIAN_1970;
    (days * 86_400 + nanoseconds.div_euclid(BILLION), nanoseconds.rem_euclid(BILLION) as u32)
}

#[test]
fn doubles_are_spelt_as_arrow_spells_them() {
    let mut random = crate::random::Random::new(46, 2);
    let mut doubles = vec![0.0, f64::INFINITY, f64::NAN, f64::MAX];
    for power in -324..309 {
        let round: f64 = format!("1e{power}").parse().unwrap();
        doubles.extend([round.next_down(), round, round.next_up(), round * 1.25]);
    }
    doubles.extend((0..20_000).map(|_| f64::from_bits(random.below(u64::MAX))));
    doubles.extend((0..20_000).map(|_| random.below(1 << 60) as f64 / random.pick(&[1e2, 1e19])));
    for double in doubles.into_iter().flat_map(|double| [double, -double]) {
        let mut ours = Vec::new();
        push_double(double, &mut ours);
        let column = arrow_array::Float64Array::from(vec![double]);
        let wanted = arrow_cast::display::array_value_to_string(&column, 0).unwrap();
        assert_eq!(String::from_utf8(ours).unwrap(), wanted);
    }
}
