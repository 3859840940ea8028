//! Appends chunks to a file, and ends it with a footer.

use std::io::{self, BufWriter, Read, Write};

use parquet::errors::Result;
use parquet::file::metadata::{
    ColumnChunkMetaData, FileMetaData, KeyValue, ParquetMetaData, ParquetMetaDataWriter,
    RowGroupMetaData,
};
use parquet::schema::types::SchemaDescPtr;

use super::chunk::Chunk;
use crate::output::Out;

const MAGIC: &[u8] = b"PAR1";
const WRITER: &str = concat!(env!("CARGO_PKG_NAME"), " version ", env!("CARGO_PKG_VERSION"));

pub(in crate::parquet::write) struct FileOut<'a> {
    out: BufWriter<Out<'a>>,
    /// The bytes written so far. There are none until there is something to follow the magic.
    length: i64,
    schema: SchemaDescPtr,
    groups: Vec<RowGroupMetaData>,
    /// Those of the row group that is being written.
    chunks: Vec<ColumnChunkMetaData>,
}

impl<'a> FileOut<'a> {
    pub fn new(out: Out<'a>, schema: SchemaDescPtr) -> Self {
        let out = BufWriter::with_capacity(64 << 10, out);
        Self { out, length: 0, schema, groups: Vec::new(), chunks: Vec::new() }
    }

    pub fn append(&mut self, chunk: Chunk) -> Result<()> {
        self.start_chunk(chunk.metadata)?;
        Ok(chunk.pages.iter().try_for_each(|page| self.out.write_all(&page.bytes))?)
    }

    /// Appends a chunk whose `bytes` another file has. Its offsets must count from the first.
    pub fn append_stored(&mut self, metadata: ColumnChunkMetaData, bytes: impl Read) -> Result<()> {
        let length = metadata.compressed_size().unsigned_abs();
        self.start_chunk(metadata)?;
        if io::copy(&mut bytes.take(length), &mut self.out)? < length {
            return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
        }
        Ok(())
    }

    pub fn end_group(&mut self, rows: usize) -> Result<()> {
        let chunks = std::mem::take(&mut self.chunks);
        let start = chunks.first().map_or(0, |first| first.byte_range().0);
        let group = RowGroupMetaData::builder(self.schema.clone())
            .set_num_rows(rows as i64)
            .set_file_offset(start as i64)
            .set_total_byte_size(chunks.iter().map(ColumnChunkMetaData::uncompressed_size).sum())
            .set_column_metadata(chunks);
        self.groups.push(group.build()?);
        Ok(())
    }

    pub fn finish(mut self, key_values: Vec<KeyValue>) -> Result<()> {
        self.start()?;
        let leaves = self.schema.num_columns();
        let rows = self.groups.iter().map(RowGroupMetaData::num_rows).sum();
        let key_values = Some(key_values).filter(|pairs| !pairs.is_empty());
        let file = FileMetaData::new(1, rows, Some(WRITER.into()), key_values, self.schema, None);
        let mut footer = Vec::new();
        ParquetMetaDataWriter::new(&mut footer, &ParquetMetaData::new(file, self.groups))
            .finish()?;
        state_first_order(&mut footer, leaves);
        self.out.write_all(&footer)?;
        Ok(self.out.flush()?)
    }

    fn start(&mut self) -> io::Result<()> {
        if self.length == 0 {
            self.out.write_all(MAGIC)?;
            self.length = MAGIC.len() as i64;
        }
        Ok(())
    }

    fn start_chunk(&mut self, metadata: ColumnChunkMetaData) -> Result<()> {
        self.start()?;
        let start = self.length;
        self.length += metadata.compressed_size();
        let data = start + metadata.data_page_offset();
        let dictionary = metadata.dictionary_page_offset().map(|offset| start + offset);
        let moved = metadata
            .into_builder()
            .set_data_page_offset(data)
            .set_dictionary_page_offset(dictionary);
        self.chunks.push(moved.build()?);
        Ok(())
    }
}

/// The `parquet` crate gives floats and INT96 newer orders, with no option, and Polars 1.x refuses a
/// file that has them. The orders are the footer's last field, in three bytes for each leaf.
fn state_first_order(footer: &mut [u8], leaves: usize) {
    /// Thrift's spelling of `TYPE_DEFINED_ORDER`.
    const FIRST_ORDER: [u8; 3] = [0x1C, 0, 0];
    /// The byte that ends the footer, its length, and the magic.
    const TAIL: usize = 1 + size_of::<u32>() + MAGIC.len();
    let end = footer.len() - TAIL;
    for order in footer[end - leaves * FIRST_ORDER.len()..end].as_chunks_mut().0 {
        let is_an_order = matches!(order, [header, 0, 0] if *header & 0x0F == 0x0C);
        assert!(is_an_order, "the `parquet` crate has changed its footer");
        *order = FIRST_ORDER;
    }
}
