//! Copies some rows of a column of categories.
//!
//! Their order, and those that no row uses, are stored only in the dictionary. The `parquet` crate
//! fills its dictionary in the order of the values that it is given. So it is first given one page
//! that lists the categories, which is then left out of the file.

use parquet::basic::PageType;
use parquet::column::page::{CompressedPage, PageWriteSpec, PageWriter};
use parquet::column::writer::ColumnWriterImpl;
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::statistics::Statistics;
use parquet::file::writer::SerializedPageWriter;
use parquet::schema::types::ColumnDescPtr;

use super::chunk::properties;

const FEWEST_ROWS_IN_A_PAGE: usize = 20_000;

/// Makes a chunk of the leaf `to`. `write_rows` gives the rows to the writer, and closes it.
pub(super) fn write_categories(
    categories: &[ByteArray],
    to: &ColumnDescPtr,
    pages: SerializedPageWriter<Vec<u8>>,
    write_rows: impl FnOnce(ColumnWriterImpl<ByteArrayType>) -> Result<ColumnChunkMetaData>,
) -> Result<ColumnChunkMetaData> {
    let page_rows = categories.len().max(FEWEST_ROWS_IN_A_PAGE);
    let listed: Vec<_> = categories.iter().cycle().take(page_rows).cloned().collect();
    let properties = properties(&[])
        .set_data_page_row_count_limit(page_rows)
        .set_data_page_size_limit(usize::MAX)
        .set_dictionary_page_size_limit(usize::MAX);
    let pages = Box::new(WithoutFirstPage { pages, is_due: !listed.is_empty() });
    let mut writer =
        ColumnWriterImpl::<ByteArrayType>::new(to.clone(), properties.build().into(), pages);
    writer.write_batch(&listed, Some(&vec![to.max_def_level(); listed.len()]), None)?;
    let chunk = write_rows(writer)?;
    let Some(Statistics::ByteArray(bounds)) = chunk.statistics().cloned() else { return Ok(chunk) };
    // The bounds may be those of categories that no row has.
    let loose = bounds.with_min_is_exact(false).with_max_is_exact(false);
    chunk.into_builder().set_statistics(Statistics::ByteArray(loose)).build()
}

struct WithoutFirstPage<'a> {
    pages: SerializedPageWriter<'a, Vec<u8>>,
    /// The first page of data has yet to come.
    is_due: bool,
}

impl PageWriter for WithoutFirstPage<'_> {
    fn write_page(&mut self, page: CompressedPage) -> Result<PageWriteSpec> {
        if page.page_type() == PageType::DATA_PAGE && std::mem::take(&mut self.is_due) {
            // The crate counts no values for a page of this type.
            return Ok(PageWriteSpec { page_type: PageType::INDEX_PAGE, ..PageWriteSpec::new() });
        }
        self.pages.write_page(page)
    }

    fn close(&mut self) -> Result<()> {
        self.pages.close()
    }
}
