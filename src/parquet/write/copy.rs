//! Copies one leaf of an input's row group below Arrow, so that no value is interpreted.

use arrow_schema::DataType;
use parquet::basic::Type;
use parquet::column::reader::ColumnReaderImpl;
use parquet::column::writer::ColumnCloseResult;
use parquet::data_type::{self as stored, DataType as StoredType};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::Length;
use parquet::file::writer::SerializedRowGroupWriter;
use parquet::schema::types::ColumnDescPtr;

use super::arrow_rows::CopiedRows;
use super::categories::Categories;
use super::column::OutputColumn;
use super::writer::write_error;
use crate::error::Error;
use crate::output::Out;
use crate::parquet::Pages;

/// The most rows, and about the most decoded bytes, that are copied at once.
const MOST_ROWS: usize = 4096;
const MOST_BYTES: u64 = 1 << 20;

type GroupWriter<'w, 'a> = SerializedRowGroupWriter<'w, Out<'a>>;

/// Copies the `rows` of the input's `leaf` as the next leaf of `out`, which is of the type `to`.
pub(super) fn copy_leaf(
    rows: &CopiedRows,
    leaf: usize,
    column: &OutputColumn,
    to: ColumnDescPtr,
    out: &mut GroupWriter,
) -> Result<(), Error> {
    let footer = &rows.footer;
    let count = footer.rows_in(rows.group);
    if matches!(&rows.ranges[..], [only] if only.len() == count) {
        let chunk = footer.metadata.row_group(rows.group).column(leaf);
        let whole = footer.file.decode(|| described_as(chunk, to, count, &footer.file))?;
        return out.append_column(&footer.file, whole).map_err(write_error);
    }
    match to.physical_type() {
        Type::BYTE_ARRAY if matches!(column.declared.data_type(), DataType::Dictionary(..)) => {
            let mut categories = footer
                .file
                .decode(|| Categories::new(Pages::new(footer, rows.group, leaf)?, to))?;
            read_rows::<stored::ByteArrayType>(rows, leaf, |values, levels, _| {
                categories.add(values, levels)
            })?;
            categories.append_to(out).map_err(write_error)
        }
        Type::BYTE_ARRAY => copy_rows::<stored::ByteArrayType>(rows, leaf, out),
        Type::FIXED_LEN_BYTE_ARRAY => copy_rows::<stored::FixedLenByteArrayType>(rows, leaf, out),
        Type::BOOLEAN => copy_rows::<stored::BoolType>(rows, leaf, out),
        Type::INT32 => copy_rows::<stored::Int32Type>(rows, leaf, out),
        Type::INT64 => copy_rows::<stored::Int64Type>(rows, leaf, out),
        Type::INT96 => copy_rows::<stored::Int96Type>(rows, leaf, out),
        Type::FLOAT => copy_rows::<stored::FloatType>(rows, leaf, out),
        Type::DOUBLE => copy_rows::<stored::DoubleType>(rows, leaf, out),
    }
}

/// A stored chunk of `count` rows under the output's name for its column.
fn described_as(
    chunk: &ColumnChunkMetaData,
    to: ColumnDescPtr,
    count: usize,
    file: &impl Length,
) -> Result<ColumnCloseResult> {
    let (start, length) = chunk.byte_range();
    if start.saturating_add(length) > file.len() {
        return Err(ParquetError::EOF("a part reaches past the end of the file".into()));
    }
    let mut builder = ColumnChunkMetaData::builder(to)
        .set_compression_codec(chunk.compression_codec())
        .set_encodings_mask(*chunk.encodings_mask())
        .set_total_compressed_size(chunk.compressed_size())
        .set_total_uncompressed_size(chunk.uncompressed_size())
        .set_num_values(chunk.num_values())
        .set_data_page_offset(chunk.data_page_offset())
        .set_dictionary_page_offset(chunk.dictionary_page_offset());
    if let Some(statistics) = chunk.statistics() {
        builder = builder.set_statistics(statistics.clone());
    }
    Ok(chunk_result(builder.build()?, count))
}

pub(super) fn chunk_result(metadata: ColumnChunkMetaData, rows: usize) -> ColumnCloseResult {
    ColumnCloseResult {
        bytes_written: metadata.compressed_size().unsigned_abs(),
        rows_written: rows as u64,
        metadata,
        bloom_filter: None,
        column_index: None,
        offset_index: None,
    }
}

fn copy_rows<T: StoredType>(
    rows: &CopiedRows,
    leaf: usize,
    out: &mut GroupWriter,
) -> Result<(), Error> {
    let mut writer = out.next_column().map_err(write_error)?.expect("the schema has this leaf");
    read_rows::<T>(rows, leaf, |values, definitions, repetitions| {
        writer.typed::<T>().write_batch(values, definitions, repetitions).map(drop)
    })?;
    writer.close().map_err(write_error)
}

/// Hands `write` the stored values of the rows, with any definition and repetition levels.
fn read_rows<T: StoredType>(
    rows: &CopiedRows,
    leaf: usize,
    mut write: impl FnMut(&[T::T], Option<&[i16]>, Option<&[i16]>) -> Result<()>,
) -> Result<(), Error> {
    let footer = &rows.footer;
    let column = rows.footer.metadata.file_metadata().schema_descr().column(leaf);
    let pages = footer.file.decode(|| Pages::new(footer, rows.group, leaf))?;
    let mut reader = ColumnReaderImpl::<T>::new(column.clone(), Box::new(pages.clone()));
    let mut values = Vec::new();
    let mut definitions = Vec::new();
    let mut repetitions = Vec::new();
    let mut next = 0;
    for range in &rows.ranges {
        while next < range.end {
            // Rows that are left out are read too, so that they are measured like the others.
            let end = if next < range.start { range.start } else { range.end };
            let count = footer.file.decode(|| {
                let mut count = MOST_ROWS.min(end - next);
                while count > 1 && pages.size(next, count, MOST_BYTES)?.bytes > MOST_BYTES {
                    count /= 2;
                }
                match reader.read_records(
                    count,
                    Some(&mut definitions),
                    Some(&mut repetitions),
                    &mut values,
                )? {
                    (0, ..) => Err(ParquetError::General(
                        "a row group has the wrong number of rows".into(),
                    )),
                    (read, ..) => Ok(read),
                }
            })?;
            if next >= range.start {
                let has_definitions = column.max_def_level() > 0;
                let has_repetitions = column.max_rep_level() > 0;
                write(
                    &values,
                    has_definitions.then_some(&definitions),
                    has_repetitions.then_some(&repetitions),
                )
                .map_err(write_error)?;
            }
            next += count;
            values.clear();
            definitions.clear();
            repetitions.clear();
        }
    }
    Ok(())
}
