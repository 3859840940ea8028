//! Checks the parts of a data set together: a tool such as `split` leaves the header in one alone.

use super::csv::{CsvLayout, TileColumns};
use crate::fault::Doubt;
use crate::wording::printable;

/// What a part's layout says about the cells that are not tiles. Marks hold these numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, strum::FromRepr)]
#[repr(u64)]
pub(crate) enum OtherCells {
    /// The input has no other cells, or no tile could be taken for one.
    #[default]
    Settled = 0,
    /// The header names an id and nothing else.
    NamesId = 1,
    /// The header names some other field.
    NamesFields = 2,
    /// There is no header, and every cell after a text id is read as a tile.
    TilesAfterId = 3,
    /// There is no header, and every cell is read as a tile.
    AllTiles = 4,
}

impl OtherCells {
    pub fn of(layout: &CsvLayout) -> Self {
        let others = layout.width.saturating_sub(layout.tiles.columns().len());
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

    pub fn is_headerless(self) -> bool {
        matches!(self, Self::TilesAfterId | Self::AllTiles)
    }

    /// Whether a part of this kind may be misread if it has lost the header of the `other` kind.
    fn may_have_lost(self, other: Self) -> bool {
        matches!(
            (self, other),
            (Self::AllTiles, Self::NamesId)
                | (Self::AllTiles | Self::TilesAfterId, Self::NamesFields)
        )
    }
}

/// The first part of each kind.
#[derive(Clone, Default)]
pub(crate) struct Headers(Vec<(OtherCells, String)>);

impl Headers {
    pub fn add(&mut self, kind: OtherCells, name: &str) {
        if self.0.iter().all(|(known, _)| *known != kind) {
            self.0.push((kind, name.to_owned()));
        }
    }

    /// The doubt about a part of this `kind`, if it may have lost the header of one of these.
    pub fn doubt(&self, kind: OtherCells, name: &str) -> Option<Doubt> {
        let (_, other) = self.0.iter().find(|(other, _)| kind.may_have_lost(*other))?;
        Some(Doubt::LostHeader { headerless: printable(name), with_header: printable(other) })
    }

    /// The doubt that two of these parts raise together, if any do.
    pub fn any_doubt(&self) -> Option<Doubt> {
        self.0.iter().find_map(|(kind, name)| self.doubt(*kind, name))
    }
}
