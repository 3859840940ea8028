//! Users' text, made safe and short for a message.

const EXCERPT_CHARS: usize = 40;

/// Whether a terminal would obey `character` instead of showing it.
pub(crate) fn is_control(character: char) -> bool {
    let reorders_text = matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let is_direction_mark = matches!(character, '\u{200E}' | '\u{200F}' | '\u{061C}');
    let ends_line = matches!(character, '\u{2028}' | '\u{2029}');
    character.is_control()
        || reorders_text
        || is_direction_mark
        || ends_line
        || matches!(character, '\u{FFFE}' | '\u{FFFF}')
}

/// `text` with its control characters escaped.
#[must_use]
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_control(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// A path as a message shows it.
#[must_use]
pub fn shown(path: &std::path::Path) -> String {
    printable(&path.to_string_lossy())
}

/// The start of `text`, printable.
pub fn excerpt(text: impl AsRef<[u8]>) -> String {
    let bytes = text.as_ref();
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(4 * (EXCERPT_CHARS + 1))]);
    match start.char_indices().nth(EXCERPT_CHARS) {
        Some((cut, _)) => printable(&start[..cut]) + "…",
        None => printable(&start),
    }
}

/// A few of `names` in backquotes, with commas between them.
pub(crate) fn some_of(names: &[String]) -> String {
    const SHOWN: usize = 6;
    let shown: Vec<_> =
        names.iter().take(SHOWN).map(|name| format!("`{}`", excerpt(name))).collect();
    shown.join(", ") + if names.len() > SHOWN { ", …" } else { "" }
}

/// A whole number with no sign in groups of three digits: `1234567` as `1,234,567`.
pub fn grouped(number: impl std::fmt::Display) -> String {
    let digits = number.to_string();
    let groups = digits.as_bytes().rchunks(3).rev();
    groups.map(String::from_utf8_lossy).collect::<Vec<_>>().join(",")
}

/// `1 tile`, `2,000 tiles`.
#[must_use]
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn excerpts_are_short_and_inert() {
        assert_eq!(excerpt("a\x1b[2J\n\u{202e}é"), r"a\u{1b}[2J\n\u{202e}é");
        assert_eq!(excerpt("語".repeat(99)), "語".repeat(40) + "…");
    }

    #[test]
    fn counts_read_well() {
        assert_eq!(counted(1, "set"), "1 set");
        assert_eq!(counted(1_234_567, "set"), "1,234,567 sets");
    }
}
