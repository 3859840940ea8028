//! The `parquet` crate's writer of a file, with a footer that older readers open.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::errors::Result;
use parquet::file::metadata::KeyValue;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};

use super::chunk::properties;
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
        let properties =
            properties(&[]).set_created_by(WRITER.into()).set_key_value_metadata(key_values);
        let out = Buffered { out, bytes: Vec::new(), most_held: BUFFER_SIZE };
        SerializedFileWriter::new(out, root, Arc::new(properties.build())).map(Self)
    }

    pub fn next_row_group(&mut self) -> Result<GroupOut<'_, 'a>> {
        self.0.next_row_group()
    }

    pub fn finish(mut self) -> Result<()> {
        let leaves = self.0.schema_descr().num_columns();
        self.0.inner_mut().most_held = usize::MAX;
        let Buffered { mut out, mut bytes, .. } = self.0.into_inner()?;
        state_first_order(&mut bytes, leaves);
        out.write_all(&bytes)?;
        Ok(out.flush()?)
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

/// The `parquet` crate gives floats and INT96 newer orders, with no option, and Polars 1.x refuses
/// a file that has them. The orders are the footer's last field, in three bytes for each leaf.
fn state_first_order(footer: &mut [u8], leaves: usize) {
    /// Thrift's spelling of `TYPE_DEFINED_ORDER`.
    const FIRST_ORDER: [u8; 3] = [0x1C, 0, 0];
    /// The byte that ends the footer, its length, and the magic.
    const TAIL: usize = 1 + size_of::<u32>() + b"PAR1".len();
    let end = footer.len() - TAIL;
    for order in footer[end - leaves * FIRST_ORDER.len()..end].as_chunks_mut().0 {
        let is_an_order = matches!(order, [header, 0, 0] if *header & 0x0F == 0x0C);
        assert!(is_an_order, "the `parquet` crate has changed its footer");
        *order = FIRST_ORDER;
    }
}
