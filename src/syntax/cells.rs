//! Splits one row into cells with the csv crate, and rejoins lists that were not quoted.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{Cursor, SeekFrom};

use csv::{ByteRecord, Position, ReaderBuilder};
use memchr::{memchr, memchr_iter, memchr2, memrchr3};

use super::line_quotes::{LineCell, line_cells, unescape};
use super::lines::{count_line_ends, is_line_end};
use super::list::{after_opener, is_bracketed_list, looks_like_list};
use super::number::{is_number, trimmed};
use super::quotes::{Quoting, Segment, Style, segments};
use super::words::{find_near, next_digit};
use crate::fault::Fault;
use crate::wording::excerpt;

/// A row longer than this gets buffers of its own size, which are not kept for the next.
pub(crate) const LONG_ROW: usize = 1 << 20;

type RowReader = csv::Reader<Cursor<Vec<u8>>>;

thread_local! {
    /// Building a reader costs more than scoring a small file, so each thread keeps one for each
    /// delimiter, and rewinds it for every row.
    static READERS: RefCell<BTreeMap<u8, RowReader>> = RefCell::default();
}

/// Fills `cells` whether or not the row has a [`broken_quote`].
pub(crate) fn split(row: &[u8], style: Style, cells: &mut ByteRecord) {
    let Style { delimiter, quoting } = style;
    let row = if delimiter == b' ' { row.trim_ascii() } else { row };
    if row.len() > LONG_ROW {
        *cells = ByteRecord::with_capacity(row.len() + 1, memchr_iter(delimiter, row).count() + 2);
    }
    if quoting == Quoting::Standard && memchr(b'"', row).is_some() {
        return READERS.with_borrow_mut(|readers| {
            let reader = readers.entry(delimiter).or_insert_with(|| row_reader(delimiter));
            split_quoted(reader, row, delimiter, cells);
            if row.len() > LONG_ROW {
                readers.remove(&delimiter);
            }
        });
    }
    cells.clear();
    let mut unescaped = Vec::new();
    for LineCell { quoted, plain } in line_cells(row, style) {
        let Some(contents) = quoted else {
            cells.push_field(plain);
            continue;
        };
        unescaped.clear();
        unescape(contents, quoting, &mut unescaped);
        unescaped.extend_from_slice(plain);
        cells.push_field(&unescaped);
    }
}

fn row_reader(delimiter: u8) -> RowReader {
    ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(Cursor::default())
}

fn split_quoted(reader: &mut RowReader, row: &[u8], delimiter: u8, cells: &mut ByteRecord) {
    let text = reader.get_mut().get_mut();
    text.clear();
    if delimiter == b' ' {
        for Segment { bare, quoted, .. } in segments(row, 0, delimiter) {
            let is_second_space = |&at: &usize| row[at] == b' ' && row[at - 1] == b' ';
            text.extend(bare.filter(|at| !is_second_space(at)).chain(quoted).map(|at| row[at]));
        }
    } else {
        text.extend_from_slice(row);
    }
    (reader.seek_raw(SeekFrom::Start(0), Position::new()))
        .and_then(|()| reader.read_byte_record(cells))
        .expect("a flexible reader of bytes in memory cannot fail");
}

/// A fault that the csv crate itself would let pass, and where in the row its quote opens.
pub(crate) fn broken_quote(row: &[u8], delimiter: u8) -> Option<(usize, Fault)> {
    let all = || segments(row, 0, delimiter);
    let is_broken = |segment: &Segment| segment.is_broken(row, delimiter);
    let broken = all().find(is_broken)?;
    let spanning = || {
        all().filter(|segment| {
            row[segment.quoted.clone()].trim_ascii_end().iter().any(|&byte| is_line_end(byte))
        })
    };
    let start = broken.quoted.start;
    let has_backslash = memchr::memmem::find(row, b"\\\"").is_some();
    Some(match spanning().find(is_broken).or_else(|| spanning().next()) {
        Some(Segment { quoted, .. }) => {
            let text = excerpt(&row[quoted.start..]);
            let lines_above = count_line_ends(&row[..quoted.start]);
            (quoted.start, Fault::QuoteOverLines { text, lines_above, has_backslash })
        }
        None if broken.is_unclosed => (start, Fault::UnclosedQuote(excerpt(&row[broken.quoted]))),
        None => (start, Fault::TextAfterQuote { text: excerpt(&row[start..]), has_backslash }),
    })
}

/// Whether a cell spans lines and holds as many delimiters as a row of `width` cells does. A list
/// in brackets is what it seems.
pub(crate) fn is_like_rows(cell: &[u8], delimiter: u8, width: usize) -> bool {
    memchr2(b'\n', b'\r', cell).is_some()
        && memchr_iter(delimiter, cell).count() + 1 >= width
        && !is_bracketed_list(cell)
}

/// Whether such a cell also holds tiles, as hidden records would, and is not just a wrapped list.
pub(crate) fn may_hide_rows(cell: &[u8], delimiter: u8, width: usize) -> bool {
    let is_one_list =
        || !delimiter.is_ascii_whitespace() && cell.split(|&byte| byte == delimiter).all(is_number);
    is_like_rows(cell, delimiter, width) && holds_tiles(cell, delimiter) && !is_one_list()
}

/// Whether some piece of a `cell`, between delimiters or line ends, is a tile or a list. Only those
/// with a digit are looked at, since the cell may be long prose.
fn holds_tiles(mut cell: &[u8], delimiter: u8) -> bool {
    loop {
        let digit = next_digit(cell, 0);
        if digit == cell.len() {
            return false;
        }
        let start = memrchr3(delimiter, b'\n', b'\r', &cell[..digit]).map_or(0, |end| end + 1);
        let end = find_near(cell, digit, [delimiter, b'\n', b'\r']);
        if is_number(&cell[start..end]) || looks_like_list(&cell[start..end]) {
            return true;
        }
        cell = &cell[end..];
    }
}

pub(crate) fn is_blank(cell: &[u8]) -> bool {
    trimmed(cell).is_empty()
}

/// `cells` with those from an opening bracket, or a quote after spaces, to its closer on the same
/// line made one; `None` if that changes nothing.
pub(crate) fn rejoined(cells: &ByteRecord, delimiter: u8) -> Option<ByteRecord> {
    if !cells.iter().any(may_be_rejoined) {
        return None;
    }
    let mut joined = ByteRecord::new();
    let mut index = 0;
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
        opened => after_opener(opened).map(|(_, closer)| closer[0]),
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
