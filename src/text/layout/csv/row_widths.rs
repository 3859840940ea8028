//! What the number of cells in the rows below a header shows.

use super::columns::{CsvLayout, TileColumns};
use super::rows::{OpeningRow, OpeningRows};
use crate::fault::Doubt;
use crate::syntax::paths::shell_list;
use crate::syntax::tile::TileRules;

/// The rows that it takes to show that a writer gives each all its cells.
const FULL_ROWS: usize = 5;
/// The rows that it takes to show that a spare cell is no slip.
const WIDER_ROWS: usize = 2;

/// Whether all the Wide `rows` that would be scored have every cell, and there are enough of them.
pub(super) fn has_full_rows(rows: OpeningRows, layout: &CsvLayout, rules: &TileRules) -> bool {
    if !matches!(layout.tiles, TileColumns::Wide(_)) {
        return false;
    }
    let mut full = 0;
    for row in rows.iter().filter(|row| row.has_line_end(rows.text)) {
        if row.cells.len() >= layout.width {
            full += 1;
        } else if row.is_scored(layout, rules) {
            return false;
        }
    }
    full >= FULL_ROWS
}

/// A doubt if every row has a cell more than the header, which stands on this `line`, has names.
/// R writes its rows' names so.
pub(super) fn name_missing(
    rows: OpeningRows,
    layout: &CsvLayout,
    spelt: &[String],
    line: u64,
) -> Option<Doubt> {
    if matches!(layout.tiles, TileColumns::Ragged { .. }) {
        return None;
    }
    let is_wider = |row: &OpeningRow| row.cells.len() == spelt.len() + 1;
    if !rows.iter().filter(|row| row.has_line_end(rows.text)).all(|row| is_wider(&row)) {
        return None;
    }
    let wider: Vec<_> = rows.iter().filter(is_wider).collect();
    if wider.len() < WIDER_ROWS || wider.iter().all(|row| row.filled_width() <= spelt.len()) {
        return None;
    }
    let mut names = vec![if layout.id.is_some() { "row" } else { "id" }];
    names.extend(spelt.iter().map(String::as_str));
    if let Some(tiles) = layout.tile_columns()
        && layout.tiles.columns().is_sorted()
    {
        names.splice(tiles.start + 1..tiles.end + 1, ["tiles"]);
    }
    Some(Doubt::NameMissing { lines: line, columns: shell_list(&names) })
}
