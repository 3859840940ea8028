//! Refuses an opening whose records raise a doubt.

use super::trial::{read_all, trial};
use crate::batch::{Batch, Rules};
use crate::fault::Doubt;
use crate::syntax::lines::count_line_ends;
use crate::syntax::names::{Name, Wanted};
use crate::syntax::transcript::Transcript;
use crate::text::layout::{self, Guess, Layout, OPENING_ROWS};

/// The rows of an opening. If there are fewer, the last counts only if it `is_whole`.
fn first_rows<'t>(body: &'t [u8], layout: &Layout, is_whole: bool) -> &'t [u8] {
    let ends: Vec<_> = layout.framing().boundaries(body).take(OPENING_ROWS).collect();
    if is_whole && ends.len() < OPENING_ROWS {
        body
    } else {
        &body[..ends.last().map_or(0, |&end| end)]
    }
}

/// What an opening that raises no doubt decides about the rest of its input.
#[derive(Clone, Copy, Default)]
pub(crate) struct OpeningTraits {
    /// All its tiles are written like `42.000`, so that is no thousands separator.
    pub allows_points: bool,
    /// All its rows hold one bare tile, so a repeated id would raise a doubt.
    pub has_single_tiles: bool,
}

/// Checks the records of an opening, and the titles above them. A doubt comes with its line there.
pub(crate) fn check_opening(
    opening: &layout::Opening,
    guess: &Guess<Layout>,
    rules: &Rules,
) -> Result<OpeningTraits, (u64, Doubt)> {
    let Guess { ref layout, ref titles, body, .. } = *guess;
    if rules.as_is {
        return Ok(OpeningTraits::default());
    }
    let line_at = |offset| count_line_ends(&opening.text[..offset]);
    if !titles.is_empty() {
        let wanted = Wanted { check: false, ..rules.wanted.clone() };
        let records = trial(&opening.text[titles.clone()], layout, rules, wanted);
        let lines_above = opening.skipped + line_at(titles.end);
        layout::check_titles(&opening.text[titles.clone()], &records, lines_above)
            .map_err(|(line, doubt)| (line_at(titles.start) + line, doubt))?;
    }
    let rows = first_rows(&opening.text[body..], layout, opening.is_whole);
    if !layout::may_raise_doubt(rows, layout) && starts_with_plain_set(rows, layout, rules) {
        return Ok(OpeningTraits::default());
    }
    let stray_number = || {
        let wanted =
            Wanted { check: false, keep: Vec::new(), keep_all: true, ..rules.wanted.clone() };
        layout::stray_number(&trial(rows, &layout.keeping_others(), rules, wanted), &rules.wanted)
    };
    let read = |batch: &mut Batch, rules: &Rules| read_all(rows, layout, rules, batch);
    check_rows(rules, layout.name_of_bare_tiles(&rules.wanted), read, stray_number)
        .map_err(|(line, doubt)| (line_at(body) + line, doubt))
}

/// Whether the first record shows at once that the rows are not one number each.
fn starts_with_plain_set(rows: &[u8], layout: &Layout, rules: &Rules) -> bool {
    let end = layout.framing().boundaries(rows).next().unwrap_or(rows.len());
    let mut batch = Batch::default();
    read_all(&rows[..end], layout, rules, &mut batch);
    batch.rows() > 0 && !layout::may_be_one_number(&batch.tiles.items)
}

/// Checks the records that `read` adds to a batch, under rules that note how they are written.
/// If their tiles may be bare ones, those have a name. See [`layout::check_single_tiles`].
pub(crate) fn check_rows(
    rules: &Rules,
    bare_tiles: Option<Name>,
    read: impl FnOnce(&mut Batch, &Rules),
    stray_number: impl FnOnce() -> Option<String>,
) -> Result<OpeningTraits, (u64, Doubt)> {
    if rules.as_is {
        return Ok(OpeningTraits::default());
    }
    let mut trial_rules = Rules { skip_bad: true, tries_fast_path: false, ..rules.clone() };
    trial_rules.tiles.doubts_points = false;
    let mut batch = Batch { transcript: Some(Transcript::default()), ..Batch::default() };
    read(&mut batch, &trial_rules);
    if let Some(doubt) = batch.doubt.take() {
        return Err(doubt);
    }
    let mut transcript = batch.transcript.take().unwrap_or_default();
    transcript.keep_rows(batch.rows());
    let first_line = batch.row_lines.first().copied().unwrap_or(0);
    let allows_points =
        layout::check_numbers(&transcript, &batch).map_err(|doubt| (first_line, doubt))?;
    let has_single_tiles = match bare_tiles {
        Some(tiles) if !rules.has_named_columns => {
            layout::check_single_tiles(&batch, &tiles, stray_number)?
        }
        _ => false,
    };
    Ok(OpeningTraits { allows_points, has_single_tiles })
}
