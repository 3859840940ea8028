//! The least and the greatest value of a leaf, by which readers skip row groups.

use bytes::Bytes;
use parquet::basic::{SortOrder, Type};
use parquet::data_type::ByteArray;
use parquet::file::statistics::Statistics;
use parquet::schema::types::ColumnDescriptor;

use super::leaf::Plain;

/// Longer strings would swell the footer.
const LONGEST: usize = 256;

/// Whether the leaf has an order that all readers agree on. Floats have none, because of NaN.
fn is_ordered(column: &ColumnDescriptor) -> bool {
    match column.physical_type() {
        Type::FLOAT | Type::DOUBLE | Type::INT96 => false,
        // Signed strings are decimals of different lengths.
        Type::BYTE_ARRAY => column.sort_order() == SortOrder::UNSIGNED,
        _ => matches!(column.sort_order(), SortOrder::SIGNED | SortOrder::UNSIGNED),
    }
}

/// The least and the greatest of `values`. There are none for the items of lists, such as tiles.
pub(super) fn bounds(values: &Plain, column: &ColumnDescriptor) -> Plain {
    let mut bounds = values.empty_like();
    if column.max_rep_level() > 0 || !is_ordered(column) {
        return bounds;
    }
    // With its sign bit flipped, a signed number sorts as an unsigned one does.
    let sign = u8::from(column.sort_order().is_signed()) << 7;
    let ends = match column.physical_type() {
        Type::INT32 => {
            ends_by(values, |value| u32::from_le_bytes(array(value)) ^ u32::from(sign) << 24)
        }
        Type::INT64 => {
            ends_by(values, |value| u64::from_le_bytes(array(value)) ^ u64::from(sign) << 56)
        }
        _ => ends_by(values, |value| value.split_first().map(|(first, rest)| (first ^ sign, rest))),
    };
    ends.into_iter().flatten().for_each(|value| bounds.push(value));
    bounds
}

#[inline(always)]
fn ends_by<'v, Key: Ord + Copy>(
    values: &'v Plain,
    key: impl Fn(&'v [u8]) -> Key,
) -> Option<[&'v [u8]; 2]> {
    let mut keyed = values.iter().map(|value| (key(value), value));
    let mut least = keyed.next()?;
    let mut greatest = least;
    for next in keyed {
        if next.0 < least.0 {
            least = next;
        } else if next.0 > greatest.0 {
            greatest = next;
        }
    }
    Some([least.1, greatest.1])
}

#[inline(always)]
fn array<const WIDTH: usize>(value: &[u8]) -> [u8; WIDTH] {
    value.try_into().expect("a number has the width of its type")
}

/// The statistics of a chunk with these `bounds`, of which there may be none.
pub(super) fn statistics(
    bounds: &Plain,
    nulls: Option<u64>,
    column: &ColumnDescriptor,
) -> Statistics {
    fn of<T>(
        ends: &[&[u8]],
        read: impl Fn(&[u8]) -> T,
        make: Make<T>,
        nulls: Option<u64>,
    ) -> Statistics {
        make(
            ends.first().map(|end| read(end)),
            ends.last().map(|end| read(end)),
            None,
            nulls,
            false,
        )
    }
    type Make<T> = fn(Option<T>, Option<T>, Option<u64>, Option<u64>, bool) -> Statistics;

    let mut ends: Vec<_> = bounds.iter().collect();
    if ends.iter().any(|end| end.len() > LONGEST) {
        ends.clear();
    }
    let string = |end: &[u8]| ByteArray::from(Bytes::copy_from_slice(end));
    match column.physical_type() {
        Type::BOOLEAN => of(&ends, |end| end == [1], Statistics::boolean, nulls),
        Type::INT32 => of(&ends, |end| i32::from_le_bytes(array(end)), Statistics::int32, nulls),
        Type::INT64 => of(&ends, |end| i64::from_le_bytes(array(end)), Statistics::int64, nulls),
        Type::BYTE_ARRAY => of(&ends, string, Statistics::byte_array, nulls),
        Type::FIXED_LEN_BYTE_ARRAY => {
            of(&ends, |end| string(end).into(), Statistics::fixed_len_byte_array, nulls)
        }
        Type::INT96 => Statistics::int96(None, None, None, nulls, false),
        Type::FLOAT => Statistics::float(None, None, None, nulls, false),
        Type::DOUBLE => Statistics::double(None, None, None, nulls, false),
    }
}

/// What is still true of an input's statistics under the order that our footer states.
pub(in crate::parquet::write) fn without_unordered_bounds(
    known: &Statistics,
    column: &ColumnDescriptor,
) -> Statistics {
    if is_ordered(column) {
        return known.clone();
    }
    statistics(&Plain::default(), known.null_count_opt(), column)
}
