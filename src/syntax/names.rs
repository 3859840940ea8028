//! The names that a run looks for, and how column names and JSON keys are compared with them.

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
        Self { tiles, id, expected, check: false, keep: Vec::new(), keep_all: false }
    }
}

impl Wanted {
    /// Whether a field with this normalised name is kept, unless the results have it already.
    pub fn keeps(&self, name: &str) -> bool {
        self.keep_all || self.keep.iter().any(|kept| kept == name)
    }

    /// Whether the expected scores are checked or kept.
    pub fn reads_expected(&self) -> bool {
        self.check || self.keeps(&self.expected.text)
    }

    /// Each name that every input must have, with the flag that asks for it.
    pub fn chosen(&self) -> impl Iterator<Item = (&str, &'static str)> {
        let id = self.id.chosen.then_some((&self.id.text, "--id"));
        let checks_chosen = self.check && self.expected.chosen;
        let expected = checks_chosen.then_some((&self.expected.text, "--expected"));

        id.into_iter().chain(expected).map(|(name, flag)| (name.as_str(), flag))
    }
}

/// A name without its letter case, surrounding spaces or leading `#`.
pub(crate) fn normalise(name: impl AsRef<[u8]>) -> String {
    let name = String::from_utf8_lossy(name.as_ref());
    let name = name.trim();
    name.strip_prefix('#').unwrap_or(name).trim_start().to_lowercase()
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
