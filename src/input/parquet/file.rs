//! A stored file as Arrow's reader wants it. Each read has its own offset, so threads can share it.

use std::io::{BufReader, Read};

use bytes::Bytes;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, Length};

use crate::error::{Error, Remark};
use crate::source::StoredFile;

#[derive(Clone)]
pub(super) struct ParquetFile(pub StoredFile);

impl ParquetFile {
    /// Why reading failed: the system's reason if it has one, and otherwise the reader's.
    pub fn error(&self, name: &str, reason: &str) -> Error {
        match self.0.from(self.0.length.saturating_sub(1)).read_exact(&mut [0]) {
            Err(cause) => Error::Read { file: name.to_owned(), cause },
            Ok(()) => {
                let message = format!(
                    "the Parquet file is truncated or damaged, or uses what bounce cannot read ({reason})"
                );
                Error::Input(Remark::new(name, None, message))
            }
        }
    }
}

impl Length for ParquetFile {
    fn len(&self) -> u64 {
        self.0.length.saturating_sub(self.0.at)
    }
}

impl ChunkReader for ParquetFile {
    type T = BufReader<StoredFile>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        Ok(BufReader::new(self.0.from(self.0.at + start.min(self.len()))))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        if start.saturating_add(length as u64) > self.len() {
            return Err(ParquetError::EOF("a part reaches past the end of the file".into()));
        }
        let mut bytes = vec![0; length];
        self.0.from(self.0.at + start).read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
