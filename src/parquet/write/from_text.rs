//! Reads the fields of CSV and JSON into a column's type.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::builder::StringViewBuilder;
use arrow_array::{ArrayRef, Int32Array, new_null_array};
use arrow_buffer::NullBuffer;
use arrow_schema::{DataType, Field, Fields};

use super::convert::{exact_cast, json_text, lists, structs};
use super::scalars::scalars;
use super::typed_column::TypedColumn;
use crate::batch::Value;
use crate::input::shape::is_sound_json;
use crate::parquet::types::{fields_in, is_json, item_of};
use crate::syntax::json::{items, members_of};
use crate::syntax::list::list_items;
use crate::syntax::number::is_number;
use crate::syntax::tile::is_missing;

/// `None` if any value does not fit, or would change.
pub(super) fn from_text(values: &[Value], field: &Field) -> Option<ArrayRef> {
    if let Some(array) = TypedColumn::of_values(values, field) {
        return Some(array);
    }
    let kind = field.data_type();
    if values.iter().all(|value| value.is_null()) {
        return Some(new_null_array(kind, values.len()));
    }
    if *kind == DataType::Utf8View {
        let fits = |value: &Value| match *value {
            Value::Text(cell) => !is_json(field) || is_sound_json(cell),
            Value::Json(json) => is_json(field) || json[0] == b'"' || value.is_null(),
            _ => true,
        };
        return values.iter().all(fits).then(|| strings(values, is_json(field)));
    }
    let or_missing = |&value| if is_null(value, kind) { Value::Missing } else { value };
    let values: Vec<_> = values.iter().map(or_missing).collect();
    let nulls = || Some(values.iter().map(|value| !value.is_null()).collect::<NullBuffer>());
    match kind {
        DataType::Struct(members) => structs(members, struct_members(&values, members)?, nulls()),
        DataType::Map(..) => {
            let parts = fields_in(kind)?;
            let (members, offsets) =
                flattened(&values, |value| Some(members_of(json(value, b'{')?)))?;
            let keys: Vec<_> = members.iter().map(|(key, _)| Value::Text(key)).collect();
            let values: Vec<_> = members.iter().map(|(_, value)| Value::Json(value)).collect();
            let columns = vec![from_text(&keys, &parts[0])?, from_text(&values, &parts[1])?];
            lists(kind, structs(parts, columns, None)?, &offsets, nulls())
        }
        _ if kind.is_nested() => {
            let (items, offsets) = list_parts(&values, item_of(kind)?)?;
            lists(kind, items, &offsets, nulls())
        }
        _ => scalars(&values, field),
    }
}

/// A cell says that it has no value in one of the usual ways.
#[inline]
fn is_null(value: Value, kind: &DataType) -> bool {
    match value {
        Value::Text([b'0'..=b'9', ..]) => false,
        Value::Text(cell) => *kind != DataType::BinaryView && is_missing(cell),
        value => value.is_null(),
    }
}

/// Any values as text, or as JSON text.
pub(super) fn strings(values: &[Value], are_json: bool) -> ArrayRef {
    let mut strings = StringViewBuilder::with_capacity(values.len());
    for &value in values {
        strings.append_option(match value {
            _ if value.is_null() => None,
            // A cell that holds JSON is taken for that.
            Value::Text(cell) if are_json && is_sound_json(cell) => value.to_text(),
            _ if are_json => json_text(value).map(Cow::Owned),
            _ => value.to_text(),
        });
    }
    Arc::new(strings.finish())
}

/// The JSON array or object that a value holds, if it starts with this `opener`.
fn json(value: Value<'_>, opener: u8) -> Option<&[u8]> {
    let json = value.bytes().trim_ascii();
    (json.first() == Some(&opener) && (matches!(value, Value::Json(_)) || is_sound_json(json)))
        .then_some(json)
}

/// One array for each member. Only one at a time takes a slot for every row.
fn struct_members(values: &[Value], members: &Fields) -> Option<Vec<ArrayRef>> {
    let places: HashMap<_, _> =
        members.iter().map(|member| member.name().as_bytes()).zip(0..).collect();
    let mut found = vec![Vec::new(); members.len()];
    for (row, &value) in values.iter().enumerate().filter(|(_, value)| !value.is_null()) {
        for (key, value) in members_of(json(value, b'{')?) {
            let place: usize = *places.get(&*key)?;
            if found[place].last().is_some_and(|&(last, _)| last == row) {
                return None;
            }
            found[place].push((row, value));
        }
    }
    let column = |(found, member): (Vec<(usize, &[u8])>, &Arc<Field>)| {
        let mut column = vec![Value::Missing; values.len()];
        found.into_iter().for_each(|(row, value)| column[row] = Value::Json(value));
        from_text(&column, member)
    };
    found.into_iter().zip(members).map(column).collect()
}

/// The items of some lists, and where each list's share starts. A cell of numbers may be spelt in
/// any way that tiles may be, but any other list must be JSON.
fn list_parts(values: &[Value], item: &Field) -> Option<(ArrayRef, Vec<usize>)> {
    let tiles = flattened(values, |value| match value {
        Value::Tiles(tiles) => Some(tiles.iter().map(|&tile| tile as i32)),
        _ => None,
    });
    if let Some((tiles, offsets)) = tiles {
        let tiles: ArrayRef = Arc::new(Int32Array::from(tiles));
        return Some((exact_cast(&tiles, item.data_type())?, offsets));
    }
    let (items, offsets) = flattened(values, |value| -> Option<Box<dyn Iterator<Item = Value>>> {
        Some(match value {
            Value::Tiles(tiles) => Box::new(tiles.iter().map(|&tile| Value::Number(tile.into()))),
            // A bare number is no list, so it would not come back as it was written.
            Value::Text(cell) if item.data_type().is_numeric() && !is_number(cell) => {
                Box::new(list_items(cell).map(Value::Text))
            }
            _ => Box::new(items(json(value, b'[')?).map(Value::Json)),
        })
    })?;
    Some((from_text(&items, item)?, offsets))
}

/// All that `split` finds in the values that are not null, and where each value's share starts.
#[inline(always)]
fn flattened<'v, Parts: Iterator>(
    values: &[Value<'v>],
    split: impl Fn(Value<'v>) -> Option<Parts>,
) -> Option<(Vec<Parts::Item>, Vec<usize>)> {
    let count = |value: &Value| if let Value::Tiles(tiles) = value { tiles.len() } else { 0 };
    let mut all = Vec::with_capacity(values.iter().map(count).sum());
    let mut offsets = Vec::with_capacity(values.len() + 1);
    offsets.push(0);
    for &value in values {
        if !value.is_null() {
            all.extend(split(value)?);
        }
        offsets.push(all.len());
    }
    Some((all, offsets))
}
