//! How column names and JSON keys are compared.

/// A name without its letter case, surrounding spaces or leading `#`.
pub(crate) fn normalise(name: impl AsRef<[u8]>) -> String {
    let name = String::from_utf8_lossy(name.as_ref());
    let name = name.trim();
    name.strip_prefix('#').unwrap_or(name).trim_start().to_lowercase()
}

/// Whether lowering ASCII letters is all that [`normalise`] would do to `name`.
#[inline]
pub(super) fn is_plain(name: &[u8]) -> bool {
    name.first().is_some_and(|&first| first > b'#')
        && name.last().is_some_and(|&last| last > b' ')
        && name.is_ascii()
}

/// Whether `name` normalises to `wanted`.
#[inline]
pub(super) fn matches(name: &[u8], wanted: &str) -> bool {
    if is_plain(name) {
        name.eq_ignore_ascii_case(wanted.as_bytes())
    } else {
        normalise(name) == wanted
    }
}
