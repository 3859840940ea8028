//! The cells other than the tiles, which both paths treat alike.

use crate::layout::{CsvLayout, TileColumns};
use crate::parse::draft::Draft;
use crate::record::{Fault, Value};
use crate::syntax::list::looks_like_list;
use crate::syntax::names;
use crate::syntax::number::trimmed;

/// Drafts all but the tiles, given each column's cell.
#[inline(always)]
pub(super) fn store_fields<'c>(
    layout: &CsvLayout,
    cell: impl Fn(usize) -> &'c [u8],
    draft: &mut Draft,
) -> Result<(), Fault> {
    if let Some(column) = layout.id {
        draft.set_id(text(layout, cell(column)))?;
    }
    draft.check_id()?;
    if let Some(column) = layout.expected {
        draft.set_expected(cell(column))?;
    }
    for &column in &layout.kept {
        match (column, &layout.tiles) {
            (None, _) => draft.push_kept(Value::Missing)?,
            (Some(column), &TileColumns::Ragged { first, .. })
                if column == first && draft.tiles().len() > 1 && !looks_like_list(cell(first)) =>
            {
                draft.keep_tiles()
            }
            (Some(column), _) => draft.push_kept(text(layout, cell(column)))?,
        }
    }
    Ok(())
}

/// A header such as `id,1,2,3` fits a layout as well as a record does.
#[inline(always)]
pub(super) fn may_be_header(first_cell: &[u8], draft: &Draft) -> bool {
    draft.tiles()[0] == 1 && names::matches(first_cell, &draft.rules.wanted.id.text)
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
