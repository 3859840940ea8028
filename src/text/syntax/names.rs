//! The names that a run looks for, and how column names and JSON keys are compared with them.

use crate::batch::Heading;
pub(crate) use crate::batch::normalise;

/// The normalised names of the fields that a run reads.
#[derive(Clone, Debug)]
pub(crate) struct Wanted {
    pub tiles: Name,
    pub id: Name,
    pub expected: Name,
    /// The expected score is read only if this is set.
    pub check: bool,
    pub keep: Vec<String>,
    pub keep_all: bool,
    /// Kept fields that the input need not have, because they come from elsewhere.
    pub supplied: Vec<String>,
}

/// The name of a column or key that has a meaning.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub text: String,
    /// The user chose it, so an input that lacks it is bad.
    pub chosen: bool,
}

impl Name {
    pub fn new(chosen: Option<&str>, usual: &str) -> Self {
        Self { text: normalise(chosen.unwrap_or(usual)), chosen: chosen.is_some() }
    }
}

impl Default for Wanted {
    fn default() -> Self {
        let [tiles, id, expected] = ["tiles", "id", "expected"].map(|usual| Name::new(None, usual));
        Self {
            tiles,
            id,
            expected,
            check: false,
            keep: Vec::new(),
            keep_all: false,
            supplied: Vec::new(),
        }
    }
}

impl Wanted {
    /// The fields that are kept from an input which has `all` of these.
    pub fn kept(&self, all: Vec<Heading>) -> Vec<Heading> {
        if self.keep_all { all } else { self.keep.iter().map(|name| Heading::new(name)).collect() }
    }

    /// Whether the expected scores are checked or kept.
    pub fn reads_expected(&self) -> bool {
        self.check || self.keep_all || self.keep.contains(&self.expected.text)
    }

    /// Each name that a header must have, with the flag that asks for it.
    pub fn required(&self) -> impl Iterator<Item = (&str, &'static str)> {
        self.chosen().chain(
            self.keep
                .iter()
                .filter(|name| !self.supplied.contains(name))
                .map(|name| (name.as_str(), "--keep")),
        )
    }

    /// Those of them that some record of a JSON opening must have too.
    pub fn chosen(&self) -> impl Iterator<Item = (&str, &'static str)> {
        let id = self.id.chosen.then_some((&self.id.text, "--id"));
        let checks_chosen = self.check && self.expected.chosen;
        let expected = checks_chosen.then_some((&self.expected.text, "--expected"));

        id.into_iter().chain(expected).map(|(name, flag)| (name.as_str(), flag))
    }
}

/// Whether lowering ASCII letters is all that [`normalise`] would do to `name`.
#[inline]
pub(crate) fn is_plain(name: &[u8]) -> bool {
    name.first().is_some_and(|&first| first > b'#')
        && name.last().is_some_and(|&last| last > b' ')
        && name.is_ascii()
}

/// Whether `name` normalises to `wanted`.
#[inline]
pub(crate) fn matches(name: &[u8], wanted: &str) -> bool {
    if is_plain(name) {
        name.eq_ignore_ascii_case(wanted.as_bytes())
    } else {
        normalise(name) == wanted
    }
}
