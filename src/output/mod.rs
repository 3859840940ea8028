//! Outputs. A [`Table`] lists some columns, and an [`Encoder`] writes them in one format. Threads
//! encode batches side by side, and one [`FileWriter`] joins them in order.

mod carried;
mod compress;
mod delimited;
mod jsonl;
mod rejects;
mod results;
mod table;

use std::io::Write;

pub(crate) use carried::CarriedColumns;
pub(crate) use compress::{EncodedText, TextWriter};
pub(crate) use rejects::encode_rejects;
pub(crate) use results::{ResultColumns, Scored};
pub(crate) use table::{Cell, Columns, Kind, Table};

use crate::batch::Batch;
use crate::error::Error;
use crate::format::{Compression, Format, HAS_PARQUET, NO_PARQUET};
use crate::parquet::{self, CopiedTypes, ParquetTypes};

pub(crate) type Out<'a> = Box<dyn Write + Send + 'a>;

/// One format's way to write a table.
pub(crate) trait Encoder<T: Table>: Send + Sync {
    /// Fills `encoded`, which is empty, with these rows.
    fn encode(&self, rows: T::Rows<'_>, encoded: &mut Encoded) -> Result<(), EncodeError>;

    /// The text that a file starts with.
    fn header(&self) -> EncodedText {
        EncodedText::default()
    }

    /// What joins the encoded rows into a file. Any format of text can leave this as it is.
    fn writer<'a>(&self, out: Out<'a>, compression: Compression) -> Box<dyn FileWriter + 'a> {
        Box::new(TextWriter::new(out, compression, self.header().bytes))
    }

    /// If the format takes Parquet columns as they are, the types that it copies without decoding.
    fn copied_types(&self) -> Option<CopiedTypes> {
        None
    }
}

pub(crate) enum EncodeError {
    /// A cell is [`Cell::Pending`], so the rows must be encoded again when their position is known.
    NeedsPosition,
    Failed(Error),
}

pub(crate) trait FileWriter: Send {
    /// Writes sealed rows, and leaves `encoded` empty.
    fn write(&mut self, encoded: &mut Encoded) -> Result<(), Error>;

    /// Delivers what has been written, if the format can be read before it is finished.
    fn flush(&mut self) -> Result<(), Error>;

    fn finish(&mut self) -> Result<(), Error>;

    /// Whether it is finished in a way that no further rows can follow.
    fn is_closed(&self) -> bool {
        false
    }
}

/// One batch of rows, ready for the writer.
#[derive(Default)]
pub(crate) struct Encoded {
    pub text: EncodedText,
    pub columns: Option<parquet::ArrowRows>,
    /// The size up to the end of each row. Text notes it only if the table asks for that.
    pub row_ends: Vec<usize>,
}

impl Encoded {
    pub fn clear(&mut self) {
        self.text.clear();
        self.row_ends.clear();
        self.columns = None;
    }

    pub fn weight(&self) -> usize {
        let columns = self.columns.as_ref().map_or(0, parquet::ArrowRows::weight);
        self.text.weight() + columns + self.row_ends.capacity() * size_of::<usize>()
    }

    /// Keeps only the first `count` rows, whose ends must have been noted.
    pub fn truncate(&mut self, count: usize) {
        self.row_ends.truncate(count);
        self.text.bytes.truncate(self.row_ends.last().copied().unwrap_or(0));
    }
}

/// How a table is written down.
#[derive(Clone, Copy, Default)]
pub(crate) struct FileOptions {
    pub format: Format,
    pub compression: Compression,
    /// Text that a spreadsheet would run as a formula is left as it is.
    pub is_verbatim: bool,
    /// Scores have a type that holds any, and fields of JSON keep their types.
    pub has_decimal_scores: bool,
    pub is_typed: bool,
}

/// What the inputs show about their fields, which are in the order of the table's kept columns.
#[derive(Default)]
pub(crate) struct InputTypes {
    /// Each Parquet input with its name, in order.
    pub parquet: Vec<(String, ParquetTypes)>,
    /// Some input is text.
    pub has_text: bool,
    /// Some input has an id in its path, which is text.
    pub has_label_ids: bool,
    /// The first records of the run, if they are text, and whether they have each kept field.
    pub first_text: Option<(Batch, Vec<bool>)>,
    /// There is only one input, and whether some of its rows may be left out.
    pub is_single: bool,
    pub loses_rows: bool,
    /// The normalised name of the tiles.
    pub tiles_name: String,
    /// Every field is kept.
    pub keeps_all: bool,
}

impl FileOptions {
    pub fn check(&self) -> Result<(), Error> {
        let refusal = match self.format {
            Format::Parquet if self.compression != Compression::None => {
                "Parquet is compressed inside, so drop the .gz or .zst ending"
            }
            Format::Parquet if !HAS_PARQUET => NO_PARQUET,
            Format::Judge => "a judge's files are written by `generate --tests`, not by --to",
            _ => return Ok(()),
        };
        Err(Error::Usage(refusal.into()))
    }

    pub fn encoder<T: Table>(
        &self,
        table: T,
        inputs: &InputTypes,
    ) -> Result<Box<dyn Encoder<T>>, Error> {
        self.check()?;
        Ok(match self.format {
            Format::Csv | Format::Judge => {
                Box::new(delimited::Delimited::new(table, b',', self.is_verbatim))
            }
            Format::Tsv => Box::new(delimited::Delimited::new(table, b'\t', self.is_verbatim)),
            Format::Jsonl => Box::new(jsonl::Jsonl::new(table)),
            Format::Parquet => parquet::encoder(table, self, inputs)?,
        })
    }
}
