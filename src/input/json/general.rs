//! The general path for one JSON record: serde checks the syntax, and values keep their spelling.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::scan::{is_space, string_end};
use super::{ID, JsonParser, TILES};
use crate::input::batch::Batch;
use crate::input::fault::Fault;
use crate::input::names;
use crate::input::tiles::SetReader;
use crate::text::{excerpt, some_of};
use crate::value::{Value, json_string};

impl JsonParser<'_> {
    /// Drafts `record`, which has no white space at its ends.
    pub(super) fn read_record(&mut self, record: &[u8], batch: &mut Batch) -> Result<(), Fault> {
        self.values.fill(None);
        let mut remarks = KeyRemarks::default();
        let mut json = serde_json::Deserializer::from_slice(record);
        match record[0] {
            b'{' => json.deserialize_map(Object { parser: self, record, remarks: &mut remarks }),
            _ => IgnoredAny::deserialize(&mut json).map(drop),
        }
        .and_then(|()| json.end())
        .map_err(|error| syntax_fault(record, &error))?;

        self.store_fields(record, batch)?;
        if let Some(key) = remarks.repeated {
            return Err(Fault::RepeatedKey(key));
        }
        let tiles = match (record[0], &self.values[TILES]) {
            (b'[', _) => record,
            (_, Some(span)) => &record[span.clone()],
            (b'{', None) => return Err(self.no_tiles(&remarks.others)),
            _ => return Err(Fault::NotARecord(excerpt(record))),
        };
        if tiles[0] == b'[' {
            let mut json = serde_json::Deserializer::from_slice(tiles);
            let read = json.deserialize_seq(Tiles(batch.set_reader(self.rules)));
            read.map_err(|error| syntax_fault(tiles, &error))??;
        } else {
            batch.read_list(&scalar(tiles)?, self.rules)?;
        }
        batch.check_length(self.rules)
    }

    /// Drafts all but the tiles, from the values that either path has found in `text`.
    #[inline(always)]
    pub(super) fn store_fields(&self, text: &[u8], batch: &mut Batch) -> Result<(), Fault> {
        let value = |key: usize| self.values[key].clone().map(|span| &text[span]);
        if let Some(id) = value(ID) {
            batch.set_id(Value::Json(&for_output(id)?))?;
        }
        batch.check_id(self.rules)?;
        if let Some(expected) = self.expected.and_then(value) {
            batch.set_expected(&contents(expected))?;
        }
        self.kept.iter().try_for_each(|&key| match value(key) {
            Some(json) => batch.push_kept(Value::Json(&for_output(json)?)),
            None => batch.push_kept(Value::Missing),
        })
    }

    /// Which of `keys` a key in a record is, if any.
    #[inline]
    pub(super) fn find_key(&self, name: &[u8]) -> Option<usize> {
        self.keys.iter().position(|key| names::matches(name, key))
    }

    fn no_tiles(&self, others: &[String]) -> Fault {
        let found = if others.is_empty() {
            String::new()
        } else {
            format!(" (it has {})", some_of(others))
        };
        Fault::NoTilesKey { wanted: excerpt(self.keys[TILES]), found }
    }
}

/// The text of one tile or one list. An array or object there means a table saved by columns.
fn scalar(json: &[u8]) -> Result<Cow<'_, [u8]>, Fault> {
    match json {
        [b'[' | b'{', ..] => Err(Fault::Nested(excerpt(json))),
        _ => Ok(contents(json)),
    }
}

/// A string's contents, or any other value as it is spelt.
fn contents(json: &[u8]) -> Cow<'_, [u8]> {
    Some(json).filter(|json| json[0] == b'"').and_then(json_string).unwrap_or(json.into())
}

/// A value that every output format can hold: on one line, and if a string, valid Unicode.
#[inline(always)]
fn for_output(json: &[u8]) -> Result<Cow<'_, [u8]>, Fault> {
    match json[0] {
        b'"' if json_string(json).is_none() => Err(Fault::Encoding(excerpt(json))),
        b'[' | b'{' if json.contains(&b'\n') || json.contains(&b'\r') => Ok(compact(json).into()),
        _ => Ok(json.into()),
    }
}

fn compact(json: &[u8]) -> Vec<u8> {
    let (mut compact, mut at) = (Vec::new(), 0);
    while let Some(&byte) = json.get(at) {
        let end = if byte == b'"' { string_end(json, at).unwrap_or(json.len()) } else { at + 1 };
        if !is_space(byte) {
            compact.extend_from_slice(&json[at..end]);
        }
        at = end;
    }
    compact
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
        [b'N', b'a', b'N', ..] => "; JSON has no NaN, so write null",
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
struct Object<'a, 'r> {
    parser: &'a mut JsonParser<'r>,
    record: &'a [u8],
    remarks: &'a mut KeyRemarks,
}

impl<'de> Visitor<'de> for Object<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(Key(name)) = map.next_key()? {
            let Some(key) = self.parser.find_key(&name) else {
                if self.parser.values[TILES].is_none() && self.remarks.others.len() < 8 {
                    self.remarks.others.push(excerpt(&name));
                }
                map.next_value::<IgnoredAny>()?;
                continue;
            };
            let json = map.next_value::<&RawValue>()?.get();
            let start = json.as_ptr().addr() - self.record.as_ptr().addr();
            if self.parser.values[key].replace(start..start + json.len()).is_some() {
                self.remarks.repeated = Some(excerpt(&name));
            }
        }
        Ok(())
    }
}

/// A key as bytes: it does not go to the output, so it need not be valid text.
struct Key<'de>(Cow<'de, [u8]>);

impl<'de> Deserialize<'de> for Key<'de> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_bytes(Key(Cow::default()))
    }
}

impl<'de> Visitor<'de> for Key<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_borrowed_bytes<E: de::Error>(self, name: &'de [u8]) -> Result<Self, E> {
        Ok(Self(name.into()))
    }

    fn visit_bytes<E: de::Error>(self, name: &[u8]) -> Result<Self, E> {
        Ok(Self(name.to_vec().into()))
    }
}

/// Reads an array's items as tiles, keeping the first fault.
struct Tiles<'a>(SetReader<'a>);

impl<'de> Visitor<'de> for Tiles<'_> {
    type Value = Result<(), Fault>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut read = Ok(());
        while let Some(item) = items.next_element::<&RawValue>()? {
            read = read.and_then(|()| self.0.item(&scalar(item.get().as_bytes())?));
        }
        Ok(read)
    }
}
