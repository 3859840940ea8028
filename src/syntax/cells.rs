//! Splits one row into cells with the csv crate, and rejoins lists that were not quoted.

use std::io::{Cursor, SeekFrom};

use csv::{ByteRecord, Position, ReaderBuilder};

use super::lines::{is_line_end, skip_while};
use super::list::after_opener;
use super::number::trimmed;
use super::quotes::{Piece, pieces};
use crate::record::Fault;
use crate::text::excerpt;

pub(crate) struct Splitter {
    /// Building a reader is slow, so one is rewound for every row.
    reader: csv::Reader<Cursor<Vec<u8>>>,
    delimiter: u8,
}

impl Splitter {
    pub fn new(delimiter: u8) -> Self {
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(delimiter);
        Self { reader: builder.from_reader(Cursor::default()), delimiter }
    }

    /// Fills `cells` even when it finds a fault, which the csv crate itself would let pass.
    pub fn split(&mut self, row: &[u8], cells: &mut ByteRecord) -> Result<(), Fault> {
        let delimiter = self.delimiter;
        let row = if delimiter == b' ' { row.trim_ascii() } else { row };
        let text = self.reader.get_mut().get_mut();
        text.clear();
        let mut result = Ok(());
        for Piece { bare, quoted, is_unclosed } in pieces(row, 0, delimiter) {
            if delimiter == b' ' {
                let is_second_space = |&at: &usize| row[at] == b' ' && row[at - 1] == b' ';
                text.extend(bare.filter(|at| !is_second_space(at)).map(|at| row[at]));
            } else {
                text.extend_from_slice(&row[bare]);
            }
            text.extend_from_slice(&row[quoted.clone()]);
            let after =
                skip_while(row, quoted.end, |byte| byte != delimiter && byte.is_ascii_whitespace());
            if is_unclosed {
                result = result.and(Err(Fault::UnclosedQuote(excerpt(&row[quoted]))));
            } else if row.get(after).is_some_and(|&byte| byte != delimiter) {
                result = result.and(Err(Fault::TextAfterQuote(excerpt(&row[quoted.start..]))));
            }
        }
        (self.reader.seek_raw(SeekFrom::Start(0), Position::new()))
            .and_then(|()| self.reader.read_byte_record(cells))
            .expect("a flexible reader of bytes in memory cannot fail");
        result
    }
}

pub(crate) fn is_blank(cell: &[u8]) -> bool {
    trimmed(cell).is_empty()
}

/// `cells` with those from an opening bracket, or a quote after spaces, to its closer on the same
/// line made one; `None` if that changes nothing.
pub(crate) fn rejoined(cells: &ByteRecord, delimiter: u8) -> Option<ByteRecord> {
    cells.iter().any(may_be_rejoined).then_some(())?;
    let (mut joined, mut index) = (ByteRecord::new(), 0);
    // Closers known to be absent, and up to which cell, so that the search stays linear.
    let mut absent_before = [0; 256];
    while let Some(cell) = cells.get(index) {
        let closer = closer_for(cell).filter(|&closer| absent_before[closer as usize] <= index);
        let last = closer.and_then(|closer| {
            let found = closing_cell(cells, index, closer);
            found.inspect_err(|&end| absent_before[closer as usize] = end).ok()
        });
        let parts: Vec<_> = (index..=last.unwrap_or(index)).map(|part| &cells[part]).collect();
        let whole = parts.join(&delimiter);
        joined.push_field(match whole.trim_ascii() {
            [b'"', inner @ .., b'"'] if last.is_some() => inner,
            _ => &whole,
        });
        index += parts.len();
    }
    (&joined != cells).then_some(joined)
}

pub(crate) fn may_be_rejoined(cell: &[u8]) -> bool {
    closer_for(cell).is_some()
}

fn closer_for(cell: &[u8]) -> Option<u8> {
    match cell.trim_ascii_start() {
        opened @ [b'"', ..] if opened.len() < cell.len() => Some(b'"'),
        opened => after_opener(opened).map(|(_, closer)| closer),
    }
}

/// The cell that closes the one at `first`, or else the cell at which the search stopped.
fn closing_cell(cells: &ByteRecord, first: usize, closer: u8) -> Result<usize, usize> {
    for index in first..cells.len() {
        let cell =
            if index == first { &cells[first].trim_ascii_start()[1..] } else { &cells[index] };
        if cell.iter().any(|&byte| is_line_end(byte)) {
            return Err(index);
        }
        if cell.contains(&closer) {
            return Ok(index);
        }
    }
    Err(cells.len())
}
