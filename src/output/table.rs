//! A table is a list of columns, each with its name, type and value in one place.

use crate::record::Value;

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

/// The type of a score, for the formats that have types.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ScoreType {
    Integer,
    Decimal,
}

#[derive(Clone, Copy)]
pub(crate) enum Cell<'a> {
    Number(u128),
    /// A word of our own, which needs no escapes.
    Word(&'static str),
    Value(Value<'a>),
    Tiles(&'a [u32]),
}

pub(crate) trait Table<Row> {
    /// Names each column to `columns`, in order.
    fn describe(&self, columns: &mut impl Columns<Row>);

    /// The types of the input's fields, if they have any.
    #[cfg(feature = "parquet")]
    fn types(&self) -> Option<&crate::record::Typed> {
        None
    }

    /// Appends what a row has beyond the columns, as members of a JSON object.
    fn write_members(&self, _row: &Row, _out: &mut Vec<u8>) {}
}

/// Takes a table's columns: to write its header, one row, or one column of many rows.
pub(crate) trait Columns<Row> {
    fn add(&mut self, name: &str, kind: Kind, cell: impl for<'r> Fn(&'r Row) -> Cell<'r>);
}

impl<Row> Columns<Row> for Vec<String> {
    fn add(&mut self, name: &str, _: Kind, _: impl for<'r> Fn(&'r Row) -> Cell<'r>) {
        self.push(name.to_owned());
    }
}

pub(super) fn names<Row>(table: &impl Table<Row>) -> Vec<String> {
    let mut names = Vec::new();
    table.describe(&mut names);
    names
}
