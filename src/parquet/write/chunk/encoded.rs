//! A finished chunk, in the form in which the `parquet` crate appends it to a row group.

use std::collections::VecDeque;
use std::io::{self, Read};

use bytes::{Buf, Bytes};
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{ChunkReader, Length};

/// The pages of one leaf in one row group. The offsets in the `metadata` count from their start.
pub(in crate::parquet::write) struct Chunk {
    pub pages: EncodedPages,
    pub metadata: ColumnChunkMetaData,
}

/// Each page with its header. One block for them all would be copied as it grew, and would leave
/// the allocator with much unused memory.
#[derive(Clone, Default)]
pub(in crate::parquet::write) struct EncodedPages(pub(super) VecDeque<Bytes>);

impl Read for EncodedPages {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.pop_front_if(|page| page.is_empty());
        self.0.front_mut().map_or(Ok(0), |page| page.reader().read(buffer))
    }
}

impl Length for EncodedPages {
    fn len(&self) -> u64 {
        self.0.iter().map(|page| page.len() as u64).sum()
    }
}

impl ChunkReader for EncodedPages {
    type T = Self;

    fn get_read(&self, start: u64) -> Result<Self> {
        let mut rest = self.clone();
        io::copy(&mut rest.by_ref().take(start), &mut io::sink())?;
        Ok(rest)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        let mut bytes = vec![0; length];
        self.get_read(start)?.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
