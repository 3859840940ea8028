//! The name of an input field.

use crate::syntax::names::normalise;

/// What goes before the name of a field whose own name is taken.
pub(crate) const RENAMED: &str = "input_";

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Heading {
    pub spelt: String,
    /// Normalised.
    pub name: String,
    /// If it is one of several columns of tiles, the position of its tile.
    pub tile_position: Option<usize>,
}

impl Heading {
    pub fn new(spelt: &str) -> Self {
        Self { spelt: spelt.to_owned(), name: normalise(spelt), tile_position: None }
    }

    /// What tells it from other fields: its spelling, unless it holds the `tiles`.
    pub fn key(&self, tiles: &str) -> &str {
        if self.name == tiles { &self.name } else { &self.spelt }
    }

    /// Whether it holds each record's set, given the normalised name of the `tiles`.
    pub fn holds_set(&self, tiles: &str) -> bool {
        self.name == tiles && self.tile_position.is_none()
    }

    /// The name of a column that repeats this one.
    pub fn renamed(&self) -> Self {
        Self::new(&(RENAMED.to_owned() + &self.spelt))
    }

    /// Whether it needs the prefix in an output that has `taken` these names. The names that the
    /// prefix makes need it too, so that no two fields meet, whichever others the input has.
    pub fn is_taken(&self, taken: &[String]) -> bool {
        let mut stem = self.name.as_str();
        while let Some(rest) = stem.strip_prefix(RENAMED) {
            stem = rest.trim_start_matches(|first: char| first == '#' || first.is_whitespace());
        }
        taken.iter().any(|name| name == stem)
    }

    /// The field's name in an output that has `taken` these names, in any format.
    pub fn output_name(&self, taken: &[String]) -> String {
        if self.is_taken(taken) { self.renamed().spelt } else { self.spelt.clone() }
    }
}
