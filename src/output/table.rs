//! A table is a list of columns, each with its name, type and value in one place.

use super::results::Scored;
use crate::batch::Value;

/// A column's type, for the formats that have types.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Integer,
    /// A whole number that may not fit 64 bits.
    Score,
    Boolean,
    Text,
    Tile,
    Tiles,
    /// An input's id, whose type it keeps.
    Id,
    /// The input field at this place among those kept, whose type it keeps.
    Kept(usize),
}

#[derive(Clone, Copy)]
pub(crate) enum Cell<'a> {
    Number(u128),
    /// A word of our own, which needs no escapes.
    Word(&'static str),
    Value(Value<'a>),
    Tiles(&'a [u32]),
    /// A line or a record's number, while what came before the batch is not known yet.
    Pending,
}

pub(crate) trait Table: Send + Sync + 'static {
    /// One batch of rows.
    type Rows<'a>: Copy;
    type Row<'a>;

    /// The size of each encoded row is wanted.
    const NOTES_ROW_ENDS: bool = false;

    fn rows<'a>(rows: Self::Rows<'a>) -> impl Iterator<Item = Self::Row<'a>>;

    /// Names each column to `columns`, in order.
    fn describe<'a>(&self, columns: &mut impl Columns<Self::Row<'a>>);

    /// The batch of an input that the rows come from, if they come from one.
    fn origin<'a>(_rows: Self::Rows<'a>) -> Option<Scored<'a>> {
        None
    }

    /// Appends what a row has beyond the columns, as members of a JSON object.
    fn write_members(&self, _row: &Self::Row<'_>, _out: &mut Vec<u8>) {}

    /// The name and the type of each column.
    fn list(&self) -> Vec<(String, Kind)> {
        let mut list = Vec::new();
        self.describe(&mut list);
        list
    }
}

/// Takes a table's columns: to write its header, one row, or one column of many rows.
pub(crate) trait Columns<Row> {
    fn add(&mut self, name: &str, kind: Kind, cell: impl for<'r> Fn(&'r Row) -> Cell<'r>);
}

impl<Row> Columns<Row> for Vec<(String, Kind)> {
    fn add(&mut self, name: &str, kind: Kind, _: impl for<'r> Fn(&'r Row) -> Cell<'r>) {
        self.push((name.to_owned(), kind));
    }
}
