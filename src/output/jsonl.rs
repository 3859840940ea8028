//! Writes a table as JSON, one object to a line.

use super::table::{Cell, Columns, Kind, Table};
use super::{EncodeError, Encoded, Encoder};
use crate::batch::Value;
use crate::digits::{push_list, push_number};

pub(super) struct Jsonl<T> {
    table: T,
    /// What precedes each value: `{"id":`, `,"score":` and so on.
    keys: Vec<Vec<u8>>,
}

impl<T: Table> Jsonl<T> {
    pub fn new(table: T) -> Self {
        let key = |(column, (name, _)): (usize, &(String, Kind))| {
            let mut key = vec![if column == 0 { b'{' } else { b',' }];
            Value::Text(name.as_bytes()).write_json(&mut key);
            key.push(b':');
            key
        };
        Self { keys: table.list().iter().enumerate().map(key).collect(), table }
    }
}

impl<T: Table> Encoder<T> for Jsonl<T> {
    fn encode(&self, rows: T::Rows<'_>, encoded: &mut Encoded) -> Result<(), EncodeError> {
        let out = &mut encoded.text.bytes;
        for row in T::rows(rows) {
            let mut writer =
                ObjectWriter { keys: self.keys.iter(), row: &row, out, is_pending: false };
            self.table.describe(&mut writer);
            if writer.is_pending {
                return Err(EncodeError::NeedsPosition);
            }
            self.table.write_members(&row, out);
            out.extend_from_slice(b"}\n");
            if T::NOTES_ROW_ENDS {
                encoded.row_ends.push(out.len());
            }
        }
        Ok(())
    }
}

struct ObjectWriter<'a, Row> {
    keys: std::slice::Iter<'a, Vec<u8>>,
    row: &'a Row,
    out: &'a mut Vec<u8>,
    is_pending: bool,
}

impl<Row> Columns<Row> for ObjectWriter<'_, Row> {
    #[inline(always)]
    fn add(&mut self, _: &str, _: Kind, cell: impl for<'r> Fn(&'r Row) -> Cell<'r>) {
        let out = &mut *self.out;
        out.extend_from_slice(self.keys.next().expect("a table always has the same columns"));
        match cell(self.row) {
            Cell::Number(number) => push_number(number, out),
            Cell::Word(word) => {
                out.push(b'"');
                out.extend_from_slice(word.as_bytes());
                out.push(b'"');
            }
            Cell::Tiles(tiles) => {
                out.push(b'[');
                push_list(tiles, out);
                out.push(b']');
            }
            Cell::Value(value) => value.write_json(out),
            Cell::Pending => self.is_pending = true,
        }
    }
}
