//! Copies one leaf of an input's row group below Arrow, so that no value is interpreted. The reader
//! has decoded the leaf already, so it is sound.

use std::sync::Arc;

use arrow_schema::DataType;
use bytes::Bytes;
use parquet::basic::Type;
use parquet::column::reader::ColumnReaderImpl;
use parquet::column::writer::{ColumnCloseResult, ColumnWriterImpl};
use parquet::data_type::{self as stored, DataType as StoredType};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

use super::arrow_rows::CopiedRows;
use super::categories::write_categories;
use super::chunk::{is_ordered, properties, without_unordered_bounds};
use super::column::{OutputColumn, write_error};
use super::file::GroupOut;
use crate::error::Error;
use crate::parquet::Pages;

/// The most rows that are read at once, and about the most bytes of those.
const MOST_ROWS: usize = 4096;
const MOST_BYTES: u64 = 1 << 20;

/// Copies the `rows` of the input's `leaf` as the next leaf of `out`, which is of the type `to`.
pub(super) fn copy_leaf(
    rows: &CopiedRows,
    leaf: usize,
    column: &OutputColumn,
    to: &ColumnDescPtr,
    out: &mut GroupOut,
) -> Result<(), Error> {
    let file = &rows.footer.file;
    let chunk = rows.footer.metadata.row_group(rows.group).column(leaf);
    let count = rows.ranges.iter().map(ExactSizeIterator::len).sum();
    if count == rows.footer.rows_in(rows.group) && !has_lost_bounds(chunk) {
        let appended = out
            .append_column(&file.in_large_reads(), file.decode(|| described_as(chunk, to, count))?);
        file.stored.check_unchanged(&file.name)?;
        return appended.map_err(write_error);
    }
    let rewrite = match to.physical_type() {
        Type::BYTE_ARRAY if matches!(column.declared.data_type(), DataType::Dictionary(..)) => {
            write_categories
        }
        Type::BYTE_ARRAY => rewrite::<stored::ByteArrayType>,
        Type::FIXED_LEN_BYTE_ARRAY => rewrite::<stored::FixedLenByteArrayType>,
        Type::BOOLEAN => rewrite::<stored::BoolType>,
        Type::INT32 => rewrite::<stored::Int32Type>,
        Type::INT64 => rewrite::<stored::Int64Type>,
        Type::INT96 => rewrite::<stored::Int96Type>,
        Type::FLOAT => rewrite::<stored::FloatType>,
        Type::DOUBLE => rewrite::<stored::DoubleType>,
    };
    let (bytes, chunk) = file.decode(|| {
        let mut bytes = TrackedWrite::new(Vec::new());
        let chunk = rewrite(rows, leaf, to, SerializedPageWriter::new(&mut bytes))?;
        Ok::<_, ParquetError>((Bytes::from(bytes.into_inner()?), described_as(&chunk, to, count)?))
    })?;
    out.append_column(&bytes, chunk).map_err(write_error)
}

/// Whether a writer that keeps statistics has left out the bounds of long strings. DataFusion would
/// take the bounds of the other row groups for those of the file.
fn has_lost_bounds(chunk: &ColumnChunkMetaData) -> bool {
    let leaf = chunk.column_descr();
    let has_values = |nulls| nulls < chunk.num_values().unsigned_abs();
    let lacks_bounds = chunk.statistics().is_some_and(|known| {
        known.min_bytes_opt().and(known.max_bytes_opt()).is_none()
            && known.null_count_opt().is_some_and(has_values)
    });
    lacks_bounds
        && leaf.physical_type() == Type::BYTE_ARRAY
        && leaf.max_rep_level() == 0
        && is_ordered(leaf)
}

/// A `chunk` of this many `rows` under the output's name for its leaf.
fn described_as(
    chunk: &ColumnChunkMetaData,
    to: &ColumnDescPtr,
    rows: usize,
) -> Result<ColumnCloseResult> {
    let mut builder = ColumnChunkMetaData::builder(to.clone())
        .set_compression_codec(chunk.compression_codec())
        .set_encodings_mask(*chunk.encodings_mask())
        .set_total_compressed_size(chunk.compressed_size())
        .set_total_uncompressed_size(chunk.uncompressed_size())
        .set_num_values(chunk.num_values())
        .set_data_page_offset(chunk.data_page_offset())
        .set_dictionary_page_offset(chunk.dictionary_page_offset());
    if let Some(statistics) = chunk.statistics() {
        builder = builder.set_statistics(without_unordered_bounds(statistics, to));
    }
    Ok(ColumnCloseResult {
        bytes_written: chunk.compressed_size().unsigned_abs(),
        rows_written: rows as u64,
        metadata: builder.build()?,
        bloom_filter: None,
        column_index: None,
        offset_index: None,
    })
}

fn rewrite<T: StoredType>(
    rows: &CopiedRows,
    leaf: usize,
    to: &ColumnDescPtr,
    pages: SerializedPageWriter<Vec<u8>>,
) -> Result<ColumnChunkMetaData> {
    let properties = Arc::new(properties(std::slice::from_ref(to)).build());
    copy_rows(rows, leaf, ColumnWriterImpl::<T>::new(to.clone(), properties, Box::new(pages)))
}

/// Gives the `rows` of the input's `leaf` to the `writer`, and closes it.
pub(super) fn copy_rows<T: StoredType>(
    rows: &CopiedRows,
    leaf: usize,
    mut writer: ColumnWriterImpl<T>,
) -> Result<ColumnChunkMetaData> {
    let column = writer.get_descriptor().clone();
    let pages = Pages::new(&rows.footer, rows.group, leaf)?;
    let mut reader = ColumnReaderImpl::<T>::new(column.clone(), Box::new(pages.clone()));
    let mut next = 0;
    for range in &rows.ranges {
        // Rows that are left out are read too, so that they are measured like the others.
        while next < range.end {
            let is_kept = next >= range.start;
            let mut count = MOST_ROWS.min(if is_kept { range.end } else { range.start } - next);
            while pages.size(next, count, MOST_BYTES)?.bytes > MOST_BYTES && count > 1 {
                count /= 2;
            }
            let (mut values, mut definitions, mut repetitions) =
                (Vec::new(), Vec::new(), Vec::new());
            let (read, ..) = reader.read_records(
                count,
                Some(&mut definitions),
                Some(&mut repetitions),
                &mut values,
            )?;
            if read == 0 {
                return Err(ParquetError::General(
                    "a row group has the wrong number of rows".into(),
                ));
            }
            if is_kept {
                let [definitions, repetitions] = [&definitions[..], &repetitions]
                    .map(|levels| Some(levels).filter(|levels| !levels.is_empty()));
                writer.write_batch(&values, definitions, repetitions)?;
            }
            next += read;
        }
    }
    Ok(writer.close()?.metadata)
}
