//! The rules for a record's id, its expected score and its kept fields, in every format.

use std::sync::Arc;

use memchr::{memchr2, memchr3};

use super::RecordBuilder;
use crate::batch::binding::{Slot, slot_of};
use crate::batch::cell::Cell;
use crate::batch::expected::read_expected;
use crate::batch::heading::Heading;
use crate::batch::value::Value;
use crate::fault::{Doubt, Fault};
use crate::syntax::json::NAN;
use crate::syntax::json_respelling::{may_have_nan, push_respelt};
use crate::syntax::json_text::has_whole_escapes;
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
        let is_usual = is_plain_id(id.bytes())
            && is_ascii_from(id.bytes(), b' ', b'\\')
            && !matches!(id, Value::Json([b'[' | b'{', ..]));
        self.draft.id = match id {
            Value::Missing => Cell::Missing,
            _ if is_usual => Cell::store(id, &mut self.batch.text),
            _ => self.store_any_id(id)?,
        };
        Ok(())
    }

    /// Stores the id of a record that is accepted with many others, unless a rule objects to it.
    #[cfg(feature = "parquet")]
    #[inline(always)]
    pub fn store_id_of_many(&mut self, id: Value) -> Option<Cell> {
        self.set_id(id).ok()?;
        let cell = std::mem::take(&mut self.draft.id);
        if cell == Cell::Missing && self.rules.require_ids { None } else { Some(cell) }
    }

    #[inline(never)]
    fn store_any_id(&mut self, id: Value) -> Result<Cell, Fault> {
        let may_have_nul = match id {
            Value::Json(json) => json.windows(4).any(|digits| digits == b"0000"),
            _ => true,
        };
        if id.is_null() || id.bytes().is_empty() {
            return Ok(Cell::Missing);
        }
        if may_have_nul
            && let Some(text) = id.text()
            && text.contains(&0)
        {
            return Err(Fault::NulInId(excerpt(text)));
        }
        self.store(id)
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
                if matches!((value, self.batch.kept[index].fallback), (Value::Blank, Cell::Tile(_)))
                {
                    return Ok(());
                }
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
        let is_sound = match value {
            Value::Json(json @ [b'"', ..]) => has_whole_escapes(json),
            _ => true,
        };
        if !is_sound || !self.is_valid_text(value.bytes()) {
            return Err(Fault::Encoding(excerpt(value.bytes())));
        }
        let text = &mut self.batch.text;
        if let Value::Json(json @ [b'[' | b'{', ..]) = value
            && memchr3(b'\n', b'\r', NAN[0], json).is_some()
            && let spans_lines = memchr2(b'\n', b'\r', json).is_some()
            && (spans_lines || may_have_nan(json))
        {
            let start = text.len();
            push_respelt(json, b"null", spans_lines, text);
            return Ok(Cell::Json(start, text.len()));
        }
        Ok(Cell::store(value, text))
    }

    #[inline(always)]
    pub fn is_valid_text(&self, bytes: &[u8]) -> bool {
        bytes.is_ascii()
            || simdutf8::basic::from_utf8(bytes).is_ok_and(|text| {
                !(self.is_transcoded && text.contains(char::REPLACEMENT_CHARACTER))
            })
    }
}
