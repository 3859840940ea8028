//! The general path for one JSON record: serde checks the syntax, and values keep their spelling.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_bytes::ByteBuf;
use serde_json::value::RawValue;

use super::keys::{Keys, TILES, contents};
use crate::batch::RecordBuilder;
use crate::fault::Fault;
use crate::syntax::json::items;
use crate::syntax::json_respelling::with_nulls;
use crate::wording::excerpt;

/// Reads `record`, which has no white space at its ends.
pub(super) fn read_record(
    keys: &mut Keys,
    record: &[u8],
    builder: &mut RecordBuilder,
) -> Result<(), Fault> {
    let record = &*with_nulls(record);
    keys.start_record();
    let mut remarks = KeyRemarks::default();
    let mut json = serde_json::Deserializer::from_slice(record);
    match record[0] {
        b'{' => json.deserialize_map(MemberVisitor { keys, record, remarks: &mut remarks }),
        b'[' => <&RawValue>::deserialize(&mut json).map(drop),
        _ => IgnoredAny::deserialize(&mut json).map(drop),
    }
    .and_then(|()| json.end())
    .map_err(|error| syntax_fault(record, &error))?;

    keys.follow_paths(record)?;
    let found = if record[0] == b'[' {
        keys.note_bare_tiles(0..record.len(), builder)
    } else {
        keys.find_members(record, builder)
    };
    keys.store_fields(record, builder)?;
    found?;
    if let Some(key) = remarks.repeated {
        return Err(Fault::RepeatedKey(key));
    }
    let tiles = match (record[0], &keys.values[TILES]) {
        (_, Some(span)) => &record[span.clone()],
        (b'{', None) => return Err(keys.no_tiles(record, &remarks.others)),
        _ => return Err(Fault::NotARecord(excerpt(record))),
    };
    if tiles[0] == b'[' {
        builder.note_list();
        let mut set = builder.set_reader();
        for item in items(tiles) {
            match scalar(item) {
                Ok(text) => set.item(&text),
                Err(fault) => set.fail(fault),
            }
        }
        set.finish()?;
    } else {
        builder.read_list(&scalar(tiles)?)?;
    }
    builder.check_length()
}

/// The text of one tile or one list. An array or object there means a table saved by columns.
fn scalar(json: &[u8]) -> Result<Cow<'_, [u8]>, Fault> {
    match json {
        [b'[' | b'{', ..] => Err(Fault::Nested(excerpt(json))),
        _ => Ok(contents(json)),
    }
}

/// serde's positions count from the record, so the message shows the place instead.
pub(super) fn syntax_fault(text: &[u8], error: &serde_json::Error) -> Fault {
    let lines = text.split_inclusive(|&byte| byte == b'\n');
    let line_start: usize = lines.take(error.line().saturating_sub(1)).map(<[u8]>::len).sum();
    let at = (line_start + error.column().saturating_sub(1)).min(text.len());
    let near = excerpt(&text[at.saturating_sub(20)..]);
    let message = error.to_string();
    let what = message.rsplit_once(" at line ").map_or(&*message, |(what, _)| what);
    if what == "invalid unicode code point" {
        return Fault::Encoding(near);
    }
    let hint = match text[at..] {
        [b'I', b'n', b'f', ..] => "; JSON has no infinity, so write null or a string",
        [b'\'', ..] => "; JSON needs double quotes, so write it with json.dumps",
        [b'.', b'.', b'.', ..] => "; the export was truncated",
        [b'0'..=b'9', ..] if text[0] == b'[' => "; if this is not JSON, pass --from csv",
        _ => "",
    };
    Fault::Syntax { what: what.to_owned(), near, hint }
}

/// What is worth saying about an object's keys if the record turns out bad.
#[derive(Default)]
struct KeyRemarks {
    repeated: Option<String>,
    /// The first few that are not read, up to the tiles.
    others: Vec<String>,
}

/// Notes where each wanted value stands in `record`.
struct MemberVisitor<'a, 'r> {
    keys: &'a mut Keys<'r>,
    record: &'a [u8],
    remarks: &'a mut KeyRemarks,
}

impl<'de> Visitor<'de> for MemberVisitor<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        // A key that does not go to the output need not be valid text.
        while let Some(name) = map.next_key::<ByteBuf>()? {
            let Some(key) = self.keys.find(&name) else {
                if self.keys.values[TILES].is_none() && self.remarks.others.len() < 8 {
                    self.remarks.others.push(excerpt(&name));
                }
                map.next_value::<IgnoredAny>()?;
                continue;
            };
            let json = map.next_value::<&RawValue>()?.get();
            let start = json.as_ptr().addr() - self.record.as_ptr().addr();
            if self.keys.values[key].replace(start..start + json.len()).is_some() {
                self.remarks.repeated = Some(excerpt(&name));
            }
        }
        Ok(())
    }
}
