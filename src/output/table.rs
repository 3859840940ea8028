//! The columns of an output, and the rows that fill them.

use crate::batch::{Batch, Cell, Position, Value};
use crate::game::Play;

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Content {
    /// The record's own id, or else its number.
    Id,
    /// The record's number.
    Number,
    Score,
    Start,
    Direction,
    Expected,
    Match,
    File,
    Line,
    /// The column at this place in the schema.
    Kept(usize),
    /// All the tiles, as a list.
    Tiles,
    /// The tile at this position, if the set is that long.
    Tile(usize),
}

impl Content {
    /// Whether its value may be made from the tiles.
    fn needs_tiles(self) -> bool {
        use Content::*;
        match self {
            Kept(_) | Tiles | Tile(_) => true,
            Id | Number | Score | Start | Direction | Expected | Match | File | Line => false,
        }
    }
}

/// The columns that all results start with.
pub(crate) const USUAL: [(&str, Content); 4] = [
    ("id", Content::Id),
    ("score", Content::Score),
    ("start", Content::Start),
    ("direction", Content::Direction),
];

#[derive(Clone, Default)]
pub(crate) struct Table {
    pub names: Vec<String>,
    pub contents: Vec<Content>,
    /// The names of our own columns that an input field could have too.
    pub taken: Vec<String>,
    /// The size of each encoded row is wanted.
    pub notes_row_ends: bool,
}

impl Table {
    pub fn push(&mut self, name: impl Into<String>, content: Content) {
        self.names.push(name.into());
        self.contents.push(content);
    }

    /// How many columns at the start are the [`USUAL`] ones: all four, or none. A `match` for each
    /// of their cells would slow the writers of text.
    pub fn usual_columns(&self) -> usize {
        if self.contents.starts_with(&USUAL.map(|(_, content)| content)) { USUAL.len() } else { 0 }
    }

    /// Whether a batch must keep its tiles until it has been encoded.
    pub fn needs_tiles(&self) -> bool {
        self.contents.iter().any(|content| content.needs_tiles())
    }

    /// Whether it shows something of `batch` that depends on all the batches before it.
    pub fn needs_position(&self, batch: &Batch) -> bool {
        self.contents.contains(&Content::Line)
            || (0..batch.rows()).any(|row| batch.ids.get(row) == Cell::Missing)
    }
}

/// A batch with the best play of each row.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub batch: &'a Batch,
    pub plays: &'a [Play],
    pub file: &'a str,
    /// What came before the batch, which is right only if the table needs it.
    pub before: Position,
}

impl<'a> Rows<'a> {
    #[inline(always)]
    pub fn value(&self, content: Content, row: usize) -> Value<'a> {
        let batch = self.batch;
        match content {
            Content::Id => match batch.id(row) {
                Value::Missing => self.number(row),
                id => id,
            },
            Content::Number => self.number(row),
            Content::Score => Value::Number(self.plays[row].score),
            Content::Start => Value::Number(self.plays[row].start as u128),
            Content::Direction => Value::Text(self.plays[row].direction.as_str().as_bytes()),
            Content::Expected => batch.expected(row),
            Content::Match => match batch.matches(row, self.plays[row].score) {
                Some(matches) => Value::Json(if matches { b"true" } else { b"false" }),
                None => Value::Missing,
            },
            Content::File => Value::Text(self.file.as_bytes()),
            Content::Line => Value::Number(self.before.line(batch.row_lines[row]).into()),
            Content::Kept(column) => batch.kept(column, row),
            Content::Tiles => Value::Tiles(batch.tiles.get(row)),
            Content::Tile(position) => match batch.tiles.get(row).get(position) {
                Some(&tile) => Value::Number(tile.into()),
                None => Value::Missing,
            },
        }
    }

    #[inline(always)]
    fn number(&self, row: usize) -> Value<'a> {
        Value::Number(self.before.number(self.batch.ordinal(row)).into())
    }
}
