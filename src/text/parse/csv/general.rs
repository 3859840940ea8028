//! The general path for one row.

use csv::ByteRecord;
use memchr::memmem;

use super::fields::{self, store_fields};
use crate::batch::RecordBuilder;
use crate::fault::{Doubt, Fault, Notice, TileProblem};
use crate::syntax::cells::{
    LONG_ROW, broken_quote, is_blank, is_like_rows, may_hide_rows, rejoined, split,
};
use crate::syntax::line_quotes::escaped_delimiter;
use crate::syntax::quotes::{Quoting, Style};
use crate::text::layout::{
    CsvLayout, Header, MOST_COLUMNS, TileColumns, WideColumns, is_later_header, is_unknown_header,
    may_be_header,
};
use crate::text::parse::rows::Row;
use crate::wording::excerpt;

pub(super) struct GeneralPath<'a> {
    layout: &'a CsvLayout,
    cells: ByteRecord,
    /// The cells again, with something in each that was `""`. It is empty if there are none such.
    marked: ByteRecord,
    /// The position and column of each tile that a wide row reaches.
    reached: Vec<(usize, usize)>,
}

impl<'a> GeneralPath<'a> {
    pub fn new(layout: &'a CsvLayout) -> Self {
        Self { layout, cells: ByteRecord::new(), marked: ByteRecord::new(), reached: Vec::new() }
    }

    pub fn read(&mut self, row: &[u8], builder: &mut RecordBuilder) -> Result<Row, Fault> {
        split(row, self.layout.style, &mut self.cells);
        self.mark_empty_text(row);
        let outcome = self.read_cells(row, builder);
        if row.len() > LONG_ROW {
            self.cells = ByteRecord::new();
            self.marked = ByteRecord::new();
        }
        outcome
    }

    /// The csv crate does not say which cells were quoted. Two more quotes after each pair leave
    /// the cells where they are, and put a quote into those that were empty.
    fn mark_empty_text(&mut self, row: &[u8]) {
        const PAIR: &[u8] = b"\"\"";
        self.marked.clear();
        if self.layout.kept.is_empty() || memmem::find(row, PAIR).is_none() {
            return;
        }
        let mut doubled = Vec::new();
        let mut copied = 0;
        for pair in memmem::find_iter(row, PAIR) {
            doubled.extend_from_slice(&row[copied..pair + PAIR.len()]);
            copied = pair;
        }
        doubled.extend_from_slice(&row[copied..]);
        split(&doubled, self.layout.style, &mut self.marked);
    }

    fn read_cells(&mut self, row: &[u8], builder: &mut RecordBuilder) -> Result<Row, Fault> {
        let Style { delimiter, quoting } = self.layout.style;
        if quoting == Quoting::Standard
            && let Some((_, fault)) = broken_quote(row, delimiter)
        {
            self.name_bad_row(&self.cells, builder);
            return Err(fault);
        }
        if builder.rules.has_backslash_escapes
            && let Some(cell) = escaped_delimiter(row, self.layout.style)
        {
            return Err(Fault::EscapedDelimiter(excerpt(cell)));
        }
        if self.cells.iter().all(is_blank) {
            return Ok(Row::Empty);
        }
        if !builder.rules.as_is && memchr::memchr2(b'\n', b'\r', row).is_some() {
            self.check_cells_over_lines(builder)?;
        }
        self.find_reached();
        let mut result = self.fit(&self.cells, builder);
        if matches!(result, Err(Fault::Doubt(_))) {
            return result.map(|()| Row::Record);
        }
        if result.is_err()
            && let Some(cells) = rejoined(&self.cells, delimiter)
        {
            builder.discard();
            self.marked = rejoined(&self.marked, delimiter).unwrap_or_default();
            result = self.fit(&cells, builder);
            self.cells = cells;
        }
        if (result.is_err()
            || may_be_header(&self.cells[0], builder.tiles()[0], &builder.rules.wanted))
            && self.cells.len() <= MOST_COLUMNS
        {
            let header = Header::new(&self.cells);
            if self.layout.names.as_ref() == Some(&header.names) {
                return Ok(Row::Skipped);
            }
            let wanted = &builder.rules.wanted;
            if is_later_header(&self.cells, wanted, self.layout.header.is_some())
                || result.is_err() && is_unknown_header(&self.cells, wanted)
            {
                builder.discard();
                return Err(Fault::OtherHeader(excerpt(row)));
            }
        }
        result.map(|()| Row::Record).inspect_err(|_| self.name_bad_row(&self.cells, builder))
    }

    fn check_cells_over_lines(&self, builder: &mut RecordBuilder) -> Result<(), Doubt> {
        let CsvLayout { style, width, .. } = *self.layout;
        for cell in self.cells.iter().filter(|cell| is_like_rows(cell, style.delimiter, width)) {
            if may_hide_rows(cell, style.delimiter, width) {
                return Err(Doubt::HiddenRows);
            }
            builder.batch.notice(Notice::CellOverLines);
        }
        Ok(())
    }

    /// The list of the last row, if the layout has a column of lists.
    pub fn list(&self) -> Option<&[u8]> {
        let TileColumns::List { column, .. } = self.layout.tiles else { return None };
        self.cells.get(column)
    }

    /// Only the columns that a row reaches are looked at, so a short row is cheap under any header.
    fn find_reached(&mut self) {
        if let TileColumns::Wide(WideColumns { by_column, .. }) = &self.layout.tiles {
            let reached = by_column.iter().take_while(|(column, _)| *column < self.cells.len());
            self.reached.clear();
            self.reached.extend(reached.map(|&(column, position)| (position, column)));
            self.reached.sort_unstable();
        }
    }

    fn fit(&self, cells: &ByteRecord, builder: &mut RecordBuilder) -> Result<(), Fault> {
        let layout = self.layout;
        if cells.len() < layout.required {
            return Err(Fault::ShortRow { found: cells.len(), wanted: layout.required });
        }
        if layout.has_full_rows && builder.lacks_line_end && cells.len() < layout.width {
            return Err(Fault::CutRow { found: cells.len(), wanted: layout.width });
        }
        if !matches!(layout.tiles, TileColumns::Ragged { .. }) {
            let mut past_the_end = cells.iter().enumerate().skip(layout.width);
            if let Some((index, cell)) = past_the_end.find(|(_, cell)| !is_blank(cell)) {
                return Err(Fault::ExtraCell { number: index + 1, text: excerpt(cell) });
            }
        }
        let cell = |column| self.cell(cells, column);
        match layout.tiles {
            TileColumns::List { column, .. } => builder.read_list(cell(column))?,
            TileColumns::Ragged { first, may_be_padded } => {
                if may_be_padded && is_blank(&cells[cells.len() - 1]) {
                    return Err(Fault::UnclearLastCell);
                }
                self.read_ragged(cells, first, builder)?;
            }
            TileColumns::Wide(_) => {
                let mut set = builder.set_reader();
                for (index, &(position, column)) in self.reached.iter().enumerate() {
                    if position > index {
                        // An earlier tile's column is past the row's end, so it is an empty cell.
                        set.item(b"");
                    }
                    set.item(cell(column));
                }
                set.finish()?;
            }
        }
        builder.check_length()?;
        let is_quoted = |column| !self.cell(&self.marked, column).is_empty();
        store_fields(layout, cell, is_quoted, builder)
    }

    fn read_ragged(
        &self,
        cells: &ByteRecord,
        first: usize,
        builder: &mut RecordBuilder,
    ) -> Result<(), Fault> {
        let count = (cells.len() + 1).saturating_sub(self.layout.width);
        let mut tiles = cells.iter().skip(first).take(count);
        // The opening may have held only single tiles, where later rows hold lists.
        let read = if tiles.clone().skip(1).all(is_blank) {
            builder.read_list(tiles.next().unwrap_or_default())
        } else {
            builder.set_reader().items(tiles)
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

    /// A column's cell. Those after a ragged list are counted from the row's end.
    fn cell<'c>(&self, cells: &'c ByteRecord, column: usize) -> &'c [u8] {
        let index = match self.layout.tiles {
            TileColumns::Ragged { first, .. } if column > first => {
                column + cells.len().saturating_sub(self.layout.width)
            }
            _ => column,
        };
        cells.get(index).unwrap_or_default()
    }

    /// Gives a bad row its id for the message, if that much can be read.
    fn name_bad_row(&self, cells: &ByteRecord, builder: &mut RecordBuilder) {
        if let Some(column) = self.layout.id {
            _ = builder.set_id(fields::text(self.layout, self.cell(cells, column)));
        }
    }
}
