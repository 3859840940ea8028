//! The bounds that the output's footer states for its chunks, which must suit every reader.

use parquet::basic::{ConvertedType, SortOrder, Type};
use parquet::data_type::ByteArray;
use parquet::errors::Result;
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};
use parquet::file::statistics::{Statistics, ValueStatistics};
use parquet::schema::types::ColumnDescriptor;

use crate::input::shape::is_sound_json;

/// Longer bounds are cut short, or they would swell the footer.
pub(super) const LONGEST_BOUND: usize = 256;

/// What a footer says of a chunk whose least and greatest values are these `extremes`, in the plain
/// encoding. They `are_exact` if some rows have them.
pub(super) fn statistics(
    leaf: &ColumnDescriptor,
    extremes: Option<[Vec<u8>; 2]>,
    are_exact: bool,
    nulls: Option<u64>,
) -> Statistics {
    let bounds = extremes.and_then(|[least, greatest]| {
        let are_exact = [&least, &greatest].map(|value| are_exact && value.len() <= LONGEST_BOUND);
        Some(Bounds { values: shortened(least, greatest, leaf)?, are_exact })
    });
    let known = UntypedStatistics { leaf, bounds, nulls };
    let string = |bytes: Vec<u8>| Some(ByteArray::from(bytes));
    match leaf.physical_type() {
        Type::BOOLEAN => Statistics::Boolean(known.typed(|bytes| Some(bytes == [1]))),
        Type::INT32 => {
            Statistics::Int32(known.typed(|bytes| bytes.try_into().ok().map(i32::from_le_bytes)))
        }
        Type::INT64 => {
            Statistics::Int64(known.typed(|bytes| bytes.try_into().ok().map(i64::from_le_bytes)))
        }
        Type::INT96 => Statistics::Int96(known.typed(|_| None)),
        Type::FLOAT => Statistics::Float(known.typed(|_| None)),
        Type::DOUBLE => Statistics::Double(known.typed(|_| None)),
        Type::BYTE_ARRAY => Statistics::ByteArray(known.typed(string)),
        Type::FIXED_LEN_BYTE_ARRAY => {
            Statistics::FixedLenByteArray(known.typed(|bytes| string(bytes).map(Into::into)))
        }
    }
}

struct Bounds {
    values: [Vec<u8>; 2],
    are_exact: [bool; 2],
}

/// Statistics before they have the type of their leaf.
struct UntypedStatistics<'a> {
    leaf: &'a ColumnDescriptor,
    bounds: Option<Bounds>,
    nulls: Option<u64>,
}

impl UntypedStatistics<'_> {
    fn typed<T>(self, read: impl Fn(Vec<u8>) -> Option<T>) -> ValueStatistics<T> {
        let Some(Bounds { values, are_exact }) = self.bounds else {
            return ValueStatistics::new(None, None, None, self.nulls, false);
        };
        let [min, max] = values.map(read);
        ValueStatistics::new(min, max, None, self.nulls, false)
            .with_min_is_exact(are_exact[0])
            .with_max_is_exact(are_exact[1])
            .with_backwards_compatible_min_max(self.leaf.sort_order().is_signed())
    }
}

/// Short bounds for values from `least` to `greatest`, if there are any. Text stays text.
fn shortened(
    mut least: Vec<u8>,
    mut greatest: Vec<u8>,
    leaf: &ColumnDescriptor,
) -> Option<[Vec<u8>; 2]> {
    let is_text = matches!(leaf.converted_type(), ConvertedType::UTF8 | ConvertedType::ENUM);
    let whole_letters =
        |bytes: &[u8]| Some(bytes[..LONGEST_BOUND].utf8_chunks().next()?.valid().to_owned());
    if least.len() > LONGEST_BOUND {
        least.truncate(if is_text { whole_letters(&least)?.len() } else { LONGEST_BOUND });
    }
    // A start is less than the whole, so its last letter or byte that can grow does so.
    if greatest.len() > LONGEST_BOUND && is_text {
        let mut start = whole_letters(&greatest)?.trim_end_matches(char::MAX).to_owned();
        let next = (start.pop()?..=char::MAX).nth(1)?;
        start.push(next);
        greatest = start.into_bytes();
    } else if greatest.len() > LONGEST_BOUND {
        let last = greatest[..LONGEST_BOUND].iter().rposition(|&byte| byte < u8::MAX)?;
        greatest.truncate(last + 1);
        greatest[last] += 1;
    }
    Some([least, greatest])
}

/// Leaves each leaf with bounds in all its row groups, or in none. DataFusion would take the bounds
/// of some groups for those of the file.
pub(super) fn drop_unsound_bounds(groups: &mut [RowGroupMetaData]) -> Result<()> {
    for leaf in 0..groups.first().map_or(0, RowGroupMetaData::num_columns) {
        if groups.iter().all(|group| has_sound_bounds(group.column(leaf))) {
            continue;
        }
        for group in &mut *groups {
            let chunk = &mut group.columns_mut()[leaf];
            if let Some(nulls) = chunk.statistics().map(Statistics::null_count_opt) {
                let unbounded = statistics(chunk.column_descr(), None, false, nulls);
                *chunk = chunk.clone().into_builder().set_statistics(unbounded).build()?;
            }
        }
    }
    Ok(())
}

/// Whether a `chunk` has two bounds that are values of its type, or has only nulls.
fn has_sound_bounds(chunk: &ColumnChunkMetaData) -> bool {
    let leaf = chunk.column_descr();
    let Some(known) = chunk.statistics() else { return false };
    match (known.min_bytes_opt(), known.max_bytes_opt()) {
        (Some(min), Some(max)) => is_ordered(leaf) && is_value(min, leaf) && is_value(max, leaf),
        (None, None) => known.null_count_opt() == Some(chunk.num_values().unsigned_abs()),
        _ => false,
    }
}

/// Whether the leaf has an order that all readers agree on. Floats have none, because of NaN.
pub(super) fn is_ordered(leaf: &ColumnDescriptor) -> bool {
    match leaf.physical_type() {
        Type::FLOAT | Type::DOUBLE | Type::INT96 => false,
        // Signed strings are decimals of different lengths.
        Type::BYTE_ARRAY => leaf.sort_order() == SortOrder::UNSIGNED,
        _ => matches!(leaf.sort_order(), SortOrder::SIGNED | SortOrder::UNSIGNED),
    }
}

/// A long `bound` has been cut short, which may have left no value of the leaf's type.
fn is_value(bound: &[u8], leaf: &ColumnDescriptor) -> bool {
    match (leaf.physical_type(), leaf.converted_type()) {
        (Type::FIXED_LEN_BYTE_ARRAY, _) => i32::try_from(bound.len()) == Ok(leaf.type_length()),
        (_, ConvertedType::UTF8 | ConvertedType::ENUM) => str::from_utf8(bound).is_ok(),
        (_, ConvertedType::JSON) => is_sound_json(bound),
        (_, ConvertedType::BSON) => false,
        _ => true,
    }
}
