//! Reads a column of integer lists from its levels. Arrow's own reader takes a branch for every
//! item, but a column with no nulls needs only the places where its lists start.

use std::sync::Arc;

use arrow_array::builder::{ListBuilder, PrimitiveBuilder};
use arrow_array::types::{Int32Type, Int64Type};
use arrow_array::{ArrayRef, ArrowPrimitiveType, ListArray, PrimitiveArray};
use arrow_buffer::{ArrowNativeType, OffsetBuffer};
use arrow_schema::{DataType, Field};
use parquet::basic::Type;
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type as stored;
use parquet::errors::Result;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use crate::parquet::pages::{Pages, malformed};
use crate::parquet::types::item_of;

/// Reads a column from a given row, up to a given number of rows.
pub(super) type ReadColumn = Box<dyn FnMut(usize, usize) -> Result<ArrayRef> + Send>;

/// `None` unless `kind` is a list of integers that are stored as they are.
pub(super) fn reader(kind: &DataType, column: ColumnDescPtr, pages: &Pages) -> Option<ReadColumn> {
    let pages = pages.clone();
    match (item_of(kind)?.data_type(), column.physical_type()) {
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
    pages: Pages,
) -> ReadColumn {
    pages.drop_levels();
    let path = column.path().clone();
    let items = ColumnDescriptor::new(column.self_type_ptr(), column.max_def_level(), 0, path);
    let mut reader = ColumnReaderImpl::<Stored>::new(Arc::new(items), Box::new(pages.clone()));
    // Each item, and each list without any, has a level that says how much of its path is not null.
    let mut definitions = Vec::new();
    Box::new(move |first, rows| {
        let starts = pages.offsets(first, rows)?;
        let count = starts[starts.len() - 1] as usize;
        let mut values = Vec::with_capacity(count);
        definitions.clear();
        reader.read_records(count, Some(&mut definitions), None, &mut values)?;
        if definitions.len() != count {
            return Err(malformed());
        }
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
