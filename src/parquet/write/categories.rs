//! Copies some rows of a column of categories.
//!
//! Their order, and those that no row uses, are stored only in the dictionary page. The `parquet`
//! crate's writer would make a new dictionary, so these pages are put together here.

use std::collections::HashMap;

use bytes::Bytes;
use parquet::basic::{Compression, Encoding, ZstdLevel};
use parquet::column::page::{CompressedPage, Page, PageReader, PageWriter};
use parquet::data_type::ByteArray;
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::writer::{SerializedPageWriter, SerializedRowGroupWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

use super::copy::chunk_result;
use crate::output::Out;
use crate::parquet::Pages;

const ROWS_PER_PAGE: usize = 20_000;

pub(super) struct Categories {
    column: ColumnDescPtr,
    /// The dictionary page, in which each category follows its length.
    dictionary: Vec<u8>,
    indices: HashMap<Vec<u8>, u32>,
    /// The index of each row's category.
    rows: Vec<Option<u32>>,
}

impl Categories {
    /// Starts with the dictionary of these pages, if they have one.
    pub fn new(mut pages: Pages, column: ColumnDescPtr) -> Result<Self> {
        let mut categories =
            Self { column, dictionary: Vec::new(), indices: HashMap::new(), rows: Vec::new() };
        if let Some(Page::DictionaryPage { buf, .. }) = pages.get_next_page()? {
            let mut rest = &buf[..];
            while let Some((length, after)) = rest.split_first_chunk()
                && let Some((category, after)) =
                    after.split_at_checked(u32::from_le_bytes(*length) as usize)
            {
                categories.index_of(category);
                rest = after;
            }
        }
        Ok(categories)
    }

    fn index_of(&mut self, category: &[u8]) -> u32 {
        self.indices.get(category).copied().unwrap_or_else(|| {
            let index = self.indices.len() as u32;
            self.dictionary.extend((category.len() as u32).to_le_bytes().iter().chain(category));
            self.indices.insert(category.to_vec(), index);
            index
        })
    }

    /// Adds rows. A definition level of 0 is a null, which has no value.
    pub fn add(&mut self, values: &[ByteArray], levels: Option<&[i16]>) -> Result<()> {
        let mut unread = values.iter();
        for row in 0..levels.map_or(values.len(), <[i16]>::len) {
            let value =
                levels.is_none_or(|levels| levels[row] > 0).then(|| unread.next()).flatten();
            let index = value.map(|value| self.index_of(value.data()));
            self.rows.push(index);
        }
        Ok(())
    }

    pub fn append_to(self, out: &mut SerializedRowGroupWriter<Out>) -> Result<()> {
        let mut chunk = TrackedWrite::new(Vec::new());
        let mut pages = SerializedPageWriter::new(&mut chunk);
        let mut unpacked_size = 0;
        let mut write = |bytes: &[u8], page: &dyn Fn(Bytes) -> Page| -> Result<i64> {
            let packed = zstd::bulk::compress(bytes, 1)?.into();
            let written = pages.write_page(CompressedPage::new(page(packed), bytes.len()))?;
            unpacked_size += written.uncompressed_size as i64;
            Ok(written.bytes_written as i64)
        };
        let num_values = self.indices.len() as u32;
        let data_start = write(&self.dictionary, &|buf| Page::DictionaryPage {
            buf,
            num_values,
            encoding: Encoding::PLAIN,
            is_sorted: false,
        })?;
        for rows in self.rows.chunks(ROWS_PER_PAGE) {
            write(&self.data_page(rows), &|buf| Page::DataPage {
                buf,
                num_values: rows.len() as u32,
                encoding: Encoding::RLE_DICTIONARY,
                def_level_encoding: Encoding::RLE,
                rep_level_encoding: Encoding::RLE,
                statistics: None,
            })?;
        }
        let bytes = Bytes::from(chunk.into_inner()?);
        let metadata = ColumnChunkMetaData::builder(self.column.clone())
            .set_compression(Compression::ZSTD(ZstdLevel::default()))
            .set_encodings(vec![Encoding::PLAIN, Encoding::RLE, Encoding::RLE_DICTIONARY])
            .set_total_compressed_size(bytes.len() as i64)
            .set_total_uncompressed_size(unpacked_size)
            .set_num_values(self.rows.len() as i64)
            .set_dictionary_page_offset(Some(0))
            .set_data_page_offset(data_start);
        out.append_column(&bytes, chunk_result(metadata.build()?, self.rows.len()))
    }

    /// The definition levels after their length, and then the indices after their width in bits.
    fn data_page(&self, rows: &[Option<u32>]) -> Vec<u8> {
        let mut page = Vec::new();
        if self.column.max_def_level() > 0 {
            let levels = runs(rows.iter().map(|row| u32::from(row.is_some())), 1);
            page.extend((levels.len() as u32).to_le_bytes().into_iter().chain(levels));
        }
        let width = (self.indices.len().max(2) - 1).ilog2() as u8 + 1;
        page.push(width);
        page.extend(runs(rows.iter().flatten().copied(), width));
        page
    }
}

/// Parquet's run-length encoding, in runs so short that each one's length takes one byte.
fn runs(numbers: impl Iterator<Item = u32>, width: u8) -> Vec<u8> {
    let numbers = numbers.collect::<Vec<_>>();
    let mut encoded = Vec::new();
    for run in numbers.chunk_by(|one, other| one == other).flat_map(|run| run.chunks(63)) {
        encoded.push(2 * run.len() as u8);
        encoded.extend(&run[0].to_le_bytes()[..width.div_ceil(8).into()]);
    }
    encoded
}
