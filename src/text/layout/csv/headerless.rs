//! The layout of rows that have no header.

use super::columns::{CsvLayout, TileColumns};
use super::rows::OpeningRow;
use crate::syntax::list::{after_opener, list_separator, looks_like_list};
use crate::syntax::names::Wanted;
use crate::syntax::number::{is_number, trimmed};
use crate::syntax::quotes::Style;
use crate::syntax::tile::is_missing;
use crate::wording::excerpt;

/// The layout, or what is unclear about the rows.
pub(super) fn layout(
    rows: &[OpeningRow],
    style: Style,
    wanted: &Wanted,
) -> Result<CsvLayout, String> {
    if !rows.is_empty() {
        refuse_names(wanted)?;
    }
    if let Some(column) = list_column(rows)? {
        let layout = list_layout(rows, column, style);
        return refuse_ignored_numbers(rows, column, layout.id).map(|()| layout);
    }
    let id = first_cells_are_ids(rows)?.then_some(0);
    let first = usize::from(id.is_some());
    let tiles = TileColumns::Ragged { first, may_be_padded: false };
    Ok(CsvLayout { id, width: first + 1, ..unnamed(style, tiles) })
}

fn unnamed(style: Style, tiles: TileColumns) -> CsvLayout {
    CsvLayout {
        style,
        tiles,
        names: None,
        id: None,
        expected: None,
        kept: Vec::new(),
        headings: Default::default(),
        header: None,
        width: 0,
        required: 0,
        has_full_rows: false,
        is_spaced: true,
    }
}

/// With no header, no flag can name a column.
fn refuse_names(wanted: &Wanted) -> Result<(), String> {
    let tiles = wanted.tiles.chosen.then_some((wanted.tiles.text.as_str(), "--tiles"));
    let Some((name, flag)) = wanted.chosen().next().or(tiles) else { return Ok(()) };
    let name = excerpt(name);
    Err(format!("{flag} names `{name}`, but there is no header; supply one with --columns"))
}

fn list_layout(rows: &[OpeningRow], column: usize, style: Style) -> CsvLayout {
    let lists: Vec<_> = rows.iter().filter(|row| looks_like_list(row.cell(column))).collect();
    let separator = list_separator(lists[0].cell(column));
    // Beside an index or a count, the id is the column that holds text.
    let holds_text = |&before: &usize| lists.iter().any(|row| is_text(row.cell(before)));
    CsvLayout {
        id: (0..column).find(holds_text).or((column > 0).then_some(0)),
        width: lists.iter().map(|row| row.filled_width()).max().unwrap_or_default(),
        required: column + 1,
        ..unnamed(style, TileColumns::List { column, separator })
    }
}

fn is_text(cell: &[u8]) -> bool {
    !is_missing(cell) && !is_number(cell) && !looks_like_list(cell)
}

fn list_column(rows: &[OpeningRow]) -> Result<Option<usize>, String> {
    let cells = rows.iter().flat_map(|row| row.cells.iter().enumerate());
    let lists: Vec<_> = cells.filter(|(_, cell)| looks_like_list(cell)).collect();
    let Some(&(column, example)) = lists.first() else { return Ok(None) };
    if let Some((other, _)) = lists.iter().find(|(other, _)| *other != column) {
        return Err(format!(
            "there is no header, and columns {} and {} both hold lists; name the columns with \
             --columns, as in --columns id,tiles",
            column + 1,
            other + 1
        ));
    }
    // A space typed for a delimiter must not turn every other row's tiles into ignored cells.
    let is_spaced = |cell| list_separator(cell) == b' ' && after_opener(trimmed(cell)).is_none();
    let could_be_tiles = |row: &&OpeningRow| {
        is_number(row.cell(column)) && row.cells.iter().filter(|cell| is_number(cell)).count() > 1
    };
    if lists.iter().all(|(_, cell)| is_spaced(cell))
        && rows.iter().filter(could_be_tiles).count() >= lists.len()
    {
        return Err(format!(
            "there is no header, and `{}` is either a list or two cells that lack their delimiter; \
             mend it, or name the columns with --columns",
            excerpt(example)
        ));
    }
    Ok(Some(column))
}

/// A few lists must not decide that the numbers in all the other rows are not tiles.
fn refuse_ignored_numbers(
    rows: &[OpeningRow],
    column: usize,
    id: Option<usize>,
) -> Result<(), String> {
    let (lists, others): (Vec<_>, Vec<_>) =
        rows.iter().partition(|row| looks_like_list(row.cell(column)));
    if lists.len() >= others.len() {
        return Ok(());
    }
    let ignores_number = |row: &&OpeningRow| {
        row.cells
            .iter()
            .enumerate()
            .any(|(at, cell)| at != column && Some(at) != id && is_number(cell))
    };
    if others.iter().any(ignores_number) {
        return Err(format!(
            "there is no header, and only a few rows hold a list such as `{}`, beside numbers that \
             would then be ignored; mend those rows, or name the columns with --columns",
            excerpt(lists[0].cell(column))
        ));
    }
    Ok(())
}

fn first_cells_are_ids(rows: &[OpeningRow]) -> Result<bool, String> {
    let first_that =
        |test: fn(&[u8]) -> bool| rows.iter().map(|row| row.cell(0)).find(|cell| test(cell));
    match (first_that(is_text), first_that(is_number)) {
        (Some(text), Some(number)) => Err(format!(
            "there is no header, and the first cells hold both text (`{}`) and numbers (`{}`); pass \
             --columns id,tiles if they are ids, or --columns tiles if they are tiles",
            excerpt(text),
            excerpt(number)
        )),
        (_, number) => Ok(number.is_none()),
    }
}
