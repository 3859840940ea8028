//! The fields that some records have, with their types. The output's columns are settled from it.

use std::sync::Arc;

use indexmap::IndexMap;

use super::settings::ReadSettings;
use super::stored::StoredColumns;
use super::text_values::TextValues;
use crate::batch::{Batch, Binding, Cell, Heading, Member, Value};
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
    pub(crate) fn rows(self) -> usize {
        if self == Self::Format { 1 } else { OPENING_ROWS }
    }
}

/// The name of a file that stores types, and those types.
type TypedInput = (String, Arc<dyn StoredColumns>);

#[derive(Clone, Default)]
pub(crate) struct Survey {
    /// In the order first seen, each under its [key](Heading::key).
    pub fields: IndexMap<String, SurveyedField>,
    /// How many of them were first seen as JSON's keys.
    pub json_fields: usize,
    pub ids: TextValues,
    /// The inputs that store types, in order, but for those that add nothing.
    pub parts: Vec<TypedInput>,
    /// Some input is text.
    pub has_text: bool,
    pub inputs: usize,
}

#[derive(Clone)]
pub(crate) struct SurveyedField {
    pub heading: Heading,
    pub seen: TextValues,
    /// No record has had one of its own.
    is_constant: bool,
    is_from_json: bool,
}

impl Survey {
    /// What is known of one input before its records are read. `tiles` is their normalised name.
    pub fn of_input(binding: &Binding, tiles: &str, types: Option<TypedInput>) -> Self {
        let is_text = types.is_none();
        Self { has_text: is_text, ..Self::of_fields(binding.own_headings(), tiles, types) }
    }

    /// The survey of one file, which has fields with these `headings`.
    pub fn of_fields(headings: &[Heading], tiles: &str, types: Option<TypedInput>) -> Self {
        let mut survey = Self { inputs: 1, parts: types.into_iter().collect(), ..Self::default() };
        for heading in headings {
            survey.field(heading, heading.key(tiles), false).is_constant = false;
        }
        survey
    }

    /// Adds the constants of a `file` whose records are not looked at, where it has no such field.
    pub fn add_constants(&mut self, binding: &Binding, file: &Arc<str>, settings: &ReadSettings) {
        let constants = &binding.constants;
        let value = |cell| match cell {
            Cell::Text(start, end) => Value::Text(&constants.text[start..end]),
            _ => Value::Missing,
        };
        for (heading, cell) in &constants.kept {
            if binding.own_headings().iter().all(|own| own.name != heading.name) {
                let key = heading.key(&settings.rules.wanted.tiles.text);
                let seen = shown(&[value(*cell)], Some(key), true, file, settings);
                self.field(heading, key, false).seen.join(seen);
            }
        }
        self.ids.join(shown(&[value(constants.id)], None, true, file, settings));
    }

    /// What a batch of this `file` shows, which was read under an open schema.
    pub fn of_batch(batch: &Batch, file: &Arc<str>, settings: &ReadSettings, depth: Depth) -> Self {
        let tiles = &settings.rules.wanted.tiles.text;
        let mut survey = Self::default();
        let mut cells = vec![Vec::new(); batch.headings.len()];
        let mut first_members = Vec::<&Member>::new();
        for row in 0..batch.rows() {
            for member in batch.members(row) {
                let cells = &mut cells[member.heading];
                if cells.is_empty() {
                    first_members.push(member);
                }
                if depth == Depth::Types || cells.is_empty() {
                    cells.push((member.cell, row));
                }
            }
        }
        for member in first_members {
            let heading = &batch.headings[member.heading];
            let key = heading.key(tiles);
            let field = survey.field(heading, key, matches!(member.cell, Cell::Json(..)));
            field.is_constant &= member.is_constant;
            if depth == Depth::Types && (!heading.holds_set(tiles) || member.is_constant) {
                let digits = &mut Vec::new();
                let values = &batch.spelt_values(cells[member.heading].iter().copied(), digits);
                field.seen.join(shown(values, Some(key), member.is_constant, file, settings));
            }
        }
        if depth == Depth::Types {
            let ids: Vec<_> = (0..batch.rows()).map(|row| batch.id(row)).collect();
            survey.ids = shown(&ids, None, true, file, settings);
        }
        survey
    }

    /// Adds what came later.
    pub fn join(&mut self, later: Self) {
        for (key, SurveyedField { heading, seen, is_constant, is_from_json }) in later.fields {
            let field = self.field(&heading, &key, is_from_json);
            field.is_constant &= is_constant;
            field.seen.join(seen);
        }
        self.ids.join(later.ids);
        for part in later.parts {
            if !self.parts.last().is_some_and(|(_, earlier)| part.1.adds_nothing_to(&**earlier)) {
                self.parts.push(part);
            }
        }
        self.has_text |= later.has_text;
        self.inputs += later.inputs;
    }

    /// Adds a whole input, whose constants follow its own fields wherever those turned up.
    pub fn add_input(&mut self, mut input: Self) {
        input.fields.sort_by_key(|_, field| field.is_constant);
        self.join(input);
    }

    /// Puts its fields in the order that they have in `other`.
    pub fn order_like(&mut self, other: &Self) {
        self.fields.sort_by_key(|key, _| other.fields.get_index_of(key));
    }

    fn field(&mut self, heading: &Heading, key: &str, is_from_json: bool) -> &mut SurveyedField {
        self.fields.entry(key.to_owned()).or_insert_with(|| {
            self.json_fields += usize::from(is_from_json);
            let (heading, seen) = (heading.clone(), TextValues::default());
            SurveyedField { heading, seen, is_constant: true, is_from_json }
        })
    }
}

/// What the `values` of the field with this key show, or else those of the id.
fn shown(
    values: &[Value],
    key: Option<&str>,
    are_names: bool,
    file: &Arc<str>,
    settings: &ReadSettings,
) -> TextValues {
    let holds = settings.stored_types.as_ref().is_none_or(|types| types.holds(key, values));
    TextValues::of(values, are_names, holds, file)
}
