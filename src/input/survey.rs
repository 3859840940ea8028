//! The fields that some records have, with their types. The output's columns are settled from it.

use std::collections::HashMap;

use super::value_type::{SeenTypes, ValueType};
use crate::batch::{Batch, Binding, Cell, Heading, Value};
use crate::parquet::ParquetTypes;
use crate::text::layout::OPENING_ROWS;

/// The most columns that JSON's keys may make.
pub(crate) const MOST_JSON_FIELDS: usize = 10_000;

/// How much of an input is looked into. Each takes more work than the one before.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Depth {
    /// Only its format, and whether it has records.
    Format,
    /// Also the names of its kept fields.
    Names,
    /// Also their types.
    Types,
}

impl Depth {
    /// The rows of a text that a preview looks at.
    pub(super) fn rows(self) -> usize {
        if self == Self::Format { 1 } else { OPENING_ROWS }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Survey {
    /// In the order first seen.
    pub fields: Vec<SurveyedField>,
    places: HashMap<String, usize>,
    /// How many of them were first seen as JSON's keys.
    pub json_fields: usize,
    pub ids: SeenTypes,
    /// Each Parquet input with its name, in order, but for those that add nothing.
    pub parts: Vec<(String, ParquetTypes)>,
    /// Whether the first input is text, and whether any is.
    pub starts_with_text: bool,
    pub has_text: bool,
    pub inputs: usize,
}

#[derive(Clone)]
pub(crate) struct SurveyedField {
    pub heading: Heading,
    /// See [`Heading::key`].
    pub key: String,
    pub seen: SeenTypes,
    /// No record has had one of its own.
    is_constant: bool,
    is_from_json: bool,
}

impl Survey {
    /// What is known of one input before its records are read. `tiles` is their normalised name.
    pub fn of_input(binding: &Binding, tiles: &str, types: Option<(String, ParquetTypes)>) -> Self {
        let is_text = types.is_none();
        Self {
            starts_with_text: is_text,
            has_text: is_text,
            ..Self::of_fields(binding.own_headings(), tiles, types)
        }
    }

    /// That of one file, which has fields with these `headings`.
    pub fn of_fields(
        headings: &[Heading],
        tiles: &str,
        types: Option<(String, ParquetTypes)>,
    ) -> Self {
        let mut survey = Self { inputs: 1, parts: types.into_iter().collect(), ..Self::default() };
        for heading in headings {
            survey.field(heading, heading.key(tiles), false).is_constant = false;
        }
        survey
    }

    /// Adds the constants of an input whose records are not looked at, where it `lacks` its own.
    pub fn add_constants(
        &mut self,
        binding: &Binding,
        tiles: &str,
        lacks: impl Fn(&Heading) -> bool,
    ) {
        let constants = &binding.constants;
        let value = |cell| match cell {
            Cell::Text(start, end) => Value::Text(&constants.text[start..end]),
            _ => Value::Missing,
        };
        for (heading, cell) in constants.kept.iter().filter(|(heading, _)| lacks(heading)) {
            self.field(heading, heading.key(tiles), false).seen.see(value(*cell));
        }
        self.ids.see(value(constants.id));
    }

    /// That of a batch that was read under an open schema.
    pub fn of_batch(batch: &Batch, tiles: &str, depth: Depth) -> Self {
        let mut survey = Self::default();
        let mut places = vec![None; batch.headings.len()];
        for row in 0..batch.rows() {
            for member in batch.members(row) {
                let heading = &batch.headings[member.heading];
                let place = *places[member.heading].get_or_insert_with(|| {
                    let is_from_json = matches!(member.cell, Cell::Json(..));
                    let field = survey.field(heading, heading.key(tiles), is_from_json);
                    field.is_constant &= member.is_constant;
                    if heading.name == tiles && !member.is_constant {
                        field.seen.json = ValueType::Tiles;
                    }
                    survey.places[heading.key(tiles)]
                });
                let seen = &mut survey.fields[place].seen;
                if depth == Depth::Types && !matches!(seen.json, ValueType::Tiles) {
                    seen.see(batch.value(member.cell, row));
                }
            }
            if depth == Depth::Types {
                survey.ids.see(batch.id(row));
            }
        }
        survey
    }

    /// Adds what came later.
    pub fn join(&mut self, later: Self) {
        for SurveyedField { heading, key, seen, is_constant, is_from_json } in later.fields {
            let field = self.field(&heading, &key, is_from_json);
            field.is_constant &= is_constant;
            field.seen.join(seen);
        }
        self.ids.join(later.ids);
        for part in later.parts {
            if !self.parts.last().is_some_and(|(_, earlier)| part.1.adds_nothing_to(earlier)) {
                self.parts.push(part);
            }
        }
        if self.inputs == 0 {
            self.starts_with_text = later.starts_with_text;
        }
        self.has_text |= later.has_text;
        self.inputs += later.inputs;
    }

    /// Adds a whole input, whose constants follow its own fields wherever those turned up.
    pub fn add_input(&mut self, mut input: Self) {
        input.fields.sort_by_key(|field| field.is_constant);
        self.join(input);
    }

    pub fn seen(&self, key: &str) -> Option<&SeenTypes> {
        Some(&self.fields[*self.places.get(key)?].seen)
    }

    fn field(&mut self, heading: &Heading, key: &str, is_from_json: bool) -> &mut SurveyedField {
        let place = *self.places.entry(key.to_owned()).or_insert(self.fields.len());
        if place == self.fields.len() {
            self.json_fields += usize::from(is_from_json);
            self.fields.push(SurveyedField {
                heading: heading.clone(),
                key: key.to_owned(),
                seen: SeenTypes::default(),
                is_constant: true,
                is_from_json,
            });
        }
        &mut self.fields[place]
    }
}
