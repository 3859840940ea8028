//! Reads the fields of CSV and JSON into a column's type, and judges the type that JSON has.

use std::borrow::Cow;
use std::sync::Arc;

use arrow_array::builder::StringViewBuilder;
use arrow_array::{
    Array, ArrayRef, BinaryViewArray, BooleanArray, FixedSizeBinaryArray, StringArray, StructArray,
    new_null_array,
};
use arrow_buffer::NullBuffer;
use arrow_cast::display::array_value_to_string;
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::{DataType, Field, FieldRef, TimeUnit};
use serde_json::value::RawValue;

use super::convert::lists;
use super::merge::{item_of, list_of};
use super::schema::DECIMAL_DIGITS;
use crate::batch::Value;
use crate::parquet::Extension;
use crate::text::syntax::json::value_end;
use crate::text::syntax::list::list_items;
use crate::text::syntax::number::Decimal;
use crate::text::syntax::paths;
use crate::text::syntax::tile::is_missing;

/// JSON that is nested deeper than this is kept as its text.
const DEEPEST: usize = 24;

/// The type of some JSON values. Where they have no one type, each is kept as its JSON.
pub(super) fn json_type(name: &str, values: &[Value]) -> Field {
    judge(name, values, DEEPEST)
}

fn judge(name: &str, values: &[Value], depth_left: usize) -> Field {
    let field = |kind| Field::new(name, kind, true);
    let values: Vec<_> = values.iter().copied().filter(|value| value.text().is_some()).collect();
    let candidates = match values.first() {
        None => return field(DataType::Null),
        Some(Value::Json([b'[', ..])) if depth_left > 0 => {
            let items: Vec<_> =
                values.iter().filter_map(|value| items(value.bytes()?)).flatten().collect();
            vec![list_of(judge(name, &items, depth_left - 1))]
        }
        Some(Value::Json([b'{', ..])) if depth_left > 0 => {
            let mut places = std::collections::HashMap::new();
            let mut members = Vec::<(String, Vec<_>)>::new();
            for (key, value) in
                values.iter().filter_map(|value| members_of(value.bytes()?)).flatten()
            {
                let place = *places.entry(key.clone()).or_insert(members.len());
                members.extend((place == members.len()).then(|| (key, Vec::new())));
                members[place].1.push(value);
            }
            let members = members.iter().map(|(key, values)| judge(key, values, depth_left - 1));
            // Parquet cannot store a struct without members.
            (!places.is_empty()).then(|| DataType::Struct(members.collect())).into_iter().collect()
        }
        _ => vec![
            DataType::Utf8View,
            DataType::Boolean,
            DataType::Int64,
            DataType::Float64,
            DataType::Decimal128(DECIMAL_DIGITS, 0),
        ],
    };
    // A number that is written with a point is a float, even if it is whole.
    let has_point = |value: &Value| matches!(value, Value::Json(json) if json.iter().any(|byte| b".eE".contains(byte)));
    let fits = |field: &Field| {
        !(field.data_type().is_integer() && values.iter().any(has_point))
            && from_text(&values, field, true).is_some()
    };
    candidates
        .into_iter()
        .map(field)
        .find(fits)
        .unwrap_or_else(|| Extension::Json.field(&field(DataType::Null)))
}

/// `None` if any value does not fit, or would change. If the type `is_of_json`, a value of JSON
/// must have that very type, and otherwise it is enough that its text can be read as one.
pub(super) fn from_text(values: &[Value], field: &Field, is_of_json: bool) -> Option<ArrayRef> {
    let kind = field.data_type();
    let extension = Extension::of(field);
    let is_string = *kind == DataType::Utf8View;
    let has_other_type = |value: &Value| matches!(value, Value::Json(json) if *json != b"null" && (json[0] == b'"') != is_string);
    if is_of_json && extension.is_none() && values.iter().any(has_other_type) {
        return None;
    }
    if is_string {
        let mut strings = StringViewBuilder::with_capacity(values.len());
        for value in values {
            strings.append_option(match value.text() {
                Some(_) if extension == Some(Extension::Json) => Some(as_json(*value)),
                _ => value.to_text(),
            });
        }
        return Some(Arc::new(strings.finish()));
    }
    // A cell says that it has no value in one of the usual ways.
    let is_null = |value: &Value, text: &[u8]| {
        text.is_empty()
            || matches!(value, Value::Text(_))
                && !kind.is_floating()
                && *kind != DataType::BinaryView
                && is_missing(text)
    };
    let texts: Vec<_> =
        values.iter().map(|value| value.text().filter(|text| !is_null(value, text))).collect();
    let texts: Vec<_> = texts.iter().map(Option::as_deref).collect();
    let nulls = Some(texts.iter().map(Option::is_some).collect::<NullBuffer>());
    Some(match kind {
        _ if texts.iter().all(Option::is_none) => new_null_array(kind, texts.len()),
        DataType::Struct(fields) => {
            let mut columns = vec![vec![Value::Missing; texts.len()]; fields.len()];
            for (row, text) in
                texts.iter().enumerate().filter_map(|(row, text)| Some((row, (*text)?)))
            {
                for (key, value) in members_of(text)? {
                    let earlier = std::mem::replace(&mut columns[fields.find(&key)?.0][row], value);
                    if !matches!(earlier, Value::Missing) {
                        return None;
                    }
                }
            }
            let columns = columns
                .iter()
                .zip(fields)
                .map(|(values, field)| from_text(values, field, is_of_json));
            Arc::new(
                StructArray::try_new(fields.clone(), columns.collect::<Option<_>>()?, nulls)
                    .ok()?,
            )
        }
        DataType::Map(entries, _) => {
            let DataType::Struct(parts) = entries.data_type() else { return None };
            let (members, offsets) = flattened(&texts, members_of)?;
            let (keys, values): (Vec<_>, Vec<_>) =
                members.iter().map(|(key, value)| (Value::Text(key.as_bytes()), *value)).unzip();
            let columns = vec![
                from_text(&keys, &parts[0], false)?,
                from_text(&values, &parts[1], is_of_json)?,
            ];
            lists(
                kind,
                Arc::new(StructArray::try_new(parts.clone(), columns, None).ok()?),
                &offsets,
                nulls,
            )?
        }
        _ if kind.is_nested() => list_column(&texts, kind, item_of(kind)?, is_of_json, nulls)?,
        DataType::Boolean => {
            let parse = |text: &[u8]| str::from_utf8(text).ok()?.to_lowercase().parse().ok();
            Arc::new(each(&texts, parse)?.into_iter().collect::<BooleanArray>())
        }
        DataType::BinaryView => Arc::new(texts.into_iter().collect::<BinaryViewArray>()),
        &DataType::FixedSizeBinary(size) => {
            let bytes = match extension {
                Some(Extension::Uuid) => each(&texts, uuid)?,
                Some(_) => return None,
                None => each(&texts, |text| Some(text.to_vec()))?,
            };
            Arc::new(
                FixedSizeBinaryArray::try_from_sparse_iter_with_size(bytes.into_iter(), size)
                    .ok()?,
            )
        }
        _ if kind.is_numeric() => numbers(&texts, kind, false)?,
        _ => parsed(
            each(&texts, |text| {
                str::from_utf8(text).ok().filter(|text| is_exact_time(text, kind))
            })?,
            kind,
        )?,
    })
}

fn as_json(value: Value<'_>) -> Cow<'_, str> {
    match value {
        Value::Text(text) if serde_json::from_slice::<&RawValue>(text).is_ok() => {
            String::from_utf8_lossy(text)
        }
        _ => {
            let mut json = Vec::new();
            value.write_json(&mut json);
            String::from_utf8_lossy(&json).into_owned().into()
        }
    }
}

/// What `read` makes of each text, unless it refuses one.
fn each<'t, T>(
    texts: &[Option<&'t [u8]>],
    read: impl Fn(&'t [u8]) -> Option<T>,
) -> Option<Vec<Option<T>>> {
    texts.iter().map(|text| text.map_or(Some(None), |text| read(text).map(Some))).collect()
}

/// All that `split` finds in the texts, and where each text's share starts.
fn flattened<'t, T>(
    texts: &[Option<&'t [u8]>],
    split: impl Fn(&'t [u8]) -> Option<Vec<T>>,
) -> Option<(Vec<T>, Vec<usize>)> {
    let mut all = Vec::new();
    let mut offsets = vec![0];
    for parts in each(texts, split)? {
        all.extend(parts.into_iter().flatten());
        offsets.push(all.len());
    }
    Some((all, offsets))
}

/// A list of numbers may be spelt in any way that tiles may be. Any other list must be JSON.
fn list_column(
    texts: &[Option<&[u8]>],
    kind: &DataType,
    item: &FieldRef,
    is_of_json: bool,
    nulls: Option<NullBuffer>,
) -> Option<ArrayRef> {
    if !item.data_type().is_numeric() || is_of_json {
        let (items, offsets) = flattened(texts, items)?;
        return lists(kind, from_text(&items, item, is_of_json)?, &offsets, nulls);
    }
    let (items, offsets) = flattened(texts, |text| {
        Some(list_items(text).map(|item| Some(item).filter(|item| !is_missing(item))).collect())
    })?;
    lists(kind, numbers(&items, item.data_type(), true)?, &offsets, nulls)
}

fn items(json: &[u8]) -> Option<Vec<Value<'_>>> {
    let items: Vec<&RawValue> = serde_json::from_slice(json).ok()?;
    Some(items.into_iter().map(|item| Value::Json(item.get().as_bytes())).collect())
}

fn members_of(json: &[u8]) -> Option<Vec<(String, Value<'_>)>> {
    let json = serde_json::from_slice::<&RawValue>(json).ok()?.get().as_bytes();
    let member = |(key, start): (Cow<[u8]>, usize)| {
        Some((
            String::from_utf8(key.into_owned()).ok()?,
            Value::Json(&json[start..value_end(json, start)?]),
        ))
    };
    json.starts_with(b"{").then(|| paths::members(json, 0).map(member).collect())?
}

fn uuid(text: &[u8]) -> Option<Vec<u8>> {
    let digits = str::from_utf8(text).ok()?.replace('-', "");
    let number = u128::from_str_radix(&digits, 16).ok().filter(|_| digits.len() == 32)?;
    Some(number.to_be_bytes().to_vec())
}

/// Each number must come back as it was written. So must a leading zero, except `in_list`.
fn numbers(texts: &[Option<&[u8]>], kind: &DataType, in_list: bool) -> Option<ArrayRef> {
    let spelt = each(texts, |text| match (Decimal::parse(text), text.trim_ascii()) {
        (_, [b'0', b'0'..=b'9', ..]) if !in_list => None,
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
        let is_number =
            |back: &str| Decimal::parse(back.as_bytes()).is_some_and(|back| back.equals(&number));
        let back = array_value_to_string(&column, row).unwrap_or_default();
        // A double may be written with more digits than it needs, as in 0.10000000000000001.
        let with_all_digits = || {
            Some(format!(
                "{:.*e}",
                number.significant_digits().checked_sub(1)?,
                back.parse::<f64>().ok()?
            ))
        };
        is_number(&back)
            || *kind == DataType::Float64 && with_all_digits().is_some_and(|back| is_number(&back))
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
    let fraction = text.split_once('.').map_or("", |(_, fraction)| fraction);
    text.contains(['-', ':'])
        && fraction.bytes().take_while(u8::is_ascii_digit).skip(decimals).all(|digit| digit == b'0')
}

fn parsed(texts: Vec<Option<&str>>, kind: &DataType) -> Option<ArrayRef> {
    let strict = CastOptions { safe: false, ..CastOptions::default() };
    let texts = StringArray::from(texts);
    cast_with_options(&texts, kind, &strict)
        .ok()
        .filter(|column| column.null_count() == texts.null_count())
}
