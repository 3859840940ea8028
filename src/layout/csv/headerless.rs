//! The layout of rows that have no header, and the warnings that such rows can earn.

use super::columns::{CsvLayout, TileColumns};
use super::rows::{OpeningRow, OpeningRows};
use crate::game::solve;
use crate::record::Doubt;
use crate::syntax::list::{after_opener, list_separator, looks_like_list};
use crate::syntax::names::Wanted;
use crate::syntax::number::{Decimal, is_number, trimmed};
use crate::syntax::quotes::Style;
use crate::syntax::tile::{is_missing, parse_tile};
use crate::text::excerpt;

/// The layout and any doubt about it, or what is unclear about the rows.
pub(super) fn layout(
    rows: OpeningRows,
    wanted: &Wanted,
) -> Result<(CsvLayout, Option<Doubt>), String> {
    let (style, rows) = (rows.style, rows.iter().collect::<Vec<_>>());
    if !rows.is_empty() {
        refuse_names(wanted)?;
    }
    if let Some(column) = list_column(&rows)? {
        let layout = list_layout(&rows, column, style);
        return weigh_minority(&rows, column, layout.id).map(|doubt| (layout, doubt));
    }
    let id = first_cells_are_ids(&rows)?.then_some(0);
    let first = usize::from(id.is_some());
    let tiles = TileColumns::Ragged { first, may_be_padded: false };
    let layout = CsvLayout { id, width: first + 1, ..unnamed(style, tiles) };
    Ok((layout, stray_column(&rows, first)))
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
        is_spaced: true,
    }
}

/// With no header, no flag can name a column.
fn refuse_names(wanted: &Wanted) -> Result<(), String> {
    let tiles = wanted.tiles.chosen.then_some((wanted.tiles.text.as_str(), "--tiles"));
    let Some((name, flag)) = wanted.required().next().or(tiles) else { return Ok(()) };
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
fn weigh_minority(
    rows: &[OpeningRow],
    column: usize,
    id: Option<usize>,
) -> Result<Option<Doubt>, String> {
    let (lists, others): (Vec<_>, Vec<_>) =
        rows.iter().partition(|row| looks_like_list(row.cell(column)));
    if lists.len() >= others.len() {
        return Ok(None);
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
    let ids_are_numbers = id.is_some_and(|id| others.iter().all(|row| is_number(row.cell(id))));
    Ok((ids_are_numbers && !first_cells_rise(rows)).then_some(Doubt::FewLists))
}

fn first_cells_rise(rows: &[OpeningRow]) -> bool {
    let starts = rows.iter().map(|row| whole_number(row.cell(0)));
    starts.is_sorted_by(|earlier, later| earlier.is_some() && earlier < later)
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

/// A doubt if the first or last cells look like something other than tiles.
fn stray_column(rows: &[OpeningRow], first: usize) -> Option<Doubt> {
    if rows.len() < 2 {
        return None;
    }
    let sets =
        || rows.iter().map(|row| row.cells.iter().skip(first).filter(|cell| !is_missing(cell)));
    if sets().all(|mut cells| is_score_of(cells.next_back(), cells)) {
        return Some(Doubt::ScoreLast);
    }
    if sets().all(|mut cells| is_score_of(cells.next(), cells)) {
        return Some(Doubt::ScoreFirst);
    }

    (first == 0 && rows.len() >= 5 && first_cells_rise(rows)).then_some(Doubt::RisingFirstCells)
}

fn is_score_of<'a>(cell: Option<&[u8]>, others: impl Iterator<Item = &'a [u8]>) -> bool {
    let tiles: Option<Vec<u32>> = others.map(parse_tile).collect();
    let score = tiles.and_then(|tiles| solve(&tiles).ok()).map(|best| best.score);
    score.is_some() && score == cell.and_then(whole_number).map(u128::from)
}

fn whole_number(cell: &[u8]) -> Option<u64> {
    Decimal::parse(cell)?.whole_magnitude()
}
