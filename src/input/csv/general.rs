//! The general path for one row.

use csv::ByteRecord;

use super::CsvParser;
use super::cells::{is_blank, rejoined};
use super::header::{self, Header};
use super::layout::TileColumns;
use crate::input::batch::Batch;
use crate::input::fault::{Fault, TileProblem};
use crate::input::names;
use crate::input::number::trimmed;
use crate::input::parser::Row;
use crate::text::excerpt;
use crate::value::Value;

impl CsvParser<'_> {
    pub(super) fn read_row(&mut self, row: &[u8], batch: &mut Batch) -> Result<Row, Fault> {
        if let Err(fault) = self.splitter.split(row, &mut self.cells) {
            self.name_bad_row(&self.cells, batch);
            return Err(fault);
        }
        if self.cells.iter().all(is_blank) {
            return Ok(Row::Empty);
        }
        let mut result = self.fit(&self.cells, batch);
        if result.is_err()
            && let Some(cells) = rejoined(&self.cells, self.layout.delimiter)
        {
            batch.discard();
            result = self.fit(&cells, batch);
            self.cells = cells;
        }
        if result.is_err() || self.may_be_header(&self.cells[0], batch) {
            let header = Header::new(&self.cells);
            if self.layout.names.as_ref() == Some(&header.names) {
                return Ok(Row::Skipped);
            }
            if header::starts_new_part(&self.cells, self.rules, result.is_ok()) {
                batch.discard();
                return Err(Fault::OtherHeader(excerpt(row)));
            }
        }
        result.map(|()| Row::Record).inspect_err(|_| self.name_bad_row(&self.cells, batch))
    }

    /// A header such as `id,1,2,3` fits a layout as well as a record does.
    #[inline]
    pub(super) fn may_be_header(&self, first_cell: &[u8], batch: &Batch) -> bool {
        batch.draft_tiles()[0] == 1 && names::matches(first_cell, &self.rules.id.text)
    }

    fn fit(&self, cells: &ByteRecord, batch: &mut Batch) -> Result<(), Fault> {
        let layout = self.layout;
        if cells.len() < layout.required {
            return Err(Fault::ShortRow { found: cells.len(), wanted: layout.required });
        }
        if !matches!(layout.tiles, TileColumns::Ragged { .. }) {
            let mut past_the_end = cells.iter().enumerate().skip(layout.width);
            if let Some((index, cell)) = past_the_end.find(|(_, cell)| !is_blank(cell)) {
                return Err(Fault::ExtraCell { number: index + 1, text: excerpt(cell) });
            }
        }
        let cell = |column| self.cell(cells, column);
        match layout.tiles {
            TileColumns::List { column, .. } => batch.read_list(cell(column), self.rules)?,
            TileColumns::Ragged { first, may_be_padded } => {
                if may_be_padded && is_blank(&cells[cells.len() - 1]) {
                    return Err(Fault::UnclearLastCell);
                }
                self.read_ragged(cells, first, batch)?;
            }
            TileColumns::Wide(ref columns) => {
                let mut set = batch.set_reader(self.rules);
                columns.iter().try_for_each(|&column| set.item(cell(column)))?;
            }
        }
        batch.check_length(self.rules)?;
        self.store_fields(cell, batch)
    }

    fn read_ragged(
        &self,
        cells: &ByteRecord,
        first: usize,
        batch: &mut Batch,
    ) -> Result<(), Fault> {
        let count = (cells.len() + 1).saturating_sub(self.layout.width);
        let mut run = cells.iter().skip(first).take(count);
        // The opening may have held only single tiles, where later rows hold lists.
        let read = if run.clone().skip(1).all(is_blank) {
            batch.read_list(run.next().unwrap_or_default(), self.rules)
        } else {
            let mut set = batch.set_reader(self.rules);
            run.try_for_each(|cell| set.item(cell))
        };
        read.map_err(|mut fault| {
            if let Fault::Tile { position: 0, problem: zero @ TileProblem::Zero, .. } = &mut fault
                && first == 0
                && self.layout.names.is_none()
            {
                *zero = TileProblem::ZeroFirstCell;
            }
            fault
        })
    }

    /// A column's cell. Those after a ragged run are counted from the row's end.
    fn cell<'c>(&self, cells: &'c ByteRecord, column: usize) -> &'c [u8] {
        let index = match self.layout.tiles {
            TileColumns::Ragged { first, .. } if column > first => {
                column + cells.len().saturating_sub(self.layout.width)
            }
            _ => column,
        };
        cells.get(index).unwrap_or_default()
    }

    /// Drafts all but the tiles, from the cells that either path has found.
    #[inline(always)]
    pub(super) fn store_fields<'c>(
        &self,
        cell: impl Fn(usize) -> &'c [u8],
        batch: &mut Batch,
    ) -> Result<(), Fault> {
        if let Some(column) = self.layout.id {
            batch.set_id(self.text(cell(column)))?;
        }
        batch.check_id(self.rules)?;
        if let Some(column) = self.layout.expected {
            batch.set_expected(cell(column))?;
        }
        self.layout.kept.iter().try_for_each(|&column| batch.push_kept(self.text(cell(column))))
    }

    /// Gives a bad row its id for the message, if that much can be read.
    fn name_bad_row(&self, cells: &ByteRecord, batch: &mut Batch) {
        if let Some(column) = self.layout.id {
            _ = batch.set_id(self.text(self.cell(cells, column)));
        }
    }

    #[inline]
    fn text<'c>(&self, cell: &'c [u8]) -> Value<'c> {
        if !self.layout.is_spaced {
            return Value::Text(cell);
        }
        Value::Text(match trimmed(cell) {
            [b'"', inner @ .., b'"'] if cell[0] == b' ' => inner,
            text => text,
        })
    }
}
