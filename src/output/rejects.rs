//! One line of a rejects file.

use super::rows::RowWriter;
use crate::Format;
use crate::value::Value;

pub(crate) struct Reject<'a> {
    pub file: &'a str,
    pub line: u64,
    pub record: u64,
    pub id: Value<'a>,
    pub reason: &'a str,
    pub text: &'a [u8],
}

impl Reject<'_> {
    pub fn row_writer() -> RowWriter {
        let names = ["file", "line", "record", "id", "reason", "text"];
        RowWriter::new(Format::Jsonl, &names, false, &mut Vec::new())
    }

    pub fn write(&self, rows: &mut RowWriter, out: &mut Vec<u8>) {
        rows.value(Value::Text(self.file.as_bytes()), out);
        rows.number(self.line.into(), out);
        rows.number(self.record.into(), out);
        rows.value(self.id, out);
        rows.value(Value::Text(self.reason.as_bytes()), out);
        rows.value(Value::Text(String::from_utf8_lossy(self.text).as_bytes()), out);
        rows.end_row(out);
    }
}
