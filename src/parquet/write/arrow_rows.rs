//! One batch on its way from a worker to the writer.

use std::sync::Arc;

use arrow_array::ArrayRef;

use crate::output::EncodedColumns;
use crate::parquet::footer::Footer;

/// One batch, ready for the writer.
pub(super) struct ArrowRows {
    pub columns: Vec<ColumnRows>,
    /// If any column is copied, the input's row group, and the place of each row in it.
    pub origin: Option<InputGroup>,
    pub places: Vec<usize>,
    pub weight: usize,
}

pub(super) enum ColumnRows {
    Built(ArrayRef),
    /// The place of the input's column.
    Copied(usize),
}

/// One row group of an input.
#[derive(Clone)]
pub(super) struct InputGroup {
    pub footer: Arc<Footer>,
    pub index: usize,
}

impl PartialEq for InputGroup {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.footer, &other.footer) && self.index == other.index
    }
}

impl EncodedColumns for ArrowRows {
    fn weight(&self) -> usize {
        self.weight
    }
}
