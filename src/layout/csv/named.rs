//! The layout of rows whose columns have names.

use super::columns::{CsvLayout, TileColumns, WideColumns};
use super::header::Header;
use super::rows::OpeningRows;
use crate::syntax::names::Wanted;
use crate::text::some_of;

/// The layout of the `rows` below a header, or what is unclear about it.
pub(super) fn layout(
    header: Header,
    rows: OpeningRows,
    wanted: &Wanted,
) -> Result<CsvLayout, String> {
    let unnamed_first = header.names.first().is_some_and(String::is_empty).then_some(0);
    let id = header.column(&wanted.id.text)?.or(unnamed_first);
    let expected = if wanted.check { header.column(&wanted.expected.text)? } else { None };
    let tiles = header.tile_columns(rows, wanted)?;
    for (name, flag) in wanted.required() {
        if header.column(name)?.is_none() {
            let found = some_of(&header.names);
            return Err(format!("{flag} names `{name}`, but the columns are {found}"));
        }
    }
    Ok(CsvLayout {
        style: rows.style,
        id,
        expected,
        kept: wanted.keep.iter().map(|name| header.columns_named(name).next()).collect(),
        headings: Default::default(),
        header: None,
        width: header.names.len(),
        required: required_width(&header.names, &tiles),
        is_spaced: header.is_spaced,
        names: Some(header.names),
        tiles,
    })
}

/// The layout of a table whose columns have these names, and are known to hold lists or not.
#[cfg(feature = "parquet")]
pub(in crate::layout) fn layout_of_names(
    columns: &[(String, bool)],
    wanted: &Wanted,
) -> Result<CsvLayout, String> {
    let names: Vec<_> = columns.iter().map(|(name, _)| name.clone()).collect();
    let example = columns
        .iter()
        .map(|&(_, holds_lists)| if holds_lists { "[1]," } else { "1," })
        .collect::<String>();
    let style = crate::syntax::quotes::Style { delimiter: b',', quoting: Default::default() };
    let header = Header { is_supplied: false, ..Header::supplied(names.clone()) };
    let mut layout =
        layout(header, OpeningRows { text: example.as_bytes(), start: 0, style }, wanted)?;
    if wanted.keep_all {
        super::carried::keep_all(&mut layout, &names);
    }
    Ok(layout)
}

/// A row must reach the last named column, unless that is one of several that hold tiles.
fn required_width(names: &[String], tiles: &TileColumns) -> usize {
    let TileColumns::Wide(WideColumns { columns, .. }) = tiles else { return names.len() };
    let mut is_required: Vec<_> = names.iter().map(|name| !name.is_empty()).collect();
    columns.iter().for_each(|&column| is_required[column] = false);
    is_required.iter().rposition(|&required| required).map_or(0, |last| last + 1)
}
