//! Turns a decoded column into the settled type, unless a value would change.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{
    Array, ArrayRef, ListArray, MapArray, StringViewArray, StructArray, TimestampMicrosecondArray,
    new_null_array,
};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, Field, FieldRef, Fields};

use super::join::joined;
use crate::batch::Value;
use crate::parquet::spelling::{SpeltValues, TextColumn, int96_time};
use crate::parquet::types::{Extension, fields_in, is_json, item_of, list_parts, strict_cast};

/// `None` if any value would change.
pub(super) fn converted(array: &ArrayRef, from: &Field, to: &Field) -> Option<ArrayRef> {
    let kind = to.data_type();
    let rows = array.len();
    match (array.data_type(), kind) {
        _ if array.logical_null_count() == rows => Some(new_null_array(kind, rows)),
        (from_kind, _)
            if from_kind == kind
                && (Extension::of(from) == Extension::of(to)
                    || *kind == DataType::Utf8View && Extension::of(to).is_none()) =>
        {
            Some(array.clone())
        }
        (_, DataType::Utf8View) => {
            let column = TextColumn::new(from, array).ok()?;
            let mut spelt = SpeltValues::default();
            let text = |row| {
                let value = column.value(row, false, &mut spelt).ok()?;
                Some(if is_json(to) { json_text(value) } else { value.to_text().map(String::from) })
            };
            Some(Arc::new((0..rows).map(text).collect::<Option<StringViewArray>>()?))
        }
        _ if Extension::of(from) == Some(Extension::Int96) => {
            let microseconds = |bytes: Option<&[u8]>| {
                let Some((seconds, nanoseconds)) = bytes.map(int96_time) else { return Some(None) };
                if nanoseconds % 1000 != 0 {
                    return None;
                }
                let whole = seconds.checked_mul(1_000_000)?;
                whole.checked_add((nanoseconds / 1000).into()).map(Some)
            };
            let times: Option<TimestampMicrosecondArray> =
                array.as_fixed_size_binary().iter().map(microseconds).collect();
            exact_cast(&(Arc::new(times?.with_timezone("UTC")) as _), kind)
        }
        (DataType::Struct(ours), DataType::Struct(theirs)) => {
            let member = |to: &FieldRef| match ours.find(to.name()) {
                Some((place, from)) => converted(array.as_struct().column(place), from, to),
                None => Some(new_null_array(to.data_type(), rows)),
            };
            if ours.iter().any(|member| theirs.find(member.name()).is_none()) {
                return None;
            }
            let members = theirs.iter().map(member).collect::<Option<_>>()?;
            structs(theirs, members, array.nulls().cloned())
        }
        // Tools disagree on what to call a map's keys and values.
        (DataType::Map(..), DataType::Map(..)) => {
            let (parts, theirs) = (list_parts(array)?, fields_in(kind)?);
            let entries = parts.items.as_struct();
            let part = |place: usize| {
                converted(entries.column(place), &entries.fields()[place], &theirs[place])
            };
            let entries = structs(theirs, vec![part(0)?, part(1)?], None)?;
            lists(kind, entries, &parts.offsets, array.nulls().cloned())
        }
        _ => match list_parts(array) {
            Some(parts) => {
                let items = converted(&parts.items, &parts.field, item_of(kind)?)?;
                lists(kind, items, &parts.offsets, array.nulls().cloned())
            }
            // An input that was not seen before the run may have any type.
            None => joined(&[from, to], false).and_then(|_| exact_cast(array, kind)),
        },
    }
}

pub(super) fn structs(
    fields: &Fields,
    members: Vec<ArrayRef>,
    nulls: Option<NullBuffer>,
) -> Option<ArrayRef> {
    Some(Arc::new(StructArray::try_new(fields.clone(), members, nulls).ok()?))
}

/// A value as JSON, unless it is null.
pub(super) fn json_text(value: Value) -> Option<String> {
    let mut json = Vec::new();
    value.write_json(&mut json);
    (!value.is_null()).then(|| String::from_utf8_lossy(&json).into_owned())
}

/// A cast that must give the same values when it is undone.
pub(super) fn exact_cast(array: &ArrayRef, kind: &DataType) -> Option<ArrayRef> {
    if array.data_type() == kind {
        return Some(array.clone());
    }
    let cast = strict_cast(array, kind).ok()?;
    (&strict_cast(&cast, array.data_type()).ok()? == array).then_some(cast)
}

/// Lists or maps of this `kind`, where row `n` has the `items` from offset `n` to the next.
pub(super) fn lists(
    kind: &DataType,
    items: ArrayRef,
    offsets: &[usize],
    nulls: Option<NullBuffer>,
) -> Option<ArrayRef> {
    let offsets: Option<Vec<i32>> = offsets.iter().map(|&offset| offset.try_into().ok()).collect();
    let offsets = OffsetBuffer::new(offsets?.into());
    if let DataType::Map(field, is_sorted) = kind {
        let maps =
            MapArray::try_new(field.clone(), offsets, items.as_struct().clone(), nulls, *is_sorted);
        return Some(Arc::new(maps.ok()?));
    }
    let lists = ListArray::try_new(item_of(kind)?.clone(), offsets, items, nulls).ok()?;
    strict_cast(&lists, kind).ok()
}
