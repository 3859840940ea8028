//! Joins rows into one file. Where pages and row groups end depends only on the rows, and not on
//! the pieces that they came in, so the bytes are always the same.

use std::io::{self, Write};

use arrow_array::RecordBatch;
use arrow_select::concat::concat_batches;
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, ZstdLevel};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;

use super::columns::ArrowRows;

/// The bytes of rows that are encoded at once, and how many such chunks make a row group.
const CHUNK_SIZE: usize = 1 << 20;
const CHUNKS_PER_GROUP: usize = 32;

type Out<'a> = Box<dyn Write + Send + 'a>;

pub(in crate::output) struct ParquetWriter<'a> {
    /// Until the first rows show the columns.
    out: Option<Out<'a>>,
    writer: Option<ArrowWriter<Out<'a>>>,
    chunk: Vec<RecordBatch>,
    chunk_size: usize,
    chunks_written: usize,
}

impl<'a> ParquetWriter<'a> {
    pub fn new(out: impl Write + Send + 'a) -> Self {
        Self {
            out: Some(Box::new(out)),
            writer: None,
            chunk: Vec::new(),
            chunk_size: 0,
            chunks_written: 0,
        }
    }

    pub fn write(&mut self, ArrowRows { columns, sizes }: ArrowRows) -> io::Result<()> {
        if let Some(out) = self.out.take() {
            let properties = WriterProperties::builder()
                .set_compression(Compression::ZSTD(ZstdLevel::default()));
            self.writer = Some(
                ArrowWriter::try_new(out, columns.schema(), Some(properties.build()))
                    .map_err(cause)?,
            );
        }
        let mut first = 0;
        for (size, end) in sizes.iter().zip(1..) {
            self.chunk_size += size;
            if self.chunk_size >= CHUNK_SIZE || end == sizes.len() {
                self.chunk.push(columns.slice(first, end - first));
                first = end;
            }
            if self.chunk_size >= CHUNK_SIZE {
                self.write_chunk().map_err(cause)?;
            }
        }
        Ok(())
    }

    pub fn finish(&mut self) -> io::Result<()> {
        self.write_chunk().map_err(cause)?;
        let Some(writer) = self.writer.take() else { return Ok(()) };
        writer.into_inner().map_err(cause)?.flush()
    }

    fn write_chunk(&mut self) -> Result<(), ParquetError> {
        let (Some(writer), Some(first)) = (&mut self.writer, self.chunk.first()) else {
            return Ok(());
        };
        writer.write(&concat_batches(first.schema_ref(), &self.chunk)?)?;
        self.chunk.clear();
        // One long row can fill many chunks.
        self.chunks_written += std::mem::take(&mut self.chunk_size) / CHUNK_SIZE;
        if self.chunks_written >= CHUNKS_PER_GROUP {
            self.chunks_written = 0;
            writer.flush()?;
        }
        Ok(())
    }
}

/// The system's own error, if there is one, so that a closed pipe is seen as such.
fn cause(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(inner) => {
            inner.downcast().map_or_else(io::Error::other, |cause| *cause)
        }
        error => io::Error::other(error),
    }
}
