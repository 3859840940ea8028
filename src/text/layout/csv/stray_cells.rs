//! Finds cells of rows without a header that would be read as tiles, but look like something else.
//! Each test asks for evidence that chance would rarely give.

use std::cmp::Ordering;

use super::columns::{CsvLayout, TileColumns};
use super::rows::OpeningRow;
use crate::fault::Doubt;
use crate::game::{MAX_TILE, solve};
use crate::syntax::lines::without_byte_order_mark;
use crate::syntax::list::looks_like_list;
use crate::syntax::number::{Decimal, is_number};
use crate::syntax::tile::is_missing;
use crate::wording::excerpt;

/// The rows that it takes to show that first cells count up by one, or just rise.
const COUNTING_ROWS: usize = 3;
const RISING_ROWS: usize = 5;
/// The rows that it takes to show a pattern among their cells, and if those are single digits.
const PATTERN_ROWS: usize = 2;
const SINGLE_DIGIT_ROWS: usize = 8;

/// First cells are nearly in order if this many steps go one way, and so many more for each that
/// goes the other.
const ORDERED_STEPS: usize = 7;
const STEPS_FOR_EACH_EXCEPTION: usize = 5;
const FIRST_YEAR: u64 = 1000;
/// A first row that counts from 1 needs this many numbers, and this many rows below it.
const COUNTED_NAMES: usize = 3;
const ROWS_BELOW_NAMES: usize = 4;
/// One number after a list may be its score, but this many may be the tiles.
const NUMBERS_AFTER_LIST: usize = 2;

pub(super) fn doubt(rows: &[OpeningRow], layout: &CsvLayout) -> Option<Doubt> {
    match layout.tiles {
        TileColumns::Ragged { first, .. } => {
            let (ids, ordered) = match first {
                0 => ("", Doubt::OrderedFirstCells),
                _ => ("id,", Doubt::OrderedAfterIds),
            };
            let is_ordered =
                rows.iter().any(|row| row.filled_width() > first + 1) && look_like_ids(rows, first);
            pattern(rows, first, ids).or(is_ordered.then_some(ordered))
        }
        TileColumns::List { column, .. } => numbers_after_list(rows, column, layout.id)
            .or_else(|| few_lists(rows, column, layout.id?)),
        TileColumns::Wide(_) => None,
    }
}

/// A doubt if the first of the `rows`, which stands on this `line`, may name the columns.
pub(super) fn numbers_as_header(rows: &[OpeningRow], line: u64) -> Option<Doubt> {
    let (first, below) = rows.split_first()?;
    let (start, count) = counted_numbers(first)?;
    let starts = || {
        let with_numbers = below.iter().filter(|row| row.holds_number());
        with_numbers.map(|row| counted_numbers(row).map(|(start, _)| start))
    };
    let is_header = match start {
        1 if count >= COUNTED_NAMES => {
            starts().count() >= ROWS_BELOW_NAMES
                && starts().all(|start| start != Some(1))
                && starts().any(|start| start.is_none())
        }
        // These may be years.
        FIRST_YEAR.. if start <= MAX_TILE.into() => {
            starts().any(|start| start.is_none_or(|start| start < FIRST_YEAR))
        }
        _ => false,
    };
    if !is_header || rows.iter().any(|row| row.cells.iter().any(looks_like_list)) {
        return None;
    }
    let ids = if is_number(first.cell(0)) { "" } else { "id," };
    Some(Doubt::NumbersAsHeader { lines: line, ids })
}

/// The first of a row's numbers and how many it has, if there are several that count up by one.
fn counted_numbers(row: &OpeningRow) -> Option<(u64, usize)> {
    let mut numbers = row.cells.iter().filter(|cell| is_number(cell)).map(whole_number);
    let start = numbers.next().flatten()?;
    let mut count = 1;
    for number in numbers {
        if number? != start.checked_add(count as u64)? {
            return None;
        }
        count += 1;
    }
    (count > 1).then_some((start, count))
}

fn numbers_after_list(rows: &[OpeningRow], column: usize, id: Option<usize>) -> Option<Doubt> {
    let has_numbers = |row: &OpeningRow| {
        let mut numbers = row.cells.iter().skip(column + 1).filter(|cell| is_number(cell));
        numbers.nth(NUMBERS_AFTER_LIST - 1).is_some()
    };
    if !rows.iter().all(has_numbers) {
        return None;
    }
    let name = |at: usize| if at == id.unwrap_or(column) { "id," } else { "key," };
    let list = excerpt(rows.first()?.cell(column));
    Some(Doubt::NumbersAfterList { list, before: (0..=column).map(name).collect() })
}

/// A doubt if the `rows` of `text` may each be an id, a space and a list, as `ann 42,13,17` is.
pub(super) fn space_before_list(rows: &[OpeningRow], text: &[u8]) -> Option<Doubt> {
    let mut firsts = Vec::new();
    for row in rows {
        let cell = row.cell(0).trim_ascii();
        let (name, number) = cell.split_at(cell.iter().rposition(|&byte| byte == b' ')?);
        let is_quoted =
            without_byte_order_mark(&text[row.start..]).trim_ascii_start().starts_with(b"\"");
        let is_list = cell.split(|&byte| byte == b' ').filter(|word| is_number(word)).count() >= 3;
        if is_quoted || is_list || !is_number(number) {
            return None;
        }
        firsts.push((name.trim_ascii_end(), number));
    }
    let &(name, number) = firsts.first()?;
    let both_vary =
        firsts.iter().any(|first| first.0 != name) && firsts.iter().any(|first| first.1 != number);
    let going_on = rows.iter().filter(|row| is_number(row.cell(1))).count();
    (both_vary && going_on >= PATTERN_ROWS)
        .then(|| Doubt::SpaceBeforeList(excerpt(rows[0].cell(0))))
}

fn few_lists(rows: &[OpeningRow], column: usize, id: usize) -> Option<Doubt> {
    let (lists, pairs): (Vec<_>, Vec<_>) =
        rows.iter().partition(|row| looks_like_list(row.cell(column)));
    let may_be_tiles = lists.len() < pairs.len() && pairs.iter().all(|row| is_number(row.cell(id)));
    (may_be_tiles && !look_like_ids(rows, 0)).then_some(Doubt::FewLists)
}

/// Whether the numbers in a `column` are in order, or nearly so.
fn look_like_ids(rows: &[OpeningRow], column: usize) -> bool {
    let firsts: Option<Vec<_>> = rows.iter().map(|row| whole_number(row.cell(column))).collect();
    let firsts = firsts.unwrap_or_default();
    let counts_up = firsts.is_sorted_by(|earlier, later| earlier.checked_add(1) == Some(*later));
    let rises = firsts.is_sorted_by(|earlier, later| earlier < later);
    let steps = |way| firsts.windows(2).filter(|step| step[0].cmp(&step[1]) == way).count();
    let [up, down] = [Ordering::Less, Ordering::Greater].map(steps);
    counts_up && firsts.len() >= COUNTING_ROWS
        || rises && firsts.len() >= RISING_ROWS
        || up.max(down) >= ORDERED_STEPS + STEPS_FOR_EACH_EXCEPTION * up.min(down)
}

/// What every row shows about its cells from `first` on.
fn pattern(rows: &[OpeningRow], first: usize, ids: &'static str) -> Option<Doubt> {
    type Test = fn(&[u64]) -> bool;
    let mut patterns: Vec<(Test, Doubt)> = vec![
        (|cells| cells.split_first().is_some_and(is_count), Doubt::CountFirst(ids)),
        (|cells| cells.split_last().is_some_and(is_score), Doubt::ScoreLast(ids)),
        (|cells| cells.split_first().is_some_and(is_score), Doubt::ScoreFirst(ids)),
    ];
    let mut are_single_digits = true;
    for row in rows {
        let cells = row.cells.iter().skip(first).filter(|cell| !is_missing(cell));
        let numbers: Vec<_> = cells.map(whole_number).collect::<Option<_>>()?;
        are_single_digits &= numbers.iter().all(|&number| number < 10);
        patterns.retain(|(holds, _)| holds(&numbers));
        patterns.first()?;
    }
    let enough = if are_single_digits { SINGLE_DIGIT_ROWS } else { PATTERN_ROWS };
    (rows.len() >= enough).then(|| patterns.swap_remove(0).1)
}

fn is_count((&cell, others): (&u64, &[u64])) -> bool {
    cell > 0 && cell == others.len() as u64
}

fn is_score((&cell, others): (&u64, &[u64])) -> bool {
    let tiles: Option<Vec<u32>> = others.iter().map(|&tile| tile.try_into().ok()).collect();
    tiles.and_then(|tiles| solve(&tiles).ok()).is_some_and(|best| best.score == u128::from(cell))
}

fn whole_number(cell: &[u8]) -> Option<u64> {
    Decimal::parse(cell)?.whole_magnitude()
}
