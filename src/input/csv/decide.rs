//! From an opening to a layout: finds the delimiter, the header and the titles above it.

use super::delimiter::{self, DELIMITERS};
use super::header::{Header, is_header};
use super::headerless;
use super::layout::CsvLayout;
use super::rows::{OpeningRow, Rows};
use crate::input::layout::{Decision, Finding, Layout, Refusal};
use crate::input::number::is_number;
use crate::input::options::Rules;
use crate::text::{counted, excerpt};

pub(in crate::input) fn decide(
    text: &[u8],
    is_whole: bool,
    rules: &Rules,
) -> Result<Decision, Refusal> {
    // A cell that the opening cuts in two would be false evidence.
    let last_break =
        text.iter().rposition(|byte| DELIMITERS.contains(byte) || byte.is_ascii_whitespace());
    let text = &text[..last_break.filter(|_| !is_whole).map_or(text.len(), |at| at + 1)];
    let declared = delimiter::declared(text);
    let settled = rules.delimiter.or(declared.map(|(delimiter, _)| delimiter));
    let start = declared.map_or(0, |(_, next)| next);
    let top = Rows { text, start, delimiter: settled.unwrap_or(b',') };

    let header = if rules.columns.is_some() { None } else { find_header(top, settled, rules)? };
    let (rows, titles_end, outcome) = match header {
        Some((delimiter, row)) => {
            let rows = Rows { delimiter, ..top.from(row.next) };
            (
                rows,
                row.start,
                Header::new(&row.cells).layout(rows, rules).map(|layout| (layout, None)),
            )
        }
        None => {
            // Under --columns, `#7,42,13` is a record whose id starts with `#`.
            let is_record = |row: &OpeningRow| {
                rules.columns.is_some() && row.holds_number() && !row.cell(0).starts_with(b"# ")
            };
            let comments = top.iter().take_while(|row| row.is_comment && !is_record(row));
            let mut rows = top.from(comments.last().map_or(start, |row| row.next));
            if settled.is_none() {
                let candidates = [&DELIMITERS[..], b" "].concat();
                rows.delimiter = delimiter::strongest(rows, &candidates)?.unwrap_or(b',');
            }
            let titles_end = rows.start;
            let outcome = without_tiles_header(&mut rows, is_whole, rules);
            (rows, titles_end, outcome)
        }
    };
    let (layout, warning) = outcome.map_err(|message| Refusal { offset: titles_end, message })?;
    let titles = Rows { text: &text[..titles_end], ..rows.from(start) };
    let warning = warning.map(|message| Finding {
        offset: rows.start,
        is_warning: true,
        message: message.into(),
    });
    let findings = report_titles(titles).into_iter().chain(warning).collect();
    Ok(Decision { layout: Layout::Csv(layout), body: rows.start, findings })
}

/// The layout where no row plainly names the tiles. If the first is a header, `rows` moves past it.
fn without_tiles_header(
    rows: &mut Rows,
    is_whole: bool,
    rules: &Rules,
) -> Result<(CsvLayout, Option<&'static str>), String> {
    let header = match (&rules.columns, rows.iter().next()) {
        (Some(names), _) => Header::supplied(names.clone()),
        (None, Some(first))
            if is_header(&first.cells, rules, false) || is_lone_index(&first, rules) =>
        {
            rows.start = first.next;
            Header::new(&first.cells)
        }
        (None, None) if !is_whole => {
            return Err(
                "the opening holds only comments or empty lines; drop them with --skip-lines"
                    .into(),
            );
        }
        _ => return headerless::layout(*rows, rules),
    };
    header.layout(*rows, rules).map(|layout| (layout, None))
}

/// pandas calls its only column `0`.
fn is_lone_index(row: &OpeningRow, rules: &Rules) -> bool {
    is_header(&row.cells, rules, true) && Header::new(&row.cells).names.concat() == "0"
}

/// The header that names the tiles, and its delimiter.
fn find_header(
    top: Rows,
    settled: Option<u8>,
    rules: &Rules,
) -> Result<Option<(u8, OpeningRow)>, Refusal> {
    let under = |delimiter| Rows { delimiter, ..top };
    let mut found = headers(top, settled.as_ref().map_or(&DELIMITERS, std::slice::from_ref), rules);
    if found.is_empty() && settled.is_none() {
        let holds_tile = |row: OpeningRow| !row.is_comment && row.cells.iter().any(is_number);
        if !DELIMITERS.iter().any(|&delimiter| under(delimiter).iter().any(holds_tile)) {
            found = headers(top, b" ", rules);
        }
    }
    // A header of one column is the same under every delimiter, so the rows below must choose.
    let widest = found.iter().map(|(_, row)| row.cells.len()).max();
    found.retain(|(_, row)| Some(row.cells.len()) == widest);
    if let [(_, row), _, ..] = &found[..] {
        let tied: Vec<u8> = found.iter().map(|&(delimiter, _)| delimiter).collect();
        if let Some(strongest) = delimiter::strongest(top.from(row.next), &tied)? {
            found.retain(|&(delimiter, _)| delimiter == strongest);
        }
    }
    Ok(found.pop())
}

/// The row that names the tiles, under each delimiter that makes it do so.
///
/// That is the first such row, unless another follows before any number does: then the first was a
/// title that mentions tiles. The delimiters advance together, so a header ends the search at once.
fn headers(top: Rows, delimiters: &[u8], rules: &Rules) -> Vec<(u8, OpeningRow)> {
    let search = |&delimiter: &u8| (delimiter, Rows { delimiter, ..top }.iter().peekable(), true);
    let mut searches: Vec<_> = delimiters.iter().map(search).collect();
    let mut found: Vec<(u8, OpeningRow)> = Vec::new();
    while let Some(start) =
        searches.iter_mut().filter_map(|(_, rows, _)| Some(rows.peek()?.start)).min()
    {
        let (mut here, mut is_record) = (Vec::new(), false);
        for (delimiter, rows, may_count) in &mut searches {
            let Some(row) = rows.next_if(|row| row.start == start) else { continue };
            if is_header(&row.cells, rules, *may_count)
                && Header::new(&row.cells).finds_tiles(rules)
            {
                here.push((*delimiter, row));
            } else if !row.is_comment && row.holds_number() {
                // Below rows of numbers, `0,1` is a record with a bad tile.
                *may_count = false;
                is_record |= found.iter().any(|(chosen, _)| chosen == delimiter);
            }
        }
        let is_repeat =
            |(_, row): &(u8, OpeningRow)| found.iter().any(|(_, first)| first.cells == row.cells);
        if is_record || here.iter().any(is_repeat) {
            break;
        }
        if !here.is_empty() {
            found = here;
        }
    }
    found
}

fn report_titles(titles: Rows) -> Option<Finding> {
    let rows: Vec<_> = titles.iter().collect();
    let with_number = rows.iter().find(|row| row.holds_number());
    let shown = with_number.or(rows.first())?;
    let (count, text) = (
        counted(rows.len() as u64, "title line"),
        titles.text[shown.start..shown.next].trim_ascii(),
    );
    let caveat =
        if with_number.is_some() { ", which holds a number but is not scored" } else { "" };
    let message = format!("skipped {count} at the top, such as `{}`{caveat}", excerpt(text));
    Some(Finding { offset: shown.start, is_warning: with_number.is_some(), message })
}
