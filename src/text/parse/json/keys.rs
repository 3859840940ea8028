//! The keys that are read from a JSON record, and their values, which both paths treat alike.

use std::borrow::Cow;
use std::ops::Range;

use super::advice;
use super::members::FieldNumbers;
use crate::batch::{RecordBuilder, Value};
use crate::fault::Fault;
use crate::syntax::json::{json_string, members, value_end};
use crate::syntax::names::{self, Wanted};
use crate::syntax::paths::{self, Found};
use crate::text::parse::form::{Holes, Outline};
use crate::wording::{excerpt, some_of};

pub(super) const TILES: usize = 0;
const ID: usize = 1;

pub(super) struct Keys<'a> {
    /// Each once: the tiles, the id, and then any others.
    names: Vec<&'a str>,
    /// Where `expected`, if it is checked, and each kept name stand in `names`.
    expected: Option<usize>,
    kept: Vec<usize>,
    /// The names that have dots, and so may be paths.
    paths: Vec<usize>,
    fields: FieldNumbers,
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
        let paths = (0..names.len()).filter(|&key| names[key].contains('.')).collect();
        Self {
            paths,
            fields: FieldNumbers::default(),
            values: vec![None; names.len()],
            kept_spans: Vec::new(),
            names,
            expected,
            kept,
        }
    }

    /// Finds the values that paths name in the sound record at `start`.
    #[inline(always)]
    pub fn follow_paths(&mut self, text: &[u8], start: usize) -> Result<(), Fault> {
        if self.paths.is_empty() { Ok(()) } else { self.find_by_paths(text, start) }
    }

    #[inline(never)]
    fn find_by_paths(&mut self, text: &[u8], start: usize) -> Result<(), Fault> {
        for &key in &self.paths {
            if self.values[key].is_none() {
                self.values[key] = match paths::find(text, start, self.names[key])[..] {
                    [] => None,
                    [Found { start, .. }] => value_end(text, start).map(|end| start..end),
                    _ => return Err(Fault::RepeatedKey(excerpt(self.names[key]))),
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
    /// The record stands there at `record`.
    #[inline(always)]
    pub fn store_fields(
        &mut self,
        text: &[u8],
        record: Range<usize>,
        builder: &mut RecordBuilder,
    ) -> Result<(), Fault> {
        if text[record.start] == b'[' {
            self.values[TILES] = Some(record.start..text[..record.end].trim_ascii_end().len());
        }
        self.kept_spans.clear();
        let mut found = Ok(());
        if builder.rules.wanted.keep_all {
            found = self.find_members(text, record, builder);
        }
        for (field, &key) in self.kept.iter().enumerate() {
            self.kept_spans.extend(self.values[key].clone().map(|span| (field, span)));
        }
        let json = |span: &Range<usize>| &text[span.clone()];
        let id = self.values[ID].as_ref().map_or(Value::Missing, |span| Value::Json(json(span)));
        let expected =
            self.expected.and_then(|key| Some(contents(json(self.values[key].as_ref()?))));
        let kept =
            self.kept_spans.iter().map(|(field, span)| Ok((*field, Value::Json(json(span)))));
        builder.read_fields(id, expected.as_deref(), kept)?;
        found
    }

    /// The outline of the record that has just been read from `text`, which has these `holes`.
    pub fn outline(&self, text: &[u8], holes: Holes) -> Outline {
        let expected = self.expected.and_then(|key| self.values[key].clone()).map(|span| {
            let quote = usize::from(text[span.start] == b'"');
            span.start + quote..span.end - quote
        });
        let id = self.values[ID].clone();
        Outline { holes, id, expected, kept: self.kept_spans.clone(), trims: false }
    }

    /// Finds every member but the id and the expected score. A bare array is the tiles.
    #[inline(never)]
    fn find_members(
        &mut self,
        text: &[u8],
        record: Range<usize>,
        builder: &mut RecordBuilder,
    ) -> Result<(), Fault> {
        let bare = (text[record.start] == b'[')
            .then(|| (Cow::from(self.names[TILES].as_bytes()), record.start));
        let results_have =
            [Some(ID), self.expected].map(|key| Some(self.values[key?].as_ref()?.start));
        let members = members(text, record.start).chain(bare);
        self.fields.record += 1;
        for (key, start) in members.filter(|(_, start)| !results_have.contains(&Some(*start))) {
            let tiles = self.values[TILES].as_ref().filter(|tiles| tiles.start == start);
            let end = tiles
                .map(|tiles| tiles.end)
                .or_else(|| value_end(text, start))
                .unwrap_or(record.end);
            self.kept_spans.push((self.fields.of(&key, builder)?, start..end));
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
