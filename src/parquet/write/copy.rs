//! Copies one leaf of an input's row group below Arrow, so that no value is interpreted. The reader
//! has decoded the leaf already, so it is sound.

use std::ops::Range;

use parquet::basic::Type;
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::{self as stored, AsBytes, DataType as StoredType};
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::schema::types::ColumnDescPtr;

use super::arrow_rows::InputGroup;
use super::chunk::{Chunk, ChunkWriter};
use super::column::{OutputColumn, write_error};
use super::file::{GroupOut, chunk_to_append};
use crate::error::Error;
use crate::parquet::pages::{Pages, wrong_row_count};

/// The most rows that are read at once, and about the most bytes of those.
const MOST_ROWS: usize = 4096;
const MOST_BYTES: u64 = 1 << 20;

/// Some stretches of the rows of an input's `leaf`, and the output's leaf that they go `to`.
pub(super) struct CopiedLeaf<'a> {
    pub origin: &'a InputGroup,
    pub ranges: &'a [Range<usize>],
    pub leaf: usize,
    pub to: &'a ColumnDescPtr,
}

impl CopiedLeaf<'_> {
    /// Makes them the next leaf of `out`, which belongs to this `column`.
    pub fn copy(&self, column: &OutputColumn, out: &mut GroupOut) -> Result<(), Error> {
        let InputGroup { footer, index } = self.origin;
        let file = &footer.file;
        let chunk = footer.metadata.row_group(*index).column(self.leaf);
        let count = self.ranges.iter().map(ExactSizeIterator::len).sum();
        if count == footer.rows_in(*index) {
            let chunk = file.decode(|| described_as(chunk, self.to))?;
            let appended = out.append_column(&file.in_large_reads(), chunk_to_append(chunk, count));
            file.stored.check_unchanged(&file.name)?;
            return appended.map_err(write_error);
        }
        let rewrite = match self.to.physical_type() {
            Type::BYTE_ARRAY => Self::rewrite::<stored::ByteArrayType>,
            Type::FIXED_LEN_BYTE_ARRAY => Self::rewrite::<stored::FixedLenByteArrayType>,
            Type::BOOLEAN => Self::rewrite::<stored::BoolType>,
            Type::INT32 => Self::rewrite::<stored::Int32Type>,
            Type::INT64 => Self::rewrite::<stored::Int64Type>,
            Type::INT96 => Self::rewrite::<stored::Int96Type>,
            Type::FLOAT => Self::rewrite::<stored::FloatType>,
            Type::DOUBLE => Self::rewrite::<stored::DoubleType>,
        };
        let Chunk { pages, metadata } = file.decode(|| rewrite(self, column))?;
        out.append_column(&pages, chunk_to_append(metadata, count)).map_err(write_error)
    }

    fn rewrite<T: StoredType>(&self, column: &OutputColumn) -> Result<Chunk> {
        let mut writer = if column.has_categories() {
            let categories = self.origin.footer.categories(self.origin.index, self.leaf)?;
            ChunkWriter::of_categories(self.to, &categories)
        } else {
            ChunkWriter::new(self.to)
        };
        let pages = Pages::new(&self.origin.footer, self.origin.index, self.leaf)?;
        let mut reader = ColumnReaderImpl::<T>::new(self.to.clone(), Box::new(pages.clone()));
        let mut next = 0;
        for range in self.ranges {
            // Rows that are left out are read too, so that they are measured like the others.
            while next < range.end {
                let is_kept = next >= range.start;
                let mut count = MOST_ROWS.min(if is_kept { range.end } else { range.start } - next);
                while pages.size(next, count, MOST_BYTES)?.bytes > MOST_BYTES && count > 1 {
                    count /= 2;
                }
                let (mut values, mut definitions, mut repetitions) = (vec![], vec![], vec![]);
                let read = reader.read_records(
                    count,
                    Some(&mut definitions),
                    Some(&mut repetitions),
                    &mut values,
                );
                let (read @ 1.., ..) = read? else { return Err(wrong_row_count()) };
                if is_kept {
                    let page = &mut writer.page;
                    page.repetitions.extend(repetitions.into_iter().map(i16::cast_unsigned));
                    page.definitions.extend(definitions.into_iter().map(i16::cast_unsigned));
                    page.values.push_all(values.iter().map(AsBytes::as_bytes));
                    writer.end_page_if_full()?;
                }
                next += read;
            }
        }
        writer.finish()
    }
}

/// A `chunk` under the output's name for its leaf.
fn described_as(chunk: &ColumnChunkMetaData, to: &ColumnDescPtr) -> Result<ColumnChunkMetaData> {
    let mut builder = ColumnChunkMetaData::builder(to.clone())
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
    builder.build()
}
