//! Copies one leaf of an input's row group below Arrow, so that no value is interpreted.

use std::ops::Range;

use arrow_schema::DataType;
use parquet::basic::Type;
use parquet::column::page::{Page, PageReader};
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::{self as stored, AsBytes, DataType as StoredType};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::schema::types::ColumnDescPtr;

use super::arrow_rows::CopiedRows;
use super::column::{OutputColumn, write_error};
use super::encode::{Chunk, Dictionary, FileOut, Leaf, PageMaker, without_unordered_bounds};
use crate::error::Error;
use crate::parquet::Pages;

/// The most rows that are read at once, and about the most bytes of those and of a page.
const MOST_ROWS: usize = 4096;
const MOST_BYTES: u64 = 1 << 20;

/// Copies the `rows` of the input's `leaf` as the next leaf of `out`, which is of the type `to`.
pub(super) fn copy_leaf(
    rows: &CopiedRows,
    leaf: usize,
    column: &OutputColumn,
    to: &ColumnDescPtr,
    out: &mut FileOut,
) -> Result<(), Error> {
    let footer = &rows.footer;
    let file = &footer.file;
    if matches!(&rows.ranges[..], [only] if only.len() == footer.rows_in(rows.group)) {
        let chunk = footer.metadata.row_group(rows.group).column(leaf);
        let metadata = file.decode(|| described_as(chunk, to, file.stored.length))?;
        let appended = out.append_stored(metadata, file.stored.from(chunk.byte_range().0));
        file.stored.check_unchanged(&file.name)?;
        return appended.map_err(write_error);
    }
    let has_categories = to.physical_type() == Type::BYTE_ARRAY
        && matches!(column.declared.data_type(), DataType::Dictionary(..));
    let copy_rows = match to.physical_type() {
        Type::BYTE_ARRAY => copy_rows::<stored::ByteArrayType>,
        Type::FIXED_LEN_BYTE_ARRAY => copy_rows::<stored::FixedLenByteArrayType>,
        Type::BOOLEAN => copy_rows::<stored::BoolType>,
        Type::INT32 => copy_rows::<stored::Int32Type>,
        Type::INT64 => copy_rows::<stored::Int64Type>,
        Type::INT96 => copy_rows::<stored::Int96Type>,
        Type::FLOAT => copy_rows::<stored::FloatType>,
        Type::DOUBLE => copy_rows::<stored::DoubleType>,
    };
    let chunk = file.decode(|| {
        let dictionary =
            if has_categories { categories(rows, leaf)? } else { Dictionary::default() };
        copy_rows(rows, leaf, to, dictionary)
    })?;
    out.append(chunk).map_err(write_error)
}

/// A stored chunk under the output's name for its leaf, with offsets from its own start.
fn described_as(
    chunk: &ColumnChunkMetaData,
    to: &ColumnDescPtr,
    file_length: u64,
) -> Result<ColumnChunkMetaData> {
    let (start, length) = chunk.byte_range();
    if start.saturating_add(length) > file_length {
        return Err(ParquetError::EOF("a part reaches past the end of the file".into()));
    }
    let mut builder = ColumnChunkMetaData::builder(to.clone())
        .set_compression_codec(chunk.compression_codec())
        .set_encodings_mask(*chunk.encodings_mask())
        .set_total_compressed_size(chunk.compressed_size())
        .set_total_uncompressed_size(chunk.uncompressed_size())
        .set_num_values(chunk.num_values())
        .set_data_page_offset(
            chunk.data_page_offset().saturating_sub(start as i64).clamp(0, length as i64),
        )
        .set_dictionary_page_offset(chunk.dictionary_page_offset().map(|_| 0));
    if let Some(statistics) = chunk.statistics() {
        builder = builder.set_statistics(without_unordered_bounds(statistics, to));
    }
    builder.build()
}

/// The order of categories, and those that no row uses, are stored only in the dictionary page.
fn categories(rows: &CopiedRows, leaf: usize) -> Result<Dictionary> {
    Ok(match Pages::new(&rows.footer, rows.group, leaf)?.get_next_page()? {
        Some(Page::DictionaryPage { buf, num_values, .. }) => {
            Dictionary::of_categories(&buf, num_values as usize)
        }
        _ => Dictionary::of_categories(&[], 0),
    })
}

fn copy_rows<T: StoredType>(
    rows: &CopiedRows,
    leaf: usize,
    to: &ColumnDescPtr,
    mut dictionary: Dictionary,
) -> Result<Chunk> {
    let stored_pages = Pages::new(&rows.footer, rows.group, leaf)?;
    let mut reader = ColumnReaderImpl::<T>::new(to.clone(), Box::new(stored_pages.clone()));
    let mut maker = PageMaker::default();
    let mut pages = Vec::new();
    let mut slots = Leaf::new(to);
    let mut next = 0;
    for range in &rows.ranges {
        while next < range.start {
            // Rows that are left out are read too, so that they are measured like the others.
            next += read_rows(&mut reader, &stored_pages, next..range.start, &mut Leaf::new(to))?;
        }
        while next < range.end {
            if slots.size() as u64 >= MOST_BYTES {
                pages.push(maker.next_page(&slots, &mut dictionary)?);
                slots = Leaf::new(to);
            }
            next += read_rows(&mut reader, &stored_pages, next..range.end, &mut slots)?;
        }
    }
    pages.push(maker.next_page(&slots, &mut dictionary)?);
    Chunk::new(to, &dictionary, pages.iter(), &mut maker)
}

/// Adds the first of the `rows` to `slots`, and returns how many.
fn read_rows<T: StoredType>(
    reader: &mut ColumnReaderImpl<T>,
    pages: &Pages,
    rows: Range<usize>,
    slots: &mut Leaf,
) -> Result<usize> {
    let mut count = MOST_ROWS.min(rows.len());
    while count > 1 && pages.size(rows.start, count, MOST_BYTES)?.bytes > MOST_BYTES {
        count /= 2;
    }
    let Leaf { definitions, repetitions, .. } = slots;
    let mut values = Vec::new();
    let (read, ..) =
        reader.read_records(count, Some(definitions), Some(repetitions), &mut values)?;
    if read == 0 {
        return Err(ParquetError::General("a row group has the wrong number of rows".into()));
    }
    values.iter().for_each(|value| slots.values.push(value.as_bytes()));
    Ok(read)
}
