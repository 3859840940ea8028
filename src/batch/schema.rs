//! The output's columns for input fields. They are settled before any result is written.

use indexmap::IndexMap;

use super::heading::Heading;

/// What a cell takes in a batch and in the results, even if it is empty.
pub(crate) const CELL_SIZE: usize = 32;

#[derive(Default)]
pub(crate) struct Schema {
    /// Each under the [key](Heading::key) of its field.
    pub columns: IndexMap<String, KeptColumn>,
    /// There are no columns, and each record keeps fields of its own, as in JSONL.
    pub is_open: bool,
    /// The fields are written as JSON values, and not as cells.
    pub holds_json: bool,
    /// The bytes that the output's columns add to each record, however few fields it has.
    pub row_size: usize,
    /// An input's columns stay as they are, and are not turned into text.
    pub takes_columns: bool,
    /// The normalised name of the tiles.
    tiles: String,
}

pub(crate) struct KeptColumn {
    /// The input field that it holds.
    pub heading: Heading,
    /// The column holds the parsed tiles, so their text is not needed.
    pub takes_parsed_tiles: bool,
    /// The bytes that each JSON object in it takes in the results, however few keys it has.
    pub object_size: usize,
}

impl Schema {
    pub fn open() -> Self {
        Self { is_open: true, ..Self::default() }
    }

    /// A column for each heading. `tiles` is the normalised name of the tiles.
    pub fn new(headings: impl Iterator<Item = Heading>, tiles: &str) -> Self {
        let column = |heading: Heading| {
            let key = heading.key(tiles).to_owned();
            (key, KeptColumn { heading, takes_parsed_tiles: false, object_size: 0 })
        };
        Self { columns: headings.map(column).collect(), tiles: tiles.to_owned(), ..Self::default() }
    }

    pub fn column_of(&self, heading: &Heading) -> Option<usize> {
        self.columns.get_index_of(heading.key(&self.tiles))
    }

    /// The key of the field in a column. See [`Heading::key`].
    pub fn key(&self, column: usize) -> &str {
        self.columns[column].heading.key(&self.tiles)
    }

    pub fn holds_tiles(&self, column: usize) -> bool {
        self.columns[column].heading.holds_set(&self.tiles)
    }

    /// A constant stands in for a record's own field, however that is spelt.
    pub fn column_of_constant(&self, heading: &Heading) -> Option<usize> {
        self.column_of(heading).or_else(|| {
            self.columns.values().position(|column| column.heading.name == heading.name)
        })
    }
}
