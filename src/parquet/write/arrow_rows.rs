//! One batch on its way from a worker to the writer.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::ArrayRef;

use crate::parquet::Footer;

/// One batch, ready for the writer.
pub(crate) struct ArrowRows {
    pub(super) columns: Vec<Values>,
    /// If any column is copied, the rows to copy.
    pub(super) copied: Option<CopiedRows>,
    pub(super) weight: usize,
}

#[derive(Clone)]
pub(super) enum Values {
    Built(ArrayRef),
    /// The place of the input's column.
    Copied(usize),
}

/// Some rows of one row group of an input.
pub(super) struct CopiedRows {
    pub footer: Arc<Footer>,
    pub group: usize,
    pub ranges: Vec<Range<usize>>,
}

impl CopiedRows {
    pub fn extend(&mut self, ranges: impl IntoIterator<Item = Range<usize>>) {
        for range in ranges {
            match self.ranges.last_mut() {
                Some(last) if last.end == range.start => last.end = range.end,
                _ => self.ranges.push(range),
            }
        }
    }
}

impl ArrowRows {
    pub fn weight(&self) -> usize {
        self.weight
    }
}
