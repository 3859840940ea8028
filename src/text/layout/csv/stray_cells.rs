//! Finds cells of rows without a header that would be read as tiles, but look like something else.
//! Each test asks for evidence that chance would rarely give.

use super::columns::{CsvLayout, TileColumns};
use super::rows::OpeningRow;
use crate::batch::Doubt;
use crate::game::solve;
use crate::text::syntax::list::looks_like_list;
use crate::text::syntax::number::{Decimal, is_number};
use crate::text::syntax::tile::is_missing;

/// The rows that it takes to show that first cells count up by one, or just rise.
const COUNTING_ROWS: usize = 3;
const RISING_ROWS: usize = 5;
/// The rows that it takes to show a pattern among their cells, and if those are single digits.
const PATTERN_ROWS: usize = 2;
const SINGLE_DIGIT_ROWS: usize = 8;

pub(super) fn doubt(rows: &[OpeningRow], layout: &CsvLayout) -> Option<Doubt> {
    match layout.tiles {
        TileColumns::Ragged { first, .. } => {
            let has_rising_ids =
                first == 0 && rows.iter().any(|row| row.filled_width() > 1) && look_like_ids(rows);
            pattern(rows, first).or(has_rising_ids.then_some(Doubt::RisingFirstCells))
        }
        TileColumns::List { column, .. } => few_lists(rows, column, layout.id?),
        TileColumns::Wide(_) => None,
    }
}

fn few_lists(rows: &[OpeningRow], column: usize, id: usize) -> Option<Doubt> {
    let (lists, pairs): (Vec<_>, Vec<_>) =
        rows.iter().partition(|row| looks_like_list(row.cell(column)));
    let may_be_tiles = lists.len() < pairs.len() && pairs.iter().all(|row| is_number(row.cell(id)));
    (may_be_tiles && !look_like_ids(rows)).then_some(Doubt::FewLists)
}

fn look_like_ids(rows: &[OpeningRow]) -> bool {
    let firsts: Option<Vec<_>> = rows.iter().map(|row| whole_number(row.cell(0))).collect();
    let firsts = firsts.unwrap_or_default();
    let counts_up = firsts.is_sorted_by(|earlier, later| earlier.checked_add(1) == Some(*later));
    let rises = firsts.is_sorted_by(|earlier, later| earlier < later);
    counts_up && firsts.len() >= COUNTING_ROWS || rises && firsts.len() >= RISING_ROWS
}

/// What every row shows about its cells from `first` on.
fn pattern(rows: &[OpeningRow], first: usize) -> Option<Doubt> {
    type Test = fn(&[u64]) -> bool;
    let ids = if first == 0 { "" } else { "id," };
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
