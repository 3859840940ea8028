//! Delimited rows, in the List, Ragged, Wide and No-header layouts.

mod cells;
mod decide;
mod delimiter;
mod fast;
mod general;
mod header;
mod headerless;
mod layout;
mod quotes;
mod rows;
mod stems;
mod tile_columns;

pub(super) use decide::decide;
pub(super) use delimiter::can_delimit;
pub(super) use layout::CsvLayout;
pub(crate) use quotes::last_row_end;

use std::ops::Range;

use super::batch::Batch;
use super::fault::Fault;
use super::options::Rules;
use super::parser::{Row, RowParser};
use crate::kernel::Kernel;

pub(super) struct CsvParser<'a> {
    layout: &'a CsvLayout,
    rules: &'a Rules,
    /// The columns of the tiles, if the fast path can read them.
    run: Option<Range<usize>>,
    /// The fast path's cells, by column. Those of the tiles are not filled in.
    spans: Vec<Range<usize>>,
    splitter: cells::Splitter,
    cells: csv::ByteRecord,
}

impl<'a> CsvParser<'a> {
    pub fn new(layout: &'a CsvLayout, rules: &'a Rules) -> Self {
        Self {
            layout,
            rules,
            run: layout.plain_run(),
            spans: vec![0..0; layout.width],
            splitter: cells::Splitter::new(layout.delimiter),
            cells: csv::ByteRecord::new(),
        }
    }
}

impl RowParser for CsvParser<'_> {
    #[inline]
    fn read_plain(
        &mut self,
        kernel: Kernel,
        text: &[u8],
        start: usize,
        batch: &mut Batch,
    ) -> Option<usize> {
        self.read_plain_row(kernel, text, start, batch)
    }

    fn row_end(&self, text: &[u8]) -> (usize, bool) {
        quotes::row_end(text, self.layout.delimiter)
    }

    fn read(&mut self, row: &[u8], batch: &mut Batch) -> Result<Row, Fault> {
        self.read_row(row, batch)
    }
}
