//! From an opening to a CSV layout: the delimiter, the header, and the titles above it.

use super::columns::CsvLayout;
use super::delimiter::{self, DELIMITERS};
use super::find_header::{FoundHeader, find_header};
use super::header::{Counting, Header, is_header};
use super::quoting::{check_top, needs_backslashes};
use super::rows::{MOST_COLUMNS, OpeningRow, OpeningRows};
use super::{headerless, named, row_widths, stray_cells};
use crate::batch::Heading;
use crate::fault::{Doubt, Notice};
use crate::syntax::framing::Framing;
use crate::syntax::lines::{count_line_ends, next_line};
use crate::syntax::names::Wanted;
use crate::syntax::quotes::{Quoting, Style};
use crate::text::layout::Guessed;
use crate::text::layout::count_lines::CountLines;
use crate::text::layout::opening::{At, Guess, Hints, OPENING_ROWS, Opening};
use crate::wording::{excerpt, grouped};

/// How an opening divides into titles, a header and records.
struct Sections<'a> {
    titles_end: usize,
    header: Option<Header>,
    records: OpeningRows<'a>,
}

pub(in crate::text::layout) fn guess(opening: &Opening, hints: &Hints) -> Guessed<CsvLayout> {
    if let Some(escaped) = guess_with_backslashes(opening, hints) {
        return Ok(escaped);
    }
    let wanted = &hints.wanted;
    let text = whole_cells(opening);
    let declared = delimiter::declared(text);
    let settled = hints.delimiter.or(declared.map(|(delimiter, _)| delimiter));
    let start = declared.map_or(0, |(_, next_line)| next_line);
    let style = Style { delimiter: settled.unwrap_or(b','), quoting: hints.quoting };
    let top = OpeningRows { text, start, style };
    let Sections { titles_end, header, records } = divide(top, settled, hints)?;
    let above = OpeningRows { text: &text[..records.start], ..records.from(start) };
    check_top(above, header.as_ref().map_or(1, |header| header.names.len()), hints.as_is)?;

    let outcome = match &header {
        Some(header) if header.is_too_wide => Err(format!(
            "the header has more than the limit of {} columns; write each set as one list",
            grouped(MOST_COLUMNS)
        )),
        Some(header) => named::layout(header, records, wanted),
        None if !opening.is_whole && records.iter().next().is_none() => {
            Err("the opening holds only comments or empty lines; drop them with --skip-lines"
                .into())
        }
        None => without_header(opening, records, hints),
    };
    let mut layout = outcome.map_err(|what| At { offset: titles_end, what })?;
    if let Some(header) = &header
        && !hints.as_is
    {
        let line = opening.skipped + count_line_ends(&text[..titles_end]) + 1;
        if !header.is_supplied
            && let Some(doubt) = row_widths::name_missing(records, &layout, &header.spelt, line)
        {
            return Err(At { offset: titles_end, what: doubt.to_string() });
        }
        layout.has_full_rows = row_widths::has_full_rows(records, &layout, &hints.tiles);
    }
    let header_line = &text[titles_end..records.start];
    let header_line = header_line.strip_suffix(b"\n").unwrap_or(header_line);
    let header_line = header_line.strip_suffix(b"\r").unwrap_or(header_line);
    layout.header = (!header_line.is_empty()).then(|| String::from_utf8_lossy(header_line).into());

    let spelt = header.map(|header| header.spelt).unwrap_or_default();
    keep_columns(&mut layout, &spelt, is_valid_text(header_line, opening), wanted)
        .map_err(|doubt| At { offset: titles_end, what: doubt.to_string() })?;

    let titles = OpeningRows { text: &text[..titles_end], ..records.from(start) };
    let notice = report_titles(titles);
    Ok(Guess { layout, body: records.start, titles: start..titles_end, notice })
}

/// The guess under which a backslash escapes a quote, if the opening makes sense in no other way.
fn guess_with_backslashes(opening: &Opening, hints: &Hints) -> Option<Guess<CsvLayout>> {
    if hints.knows_escape || memchr::memmem::find(whole_cells(opening), b"\\\"").is_none() {
        return None;
    }
    let hints = Hints { quoting: Quoting::Backslash, knows_escape: true, ..hints.clone() };
    let escaped = guess(opening, &hints).ok()?;
    needs_backslashes(whole_lines(opening), escaped.layout.style.delimiter).then_some(escaped)
}

/// Keeps the columns that no name picks out: all of them, or tiles that have no header. `spelt` are
/// the header's names, which may or may not be valid text.
fn keep_columns(
    layout: &mut CsvLayout,
    spelt: &[String],
    are_valid: bool,
    wanted: &Wanted,
) -> Result<(), Doubt> {
    if wanted.keep_all {
        let in_results = [layout.id, layout.expected];
        let (columns, headings) =
            named::all_columns(layout.width, in_results, &layout.tiles, &wanted.tiles.text, spelt);
        let is_no_text = |heading: &&Heading| heading.spelt.contains(char::REPLACEMENT_CHARACTER);
        if !are_valid && let Some(heading) = headings.iter().find(is_no_text) {
            return Err(Doubt::NameIsNoText(excerpt(&heading.spelt)));
        }
        layout.kept = columns;
        layout.headings = headings;
    } else if layout.names.is_none() && wanted.keeps(&wanted.tiles.text) {
        layout.kept.extend(layout.tile_columns().unwrap_or_default());
        layout.headings.push(Heading::new(&wanted.tiles.text));
    }
    Ok(())
}

/// In a text that was decoded, a replacement character stands for invalid bytes.
fn is_valid_text(line: &[u8], opening: &Opening) -> bool {
    str::from_utf8(line).is_ok() && !opening.is_transcoded
}

/// The layout of rows that have no header, unless they leave it unclear or raise a doubt.
fn without_header(
    opening: &Opening,
    records: OpeningRows,
    hints: &Hints,
) -> Result<CsvLayout, String> {
    let mut rows: Vec<_> = records.iter().collect();
    let layout = headerless::layout(&rows, records.style, &hints.wanted);
    if hints.as_is {
        return layout;
    }
    // A row that the opening cuts short shows no pattern.
    rows.pop_if(|row| !opening.is_whole && !row.has_line_end(records.text));
    let above = &records.text[..rows.first().map_or(0, |first| first.start)];
    let line = opening.skipped + count_line_ends(above) + 1;
    // These come first, since a line that is no set can make the layout itself unclear.
    let doubt = CountLines::of(opening, records.start)
        .and_then(|counts| counts.doubt_about_sets().or(counts.doubt_about_tiles()))
        .or_else(|| stray_cells::numbers_as_header(&rows, line));
    if let Some(doubt) = doubt {
        return Err(doubt.to_string());
    }
    let layout = layout?;
    // Nobody types a tab inside a list, and a delimiter that was named is not in doubt.
    let may_be_spaces = records.style.delimiter != b'\t' && hints.delimiter.is_none();
    let check = |rows: &[OpeningRow]| {
        if may_be_spaces && let Some(doubt) = stray_cells::space_before_list(rows, records.text) {
            return Err(doubt.to_string());
        }
        match stray_cells::doubt(rows, &layout) {
            Some(doubt) => Err(doubt.to_string()),
            None => Ok(()),
        }
    };
    // A cell that is no tile can make its row bad, and a bad row must not hide a pattern either.
    check(&rows)?;
    let count = rows.len();
    rows.retain(|row| row.is_scored(&layout, &hints.tiles));
    if rows.len() < count {
        check(&rows)?;
    }
    Ok(layout)
}

/// Whether the whole lines of `body` hold as many rows as a guess looks at.
pub(in crate::text::layout) fn has_enough_rows(body: &[u8], style: Style) -> bool {
    let mut at = 0;
    let mut count = 0;
    while at < body.len() && count < OPENING_ROWS {
        let (length, in_quote) = style.row_end(&body[at..]);
        let is_filler = |byte: &u8| {
            DELIMITERS.contains(byte) || b" \"".contains(byte) || *byte == style.delimiter
        };
        let row = &body[at..at + length];
        let is_comment = count == 0 && row.iter().find(|byte| !is_filler(byte)) == Some(&b'#');
        count += usize::from(!in_quote && !is_comment && !row.iter().all(is_filler));
        at = next_line(body, at + length);
    }
    count == OPENING_ROWS
}

fn whole_lines<'a>(opening: &Opening<'a>) -> &'a [u8] {
    match Framing::Lines.last_boundary(opening.text) {
        Some(end) if !opening.is_whole => &opening.text[..end],
        _ => opening.text,
    }
}

/// The opening without a cell that it cuts in two, which would be false evidence.
fn whole_cells<'a>(opening: &Opening<'a>) -> &'a [u8] {
    let ends_cell = |byte: &u8| DELIMITERS.contains(byte) || byte.is_ascii_whitespace();
    match opening.text.iter().rposition(ends_cell) {
        Some(last) if !opening.is_whole => &opening.text[..=last],
        _ => opening.text,
    }
}

fn divide<'a>(
    top: OpeningRows<'a>,
    settled: Option<u8>,
    hints: &Hints,
) -> Result<Sections<'a>, At<String>> {
    let below = |row: OpeningRow, rows: OpeningRows<'a>| Sections {
        titles_end: row.start,
        header: Some(Header::new(&row.cells)),
        records: rows.from(row.next),
    };
    if hints.columns.is_none()
        && let Some(FoundHeader { delimiter, row }) = find_header(top, settled, &hints.wanted)?
    {
        return Ok(below(row, top.under(delimiter)));
    }

    // No row names the tiles, so only comments can be titles, and the rows choose the delimiter.
    let mut records = below_comments(top, hints);
    if settled.is_none() {
        let candidates = [&DELIMITERS[..], b" "].concat();
        let strongest = delimiter::strongest(records, &candidates);
        let strongest = strongest.or_else(|refusal| match delimiter_of_header(records, hints) {
            Some(delimiter) => Ok(Some(delimiter)),
            None => Err(refusal),
        });
        records.style.delimiter = strongest?.unwrap_or(b',');
    }
    let header = hints.columns.as_ref().map(Header::supplied);
    if header.is_none()
        && let Some(first) = records.iter().next().filter(|row| is_other_header(row, &hints.wanted))
    {
        return Ok(below(first, records));
    }
    Ok(Sections { titles_end: records.start, header, records })
}

/// The one delimiter in the first row, if that row is a header.
fn delimiter_of_header(rows: OpeningRows, hints: &Hints) -> Option<u8> {
    let first = OpeningRows { text: &rows.text[..rows.iter().next()?.next], ..rows };
    let Ok(Some(delimiter)) = delimiter::strongest(first, &DELIMITERS) else { return None };
    let row = first.under(delimiter).iter().next()?;
    (hints.columns.is_none() && is_other_header(&row, &hints.wanted)).then_some(delimiter)
}

fn below_comments<'a>(top: OpeningRows<'a>, hints: &Hints) -> OpeningRows<'a> {
    // Under --columns, `#7,42,13` is a record whose id starts with `#`.
    let is_record = |row: &OpeningRow| {
        hints.columns.is_some() && row.holds_number() && !row.cell(0).starts_with(b"# ")
    };
    let comments = top.iter().take_while(|row| row.is_comment && !is_record(row));
    top.from(comments.last().map_or(top.start, |row| row.next))
}

/// Whether a first row is a header, though it does not plainly name the tiles.
fn is_other_header(row: &OpeningRow, wanted: &Wanted) -> bool {
    // pandas calls its only column `0`.
    let is_lone_index = is_header(&row.cells, wanted, Counting::MayBeHeader)
        && Header::new(&row.cells).names.concat() == "0";
    is_lone_index || is_header(&row.cells, wanted, Counting::IsRecord)
}

fn report_titles(titles: OpeningRows) -> Option<At<Notice>> {
    let rows: Vec<_> = titles.iter().collect();
    let shown = rows.iter().find(|row| row.holds_number()).or(rows.first())?;
    let example = excerpt(titles.text[shown.start..shown.next].trim_ascii());
    Some(At { offset: shown.start, what: Notice::Titles { count: rows.len() as u64, example } })
}
