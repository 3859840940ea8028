//! Encodes and compresses the pages of one chunk, and describes it for the footer.

use bytes::Bytes;
use parquet::basic::{Compression, Encoding, EncodingMask, PageType, Type, ZstdLevel};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::data_type::ByteArray;
use parquet::errors::Result;
use parquet::file::metadata::{ColumnChunkMetaData, PageEncodingStats};
use parquet::file::reader::Length;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::dictionary::Dictionary;
use super::encoded::{Chunk, EncodedPages};
use super::extremes::extremes;
use super::page::OpenPage;
use super::plain::PlainValues;
use super::runs::{width_of, write_runs};
use super::sample::{ZSTD_LEVEL, has_repeats, is_worth_compressing};
use crate::parquet::write::bounds::statistics;

/// The bytes that fill a page.
const PAGE_SIZE: usize = 512 << 10;
/// Once a dictionary has more bytes than this, the later pages do without it.
const LARGEST_DICTIONARY: usize = 1 << 20;

pub(in crate::parquet::write) struct ChunkWriter {
    pub leaf: ColumnDescPtr,
    pub page: OpenPage,
    /// Readers take the categories from the dictionary, so all the pages use it.
    has_categories: bool,
    dictionary: Option<Dictionary>,
    is_compressed: bool,
    /// The pages of data so far, and how many of them use the dictionary or do not.
    encoded: EncodedPages,
    indexed_pages: i32,
    plain_pages: i32,
    uncompressed_size: usize,
    entries: usize,
    nulls: usize,
    /// The least and the greatest value of each plain page.
    extremes: PlainValues,
}

impl ChunkWriter {
    pub fn new(leaf: &ColumnDescPtr) -> Self {
        Self {
            leaf: leaf.clone(),
            page: OpenPage::new(leaf),
            has_categories: false,
            dictionary: None,
            is_compressed: true,
            encoded: EncodedPages::default(),
            indexed_pages: 0,
            plain_pages: 0,
            uncompressed_size: 0,
            entries: 0,
            nulls: 0,
            extremes: PlainValues::new(leaf),
        }
    }

    /// A writer whose dictionary starts with these `categories`. Nothing else in a file gives their
    /// order, or those that no row has.
    pub fn of_categories(leaf: &ColumnDescPtr, categories: &[ByteArray]) -> Self {
        let mut listed = PlainValues::new(leaf);
        listed.push_all(categories.iter().map(ByteArray::data));
        let mut dictionary = Dictionary::new(leaf);
        dictionary.indexes(&listed);
        Self { has_categories: true, dictionary: Some(dictionary), ..Self::new(leaf) }
    }

    /// The open page must hold whole rows.
    pub fn end_page_if_full(&mut self) -> Result<()> {
        if self.page.size() < PAGE_SIZE {
            return Ok(());
        }
        let next = self.page.next(&self.leaf);
        let full = std::mem::replace(&mut self.page, next);
        self.write_page(full)
    }

    fn write_page(&mut self, page: OpenPage) -> Result<()> {
        if self.entries == 0 && !self.has_categories {
            self.choose_storage(&page.values)?;
        }
        let num_values = page.entries().try_into()?;
        self.entries += page.entries();
        self.nulls += page.entries() - page.values.count();
        let takes_more = |dictionary: &&mut Dictionary| {
            self.has_categories || dictionary.values.bytes().len() <= LARGEST_DICTIONARY
        };
        let (encoding, body) = if let Some(dictionary) = self.dictionary.as_mut().filter(takes_more)
        {
            let indexes = dictionary.indexes(&page.values);
            let width = width_of(dictionary.values.count().saturating_sub(1));
            let mut body = page.levels(&self.leaf);
            body.push(width as u8);
            write_runs(&indexes, width, &mut body);
            self.indexed_pages += 1;
            (Encoding::RLE_DICTIONARY, body.into())
        } else {
            add_extremes(&page.values, &self.leaf, &mut self.extremes);
            self.plain_pages += 1;
            (Encoding::PLAIN, page.into_plain(&self.leaf))
        };
        let page = self.with_header(body, |buf| Page::DataPage {
            buf,
            num_values,
            encoding,
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: None,
        })?;
        self.encoded.0.push_back(page);
        Ok(())
    }

    /// The `values` of the first page decide for the whole chunk.
    fn choose_storage(&mut self, values: &PlainValues) -> Result<()> {
        if self.leaf.physical_type() == Type::BOOLEAN {
            return Ok(());
        }
        if has_repeats(values) {
            self.dictionary = Some(Dictionary::new(&self.leaf));
        } else {
            self.is_compressed = is_worth_compressing(values)?;
        }
        Ok(())
    }

    /// Compresses the `body` of a page, and has the `parquet` crate put a header before it.
    fn with_header(&mut self, body: Bytes, page_of: impl FnOnce(Bytes) -> Page) -> Result<Bytes> {
        const LONGEST_HEADER: usize = 40;
        let size = body.len();
        let body =
            if self.is_compressed { zstd::bulk::compress(&body, ZSTD_LEVEL)?.into() } else { body };
        let mut out = TrackedWrite::new(Vec::with_capacity(LONGEST_HEADER + body.len()));
        let page = CompressedPage::new(page_of(body), size);
        self.uncompressed_size +=
            SerializedPageWriter::new(&mut out).write_page(page)?.uncompressed_size;
        Ok(out.into_inner()?.into())
    }

    pub fn finish(mut self) -> Result<Chunk> {
        if self.page.entries() > 0 {
            let last = std::mem::replace(&mut self.page, OpenPage::new(&self.leaf));
            self.write_page(last)?;
        }
        let mut data_start = 0;
        if let Some(Dictionary { values, .. }) = self.dictionary.take() {
            add_extremes(&values, &self.leaf, &mut self.extremes);
            let num_values = values.count().try_into()?;
            let page =
                self.with_header(values.into_bytes_after(&[]), |buf| Page::DictionaryPage {
                    buf,
                    num_values,
                    encoding: Encoding::PLAIN,
                    is_sorted: false,
                })?;
            data_start = page.len();
            self.encoded.0.push_front(page);
        }
        Ok(Chunk { metadata: self.metadata(data_start)?, pages: self.encoded })
    }

    /// Any bytes before `data_start` are the dictionary.
    fn metadata(&self, data_start: usize) -> Result<ColumnChunkMetaData> {
        let has_dictionary = data_start > 0;
        let pages = [
            (PageType::DICTIONARY_PAGE, Encoding::PLAIN, has_dictionary.into()),
            (PageType::DATA_PAGE, Encoding::RLE_DICTIONARY, self.indexed_pages),
            (PageType::DATA_PAGE, Encoding::PLAIN, self.plain_pages),
        ];
        let pages: Vec<_> = (pages.into_iter().filter(|&(.., count)| count > 0))
            .map(|(page_type, encoding, count)| PageEncodingStats { page_type, encoding, count })
            .collect();
        let encodings = pages.iter().map(|pages| &pages.encoding).chain([&Encoding::RLE]);
        let compression = if self.is_compressed {
            Compression::ZSTD(ZstdLevel::default())
        } else {
            Compression::UNCOMPRESSED
        };
        let mut metadata = ColumnChunkMetaData::builder(self.leaf.clone())
            .set_compression(compression)
            .set_encodings_mask(EncodingMask::new_from_encodings(encodings))
            .set_page_encoding_stats(pages)
            .set_total_compressed_size(self.encoded.len().try_into()?)
            .set_total_uncompressed_size(self.uncompressed_size.try_into()?)
            .set_num_values(self.entries.try_into()?)
            .set_data_page_offset(data_start.try_into()?)
            .set_dictionary_page_offset(if has_dictionary { Some(0) } else { None });
        if has_statistics(&self.leaf) {
            let extremes = extremes(&self.extremes, &self.leaf);
            // There may be categories that no row has.
            let are_exact = !self.has_categories;
            let known = statistics(&self.leaf, extremes, are_exact, Some(self.nulls as u64));
            metadata = metadata.set_statistics(known);
        }
        metadata.build()
    }
}

/// Readers skip no rows by the items of lists, such as tiles.
fn has_statistics(leaf: &ColumnDescriptor) -> bool {
    leaf.max_rep_level() == 0
}

fn add_extremes(values: &PlainValues, leaf: &ColumnDescriptor, so_far: &mut PlainValues) {
    if has_statistics(leaf) {
        so_far.push_all(extremes(values, leaf).iter().flatten().map(Vec::as_slice));
    }
}
