//! What the names of a table's columns say: which hold the tiles, the id and the kept fields.

use std::collections::HashSet;

use super::columns::{CsvLayout, TileColumns, WideColumns};
use super::header::Header;
use super::rows::OpeningRows;
use super::tile_columns::ColumnContents;
use crate::batch::Heading;
use crate::syntax::names::Wanted;
use crate::wording::some_of;

pub(crate) struct NamedColumns {
    pub tiles: TileColumns,
    pub id: Option<usize>,
    pub expected: Option<usize>,
    /// The columns that `--keep` names, as far as the table has them.
    pub kept: Vec<(usize, Heading)>,
}

impl NamedColumns {
    /// The columns, or what is unclear about them.
    pub fn of(
        header: &Header,
        contents: &dyn ColumnContents,
        wanted: &Wanted,
    ) -> Result<Self, String> {
        let unnamed_first = header.names.first().is_some_and(String::is_empty).then_some(0);
        let id = header.column(&wanted.id.text)?.or(unnamed_first);
        let expected = if wanted.check { header.column(&wanted.expected.text)? } else { None };
        let tiles = header.tile_columns(contents, wanted)?;
        for (name, flag) in wanted.chosen() {
            if header.column(name)?.is_none() {
                let found = some_of(&header.names);
                return Err(format!("{flag} names `{name}`, but the columns are {found}"));
            }
        }
        let mut kept = Vec::new();
        for name in &wanted.keep {
            kept.extend(header.column(name)?.map(|column| (column, tiles.heading(column, name))));
        }
        Ok(Self { tiles, id, expected, kept })
    }
}

/// The layout of the `rows` below a header, or what is unclear about it.
pub(super) fn layout(
    header: &Header,
    rows: OpeningRows,
    wanted: &Wanted,
) -> Result<CsvLayout, String> {
    let NamedColumns { tiles, id, expected, kept } = NamedColumns::of(header, &rows, wanted)?;
    let (kept, headings) = kept.into_iter().unzip();
    Ok(CsvLayout {
        style: rows.style,
        id,
        expected,
        kept,
        headings,
        header: None,
        width: header.names.len(),
        required: required_width(&header.names, &tiles),
        has_full_rows: false,
        is_spaced: header.is_spaced,
        names: Some(header.names.clone()),
        tiles,
    })
}

/// A row must reach the last named column, unless that is one of several that hold tiles.
fn required_width(names: &[String], tiles: &TileColumns) -> usize {
    let TileColumns::Wide(WideColumns { columns, .. }) = tiles else { return names.len() };
    let mut is_required: Vec<_> = names.iter().map(|name| !name.is_empty()).collect();
    columns.iter().for_each(|&column| is_required[column] = false);
    is_required.iter().rposition(|&required| required).map_or(0, |last| last + 1)
}

/// The columns that `--keep-all` carries, each with a name of its own: all of `width` but those
/// that the results have already. `spelt` are their names, as far as they are known.
pub(crate) fn all_columns(
    width: usize,
    in_results: [Option<usize>; 2],
    tiles: &TileColumns,
    tiles_name: &str,
    spelt: &[String],
) -> (Vec<usize>, Vec<Heading>) {
    let mut used = HashSet::new();
    let columns: Vec<_> =
        (0..width).filter(|&column| !in_results.contains(&Some(column))).collect();
    let heading = |&column: &usize| {
        let numbered = |stem: &str| Heading::new(&format!("{stem}_{}", column + 1));
        let heading = match spelt.get(column).filter(|name| !name.is_empty()) {
            Some(name) => tiles.heading(column, name),
            None if tiles.columns() == [column] => Heading::new("tiles"),
            None => numbered("column"),
        };
        let renamed = heading.renamed();
        // One prefix for each repeat would make a header of many like names grow without bound.
        let is_third = used.contains(heading.key(tiles_name)) && used.contains(&renamed.spelt);
        let mut heading = if is_third { numbered(&heading.spelt) } else { heading };
        while !used.insert(heading.key(tiles_name).to_owned()) {
            heading = heading.renamed();
        }
        heading
    };
    let headings = columns.iter().map(heading).collect();
    (columns, headings)
}
