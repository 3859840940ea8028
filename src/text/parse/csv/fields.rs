//! The cells other than the tiles, which both paths treat alike.

use crate::batch::{RecordBuilder, Value};
use crate::fault::Fault;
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
    let has_several_tiles = builder.tiles().len() > 1;
    let kept = layout.kept.iter().enumerate().map(
        #[inline(always)]
        |(field, &column)| {
            let is_ragged =
                matches!(layout.tiles, TileColumns::Ragged { first, .. } if first == column);
            let value = match cell(column) {
                cell if is_ragged && has_several_tiles && !looks_like_list(cell) => {
                    Value::Tiles(&[])
                }
                cell if is_null(layout, cell, || is_quoted(column)) => Value::Blank,
                cell => text(layout, cell),
            };
            Ok((field, value))
        },
    );
    let id = match layout.id {
        Some(column) => text(layout, cell(column)),
        None => Value::Missing,
    };
    builder.read_fields(id, layout.expected.map(&cell), kept)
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
