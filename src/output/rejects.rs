//! The columns of a rejects file.

use super::jsonl::Jsonl;
use super::table::{Cell, Columns, Kind, Table};
use super::{Encoded, Encoder};
use crate::batch::{BadRecord, BadSet, NumberedBatch, Value};
use crate::code::Code;

struct Reject<'a> {
    bad: BadSet,
    id: Value<'a>,
    text: String,
    header: Option<&'a str>,
}

struct RejectColumns;

impl Table for RejectColumns {
    type Rows<'a> = NumberedBatch<'a>;
    type Row<'a> = Reject<'a>;

    fn rows<'a>(numbered: Self::Rows<'a>) -> impl Iterator<Item = Self::Row<'a>> {
        let batch = numbered.batch;
        batch.bad.iter().map(move |bad: &BadRecord| Reject {
            bad: numbered.bad_set(bad),
            id: batch.value(bad.id),
            text: batch.value(bad.text).to_text().unwrap_or_default().into_owned(),
            header: batch.header.as_deref(),
        })
    }

    fn describe<'a>(&self, columns: &mut impl Columns<Reject<'a>>) {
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

/// Fills `encoded` with a line of JSON for each bad record.
pub(crate) fn encode_rejects(numbered: NumberedBatch, encoded: &mut Encoded) {
    let outcome = Jsonl::new(RejectColumns).encode(numbered, encoded);
    assert!(outcome.is_ok(), "a numbered batch has no pending cell");
}
