//! Writes a table as CSV or TSV.

use super::table::{Cell, Columns, Kind, Table};
use super::{EncodeError, Encoded, EncodedText, Encoder};
use crate::batch::Value;
use crate::digits::{push_list, push_number_and};
use crate::text::syntax::words::{is_ascii_from, push_bytes_and};

pub(super) struct Delimited<T> {
    table: T,
    style: CellStyle,
}

#[derive(Clone, Copy)]
struct CellStyle {
    delimiter: u8,
    /// Text that a spreadsheet would run as a formula is not given a leading `'`.
    is_verbatim: bool,
}

impl<T> Delimited<T> {
    pub fn new(table: T, delimiter: u8, is_verbatim: bool) -> Self {
        Self { table, style: CellStyle { delimiter, is_verbatim } }
    }
}

impl<T: Table> Encoder<T> for Delimited<T> {
    fn encode(&self, rows: T::Rows<'_>, encoded: &mut Encoded) -> Result<(), EncodeError> {
        for row in T::rows(rows) {
            let mut writer = RowWriter {
                style: self.style,
                row: &row,
                text: &mut encoded.text,
                is_pending: false,
            };
            self.table.describe(&mut writer);
            if writer.is_pending {
                return Err(EncodeError::NeedsPosition);
            }
            writer.end();
            if T::NOTES_ROW_ENDS {
                encoded.row_ends.push(encoded.text.bytes.len());
            }
        }
        Ok(())
    }

    fn header(&self) -> EncodedText {
        let mut text = EncodedText::default();
        let mut writer =
            RowWriter { style: self.style, row: &(), text: &mut text, is_pending: false };
        for (name, _) in self.table.list() {
            writer.put(Cell::Value(Value::Text(name.as_bytes())));
        }
        writer.end();
        text
    }
}

struct RowWriter<'a, Row> {
    style: CellStyle,
    row: &'a Row,
    text: &'a mut EncodedText,
    is_pending: bool,
}

impl<Row> Columns<Row> for RowWriter<'_, Row> {
    #[inline(always)]
    fn add(&mut self, _: &str, _: Kind, cell: impl for<'r> Fn(&'r Row) -> Cell<'r>) {
        self.put(cell(self.row));
    }
}

impl<Row> RowWriter<'_, Row> {
    /// Appends a cell and a delimiter.
    #[inline(always)]
    fn put(&mut self, cell: Cell) {
        let out = &mut self.text.bytes;
        let delimiter = self.style.delimiter;
        match cell {
            Cell::Number(number) => push_number_and(number, delimiter, out),
            Cell::Word(word) => push_bytes_and(word.as_bytes(), delimiter, out),
            Cell::Tiles(tiles) => {
                let quote = (delimiter == b',').then_some(b'"');
                out.extend(quote);
                push_list(tiles, out);
                out.extend(quote.into_iter().chain([delimiter]));
            }
            // Every byte that needs quotes sorts at or below the comma, and no escape is left.
            Cell::Value(value) => match value.text_as_spelt() {
                Some(text) if is_ascii_from(text, b',' + 1, b'\\') && !could_be_formula(text) => {
                    push_bytes_and(text, delimiter, out)
                }
                _ => self.text.guarded += u64::from(self.style.push_awkward_cell(value, out)),
            },
            Cell::Pending => self.is_pending = true,
        }
    }

    /// Ends the line in place of the last delimiter.
    #[inline(always)]
    fn end(self) {
        if let Some(last) = self.text.bytes.last_mut() {
            *last = b'\n';
        }
    }
}

impl CellStyle {
    /// Appends a cell and a delimiter, and returns whether the text was guarded.
    #[inline(never)]
    fn push_awkward_cell(self, value: Value, out: &mut Vec<u8>) -> bool {
        let delimiter = self.delimiter;
        let text = &*value.text().unwrap_or_default();
        let needs_guard = !self.is_verbatim && could_be_formula(text);
        let needs_quotes =
            memchr::memchr(delimiter, text).or(memchr::memchr3(b'"', b'\r', b'\n', text)).is_some();
        out.extend(needs_quotes.then_some(b'"'));
        out.extend(needs_guard.then_some(b'\''));
        let mut copied = 0;
        for quote in memchr::memchr_iter(b'"', text) {
            // Both this stretch and the next hold the quote, which doubles it.
            out.extend_from_slice(&text[copied..=quote]);
            copied = quote;
        }
        out.extend_from_slice(&text[copied..]);
        out.extend(needs_quotes.then_some(b'"'));
        out.push(delimiter);
        needs_guard
    }
}

#[inline(always)]
fn could_be_formula(text: &[u8]) -> bool {
    text.first().is_some_and(|first| !first.is_ascii_alphanumeric()) && starts_like_formula(text)
}

/// Spreadsheets skip white space before a sign, and some take a full-width sign for a plain one.
fn starts_like_formula(text: &[u8]) -> bool {
    let text = String::from_utf8_lossy(text);
    let signed = text.trim_start();
    let is_plain_number =
        signed.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte))
            && signed.parse::<f64>().is_ok();
    text.starts_with(['\t', '\r', '\n'])
        || signed.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) && !is_plain_number
}
