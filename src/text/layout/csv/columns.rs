//! Which columns of a CSV file hold what.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::delimiter;
use crate::batch::Heading;
use crate::syntax::quotes::{Quoting, Style};
use crate::wording::counted;

#[derive(Clone, Debug)]
pub(crate) struct CsvLayout {
    pub style: Style,
    /// The normalised names, from a header or `--columns`, without unnamed ones at the end.
    pub names: Option<Vec<String>>,
    pub tiles: TileColumns,
    pub id: Option<usize>,
    /// Only under `--check`.
    pub expected: Option<usize>,
    /// The kept columns, and their names.
    pub kept: Vec<usize>,
    pub headings: Vec<Heading>,
    /// The header as it was written.
    pub header: Option<Arc<str>>,
    /// The columns that a row may fill, counting a ragged list as one.
    pub width: usize,
    /// The columns that a row must have.
    pub required: usize,
    /// The first Wide rows all have every cell, so a last one that lacks some may be cut short.
    pub has_full_rows: bool,
    /// The file was typed with spaces round its cells, so they are no part of an id.
    pub is_spaced: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum TileColumns {
    /// The separator is that of the first list, and is only a hint to the fast path.
    List {
        column: usize,
        separator: u8,
    },
    /// The columns after `first` take the row's last cells. In a file whose rows may have been
    /// padded to one width, an empty last cell leaves it unclear which those are.
    Ragged {
        first: usize,
        may_be_padded: bool,
    },
    Wide(WideColumns),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct WideColumns {
    /// In the order of the tiles.
    pub columns: Vec<usize>,
    /// Each column with its tile's position, from left to right.
    pub by_column: Vec<(usize, usize)>,
}

impl TileColumns {
    /// The heading of a `column` with this `name`.
    pub(super) fn heading(&self, column: usize, name: &str) -> Heading {
        let mut heading = Heading::new(name);
        if let Self::Wide(WideColumns { by_column, .. }) = self
            && by_column.len() > 1
            && let Ok(place) = by_column.binary_search_by_key(&column, |&(column, _)| column)
        {
            heading.tile_position = Some(by_column[place].1);
        }
        heading
    }

    /// The columns in the order of the tiles. A ragged list counts as one.
    pub fn columns(&self) -> &[usize] {
        match self {
            Self::List { column, .. } | Self::Ragged { first: column, .. } => {
                std::slice::from_ref(column)
            }
            Self::Wide(wide) => &wide.columns,
        }
    }
}

impl WideColumns {
    pub(super) fn new(columns: Vec<usize>) -> Self {
        let mut by_column: Vec<_> = columns.iter().copied().zip(0..).collect();
        by_column.sort_unstable();
        Self { columns, by_column }
    }
}

impl CsvLayout {
    pub fn takes_width_from_rows(&self) -> bool {
        self.names.is_none() && matches!(self.tiles, TileColumns::List { .. })
    }

    /// The columns of the tiles, if they stand side by side.
    pub fn tile_columns(&self) -> Option<Range<usize>> {
        let columns = self.tiles.columns();
        let range = *columns.iter().min()?..columns.iter().max()? + 1;
        (range.len() == columns.len()).then_some(range)
    }
}

impl fmt::Display for CsvLayout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "CSV with {}, ", delimiter::name(self.style.delimiter))?;
        if self.style.quoting == Quoting::Backslash {
            f.write_str("backslash escapes, ")?;
        }
        if self.names.is_none() {
            f.write_str("no header, ")?;
        }
        match &self.tiles {
            TileColumns::List { column, .. } => write!(f, "a list in column {}", column + 1),
            TileColumns::Ragged { first, .. } => write!(f, "tiles from column {} on", first + 1),
            TileColumns::Wide(WideColumns { columns, .. }) => {
                write!(f, "tiles in {}", counted(columns.len() as u64, "column"))
            }
        }?;
        if let Some(column) = self.id {
            write!(f, ", ids in column {}", column + 1)?;
        }
        Ok(())
    }
}
