//! Joins batches into one file. Where pages and row groups end depends only on the rows and on the
//! row groups that they are copied from, so the bytes are always the same.

use std::sync::Arc;

use parquet::file::metadata::KeyValue;

use super::arrow_rows::ArrowRows;
use super::column::write_error;
use super::encode::FileOut;
use super::file_types::FileTypes;
use super::group::Group;
use crate::error::Error;
use crate::output::{Chore, Encoded, FileWriter, Out};
use crate::parquet::allocator::raise_allocator_threshold;

pub(super) struct ParquetWriter<'a> {
    types: Arc<FileTypes>,
    key_values: Vec<KeyValue>,
    file: FileOut<'a>,
    open: Option<Group>,
    /// The group before it, while other threads make its last pages.
    closed: Option<Group>,
}

impl<'a> ParquetWriter<'a> {
    pub fn new(out: Out<'a>, types: Arc<FileTypes>, key_values: Vec<KeyValue>) -> Self {
        raise_allocator_threshold();
        let file = FileOut::new(out, Arc::clone(&types.stored));
        Self { types, key_values, file, open: None, closed: None }
    }

    /// Adds the rows that end at these sizes, and leaves the making of their pages to `chores`.
    fn add(
        &mut self,
        rows: &ArrowRows,
        row_ends: &[usize],
        chores: &mut Vec<Arc<dyn Chore>>,
    ) -> Result<(), Error> {
        if self.open.as_ref().is_some_and(|group| !group.has_origin_of(rows)) {
            self.close_group(chores)?;
        }
        let mut first = 0;
        while first < row_ends.len() {
            let group = self.open.get_or_insert_with(|| Group::new(rows, &self.types));
            first = group.add(rows, row_ends, first, chores);
            if group.is_full() {
                self.close_group(chores)?;
            }
        }
        if self.closed.as_ref().is_some_and(Group::has_pages) {
            self.write_closed()?;
        }
        Ok(())
    }

    fn close_group(&mut self, chores: &mut Vec<Arc<dyn Chore>>) -> Result<(), Error> {
        self.write_closed()?;
        self.closed = self.open.take();
        if let Some(group) = &mut self.closed {
            group.end_stretch(chores);
        }
        Ok(())
    }

    fn write_closed(&mut self) -> Result<(), Error> {
        self.closed.take().map_or(Ok(()), |group| group.write(&self.types, &mut self.file))
    }
}

impl FileWriter for ParquetWriter<'_> {
    fn write(&mut self, encoded: &mut Encoded) -> Result<(), Error> {
        let Encoded { columns, row_ends, chores, .. } = encoded;
        let written = columns.as_ref().map_or(Ok(()), |rows| self.add(rows, row_ends, chores));
        encoded.clear();
        written
    }

    fn flush(&mut self) -> Result<(), Error> {
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<(), Error> {
        self.close_group(&mut Vec::new())?;
        self.write_closed()?;
        self.file.finish(self.key_values).map_err(write_error)
    }
}
