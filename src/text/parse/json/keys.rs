//! The keys that are read from a JSON record, and their values, which both paths treat alike.

use std::borrow::Cow;
use std::ops::Range;

use super::advice;
use super::members::FieldNumbers;
use crate::batch::{RecordBuilder, Value};
use crate::fault::Fault;
use crate::syntax::json::{NAN, members, value_end};
use crate::syntax::json_text::json_string;
use crate::syntax::names::{self, Wanted};
use crate::syntax::paths::{self, Found};
use crate::text::parse::form::{Holes, KeptPlace, Outline};
use crate::text::parse::list_style::ListStyle;
use crate::wording::{excerpt, some_of};

pub(super) const TILES: usize = 0;
const ID: usize = 1;

pub(super) struct Keys<'a> {
    /// Each once: the tiles, the id, and then any others.
    pub names: Vec<&'a str>,
    /// Where `expected`, if it is checked, and each kept name stand in `names`.
    expected: Option<usize>,
    kept: Vec<usize>,
    pub fields: FieldNumbers,
    /// For each name, where its value stands in the record being read.
    pub values: Vec<Option<Range<usize>>>,
    /// The number and the place of each of its kept fields.
    kept_spans: Vec<(usize, Range<usize>)>,
}

impl<'a> Keys<'a> {
    pub fn new(wanted: &'a Wanted) -> Self {
        let mut names = vec![wanted.tiles.text.as_str(), &wanted.id.text];
        let mut place = |name: &'a String| {
            names.iter().position(|known| known == name).unwrap_or_else(|| {
                names.push(name);
                names.len() - 1
            })
        };
        let expected = wanted.check.then(|| place(&wanted.expected.text));
        let kept = wanted.keep.iter().map(place).collect();
        Self {
            fields: FieldNumbers::default(),
            values: vec![None; names.len()],
            kept_spans: Vec::new(),
            names,
            expected,
            kept,
        }
    }

    #[inline(always)]
    pub fn start_record(&mut self) {
        self.values.fill(None);
        self.kept_spans.clear();
        self.fields.record += 1;
    }

    /// Whether the results have the value of this one of `names` already, so that it is no member.
    pub fn is_in_results(&self, key: usize) -> bool {
        key == ID || Some(key) == self.expected
    }

    /// Keeps the member whose key has this `place` in `fields`, unless the record has had it.
    #[inline(always)]
    pub fn keep_member(&mut self, place: usize, span: Range<usize>) -> Option<()> {
        self.kept_spans.push((self.fields.take(place)?, span));
        Some(())
    }

    /// Takes a record that is an array, and has this `span`, for its tiles.
    #[inline(always)]
    pub fn note_bare_tiles(
        &mut self,
        span: Range<usize>,
        builder: &mut RecordBuilder,
    ) -> Result<(), Fault> {
        self.values[TILES] = Some(span.clone());
        if builder.rules.wanted.keep_all {
            let place = self.fields.place_of(self.names[TILES].as_bytes(), builder)?;
            self.keep_member(place, span);
        }
        Ok(())
    }

    /// Finds the values that dotted names lead to in a sound `record`, for the general path.
    pub fn follow_paths(&mut self, record: &[u8]) -> Result<(), Fault> {
        for (name, value) in self.names.iter().zip(&mut self.values) {
            if value.is_none() && name.contains('.') {
                *value = match paths::find(record, 0, name)[..] {
                    [] => None,
                    [Found { start, .. }] => value_end(record, start).map(|end| start..end),
                    _ => return Err(Fault::RepeatedKey(excerpt(name))),
                };
            }
        }
        Ok(())
    }

    /// The flag that would find the tiles further inside `record`.
    pub fn advice(&self, record: &[u8]) -> Option<String> {
        if !paths::find(record, 0, self.names[TILES]).is_empty() {
            return None;
        }
        advice::further_in(record, self.names[TILES])
    }

    /// Reads all but the tiles, from the values that either path has found in `text`.
    #[inline(always)]
    pub fn store_fields(&mut self, text: &[u8], builder: &mut RecordBuilder) -> Result<(), Fault> {
        for (field, &key) in self.kept.iter().enumerate() {
            self.kept_spans.extend(self.values[key].clone().map(|span| (field, span)));
        }
        let json = |span: &Range<usize>| match &text[span.clone()] {
            NAN => b"null",
            json => json,
        };
        let id = self.values[ID].as_ref().map_or(Value::Missing, |span| Value::Json(json(span)));
        let expected =
            self.expected.and_then(|key| Some(contents(json(self.values[key].as_ref()?))));
        let kept =
            self.kept_spans.iter().map(|(field, span)| Ok((*field, Value::Json(json(span)))));
        builder.read_fields(id, expected.as_deref(), kept)
    }

    /// The outline of the record that has just been read from `text`, which has these `holes`.
    pub fn outline(&self, text: &[u8], holes: Holes, list_style: ListStyle) -> Outline {
        let expected = self.expected.and_then(|key| self.values[key].clone()).map(|span| {
            let quote = usize::from(text[span.start] == b'"');
            span.start + quote..span.end - quote
        });
        let id = self.values[ID].clone();
        let kept =
            self.kept_spans.iter().map(|(field, span)| (*field, KeptPlace::Span(span.clone())));
        Outline { holes, id, expected, kept: kept.collect(), list_style, trims: false }
    }

    /// Finds the members of a sound `record` for the general path, if the run keeps them all.
    pub fn find_members(
        &mut self,
        record: &[u8],
        builder: &mut RecordBuilder,
    ) -> Result<(), Fault> {
        if !builder.rules.wanted.keep_all {
            return Ok(());
        }
        let in_results =
            [Some(ID), self.expected].map(|key| Some(self.values[key?].as_ref()?.start));
        for (key, start) in members(record, 0) {
            if !in_results.contains(&Some(start)) {
                let place = self.fields.place_of(&key, builder)?;
                let end = value_end(record, start).unwrap_or(record.len());
                self.keep_member(place, start..end)
                    .ok_or_else(|| Fault::RepeatedKey(excerpt(&key)))?;
            }
        }
        Ok(())
    }

    /// Which of `names` a key in a record is, if any.
    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<usize> {
        self.names.iter().position(|key| names::matches(name, key))
    }

    pub fn no_tiles(&self, record: &[u8], others: &[String]) -> Fault {
        let found = match others {
            [] => String::new(),
            _ => format!(" (it has {})", some_of(others)),
        };
        let advice = self.advice(record).unwrap_or_else(|| advice::among_keys(record));
        Fault::NoTilesKey { wanted: excerpt(self.names[TILES]), found, advice }
    }
}

/// A string's contents, or any other value as it is spelt.
pub(super) fn contents(json: &[u8]) -> Cow<'_, [u8]> {
    Some(json).filter(|json| json[0] == b'"').and_then(json_string).unwrap_or(json.into())
}
