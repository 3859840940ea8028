//! Finds the least and the greatest value of a chunk.

use parquet::basic::{SortOrder, Type};
use parquet::schema::types::ColumnDescriptor;

use super::plain::PlainValues;
use crate::parquet::write::bounds::{LONGEST_BOUND, is_ordered};

/// The least and the greatest of some `values`, if they have an order. Of a string that is too long
/// for a bound, only enough is given to show that.
pub(super) fn extremes(values: &PlainValues, leaf: &ColumnDescriptor) -> Option<[Vec<u8>; 2]> {
    if !is_ordered(leaf) {
        return None;
    }
    let is_signed = leaf.sort_order() == SortOrder::SIGNED;
    match (leaf.physical_type(), is_signed) {
        (Type::INT32, true) => of_integers(values, i32::from_le_bytes, i32::to_le_bytes),
        (Type::INT32, false) => of_integers(values, u32::from_le_bytes, u32::to_le_bytes),
        (Type::INT64, true) => of_integers(values, i64::from_le_bytes, i64::to_le_bytes),
        (Type::INT64, false) => of_integers(values, u64::from_le_bytes, u64::to_le_bytes),
        _ => {
            // Signed bytes are a decimal, whose first bit is its sign.
            let sign = u64::from(is_signed) << 63;
            let keys = values.iter().map(|value| (first_word(value) ^ sign, value));
            let longest = values.width().unwrap_or(LONGEST_BOUND + 1);
            let start = |(_, value): (u64, &[u8])| value[..value.len().min(longest)].to_vec();
            Some(least_and_greatest(keys)?.map(start))
        }
    }
}

fn of_integers<T: Ord + Copy, const WIDTH: usize>(
    values: &PlainValues,
    from_bytes: impl Fn([u8; WIDTH]) -> T,
    to_bytes: impl Fn(T) -> [u8; WIDTH],
) -> Option<[Vec<u8>; 2]> {
    let integers = least_and_greatest(values.arrays().map(from_bytes))?;
    Some(integers.map(|integer| to_bytes(integer).to_vec()))
}

#[inline(always)]
fn least_and_greatest<T: Ord + Copy>(mut values: impl Iterator<Item = T>) -> Option<[T; 2]> {
    let first = values.next()?;
    let widen = |[least, greatest]: [T; 2], value| [least.min(value), greatest.max(value)];
    Some(values.fold([first; 2], widen))
}

/// The first eight bytes of a `value`, which settle most comparisons without a call.
#[inline(always)]
fn first_word(value: &[u8]) -> u64 {
    match value.first_chunk() {
        Some(&bytes) => u64::from_be_bytes(bytes),
        None => value.iter().rev().fold(0, |word, &byte| word >> 8 | u64::from(byte) << 56),
    }
}
