//! The layout of rows that have no header, and the warnings that such rows can earn.

use super::layout::{CsvLayout, TileColumns};
use super::rows::{OpeningRow, Rows};
use crate::game::solve;
use crate::input::number::{Decimal, is_number, trimmed};
use crate::input::options::Rules;
use crate::input::tiles::{after_opener, is_missing, list_separator, looks_like_list, parse_tile};
use crate::text::excerpt;

/// The layout and a warning, or what is unclear about the rows.
pub(super) fn layout(
    rows: Rows,
    rules: &Rules,
) -> Result<(CsvLayout, Option<&'static str>), String> {
    let (delimiter, rows) = (rows.delimiter, rows.iter().collect::<Vec<_>>());
    if let Some((name, flag)) = rules.required_names().next().filter(|_| !rows.is_empty()) {
        return Err(format!(
            "{flag} names `{name}`, but there is no header; supply one with --columns"
        ));
    }
    if rules.tiles.chosen && !rows.is_empty() {
        let name = excerpt(&rules.tiles.text);
        return Err(format!(
            "--tiles names `{name}`, but there is no header; supply one with --columns"
        ));
    }
    let (tiles, id, width, warning) = if let Some(column) = list_column(&rows)? {
        let lists: Vec<_> = rows.iter().filter(|row| looks_like_list(row.cell(column))).collect();
        let separator = list_separator(lists[0].cell(column));
        let width = lists.iter().map(|row| row.filled_width()).max().unwrap_or_default();
        // Beside an index or a count, the id is the column that holds text.
        let text = (0..column).find(|&before| lists.iter().any(|row| is_text(row.cell(before))));
        (TileColumns::List { column, separator }, text.or((column > 0).then_some(0)), width, None)
    } else {
        let first = usize::from(first_cells_are_ids(&rows)?);
        let tiles = TileColumns::Ragged { first, may_be_padded: false };
        (tiles, (first == 1).then_some(0), first + 1, stray_column(&rows, first))
    };
    let required = match tiles {
        TileColumns::List { column, .. } => column + 1,
        _ => 0,
    };
    let (names, expected, kept, is_spaced) = (None, None, Vec::new(), true);
    Ok((
        CsvLayout { delimiter, names, tiles, id, expected, kept, width, required, is_spaced },
        warning,
    ))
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

/// A warning if the first or last cells look like something other than tiles.
fn stray_column(rows: &[OpeningRow], first: usize) -> Option<&'static str> {
    let value = |cell| Decimal::parse(cell)?.whole_magnitude();
    let is_score_of = |cell, others: &[&[u8]]| {
        let tiles: Option<Vec<u32>> = others.iter().map(|cell| parse_tile(cell)).collect();
        let score = tiles.and_then(|tiles| solve(&tiles).ok()).map(|best| best.score);
        score.is_some() && score == value(cell).map(u128::from)
    };
    let sets = || {
        rows.iter().map(|row| {
            row.cells.iter().skip(first).filter(|cell| !is_missing(cell)).collect::<Vec<_>>()
        })
    };
    let starts = rows.iter().map(|row| value(row.cell(0)));
    if rows.len() < 2 {
        None
    } else if sets().all(|set| set.split_last().is_some_and(|(last, rest)| is_score_of(last, rest)))
    {
        Some(
            "each row ends with the score of its other cells, but that is read as a tile; \
             name it with --columns, as in --columns id,tiles,expected",
        )
    } else if sets()
        .all(|set| set.split_first().is_some_and(|(head, rest)| is_score_of(head, rest)))
    {
        Some(
            "each row starts with the score of its other cells, but that is read as a tile; \
             name it with --columns, as in --columns id,expected,tiles",
        )
    } else if first == 0 && rows.len() >= 5 && starts.is_sorted_by(|a, b| a.is_some() && a < b) {
        Some(
            "the first cells rise from row to row, but are read as tiles; \
             if they are ids, pass --columns id,tiles",
        )
    } else {
        None
    }
}
