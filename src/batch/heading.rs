//! The name of an input field.

use std::collections::HashSet;

/// What goes before the name of a field whose own name is taken.
pub(crate) const RENAMED: &str = "input_";

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Heading {
    pub spelt: String,
    /// Normalised.
    pub name: String,
}

impl Heading {
    pub fn new(spelt: &str) -> Self {
        Self { spelt: spelt.to_owned(), name: normalise(spelt) }
    }

    /// Renames the heading until no other has its name, and adds that name to those `used`.
    pub fn made_unique(mut self, used: &mut HashSet<String>) -> Self {
        while !used.insert(self.name.clone()) {
            self = Self::new(&(RENAMED.to_owned() + &self.spelt));
        }
        self
    }
}

/// A name without its letter case, surrounding spaces or leading `#`.
pub(crate) fn normalise(name: impl AsRef<[u8]>) -> String {
    let name = String::from_utf8_lossy(name.as_ref());
    let name = name.trim();
    name.strip_prefix('#').unwrap_or(name).trim_start().to_lowercase()
}
