//! Physical lines, which end in LF, CRLF or CR.

use memchr::memchr2;

use crate::kernel::{Kernel, WINDOW};

/// Files joined end to end have one of these at the start of each part.
pub(crate) const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

#[inline]
pub(crate) fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// Whether a line, or the text, ends at `at`.
#[inline]
pub(crate) fn ends_line(text: &[u8], at: usize) -> bool {
    text.get(at).is_none_or(|&byte| is_line_end(byte))
}

/// Where the line that holds `from` ends, before its ending.
pub(crate) fn line_end(text: &[u8], from: usize) -> usize {
    memchr2(b'\n', b'\r', &text[from..]).map_or(text.len(), |found| from + found)
}

/// Where the next line starts, given where this one ends.
#[inline]
pub(crate) fn next_line(text: &[u8], end: usize) -> usize {
    if text[end..].starts_with(b"\r\n") { end + 2 } else { text.len().min(end + 1) }
}

/// Each line, without its ending.
pub(crate) fn lines(text: &[u8]) -> impl Iterator<Item = std::ops::Range<usize>> {
    let line_at = |start: usize| (start < text.len()).then(|| start..line_end(text, start));
    std::iter::successors(line_at(0), move |line| line_at(next_line(text, line.end)))
}

#[inline]
pub(crate) fn count_line_ends(text: &[u8]) -> u64 {
    match *text {
        [] => 0,
        [only] => is_line_end(only).into(),
        _ => count_many_line_ends(text),
    }
}

/// Each CR counts, and each LF that follows no CR.
fn count_many_line_ends(text: &[u8]) -> u64 {
    let kernel = Kernel::chosen();
    kernel.with_features(
        #[inline(always)]
        || {
            let mut count = 0;
            let mut earlier_returns = 0;
            for at in (0..text.len()).step_by(WINDOW) {
                let returns = kernel.find_all(text, at, [b'\r']);
                let after_return = returns << 1 | earlier_returns >> 63;
                count += u64::from(
                    (returns | kernel.find_all(text, at, [b'\n']) & !after_return).count_ones(),
                );
                earlier_returns = returns;
            }
            count
        },
    )
}

pub(crate) fn without_byte_order_mark(mut line: &[u8]) -> &[u8] {
    while let Some(rest) = line.strip_prefix(BYTE_ORDER_MARK) {
        line = rest;
    }
    line
}

/// A whole input without the Ctrl-Z that DOS, and `copy a+b` on Windows, put at its end.
pub(crate) fn without_end_mark(text: &[u8]) -> &[u8] {
    text.strip_suffix(b"\x1A").unwrap_or(text)
}

/// The first position from `at` whose byte is not `skipped`.
#[inline]
pub(crate) fn skip_while(text: &[u8], mut at: usize, skipped: impl Fn(u8) -> bool) -> usize {
    while text.get(at).is_some_and(|&byte| skipped(byte)) {
        at += 1;
    }
    at
}

#[test]
fn each_kind_of_line_end_counts_once_wherever_it_stands() {
    for count in 0..400 {
        for line in ["\r", "\n", "\r\n", "1\r\n", "12\r"] {
            let text = line.repeat(count);
            assert_eq!(count_line_ends(text.as_bytes()), count as u64);
            assert_eq!(count_line_ends(format!("\r,{text},").as_bytes()), count as u64 + 1);
        }
    }
}
