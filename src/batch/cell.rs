//! Fields as a batch stores them. A span is a stretch of the batch's text.

use super::value::Value;

/// A stored [`Value`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Cell {
    #[default]
    Missing,
    Blank,
    Tiles,
    /// The tile at this position in plain digits, or a blank cell if the set is shorter.
    Tile(usize),
    Number(u64),
    Text(usize, usize),
    /// Text that is known to hold no quote, backslash or control character.
    Plain(usize, usize),
    Json(usize, usize),
}

impl Cell {
    /// Appends the bytes of `value` to `text`.
    #[inline(always)]
    pub fn store(value: Value, text: &mut Vec<u8>) -> Self {
        let start = text.len();
        text.extend_from_slice(value.bytes());
        match value {
            Value::Missing => Self::Missing,
            Value::Blank => Self::Blank,
            Value::Tiles(_) => Self::Tiles,
            Value::Text(_) => Self::Text(start, text.len()),
            Value::Json(_) => Self::Json(start, text.len()),
            Value::Number(number) => {
                crate::digits::push_number(number, text);
                Self::Json(start, text.len())
            }
        }
    }
}

/// One of a record's fields, where each record has its own.
#[derive(Clone, Copy)]
pub(crate) struct Member {
    /// The field's place among the batch's headings.
    pub heading: usize,
    pub cell: Cell,
    /// The field comes from outside the record, as a `key=value` name does.
    pub is_constant: bool,
}
