//! Judges the parts of a data set together: a tool such as `split` leaves the header in one alone.

use super::csv::{CsvLayout, TileColumns};
use crate::batch::Doubt;
use crate::wording::printable;

/// What a part's layout says about the cells that are not tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum OtherCells {
    /// It has none, or no tile could be taken for one.
    #[default]
    Settled,
    /// Its header names an id and nothing else.
    NamesId,
    /// Its header names some other field.
    NamesFields,
    /// It has no header, and every cell after a text id is read as a tile.
    TilesAfterId,
    /// It has no header, and every cell is read as a tile.
    AllTiles,
}

impl OtherCells {
    pub fn of(layout: &CsvLayout) -> Self {
        let tile_columns = match &layout.tiles {
            TileColumns::Wide(wide) => wide.columns.len(),
            _ => 1,
        };
        let others = layout.width.saturating_sub(tile_columns);
        if layout.header.is_some() {
            return match others {
                0 => Self::Settled,
                1 if layout.id == Some(0) => Self::NamesId,
                _ => Self::NamesFields,
            };
        }
        match (&layout.names, &layout.tiles, layout.id) {
            (None, TileColumns::Ragged { .. }, Some(_)) => Self::TilesAfterId,
            (None, TileColumns::Ragged { .. }, None) => Self::AllTiles,
            _ => Self::Settled,
        }
    }

    /// Whether a part of this kind may be misread if it has lost the header of the `other` kind.
    pub fn may_have_lost(self, other: Self) -> bool {
        matches!(
            (self, other),
            (Self::AllTiles, Self::NamesId)
                | (Self::AllTiles | Self::TilesAfterId, Self::NamesFields)
        )
    }
}

/// The first part of each kind.
#[derive(Default)]
pub(crate) struct Parts(Vec<(OtherCells, String)>);

impl Parts {
    /// Fails if this part and an earlier one raise a doubt together.
    pub fn add(&mut self, kind: OtherCells, name: &str) -> Result<(), Doubt> {
        for (other_kind, other) in &self.0 {
            let (headerless, with_header) = if kind.may_have_lost(*other_kind) {
                (name, other.as_str())
            } else if other_kind.may_have_lost(kind) {
                (other.as_str(), name)
            } else {
                continue;
            };
            return Err(Doubt::LostHeader {
                headerless: printable(headerless),
                with_header: printable(with_header),
            });
        }
        if self.0.iter().all(|(known, _)| *known != kind) {
            self.0.push((kind, name.to_owned()));
        }
        Ok(())
    }
}
