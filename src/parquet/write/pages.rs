//! Makes the pages of a row group's built columns, on whichever thread is free.

use std::collections::VecDeque;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef};
use arrow_select::concat::concat;
use parking_lot::Mutex;
use parquet::arrow::arrow_writer::{ArrowColumnChunk, ArrowColumnWriter, compute_leaves};
use parquet::errors::Result;

use super::chunk::writers;
use super::file_types::FileTypes;
use crate::output::DeferredWork;

/// With more slices than this in the queue, a thread waits for its turn to make pages.
const MOST_QUEUED: usize = 16;

/// Some rows of a group. The crate ends pages by what each call gives it, so slices are cut by the
/// sizes of their rows alone, and the bytes do not depend on the batches.
pub(super) struct Slice {
    /// For each column, its rows from each batch. A copied column has none.
    pub columns: Vec<Vec<ArrayRef>>,
    pub is_last: bool,
}

/// One thread at a time works through its slices, while others fill it or go on to the next group.
pub(super) struct GroupPages {
    types: Arc<FileTypes>,
    queue: Mutex<VecDeque<Slice>>,
    progress: Mutex<Result<Progress>>,
}

struct Progress {
    /// For each column, the writers of its leaves while they are open.
    writers: Vec<Vec<ArrowColumnWriter>>,
    chunks: Vec<ArrowColumnChunk>,
}

impl GroupPages {
    pub fn new(types: &Arc<FileTypes>) -> Self {
        let writers = types.columns.iter().map(|_| Vec::new()).collect();
        let progress = Mutex::new(Ok(Progress { writers, chunks: Vec::new() }));
        Self { types: Arc::clone(types), queue: Mutex::default(), progress }
    }

    pub fn push(&self, slice: Slice) {
        self.queue.lock().push_back(slice);
    }

    /// Whether all its slices so far have been made into pages.
    pub fn is_idle(&self) -> bool {
        self.queue.lock().is_empty() && !self.progress.is_locked()
    }

    /// The chunk of each built leaf, once the last slice has been pushed.
    pub fn finish(&self) -> Result<Vec<ArrowColumnChunk>> {
        let progress = &mut *self.progress.lock();
        self.empty_queue(progress);
        let finished = Progress { writers: Vec::new(), chunks: Vec::new() };
        std::mem::replace(progress, Ok(finished)).map(|progress| progress.chunks)
    }

    fn empty_queue(&self, progress: &mut Result<Progress>) {
        let next = || self.queue.lock().pop_front();
        while let Some(slice) = next() {
            if let Ok(so_far) = progress
                && let Err(error) = so_far.add(slice, &self.types)
            {
                *progress = Err(error);
            }
        }
    }
}

impl DeferredWork for GroupPages {
    /// A failure is reported when the row group is written.
    fn run(&self) {
        let queued = self.queue.lock().len();
        let turn = if queued > MOST_QUEUED {
            Some(self.progress.lock())
        } else {
            self.progress.try_lock()
        };
        if let Some(mut progress) = turn {
            self.empty_queue(&mut progress);
        }
    }
}

impl Progress {
    /// An open writer takes about 25 kB, so the last slice closes each column before the next.
    fn add(&mut self, slice: Slice, types: &FileTypes) -> Result<()> {
        let columns = types.columns.iter().zip(slice.columns).zip(&mut self.writers);
        for ((column, parts), open) in columns {
            if !parts.is_empty() {
                let values =
                    concat(&parts.iter().map(|part| &**part).collect::<Vec<&dyn Array>>())?;
                if open.is_empty() {
                    *open = writers(column, &values)?;
                }
                for (writer, leaf) in open.iter_mut().zip(compute_leaves(&column.field, &values)?) {
                    writer.write(&leaf)?;
                }
            }
            if slice.is_last {
                for writer in open.drain(..) {
                    self.chunks.push(writer.close()?);
                }
            }
        }
        Ok(())
    }
}
