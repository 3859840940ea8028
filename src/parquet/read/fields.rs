//! The id and the kept fields of some decoded rows, as text.

use std::mem::{swap, take};
use std::ops::Range;

use arrow_array::ArrayRef;
use arrow_schema::ArrowError;

use super::layout::Path;
use crate::batch::{Cell, Value};
use crate::fault::{Fault, Notice};
use crate::parquet::spelling::{SpeltValues, TextColumn};
use crate::syntax::json_text::has_whole_escapes;
use crate::wording::excerpt;

pub(super) struct Fields<'a> {
    pub id: Option<FieldColumn<'a>>,
    pub kept: Vec<FieldColumn<'a>>,
}

impl Fields<'_> {
    /// What may surprise in the text of the values since the last call.
    #[inline(always)]
    pub fn take_notices(&mut self, holds_json: bool) -> Vec<Notice> {
        let mut notices = Vec::new();
        for FieldColumn { path, spelt, .. } in self.kept.iter_mut().chain(&mut self.id) {
            if take(&mut spelt.has_hex) {
                notices.push(Notice::Hexadecimal(excerpt(path.dotted())));
            }
            let is_in_json = || holds_json || path.field().data_type().is_nested();
            if take(&mut spelt.has_non_finite) && is_in_json() {
                notices.push(Notice::NotFinite(excerpt(path.dotted())));
            }
        }
        notices
    }
}

pub(super) struct FieldColumn<'a> {
    pub path: &'a Path,
    text: TextColumn<'a>,
    spelt: SpeltValues,
}

impl<'a> FieldColumn<'a> {
    pub fn new((path, values): (&'a Path, &'a ArrayRef)) -> Result<Self, ArrowError> {
        let text = TextColumn::new(path.field(), values)?;
        Ok(Self { path, text, spelt: SpeltValues::default() })
    }

    #[inline(always)]
    pub fn value(&mut self, row: usize, holds_json: bool) -> Result<Value<'_>, Fault> {
        let value = self.text.value(row, holds_json, &mut self.spelt);
        value.map_err(|why| Fault::NoText {
            column: excerpt(self.path.dotted()),
            why: why.to_string(),
        })
    }

    /// Spells the values of some `rows` straight into a batch's `text`, and adds their `cells`. It
    /// stops with `None` at a value that is bad, or that takes the text past `longest_text`.
    pub fn spell(
        &mut self,
        mut rows: Range<usize>,
        holds_json: bool,
        text: &mut Vec<u8>,
        longest_text: usize,
        cells: &mut Vec<Cell>,
    ) -> Option<()> {
        let Self { text: column, spelt, .. } = self;
        let first = text.len();
        swap(text, &mut spelt.bytes);
        let are_spelt = rows.try_for_each(|row| {
            let start = spelt.bytes.len();
            let is_json = column.append(row, holds_json, spelt).ok()?;
            let (value, end) = (&spelt.bytes[start..], spelt.bytes.len());
            let is_bad = match value {
                // The rest of a character, which the last value may have started.
                [0x80..0xC0, ..] => true,
                [b'"', ..] => is_json && !has_whole_escapes(value),
                _ => false,
            };
            if is_bad || end > longest_text {
                return None;
            }
            cells.push(if is_json { Cell::Json(start, end) } else { Cell::Text(start, end) });
            Some(())
        });
        swap(text, &mut spelt.bytes);
        // The decoder checks only the text of columns that are stored as STRING.
        simdutf8::basic::from_utf8(&text[first..]).ok()?;
        are_spelt
    }
}
