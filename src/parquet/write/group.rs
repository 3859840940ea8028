//! A row group whose built columns are still in memory.

use std::sync::Arc;

use arrow_array::ArrayRef;

use super::arrow_rows::{ArrowRows, CopiedRows, Values};
use super::column::write_error;
use super::copy::copy_leaf;
use super::encode::{BuiltLeaves, FileOut, Stretch};
use super::file_types::FileTypes;
use crate::error::Error;
use crate::output::Chore;

/// The bytes of built columns that end a stretch. A wide table gets more, or its pages would be tiny.
const STRETCH_SIZE: usize = 1 << 20;
const STRETCH_SIZE_FOR_EACH_LEAF: usize = 8 << 10;
/// The bytes of built columns that end a row group. One that is copied is split only if it must be.
const GROUP_SIZE: usize = 32 << 20;
const COPIED_GROUP_SIZE: usize = 128 << 20;

pub(super) struct Group {
    /// For each column, the input's column that it copies, if it does.
    roots: Vec<Option<usize>>,
    copied: Option<CopiedRows>,
    built: Arc<BuiltLeaves>,
    stretches: Vec<Arc<Stretch>>,
    stretch_size: usize,
    /// For each built column, the rows that are in no stretch yet, and their size.
    waiting: Vec<Vec<ArrayRef>>,
    waiting_size: usize,
    /// That of the stretches.
    size: usize,
    rows: usize,
}

impl Group {
    /// An empty group for rows like these.
    pub fn new(like: &ArrowRows, types: &FileTypes) -> Self {
        let roots: Vec<_> = like.columns.iter().map(Values::copied_root).collect();
        let mut built = BuiltLeaves::default();
        for ((column, leaves), _) in
            types.with_leaves().zip(&roots).filter(|(_, root)| root.is_none())
        {
            built.add_column(&column.field, leaves, column.is_varied());
        }
        let stretch_size = STRETCH_SIZE_FOR_EACH_LEAF * types.stored.num_columns();
        Self {
            roots,
            copied: like.copied.as_ref().map(CopiedRows::without_rows),
            built: Arc::new(built),
            stretches: Vec::new(),
            stretch_size: stretch_size.clamp(STRETCH_SIZE, GROUP_SIZE),
            waiting: Vec::new(),
            waiting_size: 0,
            size: 0,
            rows: 0,
        }
    }

    /// Whether it copies from the same row group as `rows` do, or like them from none.
    pub fn has_origin_of(&self, rows: &ArrowRows) -> bool {
        let origin = |copied: &CopiedRows| (Arc::as_ptr(&copied.footer), copied.group);
        self.copied.as_ref().map(origin) == rows.copied.as_ref().map(origin)
    }

    /// Adds the `rows` from `first` up to the end of a stretch, and returns the next one.
    pub fn add(
        &mut self,
        rows: &ArrowRows,
        row_ends: &[usize],
        first: usize,
        chores: &mut Vec<Arc<dyn Chore>>,
    ) -> usize {
        let size_before = first.checked_sub(1).map_or(0, |last| row_ends[last]);
        let full = size_before + self.stretch_size - self.waiting_size;
        let end = row_ends.len().min(row_ends.partition_point(|&end| end < full) + 1);
        let arrays = rows.columns.iter().filter_map(Values::built);
        self.waiting.resize(arrays.clone().count(), Vec::new());
        for (waiting, array) in self.waiting.iter_mut().zip(arrays) {
            waiting.push(array.slice(first, end - first));
        }
        if let Some((copied, more)) = self.copied.as_mut().zip(rows.copied.as_ref()) {
            copied.extend(more.ranges_of(first..end));
        }
        self.rows += end - first;
        self.waiting_size += row_ends[end - 1] - size_before;
        if self.waiting_size >= self.stretch_size {
            self.end_stretch(chores);
        }
        end
    }

    pub fn end_stretch(&mut self, chores: &mut Vec<Arc<dyn Chore>>) {
        if self.waiting.is_empty() {
            return;
        }
        let rows = std::mem::take(&mut self.waiting);
        let stretch = Arc::new(Stretch::new(&self.built, rows, self.stretches.last().cloned()));
        chores.push(stretch.clone());
        self.stretches.push(stretch);
        self.size += std::mem::take(&mut self.waiting_size);
    }

    pub fn is_full(&self) -> bool {
        self.size >= if self.copied.is_some() { COPIED_GROUP_SIZE } else { GROUP_SIZE }
    }

    pub fn has_pages(&self) -> bool {
        self.stretches.iter().all(|stretch| stretch.has_pages())
    }

    pub fn write(self, types: &FileTypes, file: &mut FileOut) -> Result<(), Error> {
        let mut chunks = self.built.chunks(&self.stretches).map_err(write_error)?.into_iter();
        for ((column, leaves), &root) in types.with_leaves().zip(&self.roots) {
            let Some((rows, root)) = self.copied.as_ref().zip(root) else {
                let mut chunks = chunks.by_ref().take(leaves.len());
                chunks.try_for_each(|chunk| file.append(chunk)).map_err(write_error)?;
                continue;
            };
            for (from, to) in rows.footer.leaves[root].clone().zip(leaves) {
                copy_leaf(rows, from, column, to, file)?;
            }
        }
        file.end_group(self.rows).map_err(write_error)
    }
}
