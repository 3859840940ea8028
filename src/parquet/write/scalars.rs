//! Reads text into the types that are neither strings nor nested.

use std::sync::Arc;

use arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, BinaryViewArray, BooleanArray, FixedSizeBinaryArray,
    PrimitiveArray, StringArray,
};
use arrow_buffer::NullBufferBuilder;
use arrow_cast::display::array_value_to_string;
use arrow_schema::{DataType, Field, TimeUnit};
use uuid::Uuid;

use crate::batch::Value;
use crate::parquet::types::{Extension, strict_cast};
use crate::syntax::double::exact_double;
use crate::syntax::number::Decimal;

/// `None` if any value does not fit, or would change.
pub(super) fn scalars(values: &[Value], field: &Field) -> Option<ArrayRef> {
    let kind = field.data_type();
    // In JSON, `"5"` is no number, and `5` is nothing else.
    let is_spelt = !kind.is_numeric() && *kind != DataType::Boolean;
    let differs =
        |value: &Value| matches!(value, Value::Json([first, ..]) if (*first == b'"') != is_spelt);
    if values.iter().any(differs) {
        return None;
    }
    let texts: Vec<_> = values.iter().map(|value| value.text()).collect();
    let texts: Vec<_> = texts.iter().map(Option::as_deref).collect();
    Some(match kind {
        DataType::Boolean => {
            let parse = |text: &[u8]| str::from_utf8(text).ok()?.to_lowercase().parse().ok();
            Arc::new(each(&texts, parse)?.into_iter().collect::<BooleanArray>())
        }
        DataType::BinaryView => Arc::new(texts.into_iter().collect::<BinaryViewArray>()),
        &DataType::FixedSizeBinary(size) => {
            let bytes = match Extension::of(field) {
                Some(Extension::Uuid) => {
                    each(&texts, |text| Some(Uuid::try_parse_ascii(text).ok()?.into()))?
                }
                Some(_) => return None,
                None => each(&texts, |text| Some(text.to_vec()))?,
            };
            let bytes =
                FixedSizeBinaryArray::try_from_sparse_iter_with_size(bytes.into_iter(), size);
            Arc::new(bytes.ok()?)
        }
        _ if kind.is_numeric() => numbers(&texts, kind)?,
        _ => {
            let time = |text| str::from_utf8(text).ok().filter(|text| is_exact_time(text, kind));
            parsed(each(&texts, time)?, kind)?
        }
    })
}

/// A column of what `read` makes of each value that is not null, or the first row that it refuses.
#[inline(always)]
pub(super) fn primitives<'v, T: ArrowPrimitiveType>(
    values: impl ExactSizeIterator<Item = Value<'v>>,
    kind: &DataType,
    read: impl Fn(Value) -> Option<T::Native>,
) -> Result<ArrayRef, usize> {
    let mut numbers = vec![T::Native::default(); values.len()];
    let mut nulls = NullBufferBuilder::new(values.len());
    let mut noted = 0;
    for (row, (number, value)) in numbers.iter_mut().zip(values).enumerate() {
        if value.is_null() {
            nulls.append_n_non_nulls(row - noted);
            nulls.append_null();
            noted = row + 1;
        } else {
            *number = read(value).ok_or(row)?;
        }
    }
    nulls.append_n_non_nulls(numbers.len() - noted);
    Ok(Arc::new(
        PrimitiveArray::<T>::new(numbers.into(), nulls.finish()).with_data_type(kind.clone()),
    ))
}

#[inline(always)]
fn has_leading_zero(text: &[u8]) -> bool {
    matches!(text, [b'0', b'0'..=b'9', ..])
}

/// What `read` makes of each text, unless it refuses one.
fn each<'t, T>(
    texts: &[Option<&'t [u8]>],
    read: impl Fn(&'t [u8]) -> Option<T>,
) -> Option<Vec<Option<T>>> {
    let mut all = Vec::with_capacity(texts.len());
    for text in texts {
        all.push(match text {
            Some(text) => Some(read(text)?),
            None => None,
        });
    }
    Some(all)
}

/// Each number must come back as it was written. So must a leading zero.
fn numbers(texts: &[Option<&[u8]>], kind: &DataType) -> Option<ArrayRef> {
    let spelt = each(texts, |text| match (Decimal::parse(text), text.trim_ascii()) {
        (_, text) if has_leading_zero(text) => None,
        (Some(number), _) => Some(number.plain()),
        // An infinity, or NaN.
        (None, word) => kind.is_floating().then(|| String::from_utf8_lossy(word).into_owned()),
    })?;
    let column = parsed(spelt.iter().map(Option::as_deref).collect(), kind)?;
    if kind.is_integer() {
        return Some(column);
    }
    let comes_back = |(row, text): (usize, &Option<String>)| {
        let Some(number) = text.as_ref().and_then(|text| Decimal::parse(text.as_bytes())) else {
            return true;
        };
        let back = array_value_to_string(&column, row).unwrap_or_default();
        Decimal::parse(back.as_bytes()).is_some_and(|back| back.equals(&number))
            || *kind == DataType::Float64 && exact_double(number.plain().as_bytes()).is_some()
    };
    spelt.iter().enumerate().all(comes_back).then_some(column)
}

/// Whether `text` is written as a time is, and has no more detail than this type of time holds.
fn is_exact_time(text: &str, kind: &DataType) -> bool {
    let decimals = match kind {
        DataType::Date32 | DataType::Date64 => {
            return text.len() <= "2024-01-02".len() && text.contains('-');
        }
        DataType::Timestamp(unit, _) | DataType::Time32(unit) | DataType::Time64(unit) => {
            match unit {
                TimeUnit::Second => 0,
                TimeUnit::Millisecond => 3,
                TimeUnit::Microsecond => 6,
                TimeUnit::Nanosecond => 9,
            }
        }
        _ => return false,
    };
    // Arrow would move a time with an offset to UTC, and a column with no zone would not say so.
    let after_date = text.trim().get("2024-01-02T".len()..).unwrap_or_default();
    let has_zone =
        after_date.contains(|letter: char| !letter.is_ascii_digit() && !":.".contains(letter));
    if has_zone && matches!(kind, DataType::Timestamp(_, None)) {
        return false;
    }
    let fraction = text.split_once('.').map_or("", |(_, fraction)| fraction);
    text.contains(['-', ':'])
        && fraction.bytes().take_while(u8::is_ascii_digit).skip(decimals).all(|digit| digit == b'0')
}

fn parsed(texts: Vec<Option<&str>>, kind: &DataType) -> Option<ArrayRef> {
    let texts = StringArray::from(texts);
    strict_cast(&texts, kind).ok().filter(|column| column.null_count() == texts.null_count())
}
