//! Makes the pages of a row group's built columns, on whichever thread is free.

use std::collections::VecDeque;
use std::sync::Arc;

use arrow_array::ArrayRef;
use parking_lot::Mutex;
use parquet::errors::Result;

use super::chunk::{Chunk, ChunkWriter, add_column};
use super::column::OutputColumn;
use super::file_types::FileTypes;
use crate::output::DeferredWork;

/// With more slices than this in the queue, a thread waits for its turn to make pages.
const MOST_QUEUED: usize = 16;

/// Some rows of a group. Pages end only where slices do, which are cut by the sizes of their rows
/// alone, so the bytes do not depend on the batches.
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
    writers: Vec<Vec<ChunkWriter>>,
    chunks: Vec<Chunk>,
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
    pub fn finish(&self) -> Result<Vec<Chunk>> {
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
    /// The last slice closes each column before the next, so that few pages are open at once.
    fn add(&mut self, slice: Slice, types: &FileTypes) -> Result<()> {
        let columns = types.columns.iter().zip(slice.columns).zip(&mut self.writers);
        for ((column, parts), open) in columns {
            for part in parts {
                if open.is_empty() {
                    *open = writers(column);
                }
                add_column(&part, &column.field, open)?;
            }
            open.iter_mut().try_for_each(ChunkWriter::end_page_if_full)?;
            if slice.is_last {
                for writer in std::mem::take(open) {
                    self.chunks.push(writer.finish()?);
                }
            }
        }
        Ok(())
    }
}

fn writers(column: &OutputColumn) -> Vec<ChunkWriter> {
    if column.has_categories() {
        vec![ChunkWriter::of_categories(&column.leaves[0], &[])]
    } else {
        column.leaves.iter().map(ChunkWriter::new).collect()
    }
}
