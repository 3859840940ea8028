//! Quotes in a file where every line is one record.

use std::ops::Range;

use super::quotes::{Quoting, Style};
use super::words::find_near;

/// The contents of the cell at `start`, if it opens a quote and closes it on the same line.
pub(crate) fn quoted_contents(text: &[u8], start: usize, quoting: Quoting) -> Option<Range<usize>> {
    if text.get(start) != Some(&b'"') {
        return None;
    }
    let mut at = start + 1;
    loop {
        match text[at..] {
            [] | [b'\n' | b'\r', ..] => return None,
            [first, second, ..] if quoting.is_escape(first, second) => at += 2,
            [b'"', ..] => return Some(start + 1..at),
            _ => at += 1,
        }
    }
}

/// Appends a quoted cell's `contents` without their escapes.
pub(crate) fn unescape(contents: &[u8], quoting: Quoting, out: &mut Vec<u8>) {
    let mut copied = 0;
    let mut at = 0;
    while let Some(&[first, second]) = contents[at..].first_chunk() {
        if quoting.is_escape(first, second) {
            out.extend_from_slice(&contents[copied..at]);
            copied = at + 1;
            at += 1;
        }
        at = find_near(contents, at + 1, *b"\"\\");
    }
    out.extend_from_slice(&contents[copied..]);
}

/// One cell of a line.
pub(crate) struct LineCell<'a> {
    /// What stands between its quotes, if it is properly quoted.
    pub quoted: Option<&'a [u8]>,
    /// The white space after those quotes, or else the whole cell.
    pub plain: &'a [u8],
}

/// A line's cells. One that is not properly quoted is plain text.
pub(crate) fn line_cells(
    line: &[u8],
    Style { delimiter, quoting }: Style,
) -> impl Iterator<Item = LineCell<'_>> {
    let cell_end = move |from: usize| {
        from + line[from..].iter().take_while(|&&byte| byte != delimiter).count()
    };
    let mut next = Some(0);
    std::iter::from_fn(move || {
        let start = next?;
        let is_last_in_cell = |contents: &Range<usize>| {
            let mut after = line[contents.end + 1..].iter().take_while(|&&byte| byte != delimiter);
            after.all(u8::is_ascii_whitespace)
        };
        let contents = quoted_contents(line, start, quoting).filter(is_last_in_cell);
        let plain = contents.as_ref().map_or(start, |contents| contents.end + 1);
        let end = cell_end(plain);
        let extra_spaces =
            line[end..].iter().skip(1).take_while(|&&byte| byte == b' ' && delimiter == b' ');
        next = (end < line.len()).then(|| end + 1 + extra_spaces.count());
        Some(LineCell {
            quoted: contents.map(|contents| &line[contents]),
            plain: &line[plain..end],
        })
    })
}

/// The first cell outside quotes whose delimiter follows a backslash that nothing escapes.
pub(crate) fn escaped_delimiter(line: &[u8], style: Style) -> Option<&[u8]> {
    memchr::memchr(b'\\', line)?;
    let is_open =
        |cell: &&[u8]| cell.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
    let mut cells = line_cells(line, style).map(|cell| cell.plain);
    let open = cells.find(is_open)?;
    // No delimiter follows the last cell, so its backslash escapes none.
    if cells.next().is_some() { Some(open) } else { None }
}

#[test]
fn an_escape_stands_for_its_second_byte_wherever_it_is() {
    let cases = [
        (Quoting::Standard, r#"""""a\""\\"""#, r#"""a\"\\""#),
        (Quoting::Backslash, r#"\"""a\\\"\n\"#, r#"""a\"\n\"#),
    ];
    for (quoting, contents, wanted) in cases {
        for lead in (0..20).map(|length| "x".repeat(length)) {
            let mut out = Vec::new();
            unescape([&lead, contents].concat().as_bytes(), quoting, &mut out);
            assert_eq!(out, [&lead, wanted].concat().as_bytes());
        }
    }
}
