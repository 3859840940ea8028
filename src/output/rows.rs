//! Writes rows of named fields as CSV, TSV or JSONL.

use super::digits::push_number;
use crate::Format;
use crate::value::Value;

/// Writes one field after another into a buffer, going round the columns.
#[derive(Clone)]
pub(crate) struct RowWriter {
    format: Format,
    /// For JSONL, what precedes each value: `{"id":`, `,"score":` and so on.
    keys: Vec<Vec<u8>>,
    column: usize,
    guards_text: bool,
    /// Fields that were given a leading `'`.
    pub guarded: u64,
}

impl RowWriter {
    /// Also appends the header to `out`, if the format has one.
    pub fn new(format: Format, names: &[&str], guards_text: bool, out: &mut Vec<u8>) -> Self {
        let mut rows = Self { format, keys: Vec::new(), column: 0, guards_text, guarded: 0 };
        let names = names.iter().map(|name| Value::Text(name.as_bytes()));
        if format == Format::Jsonl {
            for name in names {
                let mut key = vec![if rows.keys.is_empty() { b'{' } else { b',' }];
                name.write_json(&mut key);
                key.push(b':');
                rows.keys.push(key);
            }
        } else {
            names.for_each(|name| rows.value(name, out));
            rows.end_row(out);
        }
        rows
    }

    #[inline(always)]
    fn start_field(&mut self, out: &mut Vec<u8>) {
        if self.format == Format::Jsonl {
            out.extend_from_slice(&self.keys[self.column]);
        } else if self.column > 0 {
            out.push(self.format.delimiter());
        }
        self.column += 1;
    }

    #[inline(always)]
    pub fn number(&mut self, number: u128, out: &mut Vec<u8>) {
        self.start_field(out);
        push_number(number, out);
    }

    /// A word of our own, which needs no escapes.
    #[inline(always)]
    pub fn word(&mut self, word: &str, out: &mut Vec<u8>) {
        self.start_field(out);
        if self.format == Format::Jsonl {
            out.push(b'"');
            out.extend_from_slice(word.as_bytes());
            out.push(b'"');
        } else {
            out.extend_from_slice(word.as_bytes());
        }
    }

    /// A list in one field. `items` appends them, parted by commas.
    #[cfg(feature = "cli")]
    pub fn list(&mut self, out: &mut Vec<u8>, items: impl FnOnce(&mut Vec<u8>)) {
        let (opener, closer) = match self.format {
            Format::Csv => ("\"", "\""),
            Format::Tsv => ("", ""),
            Format::Jsonl => ("[", "]"),
        };
        self.start_field(out);
        out.extend_from_slice(opener.as_bytes());
        items(out);
        out.extend_from_slice(closer.as_bytes());
    }

    #[inline(always)]
    pub fn value(&mut self, value: Value, out: &mut Vec<u8>) {
        self.start_field(out);
        if self.format == Format::Jsonl {
            value.write_json(out);
        } else if let Some(text) = value.text() {
            self.cell(&text, out);
        }
    }

    #[inline(always)]
    pub fn end_row(&mut self, out: &mut Vec<u8>) {
        if self.format == Format::Jsonl {
            out.push(b'}');
        }
        out.push(b'\n');
        self.column = 0;
    }

    #[inline(always)]
    fn cell(&mut self, text: &[u8], out: &mut Vec<u8>) {
        // Every byte that needs quotes sorts at or below the comma.
        if text.iter().all(|&byte| byte > b',') && !could_be_formula(text) {
            out.extend_from_slice(text);
        } else {
            self.awkward_cell(text, out);
        }
    }

    fn awkward_cell(&mut self, text: &[u8], out: &mut Vec<u8>) {
        let delimiter = self.format.delimiter();
        let needs_guard = self.guards_text && could_be_formula(text);
        let needs_quotes = text.iter().any(|&byte| byte == delimiter || b"\"\r\n".contains(&byte));
        self.guarded += u64::from(needs_guard);
        out.extend(needs_quotes.then_some(b'"'));
        out.extend(needs_guard.then_some(b'\''));
        for &byte in text {
            out.extend((byte == b'"').then_some(b'"'));
            out.push(byte);
        }
        out.extend(needs_quotes.then_some(b'"'));
    }
}

#[inline]
fn could_be_formula(text: &[u8]) -> bool {
    let is_plain_number = || {
        let is_numeric = text.iter().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(byte));
        is_numeric && str::from_utf8(text).is_ok_and(|text| text.parse::<f64>().is_ok())
    };
    matches!(text.first(), Some(b'=' | b'+' | b'-' | b'@' | b'\t' | b'\r')) && !is_plain_number()
}
