//! Encodes and compresses one page.

use bytes::Bytes;
use parquet::basic::{Encoding, Type};
use parquet::column::page::{CompressedPage, Page as Contents, PageWriter};
use parquet::errors::Result;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use zstd::bulk::Compressor;
use zstd::zstd_safe::CParameter;

use super::bounds::bounds;
use super::dictionary::{Dictionary, Distinct, Indexed};
use super::leaf::{Leaf, Plain};
use super::runs::{self, width_of};

/// At the first level zstd saves a few percent of random numbers, and takes longer than all the
/// other work together. So a page whose sample shrinks by less than a fourteenth is only wrapped.
const LEVEL: i32 = 1;
const WRAPPING_LEVEL: i32 = -1000;
const SAMPLE: usize = 16 << 10;
const LEAST_SAVED: usize = SAMPLE / 14;

/// A page as the file holds it.
#[derive(Clone)]
pub(in crate::parquet::write) struct Page {
    pub(super) bytes: Bytes,
    pub(super) size_before_compression: usize,
}

pub(in crate::parquet::write) struct DataPage {
    pub(super) page: Page,
    pub(super) slots: usize,
    pub(super) values: usize,
    pub(super) bounds: Plain,
}

/// It keeps its buffers from page to page.
#[derive(Default)]
pub(in crate::parquet::write) struct PageMaker {
    compressor: Compressor<'static>,
    body: Vec<u8>,
}

impl PageMaker {
    /// The next page of the chunk that has this `dictionary`.
    pub fn next_page(&mut self, leaf: &Leaf, dictionary: &mut Dictionary) -> Result<DataPage> {
        let distinct = if dictionary.is_closed() { None } else { Distinct::of(leaf) };
        self.data_page(leaf, dictionary.add(distinct))
    }

    pub(super) fn data_page(&mut self, leaf: &Leaf, indexed: Option<Indexed>) -> Result<DataPage> {
        let column = &leaf.column;
        self.body.clear();
        self.push_levels(&leaf.repetitions, column.max_rep_level());
        self.push_levels(&leaf.definitions, column.max_def_level());
        let mut encoding = Encoding::PLAIN;
        let bounds =
            bounds(indexed.as_ref().map_or(&leaf.values, |page| &page.distinct.values), column);
        if let Some(Indexed { distinct: Distinct { mut places, .. }, indices, width }) = indexed {
            encoding = Encoding::RLE_DICTIONARY;
            places.iter_mut().for_each(|place| *place = indices[*place as usize]);
            self.body.push(width as u8);
            runs::encode(&places, width, &mut self.body);
        } else if column.physical_type() == Type::BOOLEAN {
            runs::pack(&leaf.values.bytes, 1, &mut self.body);
        } else {
            self.body.extend_from_slice(&leaf.values.bytes);
        }
        let num_values = leaf.slots().try_into()?;
        let page = self.page(|buf| Contents::DataPage {
            buf,
            num_values,
            encoding,
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: None,
        })?;
        Ok(DataPage { page, slots: leaf.slots(), values: leaf.values.count, bounds })
    }

    pub(super) fn dictionary_page(&mut self, values: &Plain) -> Result<Page> {
        self.body.clone_from(&values.bytes);
        let num_values = values.count.try_into()?;
        self.page(|buf| Contents::DictionaryPage {
            buf,
            num_values,
            encoding: Encoding::PLAIN,
            is_sorted: false,
        })
    }

    /// Levels follow their length.
    fn push_levels(&mut self, levels: &[i16], highest: i16) {
        if highest > 0 {
            let start = self.body.len() + size_of::<u32>();
            self.body.resize(start, 0);
            runs::encode(levels, width_of(highest as usize), &mut self.body);
            let length = (self.body.len() - start) as u32;
            self.body[start - size_of::<u32>()..start].copy_from_slice(&length.to_le_bytes());
        }
    }

    /// Compresses the body, and puts its header before it.
    fn page(&mut self, contents: impl FnOnce(Bytes) -> Contents) -> Result<Page> {
        /// More than any header takes.
        const HEADER_SIZE: usize = 64;
        self.compressor.set_parameter(CParameter::CompressionLevel(LEVEL))?;
        if self.is_hardly_compressible()? {
            self.compressor.set_parameter(CParameter::CompressionLevel(WRAPPING_LEVEL))?;
        }
        let compressed = self.compressor.compress(&self.body)?;
        let mut bytes = TrackedWrite::new(Vec::with_capacity(HEADER_SIZE + compressed.len()));
        let page = CompressedPage::new(contents(compressed.into()), self.body.len());
        let written = SerializedPageWriter::new(&mut bytes).write_page(page)?;
        Ok(Page {
            bytes: bytes.into_inner()?.into(),
            size_before_compression: written.uncompressed_size,
        })
    }

    /// The sample has pieces from all over the page.
    fn is_hardly_compressible(&mut self) -> Result<bool> {
        const PIECES: usize = 8;
        if self.body.len() < 4 * SAMPLE {
            return Ok(false);
        }
        let parts = self.body.chunks_exact(self.body.len() / PIECES);
        let pieces: Vec<_> = parts.map(|part| &part[part.len() - SAMPLE / PIECES..]).collect();
        Ok(self.compressor.compress(&pieces.concat())?.len() > SAMPLE - LEAST_SAVED)
    }
}
