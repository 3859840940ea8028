//! The `parquet` crate's writer of a file, with a footer that older readers open.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::column::writer::ColumnCloseResult;
use parquet::errors::{ParquetError, Result};
use parquet::file::FOOTER_SIZE;
use parquet::file::metadata::{ColumnChunkMetaData, FooterTail, KeyValue, ParquetMetaDataWriter};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};

use super::bounds::drop_unsound_bounds;
use super::column::root_of;
use super::file_types::FileTypes;
use crate::output::Out;

const WRITER: &str = concat!(env!("CARGO_PKG_NAME"), " version ", env!("CARGO_PKG_VERSION"));
/// The crate copies a chunk in small pieces, which are gathered up to this size.
const BUFFER_SIZE: usize = 256 << 10;

pub(super) type GroupOut<'g, 'a> = SerializedRowGroupWriter<'g, Buffered<'a>>;

pub(super) struct FileOut<'a>(SerializedFileWriter<Buffered<'a>>);

/// Unlike a `BufWriter`, it can hold back a footer, and writes nothing when it is dropped.
pub(super) struct Buffered<'a> {
    out: Out<'a>,
    bytes: Vec<u8>,
    most_held: usize,
}

impl<'a> FileOut<'a> {
    pub fn new(out: Out<'a>, types: &FileTypes, key_values: Vec<KeyValue>) -> Result<Self> {
        let root = root_of(types.columns.iter().map(|column| column.stored.clone()).collect())?;
        let key_values = Some(key_values).filter(|pairs| !pairs.is_empty());
        let properties = WriterProperties::builder()
            .set_offset_index_disabled(true)
            .set_created_by(WRITER.into())
            .set_key_value_metadata(key_values);
        let out = Buffered { out, bytes: Vec::new(), most_held: BUFFER_SIZE };
        SerializedFileWriter::new(out, root, Arc::new(properties.build())).map(Self)
    }

    pub fn next_row_group(&mut self) -> Result<GroupOut<'_, 'a>> {
        self.0.next_row_group()
    }

    pub fn finish(mut self) -> Result<()> {
        self.0.inner_mut().most_held = usize::MAX;
        let mut metadata = self.0.finish()?.into_builder();
        let mut groups = metadata.take_row_groups();
        drop_unsound_bounds(&mut groups)?;
        let metadata = metadata.set_row_groups(groups).build();

        // Only now are all the row groups known, so the crate's footer gives way to another.
        let Buffered { out, bytes, .. } = self.0.inner_mut();
        bytes.truncate(footer_start(bytes).ok_or_else(unknown_footer)?);
        ParquetMetaDataWriter::new(&mut *bytes, &metadata).finish()?;
        let leaves = metadata.file_metadata().schema_descr().num_columns();
        state_first_order(bytes, leaves).ok_or_else(unknown_footer)?;
        out.write_all(bytes)?;
        Ok(out.flush()?)
    }
}

/// What a row group is told of a `chunk` of this many `rows` when that is appended.
pub(super) fn chunk_to_append(chunk: ColumnChunkMetaData, rows: usize) -> ColumnCloseResult {
    ColumnCloseResult {
        bytes_written: chunk.compressed_size().unsigned_abs(),
        rows_written: rows as u64,
        metadata: chunk,
        bloom_filter: None,
        column_index: None,
        offset_index: None,
    }
}

impl Write for Buffered<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.bytes.len() + bytes.len() > self.most_held {
            self.out.write_all(&self.bytes)?;
            self.bytes.clear();
        }
        if bytes.len() > self.most_held { self.out.write(bytes) } else { self.bytes.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn unknown_footer() -> ParquetError {
    ParquetError::General("this release of the `parquet` crate writes an unknown footer".into())
}

/// Where the footer starts in the last `bytes` of a file.
fn footer_start(bytes: &[u8]) -> Option<usize> {
    let tail = FooterTail::try_new(bytes.last_chunk()?).ok()?;
    bytes.len().checked_sub(FOOTER_SIZE + tail.metadata_length())
}

/// The `parquet` crate gives floats and INT96 newer orders, with no option, and Polars 1.x refuses
/// a file that has them. The orders are the footer's last field, in three bytes for each leaf.
/// `None` means that the last `bytes` of the file are not as expected.
fn state_first_order(bytes: &mut [u8], leaves: usize) -> Option<()> {
    /// Thrift's spelling of `TYPE_DEFINED_ORDER`.
    const FIRST_ORDER: [u8; 3] = [0x1C, 0, 0];
    // One byte ends the footer.
    let end = bytes.len().checked_sub(1 + FOOTER_SIZE)?;
    let start = end.checked_sub(leaves * FIRST_ORDER.len())?;
    for order in bytes[start..end].as_chunks_mut().0 {
        if !matches!(order, [header, 0, 0] if *header & 0x0F == 0x0C) {
            return None;
        }
        *order = FIRST_ORDER;
    }
    Some(())
}

#[test]
fn an_unknown_footer_is_an_error() {
    assert_eq!(state_first_order(&mut [7; 30], 2), None);
    assert_eq!(state_first_order(&mut [0; 12], 2), None);
    assert_eq!(footer_start(b"\xFF\0\0\0PAR1"), None);
}
