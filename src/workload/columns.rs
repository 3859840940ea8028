//! The columns of a generated file.

use crate::output::{Cell, Columns, Kind, Table};
use crate::record::Value;

pub(super) struct MadeSet<'a> {
    pub id: u64,
    pub tiles: &'a [u32],
    pub score: u128,
}

pub(super) struct SetColumns {
    /// The name of each tile's column, or none if the tiles are one list.
    pub wide: Vec<String>,
    pub with_expected: bool,
}

impl<'a> Table<MadeSet<'a>> for SetColumns {
    fn describe(&self, columns: &mut impl Columns<MadeSet<'a>>) {
        columns.add("id", Kind::Integer, |set| Cell::Number(set.id.into()));
        if self.wide.is_empty() {
            columns.add("tiles", Kind::Tiles, |set| Cell::Tiles(set.tiles));
        }
        for (position, name) in self.wide.iter().enumerate() {
            columns.add(name, Kind::Tile, |set| {
                set.tiles
                    .get(position)
                    .map_or(Cell::Value(Value::Missing), |&tile| Cell::Number(tile.into()))
            });
        }
        if self.with_expected {
            columns.add("expected", Kind::Score, |set| Cell::Number(set.score));
        }
    }
}
