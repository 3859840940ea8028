//! Gathers the rows of one row group, and writes it once its pages are made.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::ArrayRef;

use super::arrow_rows::{ArrowRows, ColumnRows, InputGroup};
use super::chunk::Chunk;
use super::column::write_error;
use super::copy::CopiedLeaf;
use super::file::{FileOut, chunk_to_append};
use super::file_types::FileTypes;
use super::pages::{GroupPages, Slice};
use crate::error::Error;
use crate::output::DeferredWork;

/// The bytes of each built leaf that end a slice. Its arrays may take many times as much memory.
const SLICE_SIZE_FOR_EACH_LEAF: usize = 128 << 10;
const LARGEST_SLICE: usize = 4 << 20;
/// The bytes of built columns that end a row group. A wide table gets more, to avoid tiny chunks.
const GROUP_SIZE_FOR_EACH_LEAF: usize = 32 << 10;
const SMALLEST_GROUP: usize = 8 << 20;
const LARGEST_GROUP: usize = 32 << 20;
/// A group that is copied is split only if it must be.
const COPIED_GROUP_SIZE: usize = 128 << 20;

pub(super) struct Group {
    /// For each column, the input's column that it copies, if it does.
    roots: Vec<Option<usize>>,
    /// The row group that those are copied from, and the stretches of its rows.
    pub origin: Option<InputGroup>,
    ranges: Vec<Range<usize>>,
    pages: Arc<GroupPages>,
    slice_size: usize,
    full_size: usize,
    /// For each column, the rows that are in no slice yet, and their size.
    waiting: Vec<Vec<ArrayRef>>,
    waiting_size: usize,
    /// The size of all its built columns.
    pub size: usize,
    rows: usize,
}

impl Group {
    /// An empty group for rows like these.
    pub fn new(like: &ArrowRows, types: &Arc<FileTypes>) -> Self {
        let root = |rows: &_| if let &ColumnRows::Copied(root) = rows { Some(root) } else { None };
        let roots: Vec<_> = like.columns.iter().map(root).collect();
        let built = types.columns.iter().zip(&roots).filter(|(_, root)| root.is_none());
        let leaves: usize = built.map(|(column, _)| column.leaves.len()).sum();
        let size = (GROUP_SIZE_FOR_EACH_LEAF * leaves).clamp(SMALLEST_GROUP, LARGEST_GROUP);
        Self {
            waiting: vec![Vec::new(); roots.len()],
            roots,
            origin: like.origin.clone(),
            ranges: Vec::new(),
            pages: Arc::new(GroupPages::new(types)),
            slice_size: LARGEST_SLICE.min(SLICE_SIZE_FOR_EACH_LEAF * leaves),
            full_size: if like.origin.is_some() { COPIED_GROUP_SIZE } else { size },
            waiting_size: 0,
            size: 0,
            rows: 0,
        }
    }

    /// Adds the `rows` from `first` until a slice or the group ends, and returns the next row.
    pub fn add(
        &mut self,
        rows: &ArrowRows,
        row_ends: &[usize],
        first: usize,
        deferred: &mut Vec<Arc<dyn DeferredWork>>,
    ) -> usize {
        let size_before = first.checked_sub(1).map_or(0, |last| row_ends[last]);
        let room = (self.slice_size - self.waiting_size).min(self.full_size - self.size);
        let end = row_ends.len().min(row_ends.partition_point(|&end| end < size_before + room) + 1);
        for (waiting, values) in self.waiting.iter_mut().zip(&rows.columns) {
            if let ColumnRows::Built(array) = values {
                let is_whole = end - first == array.len();
                waiting.push(if is_whole {
                    array.clone()
                } else {
                    array.slice(first, end - first)
                });
            }
        }
        for &place in rows.places.get(first..end).unwrap_or_default() {
            match self.ranges.last_mut() {
                Some(last) if last.end == place => last.end += 1,
                _ => self.ranges.push(place..place + 1),
            }
        }
        self.rows += end - first;
        self.waiting_size += row_ends[end - 1] - size_before;
        self.size += row_ends[end - 1] - size_before;
        if self.waiting_size >= self.slice_size && !self.is_full() {
            deferred.push(self.end_slice(false));
        }
        end
    }

    /// Returns the work of making its pages.
    pub fn end_slice(&mut self, is_last: bool) -> Arc<dyn DeferredWork> {
        let columns = self.waiting.iter_mut().map(std::mem::take).collect();
        self.pages.push(Slice { columns, is_last });
        self.waiting_size = 0;
        self.pages.clone()
    }

    pub fn is_full(&self) -> bool {
        self.size >= self.full_size
    }

    pub fn has_pages(&self) -> bool {
        self.pages.is_idle()
    }

    pub fn write(self, types: &FileTypes, file: &mut FileOut) -> Result<(), Error> {
        let mut chunks = self.pages.finish().map_err(write_error)?.into_iter();
        let mut out = file.next_row_group().map_err(write_error)?;
        for (column, &root) in types.columns.iter().zip(&self.roots) {
            if let Some((origin, root)) = self.origin.as_ref().zip(root) {
                for (leaf, to) in origin.footer.leaves[root].clone().zip(&column.leaves) {
                    CopiedLeaf { origin, ranges: &self.ranges, leaf, to }.copy(column, &mut out)?;
                }
                continue;
            }
            for Chunk { pages, metadata } in chunks.by_ref().take(column.leaves.len()) {
                out.append_column(&pages, chunk_to_append(metadata, self.rows))
                    .map_err(write_error)?;
            }
        }
        out.close().map(drop).map_err(write_error)
    }
}
