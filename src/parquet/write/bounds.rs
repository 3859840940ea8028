//! Which of its chunks' bounds the output's footer states. Every reader must be able to trust them.

use parquet::basic::{ConvertedType, SortOrder, Type};
use parquet::errors::Result;
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};
use parquet::file::statistics::Statistics;
use parquet::schema::types::ColumnDescriptor;

use crate::input::shape::is_sound_json;

/// Leaves each leaf with bounds in all its row groups, or in none. DataFusion would take the bounds
/// of some groups for those of the file.
pub(super) fn drop_unsound_bounds(groups: &mut [RowGroupMetaData]) -> Result<()> {
    for leaf in 0..groups.first().map_or(0, RowGroupMetaData::num_columns) {
        if groups.iter().all(|group| has_sound_bounds(group.column(leaf))) {
            continue;
        }
        for group in &mut *groups {
            let chunk = &mut group.columns_mut()[leaf];
            if let Some(statistics) = chunk.statistics().map(without_bounds) {
                *chunk = chunk.clone().into_builder().set_statistics(statistics).build()?;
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
fn is_ordered(leaf: &ColumnDescriptor) -> bool {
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

fn without_bounds(known: &Statistics) -> Statistics {
    let nulls = known.null_count_opt();
    match known {
        Statistics::Boolean(_) => Statistics::boolean(None, None, None, nulls, false),
        Statistics::Int32(_) => Statistics::int32(None, None, None, nulls, false),
        Statistics::Int64(_) => Statistics::int64(None, None, None, nulls, false),
        Statistics::Int96(_) => Statistics::int96(None, None, None, nulls, false),
        Statistics::Float(_) => Statistics::float(None, None, None, nulls, false),
        Statistics::Double(_) => Statistics::double(None, None, None, nulls, false),
        Statistics::ByteArray(_) => Statistics::byte_array(None, None, None, nulls, false),
        Statistics::FixedLenByteArray(_) => {
            Statistics::fixed_len_byte_array(None, None, None, nulls, false)
        }
    }
}
