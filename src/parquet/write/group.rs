//! Gathers the rows of one row group, and writes it once its pages are made.

use std::sync::Arc;

use arrow_array::ArrayRef;

use super::arrow_rows::{ArrowRows, CopiedRows, Values};
use super::column::write_error;
use super::copy::copy_leaf;
use super::file::FileOut;
use super::file_types::FileTypes;
use super::pages::{GroupPages, Slice};
use crate::error::Error;
use crate::output::DeferredWork;

/// The bytes of each built leaf that end a slice. So a wide table has one slice in each group.
const SLICE_SIZE_FOR_EACH_LEAF: usize = 128 << 10;
/// The bytes of built columns that end a row group. A wide table gets more, or its chunks would be tiny.
const GROUP_SIZE_FOR_EACH_LEAF: usize = 32 << 10;
const SMALLEST_GROUP: usize = 8 << 20;
const LARGEST_GROUP: usize = 32 << 20;
/// A group that is copied is split only if it must be.
const COPIED_GROUP_SIZE: usize = 128 << 20;

pub(super) struct Group {
    /// For each column, the input's column that it copies, if it does.
    roots: Vec<Option<usize>>,
    copied: Option<CopiedRows>,
    pages: Arc<GroupPages>,
    slice_size: usize,
    full_size: usize,
    /// For each column, the rows that are in no slice yet, and their size.
    waiting: Vec<Vec<ArrayRef>>,
    waiting_size: usize,
    /// The size of all its built columns.
    pub size: usize,
}

impl Group {
    /// An empty group for rows like these.
    pub fn new(like: &ArrowRows, types: &Arc<FileTypes>) -> Self {
        let roots: Vec<_> = like.columns.iter().map(Values::copied_root).collect();
        let built = types.with_leaves().zip(&roots).filter(|(_, root)| root.is_none());
        let leaves: usize = built.map(|((_, leaves), _)| leaves.len()).sum();
        let size = (GROUP_SIZE_FOR_EACH_LEAF * leaves).clamp(SMALLEST_GROUP, LARGEST_GROUP);
        Self {
            waiting: vec![Vec::new(); roots.len()],
            roots,
            copied: like.copied.as_ref().map(CopiedRows::without_rows),
            pages: Arc::new(GroupPages::new(types)),
            slice_size: size.min(SLICE_SIZE_FOR_EACH_LEAF * leaves),
            full_size: if like.copied.is_some() { COPIED_GROUP_SIZE } else { size },
            waiting_size: 0,
            size: 0,
        }
    }

    /// Whether it copies from the same row group as `rows` do, or like them from none.
    pub fn has_origin_of(&self, rows: &ArrowRows) -> bool {
        let origin = |copied: &CopiedRows| (Arc::as_ptr(&copied.footer), copied.group);
        self.copied.as_ref().map(origin) == rows.copied.as_ref().map(origin)
    }

    /// Adds the `rows` from `first` up to the end of a slice or of the group, and returns the next one.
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
            waiting.extend(values.built().map(|array| array.slice(first, end - first)));
        }
        if let Some((copied, more)) = self.copied.as_mut().zip(rows.copied.as_ref()) {
            copied.extend(more.ranges_of(first..end));
        }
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
        for ((column, leaves), &root) in types.with_leaves().zip(&self.roots) {
            let Some((rows, root)) = self.copied.as_ref().zip(root) else {
                let mut chunks = chunks.by_ref().take(leaves.len());
                chunks
                    .try_for_each(|chunk| chunk.append_to_row_group(&mut out))
                    .map_err(write_error)?;
                continue;
            };
            for (from, to) in rows.footer.leaves[root].clone().zip(leaves) {
                copy_leaf(rows, from, column, to, &mut out)?;
            }
        }
        out.close().map(drop).map_err(write_error)
    }
}
