//! The rules for a record's id, its expected score and its kept fields, in every format.

use std::borrow::Cow;
use std::sync::Arc;

use super::RecordBuilder;
use crate::batch::binding::{Slot, slot_of};
use crate::batch::cell::Cell;
use crate::batch::expected::read_expected;
use crate::batch::heading::Heading;
use crate::batch::value::Value;
use crate::fault::{Doubt, Fault};
use crate::syntax::json::{compact, json_string};
use crate::syntax::total::is_total;
use crate::syntax::words::is_ascii_from;
use crate::wording::excerpt;

/// Whether an id that is spelt so needs no rule but that for text, in any format.
#[inline(always)]
pub(crate) fn is_plain_id(spelt: &[u8]) -> bool {
    !matches!(spelt, b"" | b"null" | b"\"\"")
}

impl RecordBuilder<'_> {
    /// Takes all that a record has besides its tiles. Each kept value has the number of its field.
    #[inline(always)]
    pub fn read_fields<'v>(
        &mut self,
        id: Value,
        expected: Option<&[u8]>,
        kept: impl Iterator<Item = Result<(usize, Value<'v>), Fault>>,
    ) -> Result<(), Fault> {
        self.set_id(id)?;
        let id = || self.batch.value(self.draft.id, 0);
        if self.is_last
            && let Some(id) = id().text()
            && is_total(&id)
        {
            return Err(Fault::Total(excerpt(id)));
        }
        if self.rules.require_ids && matches!(id(), Value::Missing | Value::Json(b"\"\"")) {
            return Err(Fault::NoId);
        }
        if let Some(expected) = expected {
            self.draft.expected = read_expected(expected, &mut self.batch.text)?;
        }
        for field in kept {
            let (field, value) = field?;
            self.keep(field, value)?;
        }
        Ok(())
    }

    /// A parser calls this itself only to give a bad record its id.
    #[inline(always)]
    pub fn set_id(&mut self, id: Value) -> Result<(), Fault> {
        // Most ids hold no control character, no escape that could stand for one, and only ASCII.
        let is_usual = is_plain_id(id.bytes()) && is_ascii_from(id.bytes(), b' ', b'\\');
        self.draft.id = match id {
            Value::Missing => Cell::Missing,
            _ if is_usual => Cell::store(id, &mut self.batch.text),
            _ => self.store_any_id(id)?,
        };
        Ok(())
    }

    #[inline(never)]
    fn store_any_id(&mut self, id: Value) -> Result<Cell, Fault> {
        match id.text() {
            None => Ok(Cell::Missing),
            Some(_) if id.bytes().is_empty() => Ok(Cell::Missing),
            Some(text) if text.contains(&0) => Err(Fault::NulInId(excerpt(text))),
            Some(_) => self.store(id),
        }
    }

    /// Numbers a kept field that the binding does not know, because only a record shows it.
    pub fn add_field(&mut self, name: &[u8]) -> Result<usize, Fault> {
        if !self.is_valid_text(name) {
            return Err(Doubt::NameIsNoText(excerpt(name)).into());
        }
        let heading = Heading::new(&String::from_utf8_lossy(name));
        let field = self.batch.headings.len();
        self.slots.to_mut().resize(field, Slot::Late);
        self.slots.to_mut().push(slot_of(&self.binding.schema, &heading));
        Arc::make_mut(&mut self.batch.headings).push(heading);
        Ok(field)
    }

    #[inline(always)]
    fn keep(&mut self, field: usize, mut value: Value) -> Result<(), Fault> {
        match self.slots[field] {
            Slot::Late => _ = self.draft.late_field.get_or_insert(field),
            _ if matches!(value, Value::Missing) => return Ok(()),
            Slot::Member => {}
            Slot::Column(index) => {
                let column = &self.binding.schema.columns[index];
                if column.takes_parsed_tiles {
                    value = Value::Tiles(&[]);
                } else if column.object_size > 0 {
                    let objects = memchr::memchr_iter(b'{', value.bytes()).count();
                    self.draft.objects_size += column.object_size * objects;
                }
            }
        }
        let cell = self.store(value)?;
        self.draft.kept.push((field, cell));
        Ok(())
    }

    /// Stores a value as every output format can hold it: valid text, and if JSON, on one line.
    #[inline(always)]
    fn store(&mut self, value: Value) -> Result<Cell, Fault> {
        let (bytes, is_sound): (Cow<_>, _) = match value {
            Value::Json(json @ [b'"', ..]) => (json.into(), json_string(json).is_some()),
            Value::Json(json @ [b'[' | b'{', ..])
                if memchr::memchr2(b'\n', b'\r', json).is_some() =>
            {
                (compact(json).into(), true)
            }
            _ => (value.bytes().into(), true),
        };
        if !is_sound || !self.is_valid_text(&bytes) {
            return Err(Fault::Encoding(excerpt(bytes)));
        }
        let value = if let Value::Json(_) = value { Value::Json(&bytes) } else { value };
        Ok(Cell::store(value, &mut self.batch.text))
    }

    #[inline(always)]
    pub fn is_valid_text(&self, bytes: &[u8]) -> bool {
        bytes.is_ascii()
            || str::from_utf8(bytes).is_ok_and(|text| {
                !(self.is_transcoded && text.contains(char::REPLACEMENT_CHARACTER))
            })
    }
}
