//! The pages of one leaf in one row group.

use parquet::basic::{Compression, Encoding, ZstdLevel};
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::schema::types::ColumnDescPtr;

use super::bounds::{bounds, statistics};
use super::dictionary::Dictionary;
use super::leaf::Leaf;
use super::page::{DataPage, Page, PageMaker};

pub(in crate::parquet::write) struct Chunk {
    /// Its offsets count from the first page.
    pub(super) metadata: ColumnChunkMetaData,
    pub(super) pages: Vec<Page>,
}

impl Chunk {
    pub fn new<'p>(
        column: &ColumnDescPtr,
        dictionary: &Dictionary,
        data_pages: impl Iterator<Item = &'p DataPage>,
        maker: &mut PageMaker,
    ) -> Result<Self> {
        let mut pages = Vec::new();
        let mut encodings = vec![Encoding::PLAIN, Encoding::RLE];
        let mut metadata = ColumnChunkMetaData::builder(column.clone());
        if dictionary.values.count > 0 {
            let page = maker.dictionary_page(&dictionary.values)?;
            encodings.push(Encoding::RLE_DICTIONARY);
            metadata = metadata
                .set_dictionary_page_offset(Some(0))
                .set_data_page_offset(page.bytes.len() as i64);
            pages.push(page);
        }
        let mut slots = 0;
        let mut values = 0;
        let mut bounds_of_pages = Leaf::new(column).values;
        for data in data_pages {
            slots += data.slots;
            values += data.values;
            data.bounds.iter().for_each(|bound| bounds_of_pages.push(bound));
            pages.push(data.page.clone());
        }
        let nulls = Some((slots - values) as u64);
        let sum = |size: fn(&Page) -> usize| pages.iter().map(size).sum::<usize>() as i64;
        let metadata = metadata
            .set_compression(Compression::ZSTD(ZstdLevel::default()))
            .set_encodings(encodings)
            .set_total_compressed_size(sum(|page| page.bytes.len()))
            .set_total_uncompressed_size(sum(|page| page.size_before_compression))
            .set_num_values(slots as i64)
            .set_statistics(statistics(&bounds(&bounds_of_pages, column), nulls, column))
            .build()?;
        Ok(Self { metadata, pages })
    }
}
