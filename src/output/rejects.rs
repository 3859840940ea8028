//! The columns of a rejects file.

use super::compress::{Compression, EncodedText};
use super::rows::{Guard, RowWriter};
use super::table::{Cell, Columns, Kind, Table};
use crate::code::Code;
use crate::format::Format;
use crate::record::{BadSet, NumberedBatch, Value};

struct Reject<'a> {
    bad: BadSet,
    id: Value<'a>,
    text: String,
    header: Option<&'a str>,
}

struct RejectColumns;

impl<'a> Table<Reject<'a>> for RejectColumns {
    fn describe(&self, columns: &mut impl Columns<Reject<'a>>) {
        columns.add("file", Kind::Text, |reject| text(&reject.bad.remark.file));
        columns.add("line", Kind::Integer, |reject| {
            Cell::Number(reject.bad.remark.line.unwrap_or_default().into())
        });
        columns.add("record", Kind::Integer, |reject| Cell::Number(reject.bad.number.into()));
        columns.add("id", Kind::Id, |reject| Cell::Value(reject.id));
        columns.add("reason", Kind::Text, |reject| text(&reject.bad.remark.message));
        columns.add("text", Kind::Text, |reject| text(&reject.text));
        columns.add("code", Kind::Text, |reject| {
            Cell::Word(reject.bad.remark.code.map_or("", Code::as_str))
        });
        columns.add("header", Kind::Text, |reject| {
            reject.header.map_or(Cell::Value(Value::Missing), text)
        });
    }
}

fn text(text: &str) -> Cell<'_> {
    Cell::Value(Value::Text(text.as_bytes()))
}

/// Fills `packet` with a line of JSON for each bad record.
pub(crate) fn encode_rejects(
    numbered: NumberedBatch,
    compression: Compression,
    packet: &mut EncodedText,
) {
    let batch = numbered.batch;
    if batch.bad.is_empty() {
        return;
    }
    let writer = RowWriter::new(Format::Jsonl, &RejectColumns, Guard::Verbatim);
    for bad in &batch.bad {
        let text = batch.value(bad.text).to_text().unwrap_or_default().into_owned();
        let reject = Reject {
            bad: numbered.bad_set(bad),
            id: batch.value(bad.id),
            text,
            header: batch.header.as_deref(),
        };
        writer.write(&RejectColumns, &reject, &mut packet.bytes);
    }
    packet.seal(compression);
}
