//! Finds the header that names the tiles, below any titles, and with it the delimiter.

use super::delimiter::{self, DELIMITERS};
use super::header::{Counting, Header, is_header};
use super::rows::{OpeningRow, OpeningRows};
use crate::syntax::names::Wanted;
use crate::syntax::number::is_number;
use crate::text::layout::opening::At;

/// A row that names the tiles when it is split at this delimiter.
pub(super) struct FoundHeader {
    pub delimiter: u8,
    pub row: OpeningRow,
}

/// `settled` is the delimiter, if the user or the file has named it.
pub(super) fn find_header(
    top: OpeningRows,
    settled: Option<u8>,
    wanted: &Wanted,
) -> Result<Option<FoundHeader>, At<String>> {
    let found = match settled {
        Some(delimiter) => candidates(top, &[delimiter], wanted),
        None => match candidates(top, &worth_trying(top), wanted) {
            none if none.is_empty() && !holds_tile(top) => candidates(top, b" ", wanted),
            found => found,
        },
    };
    choose(found, top)
}

/// The delimiters that the text lacks all split it alike, so only the weakest of them is tried.
fn worth_trying(top: OpeningRows) -> Vec<u8> {
    let is_present = |delimiter: &u8| memchr::memchr(*delimiter, top.text).is_some();
    let absent = DELIMITERS.into_iter().rfind(|delimiter| !is_present(delimiter));
    DELIMITERS
        .into_iter()
        .filter(|delimiter| Some(*delimiter) == absent || is_present(delimiter))
        .collect()
}

fn holds_tile(top: OpeningRows) -> bool {
    let mut rows = worth_trying(top).into_iter().flat_map(|delimiter| top.under(delimiter).iter());
    rows.any(|row| !row.is_comment && row.cells.iter().any(is_number))
}

/// The candidate with the most columns. A header of one column is the same under every delimiter,
/// so in a tie the rows below it choose.
fn choose(
    mut found: Vec<FoundHeader>,
    top: OpeningRows,
) -> Result<Option<FoundHeader>, At<String>> {
    let widest = found.iter().map(|header| header.row.cells.len()).max();
    found.retain(|header| Some(header.row.cells.len()) == widest);
    if let [first, _, ..] = &found[..] {
        let tied: Vec<u8> = found.iter().map(|header| header.delimiter).collect();
        if let Some(strongest) = delimiter::strongest(top.from(first.row.next), &tied)? {
            found.retain(|header| header.delimiter == strongest);
        }
    }
    Ok(found.pop())
}

/// The walk through the opening under one delimiter.
struct HeaderSearch<I: Iterator> {
    delimiter: u8,
    rows: std::iter::Peekable<I>,
    counting: Counting,
}

/// The row that names the tiles, under each delimiter that makes it do so.
///
/// That is the first such row, unless another follows before any number does: then the first was a
/// title that mentions tiles. The delimiters advance together, so a record ends the search at once.
fn candidates(top: OpeningRows, delimiters: &[u8], wanted: &Wanted) -> Vec<FoundHeader> {
    let search = |&delimiter: &u8| HeaderSearch {
        delimiter,
        rows: top.under(delimiter).iter().peekable(),
        counting: Counting::MayBeHeader,
    };
    let mut searches: Vec<_> = delimiters.iter().map(search).collect();
    let mut found: Vec<FoundHeader> = Vec::new();
    while let Some(start) =
        searches.iter_mut().filter_map(|search| Some(search.rows.peek()?.start)).min()
    {
        let mut here = Vec::new();
        for HeaderSearch { delimiter, rows, counting } in &mut searches {
            let Some(row) = rows.next_if(|row| row.start == start) else { continue };
            if is_header(&row.cells, wanted, *counting)
                && Header::new(&row.cells).finds_tiles(wanted)
            {
                let is_repeat = found.iter().any(|header| header.row.cells == row.cells);
                if is_repeat {
                    return found;
                }
                here.push(FoundHeader { delimiter: *delimiter, row });
            } else if !row.is_comment && row.holds_number() {
                let is_below_header = found.iter().any(|header| header.delimiter == *delimiter);
                if is_below_header {
                    return found;
                }
                // Below rows of numbers, `0,1` is a record with a bad tile.
                *counting = Counting::IsRecord;
            }
        }
        if !here.is_empty() {
            found = here;
        }
    }
    found
}
