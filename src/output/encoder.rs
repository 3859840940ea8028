//! What each output format implements.

use std::any::Any;
use std::sync::Arc;

use super::compress::{EncodedText, Out, TextWriter};
use super::settings::OutputSettings;
use super::table::Rows;
use crate::batch::Misfit;
use crate::error::{Error, Remark};
use crate::format::Compression;
use crate::input::Survey;

/// The types of a table's columns, in a format that has types.
pub(crate) trait ColumnTypes: Send + Sync {
    /// The encoder of a file for the inputs of this `survey`.
    fn encoder(
        self: Arc<Self>,
        options: &OutputSettings,
        survey: &Survey,
    ) -> Result<Box<dyn Encoder>, Error>;

    /// What the user should know about them.
    fn warnings(&self) -> Vec<(String, Remark)>;

    /// A column's type, in the words that its file would give as an input.
    fn description(&self, column: usize) -> String;
}

/// One format's way to write a table.
pub(crate) trait Encoder: Send + Sync {
    /// Fills `encoded`, which is empty, with these rows.
    fn encode(&self, rows: Rows, encoded: &mut Encoded) -> Result<(), Misfit>;

    /// The text that a file starts with.
    fn header(&self) -> EncodedText {
        EncodedText::default()
    }

    /// What the user should know about the file as a whole.
    fn note(&self) -> Option<Remark> {
        None
    }

    /// What joins the encoded rows into a file. Any format of text can leave this as it is.
    fn writer<'a>(
        &self,
        out: Out<'a>,
        compression: Compression,
    ) -> Result<Box<dyn FileWriter + 'a>, Error> {
        Ok(Box::new(TextWriter::new(out, compression, self.header().bytes)))
    }
}

pub(crate) trait FileWriter: Send {
    /// Writes sealed rows, and leaves nothing in `encoded` but deferred work.
    fn write(&mut self, encoded: &mut Encoded) -> Result<(), Error>;

    /// Delivers what has been written, if the format can be read before it is finished.
    fn flush(&mut self) -> Result<(), Error>;

    fn finish(self: Box<Self>) -> Result<(), Error>;
}

impl FileWriter for TextWriter<'_> {
    fn write(&mut self, encoded: &mut Encoded) -> Result<(), Error> {
        encoded.row_ends.clear();
        TextWriter::write(self, &mut encoded.text).map_err(Error::Write)
    }

    fn flush(&mut self) -> Result<(), Error> {
        TextWriter::flush(self).map_err(Error::Write)
    }

    fn finish(mut self: Box<Self>) -> Result<(), Error> {
        TextWriter::finish(&mut self).map_err(Error::Write)
    }
}

/// Work that a writer has put off, so that it need not be done in single file. The writer does it
/// itself if no thread has by the time that it is needed.
pub(crate) trait DeferredWork: Send + Sync {
    fn run(&self);
}

/// Rows that are not text. Only the writer of their format looks inside them.
pub(crate) trait EncodedColumns: Any + Send + Sync {
    /// About how many bytes they keep in use.
    fn weight(&self) -> usize;
}

/// One batch of rows, ready for the writer.
#[derive(Default)]
pub(crate) struct Encoded {
    pub text: EncodedText,
    pub columns: Option<Box<dyn EncodedColumns>>,
    /// The size up to the end of each row. Text notes it only if the table asks for that.
    pub row_ends: Vec<usize>,
    /// What the writer has left to do after it took the rows.
    pub deferred: Vec<Arc<dyn DeferredWork>>,
}

impl Encoded {
    pub fn clear(&mut self) {
        self.text.clear();
        self.row_ends.clear();
        self.columns = None;
    }

    pub fn do_deferred(&mut self) {
        self.deferred.drain(..).for_each(|chore| chore.run());
    }

    pub fn weight(&self) -> usize {
        let columns = self.columns.as_ref().map_or(0, |columns| columns.weight());
        self.text.weight() + columns + self.row_ends.capacity() * size_of::<usize>()
    }

    /// Keeps only the first `count` rows, whose ends must have been noted.
    pub fn truncate(&mut self, count: usize) {
        self.row_ends.truncate(count);
        self.text.bytes.truncate(self.row_ends.last().copied().unwrap_or(0));
    }
}
