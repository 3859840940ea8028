//! One batch on its way from a worker to the writer.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::ArrayRef;

use crate::output::EncodedColumns;
use crate::parquet::Footer;

/// One batch, ready for the writer.
pub(super) struct ArrowRows {
    pub columns: Vec<Values>,
    /// If any column is copied, the rows to copy.
    pub copied: Option<CopiedRows>,
    pub weight: usize,
}

#[derive(Clone)]
pub(super) enum Values {
    Built(ArrayRef),
    /// The place of the input's column.
    Copied(usize),
}

impl Values {
    pub fn built(&self) -> Option<&ArrayRef> {
        if let Self::Built(array) = self { Some(array) } else { None }
    }

    pub fn copied_root(&self) -> Option<usize> {
        if let Self::Copied(root) = self { Some(*root) } else { None }
    }
}

/// Some rows of one row group of an input.
pub(super) struct CopiedRows {
    pub footer: Arc<Footer>,
    pub group: usize,
    pub ranges: Vec<Range<usize>>,
}

impl CopiedRows {
    pub fn without_rows(&self) -> Self {
        Self { footer: Arc::clone(&self.footer), group: self.group, ranges: Vec::new() }
    }

    /// The places in the row group of some of these `rows`.
    pub fn ranges_of(&self, rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let mut before = 0;
        let overlaps = self.ranges.iter().map(move |range| {
            let [start, end] =
                [rows.start, rows.end].map(|row| row.saturating_sub(before).min(range.len()));
            before += range.len();
            range.start + start..range.start + end
        });
        overlaps.filter(|range| !range.is_empty())
    }

    pub fn extend(&mut self, ranges: impl IntoIterator<Item = Range<usize>>) {
        for range in ranges {
            match self.ranges.last_mut() {
                Some(last) if last.end == range.start => last.end = range.end,
                _ => self.ranges.push(range),
            }
        }
    }
}

impl EncodedColumns for ArrowRows {
    fn weight(&self) -> usize {
        self.weight
    }
}
