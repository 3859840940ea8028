//! The cells other than the tiles, which both paths treat alike.

use crate::fault::Fault;

use crate::batch::{RecordBuilder, Value};
use crate::syntax::list::looks_like_list;
use crate::syntax::number::trimmed;
use crate::text::layout::{CsvLayout, TileColumns};

/// Reads all but the tiles, given each column's cell, and whether an empty one had quotes.
#[inline(always)]
pub(super) fn store_fields<'c>(
    layout: &CsvLayout,
    cell: impl Fn(usize) -> &'c [u8],
    is_quoted: impl Fn(usize) -> bool,
    builder: &mut RecordBuilder,
) -> Result<(), Fault> {
    if let Some(column) = layout.id {
        builder.set_id(text(layout, cell(column)))?;
    }
    builder.check_id()?;
    if let Some(column) = layout.expected {
        builder.set_expected(cell(column))?;
    }
    for (field, &column) in layout.kept.iter().enumerate() {
        let is_ragged =
            matches!(layout.tiles, TileColumns::Ragged { first, .. } if first == column);
        if is_ragged && builder.tiles().len() > 1 && !looks_like_list(cell(column)) {
            builder.keep_tiles(field)?;
        } else if is_null(layout, cell(column), || is_quoted(column)) {
            builder.keep_from(field, Value::Blank, cell(column))?;
        } else {
            builder.keep(field, text(layout, cell(column)))?;
        }
    }
    Ok(())
}

/// Only quotes make text of a cell that holds nothing.
#[inline(always)]
fn is_null(layout: &CsvLayout, cell: &[u8], is_quoted: impl Fn() -> bool) -> bool {
    if cell.is_empty() { !is_quoted() } else { layout.is_spaced && trimmed(cell).is_empty() }
}

#[inline(always)]
pub(super) fn text<'c>(layout: &CsvLayout, cell: &'c [u8]) -> Value<'c> {
    if !layout.is_spaced {
        return Value::Text(cell);
    }
    Value::Text(match trimmed(cell) {
        [b'"', inner @ .., b'"'] if cell[0] == b' ' => inner,
        text => text,
    })
}
