//! Turns any table into a file. Threads encode packets side by side, and one writer joins them.

use std::io::Write;

use super::compress::{Compression, EncodedText, PacketWriter};
#[cfg(feature = "parquet")]
use super::parquet::{self, ParquetWriter};
use super::rows::{Guard, RowWriter};
use super::table::{ScoreType, Table};
use crate::error::Error;
use crate::format::Format;
use crate::record::NumberedBatch;

/// How a table is written down.
#[derive(Clone, Copy)]
pub(crate) struct FileKind {
    pub format: Format,
    pub compression: Compression,
    pub guard: Guard,
    #[cfg_attr(not(feature = "parquet"), expect(dead_code))]
    pub scores: ScoreType,
}

pub(crate) enum Encoder {
    Text(RowWriter, Compression),
    #[cfg(feature = "parquet")]
    Parquet(ScoreType),
}

/// One piece's rows, ready for the writer.
#[derive(Default)]
pub(crate) struct Encoded {
    pub text: EncodedText,
    #[cfg(feature = "parquet")]
    columns: Option<Result<parquet::ArrowRows, Error>>,
}

impl Encoded {
    pub fn weight(&self) -> usize {
        #[cfg(feature = "parquet")]
        if let Some(Ok(rows)) = &self.columns {
            return rows.columns.get_array_memory_size();
        }
        self.text.weight()
    }

    /// Keeps only the rows that end at these sizes.
    pub fn truncate(&mut self, row_ends: &[usize]) {
        self.text.bytes.truncate(row_ends.last().copied().unwrap_or(0));
        #[cfg(feature = "parquet")]
        if let Some(Ok(rows)) = &mut self.columns {
            rows.sizes.truncate(row_ends.len());
        }
    }
}

impl Encoder {
    pub fn new<Row>(table: &impl Table<Row>, kind: FileKind) -> Result<Self, Error> {
        match kind.format {
            Format::Parquet if kind.compression != Compression::None => Err(Error::Usage(
                "Parquet is compressed inside, so drop the .gz or .zst ending".into(),
            )),
            #[cfg(feature = "parquet")]
            Format::Parquet => Ok(Self::Parquet(kind.scores)),
            #[cfg(not(feature = "parquet"))]
            Format::Parquet => Err(Error::Usage(crate::format::NO_PARQUET.into())),
            format => Ok(Self::Text(RowWriter::new(format, table, kind.guard), kind.compression)),
        }
    }

    /// Fills `encoded`, and tells `after_row` its size after each row. `source` is the batch that
    /// the rows come from, if they come from one.
    #[inline]
    pub fn encode<Row>(
        &self,
        table: &impl Table<Row>,
        rows: impl Iterator<Item = Row>,
        #[cfg_attr(not(feature = "parquet"), expect(unused_variables))] source: Option<
            NumberedBatch,
        >,
        encoded: &mut Encoded,
        mut after_row: impl FnMut(usize),
    ) {
        match self {
            Self::Text(writer, _) => {
                for row in rows {
                    encoded.text.guarded += writer.write(table, &row, &mut encoded.text.bytes);
                    after_row(encoded.text.bytes.len());
                }
            }
            #[cfg(feature = "parquet")]
            Self::Parquet(scores) => {
                let mut end = 0;
                for size in encoded
                    .columns
                    .insert(parquet::build(table, rows, source, *scores))
                    .iter()
                    .flat_map(|rows| &rows.sizes)
                {
                    end += size;
                    after_row(end);
                }
            }
        }
    }

    pub fn seal(&self, encoded: &mut Encoded) {
        match self {
            Self::Text(_, compression) => encoded.text.seal(*compression),
            #[cfg(feature = "parquet")]
            Self::Parquet(_) => {}
        }
    }

    /// What a file of this table starts with.
    pub fn header<Row>(&self, table: &impl Table<Row>) -> Encoded {
        let mut header = Encoded::default();
        match self {
            Self::Text(writer, _) => writer.write_header(table, &mut header.text),
            #[cfg(feature = "parquet")]
            Self::Parquet(_) => self.encode(table, std::iter::empty(), None, &mut header, |_| {}),
        }
        header
    }

    pub fn writer<'a>(&self, out: impl Write + Send + 'a) -> FileWriter<'a> {
        FileWriter(match self {
            Self::Text(_, compression) => Writer::Text(PacketWriter::new(out, *compression)),
            #[cfg(feature = "parquet")]
            Self::Parquet(_) => Writer::Parquet(Box::new(ParquetWriter::new(out))),
        })
    }
}

pub(crate) struct FileWriter<'a>(Writer<'a>);

enum Writer<'a> {
    Text(PacketWriter<'a>),
    #[cfg(feature = "parquet")]
    Parquet(Box<ParquetWriter<'a>>),
}

impl FileWriter<'_> {
    /// Writes sealed rows, and leaves `encoded` empty.
    pub fn write(&mut self, encoded: &mut Encoded) -> Result<(), Error> {
        match &mut self.0 {
            Writer::Text(writer) => writer.write(&mut encoded.text),
            #[cfg(feature = "parquet")]
            Writer::Parquet(writer) => {
                encoded.columns.take().transpose()?.map_or(Ok(()), |rows| writer.write(rows))
            }
        }
        .map_err(Error::Write)
    }

    /// A Parquet file can be read only once it is finished, so it has nothing to deliver early.
    pub fn flush(&mut self) -> Result<(), Error> {
        match &mut self.0 {
            Writer::Text(writer) => writer.flush().map_err(Error::Write),
            #[cfg(feature = "parquet")]
            Writer::Parquet(_) => Ok(()),
        }
    }

    pub fn finish(&mut self) -> Result<(), Error> {
        match &mut self.0 {
            Writer::Text(writer) => writer.finish(),
            #[cfg(feature = "parquet")]
            Writer::Parquet(writer) => writer.finish(),
        }
        .map_err(Error::Write)
    }
}
