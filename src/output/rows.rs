//! Writes a table's rows as CSV, TSV or JSONL.

use super::compress::EncodedText;
use super::table::{Cell, Columns, Kind, Table, names};
use crate::digits::{push_list, push_number};
use crate::format::Format;
use crate::record::Value;
use crate::syntax::words::is_ascii_from;

/// What happens to text that a spreadsheet would run as a formula.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Guard {
    /// It is given a leading `'`.
    Quote,
    Verbatim,
}

pub(crate) struct RowWriter {
    format: Format,
    guard: Guard,
    /// For JSONL, what precedes each value: `{"id":`, `,"score":` and so on.
    keys: Vec<Vec<u8>>,
}

impl RowWriter {
    pub fn new<Row>(format: Format, table: &impl Table<Row>, guard: Guard) -> Self {
        let key = |(column, name): (usize, &String)| {
            let mut key = vec![if column == 0 { b'{' } else { b',' }];
            Value::Text(name.as_bytes()).write_json(&mut key);
            key.push(b':');
            key
        };
        Self { format, guard, keys: names(table).iter().enumerate().map(key).collect() }
    }

    pub fn write_header<Row>(&self, table: &impl Table<Row>, packet: &mut EncodedText) {
        if self.format != Format::Jsonl {
            let mut line = RowInProgress {
                writer: self,
                row: &(),
                out: &mut packet.bytes,
                column: 0,
                guarded: 0,
            };
            names(table)
                .iter()
                .for_each(|name| line.put(Cell::Value(Value::Text(name.as_bytes()))));
            packet.guarded += line.end();
        }
    }

    /// Appends one row, and returns how many of its fields were guarded.
    #[inline(always)]
    pub fn write<Row>(&self, table: &impl Table<Row>, row: &Row, out: &mut Vec<u8>) -> u64 {
        let mut line = RowInProgress { writer: self, row, out, column: 0, guarded: 0 };
        table.describe(&mut line);
        table.write_members(row, line.out);
        line.end()
    }
}

/// One row while it is being written.
struct RowInProgress<'a, Row> {
    writer: &'a RowWriter,
    row: &'a Row,
    out: &'a mut Vec<u8>,
    column: usize,
    guarded: u64,
}

impl<Row> Columns<Row> for RowInProgress<'_, Row> {
    #[inline(always)]
    fn add(&mut self, _: &str, _: Kind, cell: impl for<'r> Fn(&'r Row) -> Cell<'r>) {
        self.put(cell(self.row));
    }
}

impl<Row> RowInProgress<'_, Row> {
    #[inline(always)]
    fn put(&mut self, cell: Cell) {
        let (format, out) = (self.writer.format, &mut *self.out);
        if format == Format::Jsonl {
            out.extend_from_slice(&self.writer.keys[self.column]);
        } else if self.column > 0 {
            out.push(format.delimiter());
        }
        self.column += 1;
        match (cell, format) {
            (Cell::Number(number), _) => push_number(number, out),
            (Cell::Word(word), Format::Jsonl) => {
                between(*b"\"\"", out, |out| out.extend_from_slice(word.as_bytes()))
            }
            (Cell::Word(word), _) => out.extend_from_slice(word.as_bytes()),
            (Cell::Tiles(tiles), Format::Jsonl) => {
                between(*b"[]", out, |out| push_list(tiles, out))
            }
            (Cell::Tiles(tiles), Format::Csv) => {
                between(*b"\"\"", out, |out| push_list(tiles, out))
            }
            (Cell::Tiles(tiles), _) => push_list(tiles, out),
            (Cell::Value(value), Format::Jsonl) => value.write_json(out),
            (Cell::Value(value), _) => {
                if let Some(text) = value.text() {
                    self.guarded += u64::from(self.writer.push_cell(&text, out));
                }
            }
        }
    }

    #[inline(always)]
    fn end(self) -> u64 {
        if self.writer.format == Format::Jsonl {
            self.out.push(b'}');
        }
        self.out.push(b'\n');
        self.guarded
    }
}

#[inline(always)]
fn between([opener, closer]: [u8; 2], out: &mut Vec<u8>, contents: impl FnOnce(&mut Vec<u8>)) {
    out.push(opener);
    contents(out);
    out.push(closer);
}

impl RowWriter {
    /// Returns whether the text was guarded.
    #[inline(always)]
    fn push_cell(&self, text: &[u8], out: &mut Vec<u8>) -> bool {
        // Every byte that needs quotes sorts at or below the comma.
        if is_ascii_from(text, b',' + 1, b',') && !could_be_formula(text) {
            out.extend_from_slice(text);
            return false;
        }
        self.push_awkward_cell(text, out)
    }

    fn push_awkward_cell(&self, text: &[u8], out: &mut Vec<u8>) -> bool {
        let delimiter = self.format.delimiter();
        let needs_guard = self.guard == Guard::Quote && could_be_formula(text);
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
