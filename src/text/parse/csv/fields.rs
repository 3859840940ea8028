//! The cells other than the tiles, which both paths treat alike.

use crate::batch::{Fault, Value};
use crate::text::layout::{CsvLayout, TileColumns};
use crate::text::parse::builder::RecordBuilder;
use crate::text::syntax::list::looks_like_list;
use crate::text::syntax::names;
use crate::text::syntax::number::trimmed;

/// Reads all but the tiles, given each column's cell.
#[inline(always)]
pub(super) fn store_fields<'c>(
    layout: &CsvLayout,
    cell: impl Fn(usize) -> &'c [u8],
    builder: &mut RecordBuilder,
) -> Result<(), Fault> {
    if let Some(column) = layout.id {
        builder.set_id(text(layout, cell(column)))?;
    }
    builder.check_id()?;
    if let Some(column) = layout.expected {
        builder.set_expected(cell(column))?;
    }
    for &column in &layout.kept {
        match (column, &layout.tiles) {
            (None, _) => builder.push_kept(Value::Missing)?,
            (Some(column), &TileColumns::Ragged { first, .. })
                if column == first
                    && builder.tiles().len() > 1
                    && !looks_like_list(cell(first)) =>
            {
                builder.keep_tiles()
            }
            (Some(column), _) => builder.push_kept(text(layout, cell(column)))?,
        }
    }
    Ok(())
}

/// A header such as `id,1,2,3` fits a layout as well as a record does.
#[inline(always)]
pub(super) fn may_be_header(first_cell: &[u8], first_tile: u32, builder: &RecordBuilder) -> bool {
    first_tile == 1 && names::matches(first_cell, &builder.rules.wanted.id.text)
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
