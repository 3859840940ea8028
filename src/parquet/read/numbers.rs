//! Reads a column of numbers with many nulls, as those of a Wide table are. Arrow's own reader
//! takes a branch for every run of nulls, and those runs are short and unpredictable.

use std::sync::Arc;

use arrow_array::types::{Float64Type, Int32Type, Int64Type};
use arrow_array::{ArrowPrimitiveType, PrimitiveArray};
use arrow_buffer::{ArrowNativeType, BooleanBuffer, NullBuffer};
use arrow_schema::DataType;
use parquet::basic::Type;
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type as stored;
use parquet::schema::types::ColumnDescPtr;

use super::lists::ReadColumn;
use crate::kernel::as_bits;
use crate::parquet::pages::Pages;

/// `None` unless `kind` is a number that is stored as it is, and that may be null.
pub(super) fn reader(kind: &DataType, column: ColumnDescPtr, pages: &Pages) -> Option<ReadColumn> {
    if column.max_def_level() != 1 || column.max_rep_level() != 0 {
        return None;
    }
    let reader_of = match (kind, column.physical_type()) {
        (DataType::Int32, Type::INT32) => reader_of::<stored::Int32Type, Int32Type>,
        (DataType::Int64, Type::INT64) => reader_of::<stored::Int64Type, Int64Type>,
        (DataType::Float64, Type::DOUBLE) => reader_of::<stored::DoubleType, Float64Type>,
        _ => return None,
    };
    Some(reader_of(column, pages.clone()))
}

fn reader_of<
    Stored: stored::DataType<T: ArrowNativeType>,
    Number: ArrowPrimitiveType<Native = Stored::T>,
>(
    column: ColumnDescPtr,
    pages: Pages,
) -> ReadColumn {
    let mut reader = ColumnReaderImpl::<Stored>::new(column, Box::new(pages));
    Box::new(move |_, rows| {
        let mut levels = Vec::with_capacity(rows);
        let mut values = Vec::with_capacity(rows + 1);
        reader.read_records(rows, Some(&mut levels), None, &mut values)?;
        if values.len() == levels.len() {
            return Ok(Arc::new(PrimitiveArray::<Number>::new(values.into(), None)));
        }
        // A null row gets the next value, and the rows after the last value get this one.
        values.push(Default::default());
        let mut next = 0;
        let spread = levels.iter().map(move |&level| {
            let value = values[next];
            next += usize::from(level == 1);
            value
        });
        let spread: Vec<_> = spread.collect();
        Ok(Arc::new(PrimitiveArray::<Number>::new(spread.into(), Some(nulls(&levels)))))
    })
}

/// A row has a value if its level is 1.
fn nulls(levels: &[i16]) -> NullBuffer {
    let mut flags: Vec<_> = levels.iter().map(|&level| u8::from(level == 1)).collect();
    flags.resize(levels.len().next_multiple_of(8), 0);
    let bits: Vec<_> = flags.as_chunks().0.iter().copied().map(as_bits).collect();
    BooleanBuffer::new(bits.into(), 0, levels.len()).into()
}
