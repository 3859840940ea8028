//! Bad records as lines of JSON.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::value::RawValue;

use crate::batch::{BadSet, NumberedBatch};
use crate::code::Code;

#[derive(Serialize)]
struct Reject<'a> {
    file: &'a str,
    line: Option<u64>,
    record: u64,
    id: &'a RawValue,
    reason: &'a str,
    text: Option<Cow<'a, str>>,
    code: Option<Code>,
    header: Option<&'a str>,
}

/// Appends a line for each bad record.
pub(crate) fn encode_rejects(numbered: NumberedBatch, out: &mut Vec<u8>) {
    let batch = numbered.batch;
    for (index, bad) in batch.bad.iter().enumerate() {
        let BadSet { number, remark } = numbered.bad_set(index);
        let mut id = Vec::new();
        batch.value(bad.id, 0).write_json(&mut id);
        let reject = Reject {
            file: &remark.file,
            line: remark.line,
            record: number,
            id: serde_json::from_slice(&id).expect("a value is valid JSON"),
            reason: &remark.message,
            text: batch.value(bad.text, 0).to_text(),
            code: remark.code,
            header: batch.header.as_deref(),
        };
        serde_json::to_writer(&mut *out, &reject).expect("writing to memory cannot fail");
        out.push(b'\n');
    }
}
