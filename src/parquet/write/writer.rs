//! Joins batches into one file. Where pages and row groups end depends only on the rows and on the
//! row groups that they are copied from, so the bytes are always the same.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::Arc;

use parquet::file::metadata::KeyValue;

use super::arrow_rows::ArrowRows;
use super::column::write_error;
use super::file::FileOut;
use super::file_types::FileTypes;
use super::group::Group;
use crate::error::Error;
use crate::output::{DeferredWork, Encoded, FileWriter, Out};

/// The writer waits for the oldest closed group while all of them hold more than this.
const MOST_CLOSED_SIZE: usize = 36 << 20;

pub(super) struct ParquetWriter<'a> {
    types: Arc<FileTypes>,
    file: FileOut<'a>,
    open: Option<Group>,
    /// The groups before it, while other threads make their last pages.
    closed: VecDeque<Group>,
}

impl<'a> ParquetWriter<'a> {
    pub fn new(
        out: Out<'a>,
        types: Arc<FileTypes>,
        key_values: Vec<KeyValue>,
    ) -> Result<Self, Error> {
        let file = FileOut::new(out, &types, key_values).map_err(write_error)?;
        Ok(Self { types, file, open: None, closed: VecDeque::new() })
    }

    /// Adds the rows that end at these sizes, and defers the making of their pages.
    fn add(
        &mut self,
        rows: &ArrowRows,
        row_ends: &[usize],
        deferred: &mut Vec<Arc<dyn DeferredWork>>,
    ) -> Result<(), Error> {
        if self.open.as_ref().is_some_and(|group| group.origin != rows.origin) {
            self.close_group(deferred)?;
        }
        let mut first = 0;
        while first < row_ends.len() {
            let group = self.open.get_or_insert_with(|| Group::new(rows, &self.types));
            first = group.add(rows, row_ends, first, deferred);
            if group.is_full() {
                self.close_group(deferred)?;
            }
        }
        self.write_closed(|oldest, _| oldest.has_pages())
    }

    fn close_group(&mut self, deferred: &mut Vec<Arc<dyn DeferredWork>>) -> Result<(), Error> {
        let Some(mut group) = self.open.take() else { return Ok(()) };
        deferred.push(group.end_slice(true));
        self.write_closed(|_, size| size + group.size > MOST_CLOSED_SIZE)?;
        self.closed.push_back(group);
        Ok(())
    }

    /// Writes the oldest closed group for as long as it `is_due`, given the size of all.
    fn write_closed(&mut self, is_due: impl Fn(&Group, usize) -> bool) -> Result<(), Error> {
        loop {
            let size = self.closed.iter().map(|group| group.size).sum();
            let Some(oldest) = self.closed.pop_front_if(|oldest| is_due(oldest, size)) else {
                return Ok(());
            };
            oldest.write(&self.types, &mut self.file)?;
        }
    }
}

impl FileWriter for ParquetWriter<'_> {
    fn write(&mut self, encoded: &mut Encoded) -> Result<(), Error> {
        let Encoded { columns, row_ends, deferred, .. } = encoded;
        if let Some(rows) = columns.as_deref() {
            let rows = (rows as &dyn Any).downcast_ref().expect("Parquet's encoder made the rows");
            self.add(rows, row_ends, deferred)?;
        }
        encoded.clear();
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Error> {
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<(), Error> {
        self.close_group(&mut Vec::new())?;
        self.write_closed(|_, _| true)?;
        self.file.finish().map_err(write_error)
    }
}
