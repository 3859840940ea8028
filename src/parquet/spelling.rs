//! Decoded values as text that can be read back. Every output format gets the same spelling.

use std::cell::Cell;
use std::io::Write;
use std::time::Duration;

use arrow_array::cast::AsArray;
use arrow_array::temporal_conversions::timestamp_s_to_datetime;
use arrow_array::types::Int64Type;
use arrow_array::{Array, ArrayRef, FixedSizeBinaryArray, Int64Array, StringViewArray};
use arrow_buffer::NullBuffer;
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType, Field};
use serde::de::IgnoredAny;

use super::{Extension, ListParts, list_parts};
use crate::batch::Value;
use crate::digits::push_number;
use crate::syntax::json::compact;

type Result<T> = std::result::Result<T, ArrowError>;

pub(crate) struct TextColumn<'a> {
    nulls: Option<NullBuffer>,
    kind: Values<'a>,
    /// What it has had to write so far: bytes in hexadecimal, and a float that is not finite.
    wrote_hex: Cell<bool>,
    wrote_non_finite: Cell<bool>,
}

enum Values<'a> {
    /// The usual ids, which are worth printing quickly.
    Integers(&'a [i64]),
    Strings(&'a StringViewArray),
    /// Strings that should each be JSON.
    Json(&'a StringViewArray),
    /// Other numbers and booleans, which Arrow spells as JSON does.
    Literals(ArrayFormatter<'a>),
    /// Times and dates, with the integers that they are stored as.
    Times(ArrayFormatter<'a>, Option<Int64Array>),
    Bytes(ArrayFormatter<'a>),
    Extension(Extension, &'a FixedSizeBinaryArray),
    Lists(ListParts, Vec<TextColumn<'a>>),
    Structs(Vec<(&'a str, TextColumn<'a>)>),
}

/// How a value was written.
enum Spelt {
    Json,
    Text,
}

impl<'a> TextColumn<'a> {
    pub fn new(field: &Field, array: &'a ArrayRef) -> Result<Self> {
        let formatter = || ArrayFormatter::try_new(array, &FormatOptions::new());
        let kind = match (array.data_type(), Extension::of(field)) {
            (DataType::Int64, _) => Values::Integers(array.as_primitive::<Int64Type>().values()),
            (DataType::Utf8View, Some(Extension::Json)) => Values::Json(array.as_string_view()),
            (DataType::Utf8View, _) => Values::Strings(array.as_string_view()),
            (DataType::FixedSizeBinary(_), Some(extension)) => {
                Values::Extension(extension, array.as_fixed_size_binary())
            }
            (DataType::Struct(fields), _) => {
                let members = fields.iter().zip(array.as_struct().columns());
                let member = |(field, array): (&'a _, _)| {
                    Self::new(field, array).map(|column| (Field::name(field).as_str(), column))
                };
                Values::Structs(
                    members
                        .map(|(field, array)| member((&**field, array)))
                        .collect::<Result<_>>()?,
                )
            }
            (DataType::List(item), _) => {
                Self::lists(array, [(&**item, array.as_list::<i32>().values())])?
            }
            (DataType::LargeList(item), _) => {
                Self::lists(array, [(&**item, array.as_list::<i64>().values())])?
            }
            (DataType::FixedSizeList(item, _), _) => {
                Self::lists(array, [(&**item, array.as_fixed_size_list().values())])?
            }
            (DataType::Map(..), _) => {
                let entries = array.as_map().entries();
                Self::lists(
                    array,
                    entries.fields().iter().map(|field| &**field).zip(entries.columns()),
                )?
            }
            (kind, _) if kind.is_numeric() || *kind == DataType::Boolean => {
                Values::Literals(formatter()?)
            }
            (kind, _) if kind.is_temporal() => Values::Times(
                formatter()?,
                cast(array, &DataType::Int64).ok().map(|raw| raw.as_primitive().clone()),
            ),
            _ => Values::Bytes(formatter()?),
        };

        Ok(Self {
            nulls: array.logical_nulls(),
            kind,
            wrote_hex: Cell::new(false),
            wrote_non_finite: Cell::new(false),
        })
    }

    /// Lists have one column of items, and maps have one of keys and one of values.
    fn lists(
        array: &ArrayRef,
        items: impl IntoIterator<Item = (&'a Field, &'a ArrayRef)>,
    ) -> Result<Values<'a>> {
        let parts = list_parts(array).expect("the caller has seen its type");
        let items = items.into_iter().map(|(field, items)| Self::new(field, items));
        Ok(Values::Lists(parts, items.collect::<Result<_>>()?))
    }

    pub fn is_nested(&self) -> bool {
        matches!(self.kind, Values::Lists(..) | Values::Structs(_))
    }

    pub fn wrote_hex(&self) -> bool {
        self.wrote_hex.get() || self.children().any(Self::wrote_hex)
    }

    pub fn wrote_non_finite(&self) -> bool {
        self.wrote_non_finite.get() || self.children().any(Self::wrote_non_finite)
    }

    fn children(&self) -> impl Iterator<Item = &Self> {
        let (items, members) = match &self.kind {
            Values::Lists(_, items) => (&items[..], &[][..]),
            Values::Structs(members) => (&[][..], &members[..]),
            _ => Default::default(),
        };
        items.iter().chain(members.iter().map(|(_, member)| member))
    }

    /// One value, which may be spelt in `buffer`. It fails for a time that no calendar has.
    #[inline(always)]
    pub fn value<'b>(&'b self, row: usize, buffer: &'b mut Vec<u8>) -> Result<Value<'b>> {
        buffer.clear();
        Ok(match &self.kind {
            _ if self.is_null(row) => Value::Json(b"null"),
            Values::Strings(strings) | Values::Json(strings) => {
                Value::Text(strings.value(row).as_bytes())
            }
            Values::Integers(integers) => {
                push_integer(integers[row], buffer);
                Value::Json(buffer)
            }
            _ => match self.write(row, buffer)? {
                Spelt::Json => Value::Json(buffer),
                Spelt::Text => Value::Text(buffer),
            },
        })
    }

    /// One value for an output of JSON, where text that is JSON stands for itself.
    #[inline(always)]
    pub fn json_value<'b>(&'b self, row: usize, buffer: &'b mut Vec<u8>) -> Result<Value<'b>> {
        if !matches!(self.kind, Values::Json(_)) {
            return self.value(row, buffer);
        }
        buffer.clear();
        self.write_json(row, buffer)?;
        Ok(Value::Json(buffer))
    }

    #[inline(always)]
    fn is_null(&self, row: usize) -> bool {
        self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row))
    }

    pub fn write_json(&self, row: usize, out: &mut Vec<u8>) -> Result<()> {
        let start = out.len();
        if self.is_null(row) {
            out.extend_from_slice(b"null");
        } else if let Spelt::Text = self.write(row, out)? {
            let text = out.split_off(start);
            Value::Text(&text).write_json(out);
        }
        Ok(())
    }

    fn write(&self, row: usize, out: &mut Vec<u8>) -> Result<Spelt> {
        match &self.kind {
            Values::Integers(integers) => push_integer(integers[row], out),
            Values::Literals(formatter) => {
                write!(out, "{}", formatter.value(row))?;
                if out.ends_with(b"inf") || out.ends_with(b"NaN") {
                    self.wrote_non_finite.set(true);
                    return Ok(Spelt::Text);
                }
            }
            Values::Lists(parts, items) => {
                let places = parts.places(row..row + 1).map(|place| parts.first + place);
                match &items[..] {
                    [keys, values] => write_joined(*b"{}", places, out, |place, out| {
                        Value::Text(
                            &keys.value(place, &mut Vec::new())?.text().unwrap_or_default(),
                        )
                        .write_json(out);
                        out.push(b':');
                        values.write_json(place, out)
                    })?,
                    _ => write_joined(*b"[]", places, out, |place, out| {
                        items[0].write_json(place, out)
                    })?,
                }
            }
            Values::Structs(members) => {
                write_joined(*b"{}", members, out, |(name, member), out| {
                    Value::Text(name.as_bytes()).write_json(out);
                    out.push(b':');
                    member.write_json(row, out)
                })?
            }
            Values::Json(strings)
                if serde_json::from_str::<IgnoredAny>(strings.value(row)).is_ok() =>
            {
                out.extend(compact(strings.value(row).as_bytes()));
            }
            Values::Strings(strings) | Values::Json(strings) => {
                out.extend_from_slice(strings.value(row).as_bytes());
                return Ok(Spelt::Text);
            }
            Values::Times(formatter, stored) => {
                // Arrow spells a duration that it cannot hold, where it fails for a time.
                let text = formatter.value(row).try_to_string().and_then(|text| match &*text {
                    "<invalid>" => {
                        Err(ArrowError::CastError("the duration is out of range".into()))
                    }
                    _ => Ok(text),
                });
                let infinity = || Some(infinity(stored.as_ref()?.value(row))?.to_owned());
                out.extend(text.or_else(|error| infinity().ok_or(error))?.bytes());
                return Ok(Spelt::Text);
            }
            Values::Bytes(formatter) => {
                self.wrote_hex.set(true);
                write!(out, "{}", formatter.value(row))?;
                return Ok(Spelt::Text);
            }
            Values::Extension(extension, bytes) => {
                write_extension(*extension, bytes.value(row), out)?;
                return Ok(Spelt::Text);
            }
        }
        Ok(Spelt::Json)
    }
}

#[inline(always)]
fn push_integer(integer: i64, out: &mut Vec<u8>) {
    if integer < 0 {
        out.push(b'-');
    }
    push_number(integer.unsigned_abs().into(), out);
}

fn write_joined<T>(
    [opener, closer]: [u8; 2],
    items: impl IntoIterator<Item = T>,
    out: &mut Vec<u8>,
    mut write: impl FnMut(T, &mut Vec<u8>) -> Result<()>,
) -> Result<()> {
    out.push(opener);
    for (index, item) in items.into_iter().enumerate() {
        out.extend((index > 0).then_some(b','));
        write(item, out)?;
    }
    out.push(closer);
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
            write!(
                out,
                "{months} months {days} days {}.{:03} seconds",
                milliseconds / 1000,
                milliseconds % 1000
            )?;
        }
        Extension::Int96 => {
            let (seconds, nanoseconds) = int96_time(bytes);
            let time = timestamp_s_to_datetime(seconds)
                .ok_or_else(|| ArrowError::CastError("the time is out of range".into()))?;
            write!(out, "{:?}Z", time + Duration::from_nanos(nanoseconds.into()))?;
        }
        Extension::Uuid | Extension::Json => {
            for (index, byte) in bytes.iter().enumerate() {
                write!(
                    out,
                    "{}{byte:02x}",
                    if matches!(index, 4 | 6 | 8 | 10) { "-" } else { "" }
                )?;
            }
        }
    }
    Ok(())
}

/// The seconds since 1970 and the nanoseconds of a time that is stored as twelve bytes: the
/// nanoseconds of its day, and then its Julian day.
pub(crate) fn int96_time(bytes: &[u8]) -> (i64, u32) {
    const JULIAN_1970: i64 = 2_440_588;
    const BILLION: i64 = 1_000_000_000;
    let nanoseconds = i64::from_le_bytes(bytes.as_chunks().0[0]);
    let days = i64::from(i32::from_le_bytes(bytes.as_chunks().0[2])) - JULIAN_1970;
    (days * 86_400 + nanoseconds.div_euclid(BILLION), nanoseconds.rem_euclid(BILLION) as u32)
}
