//! What the quotes in an opening show.

use super::rows::OpeningRows;
use crate::fault::Doubt;
use crate::syntax::cells::{broken_quote, may_hide_rows};
use crate::syntax::line_quotes::line_cells;
use crate::syntax::lines::lines;
use crate::syntax::quotes::{Quoting, Style, segments};
use crate::text::layout::opening::At;

/// Whether the quotes are sound if a backslash escapes them, and not otherwise.
pub(super) fn needs_backslashes(text: &[u8], delimiter: u8) -> bool {
    let style = Style { delimiter, quoting: Quoting::Backslash };
    let is_sound = |line| line_cells(line, style).all(|cell| !cell.plain.starts_with(b"\""));
    segments(text, 0, delimiter).any(|segment| segment.is_broken(text, delimiter))
        && lines(text).all(|line| is_sound(&text[line]))
}

/// Refuses a title or header that runs over lines with a broken quote, or that may hide rows.
pub(super) fn check_top(top: OpeningRows, width: usize, as_is: bool) -> Result<(), At<String>> {
    let Style { delimiter, quoting: Quoting::Standard } = top.style else { return Ok(()) };
    for row in top.iter().filter(|row| !row.is_comment) {
        if let Some((offset, fault)) = broken_quote(&top.text[row.start..row.next], delimiter)
            .filter(|(_, fault)| fault.spoils_the_rest())
        {
            return Err(At { offset: row.start + offset, what: fault.to_string() });
        }
        if !as_is && row.cells.iter().any(|cell| may_hide_rows(cell, delimiter, width)) {
            return Err(At { offset: row.start, what: Doubt::HiddenRows.to_string() });
        }
    }
    Ok(())
}
