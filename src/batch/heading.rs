//! The name of an input field.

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

    /// What tells it from other fields: its spelling, unless it holds the `tiles`.
    pub fn key(&self, tiles: &str) -> &str {
        if self.name == tiles { &self.name } else { &self.spelt }
    }

    /// The name that it gets if its own is taken.
    pub fn renamed(&self) -> Self {
        Self::new(&(RENAMED.to_owned() + &self.spelt))
    }
}

/// A name without its letter case, surrounding spaces or leading `#`.
pub(crate) fn normalise(name: impl AsRef<[u8]>) -> String {
    let name = String::from_utf8_lossy(name.as_ref());
    let name = name.trim();
    name.strip_prefix('#').unwrap_or(name).trim_start().to_lowercase()
}
