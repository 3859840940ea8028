//! Reads a column of integer lists from its levels. Arrow's own reader takes a branch for every
//! item, but a column with no nulls needs only the places where its lists start.

use std::sync::Arc;

use arrow_array::builder::{ListBuilder, PrimitiveBuilder};
use arrow_array::types::{Int32Type, Int64Type};
use arrow_array::{ArrayRef, ArrowPrimitiveType, ListArray, PrimitiveArray};
use arrow_buffer::{ArrowNativeType, OffsetBuffer};
use arrow_schema::{DataType, Field};
use parquet::basic::Type;
use parquet::column::page::PageReader;
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type as stored;
use parquet::errors::{ParquetError, Result};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

/// Reads up to a given number of lists.
pub(super) type ReadLists = Box<dyn FnMut(usize) -> Result<ArrayRef> + Send>;

/// `None` unless `kind` is a list of integers that are stored as they are.
pub(super) fn reader(
    kind: &DataType,
    column: ColumnDescPtr,
    pages: impl PageReader + 'static,
) -> Option<ReadLists> {
    let (DataType::List(item) | DataType::LargeList(item) | DataType::FixedSizeList(item, _)) =
        kind
    else {
        return None;
    };
    match (item.data_type(), column.physical_type()) {
        (DataType::Int32, Type::INT32) => {
            Some(reader_of::<stored::Int32Type, Int32Type>(column, pages))
        }
        (DataType::Int64, Type::INT64) => {
            Some(reader_of::<stored::Int64Type, Int64Type>(column, pages))
        }
        _ => None,
    }
}

fn reader_of<
    Stored: stored::DataType<T: ArrowNativeType>,
    Item: ArrowPrimitiveType<Native = Stored::T>,
>(
    column: ColumnDescPtr,
    pages: impl PageReader + 'static,
) -> ReadLists {
    let mut reader = ColumnReaderImpl::<Stored>::new(Arc::clone(&column), Box::new(pages));
    // Each item, and each list without any, has two levels. The definition level says how much of
    // its path is not null, and the repetition level is 0 where a list starts.
    let mut definitions = Vec::new();
    let mut repetitions = Vec::new();
    Box::new(move |rows| {
        let mut values = Vec::with_capacity(definitions.capacity());
        definitions.clear();
        repetitions.clear();
        reader.read_records(rows, Some(&mut definitions), Some(&mut repetitions), &mut values)?;
        let starts = starts(&repetitions)
            .ok_or_else(|| ParquetError::General("its lists are malformed".into()))?;
        if values.len() < definitions.len() {
            return Ok(with_nulls::<Item>(&column, &definitions, &starts, &values));
        }
        let item = Arc::new(Field::new_list_field(Item::DATA_TYPE, true));
        let values = Arc::new(PrimitiveArray::<Item>::new(values.into(), None));
        Ok(Arc::new(ListArray::try_new(item, OffsetBuffer::new(starts.into()), values, None)?))
    })
}

fn with_nulls<Item: ArrowPrimitiveType>(
    column: &ColumnDescriptor,
    definitions: &[i16],
    starts: &[i32],
    values: &[Item::Native],
) -> ArrayRef {
    let has_item = column.repeated_ancestor_def_level();
    let has_value = column.max_def_level();
    let mut lists = ListBuilder::new(PrimitiveBuilder::<Item>::new());
    let mut values = values.iter().copied();
    for ends in starts.windows(2) {
        let levels = &definitions[ends[0] as usize..ends[1] as usize];
        for &level in levels.iter().filter(|&&level| level >= has_item) {
            lists.values().append_option(if level == has_value { values.next() } else { None });
        }
        lists.append(levels[0] >= has_item - 1);
    }
    Arc::new(lists.finish())
}

/// Where each list starts, and lastly where the last one ends.
fn starts(repetitions: &[i16]) -> Option<Vec<i32>> {
    // A first list that starts anywhere else would lose its first items.
    if repetitions.first().is_some_and(|&level| level != 0) {
        return None;
    }
    let mut starts = Vec::new();
    let end = repetitions.len().try_into().ok()?;
    for (levels, first) in repetitions.chunks(64).zip((0..).step_by(64)) {
        let mut flags = [0u8; 64];
        flags.iter_mut().zip(levels).for_each(|(flag, &level)| *flag = u8::from(level == 0));
        // The product gathers the low bit of each byte in the top one.
        let bits =
            |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let mut zeros =
            flags.as_chunks().0.iter().rev().fold(0, |zeros, eight| zeros << 8 | bits(eight));
        while zeros != 0 {
            starts.push(first + zeros.trailing_zeros() as i32);
            zeros &= zeros - 1;
        }
    }
    starts.push(end);
    Some(starts)
}

#[test]
fn lists_start_at_every_level_of_zero() {
    let wanted = [0, 1, 7, 8, 63, 64, 130];
    let levels: Vec<_> = (0..150).map(|place| i16::from(!wanted.contains(&place))).collect();
    assert_eq!(starts(&levels), Some([&wanted[..], &[150]].concat()));
    assert_eq!(starts(&levels[2..]), None);
}
