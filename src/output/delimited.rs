//! Writes a table as CSV or TSV.

use std::sync::Arc;

use memchr::{memchr, memchr_iter, memchr3};

use super::compress::EncodedText;
use super::encoder::{Encoded, Encoder};
use super::formula::{Guard, could_be_formula};
use super::table::{Content, Rows, Table};
use crate::batch::{Batch, Cell, Misfit, Value};
use crate::digits::{push_list, push_number_and};
use crate::syntax::words::{find_near, is_ascii_from, push_bytes_and};

pub(crate) struct Delimited {
    pub table: Arc<Table>,
    pub delimiter: u8,
    pub guard: Guard,
}

impl Encoder for Delimited {
    fn encode(&self, rows: Rows, encoded: &mut Encoded) -> Result<(), Misfit> {
        let text = &mut encoded.text;
        let delimiter = self.delimiter;
        let usual = self.table.usual_columns();
        let others = &self.table.contents[usual..];
        for row in 0..rows.batch.rows() {
            if usual > 0 {
                let play = &rows.plays[row];
                match rows.batch.ids.get(row) {
                    Cell::Text(start, end) | Cell::Plain(start, end) => {
                        self.put(Value::Text(&rows.batch.text[start..end]), text)
                    }
                    _ => self.put(rows.value(Content::Id, row), text),
                }
                push_number_and(play.score, delimiter, &mut text.bytes);
                push_number_and(play.start as u128, delimiter, &mut text.bytes);
                push_bytes_and(play.direction.as_str().as_bytes(), delimiter, &mut text.bytes);
            }
            for &content in others {
                match content {
                    Content::Tiles => self.put_list(rows.batch.tiles.get(row), &mut text.bytes),
                    Content::Match => {
                        let word = rows.value(content, row).bytes();
                        push_bytes_and(word, delimiter, &mut text.bytes);
                    }
                    Content::Kept(column) => self.put_kept(rows.batch, column, row, text),
                    _ => self.put(rows.value(content, row), text),
                }
            }
            end_line(&mut text.bytes);
            if self.table.notes_row_ends {
                encoded.row_ends.push(text.bytes.len());
            }
        }
        Ok(())
    }

    fn header(&self) -> EncodedText {
        let mut text = EncodedText::default();
        for name in &self.table.names {
            self.put(Value::Text(name.as_bytes()), &mut text);
        }
        end_line(&mut text.bytes);
        text
    }
}

impl Delimited {
    /// Appends a cell and a delimiter.
    #[inline(always)]
    fn put(&self, value: Value, text: &mut EncodedText) {
        let out = &mut text.bytes;
        match value {
            Value::Number(number) => push_number_and(number, self.delimiter, out),
            Value::Missing | Value::Blank => out.push(self.delimiter),
            Value::Tiles(&[tile]) => push_number_and(tile.into(), self.delimiter, out),
            Value::Tiles(tiles) => self.put_list(tiles, out),
            // Every byte that needs quotes sorts at or below the comma, and no escape is left.
            _ => match value.text_as_spelt() {
                Some(cell @ [_, ..])
                    if is_ascii_from(cell, b',' + 1, b'\\') && !could_be_formula(cell) =>
                {
                    push_bytes_and(cell, self.delimiter, out)
                }
                _ => self.put_awkward(value, text),
            },
        }
    }

    /// Appends a kept field and a delimiter. A cell that the parser has found plain is only copied.
    #[inline(always)]
    fn put_kept(&self, batch: &Batch, column: usize, row: usize, text: &mut EncodedText) {
        let stored = batch.kept[column].get(row);
        let value = batch.value(stored, row);
        let cell = value.bytes();
        if !matches!(stored, Cell::Plain(..)) || cell.is_empty() || could_be_formula(cell) {
            return self.put(value, text);
        }
        let out = &mut text.bytes;
        if find_near(cell, 0, [self.delimiter]) == cell.len() {
            return push_bytes_and(cell, self.delimiter, out);
        }
        out.push(b'"');
        out.extend_from_slice(cell);
        out.extend_from_slice(&[b'"', self.delimiter]);
    }

    /// Appends a value that may need quotes or a guard against a spreadsheet, and a delimiter.
    #[inline(never)]
    fn put_awkward(&self, value: Value, text: &mut EncodedText) {
        let out = &mut text.bytes;
        let Some(cell) = value.text() else { return out.push(self.delimiter) };
        let has_awkward_byte = memchr3(b'"', b'\r', b'\n', &cell).is_some();
        // Without quotes, empty text would be read as a null.
        let needs_quotes =
            cell.is_empty() || has_awkward_byte || memchr(self.delimiter, &cell).is_some();
        if needs_quotes {
            out.push(b'"');
        }
        if self.guard.covers(&cell) {
            out.push(b'\'');
            text.guarded += 1;
        }
        let mut copied = 0;
        if has_awkward_byte {
            for quote in memchr_iter(b'"', &cell) {
                // Both this stretch and the next hold the quote, which doubles it.
                out.extend_from_slice(&cell[copied..=quote]);
                copied = quote;
            }
        }
        out.extend_from_slice(&cell[copied..]);
        if needs_quotes {
            out.push(b'"');
        }
        out.push(self.delimiter);
    }

    fn put_list(&self, tiles: &[u32], out: &mut Vec<u8>) {
        let quote = (self.delimiter == b',').then_some(b'"');
        out.extend(quote);
        push_list(tiles, out);
        out.extend(quote);
        out.push(self.delimiter);
    }
}

/// Ends the line in place of the last delimiter.
#[inline(always)]
fn end_line(out: &mut [u8]) {
    if let Some(last) = out.last_mut() {
        *last = b'\n';
    }
}
