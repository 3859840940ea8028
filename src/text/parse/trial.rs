//! Trial readings of an opening, which give `layout` the evidence that only a parser can find.

use std::sync::Arc;

use super::fill::{Dialect, parse};
use super::records::Records;
use crate::batch::{Batch, Binding, Cell, Constants, Heading, RecordBuilder, Rules, Schema};
use crate::fault::{Doubt, Fault};
use crate::syntax::lines::count_line_ends;
use crate::syntax::names::Wanted;
use crate::syntax::transcript::Transcript;
use crate::text::layout::{self, Layout, OPENING_ROWS};
use crate::text::source::Ending;

/// A binding under which each record has its kept fields as members.
fn open_binding(own: &[Heading]) -> Binding {
    Binding::new(&Arc::new(Schema::open()), own, Constants::default(), Cell::Missing)
}

/// One list on its own, in any spelling that a file may use.
pub(crate) fn read_list(list: &[u8], rules: &Rules) -> Result<Vec<u32>, Fault> {
    let mut batch = Batch::default();
    let rules = rules.clone().without_doubts();
    let binding = open_binding(&[]);
    let mut builder = RecordBuilder::new(&mut batch, &rules, &binding);
    builder.read_list(list)?;
    builder.check_length()?;
    Ok(batch.tiles.items)
}

/// Adds all the records of `text`. One that the opening cuts short is merely bad.
fn read_all(text: &[u8], layout: &Layout, rules: &Rules, batch: &mut Batch) {
    let binding = open_binding(&layout.headings(&rules.wanted, false));
    let mut builder = RecordBuilder::new(batch, rules, &binding);
    builder.room = usize::MAX;
    let records = Records { text, is_first: true, ending: Ending::EndOfInput, sets_before: 0 };
    parse(records, layout, None, &mut builder);
}

fn trial(body: &[u8], layout: &Layout, rules: &Rules, wanted: Wanted) -> Batch {
    let rules = Rules { wanted, skip_bad: true, ..rules.clone() }.without_doubts();
    let mut batch = Batch::default();
    read_all(body, layout, &rules, &mut batch);
    batch
}

/// A refusal, if no record of a JSON opening has a key that a flag names.
pub(crate) fn missing_key(body: &[u8], layout: &Layout, rules: &Rules) -> Option<String> {
    let keep: Vec<_> = rules.wanted.chosen().map(|(name, _)| name.to_owned()).collect();
    if keep.is_empty() || !matches!(layout, Layout::Json(_)) {
        return None;
    }
    let batch =
        trial(body, layout, rules, Wanted { keep, keep_all: false, ..rules.wanted.clone() });
    let is_lacking = |index: usize| {
        batch.rows() > 0 && batch.members.items.iter().all(|member| member.heading != index)
    };
    let (_, (name, flag)) =
        rules.wanted.chosen().enumerate().find(|(index, _)| is_lacking(*index))?;
    Some(format!("{flag} names `{name}`, but the first records have no such key"))
}

/// Reads some `records` with their fields, past any that are bad.
pub(crate) fn try_records(records: Records, dialect: &Dialect) -> Batch {
    let rules = Rules { skip_bad: true, ..dialect.rules.clone() }.without_doubts();
    let mut batch = Batch::default();
    let mut builder = RecordBuilder::new(&mut batch, &rules, &dialect.binding);
    builder.is_transcoded = dialect.is_transcoded;
    builder.room = usize::MAX;
    parse(records, &dialect.layout, dialect.answers.as_ref(), &mut builder);
    batch
}

/// The rows of an opening. If there are fewer, the last counts only if it `is_whole`.
fn first_rows<'t>(body: &'t [u8], layout: &Layout, is_whole: bool) -> &'t [u8] {
    let mut end = 0;
    for _ in 0..OPENING_ROWS {
        match layout.framing().first_boundary(&body[end..]) {
            Some(length) => end += length,
            None if is_whole => return body,
            None => break,
        }
    }
    &body[..end]
}

/// What an opening that raises no doubt decides about the rest of its input.
#[derive(Clone, Copy, Default)]
pub(crate) struct OpeningTraits {
    /// All its tiles are written like `42.000`, so that is no thousands separator.
    pub allows_points: bool,
    /// All its rows hold one bare tile, so a repeated id would raise a doubt.
    pub has_single_tiles: bool,
}

/// Checks the records that start at `body` in an opening, and the `titles` above them. A doubt
/// comes with its line in the opening, after `skipped` lines.
pub(crate) fn check_opening(
    opening: &layout::Opening,
    titles: std::ops::Range<usize>,
    body: usize,
    layout: &Layout,
    rules: &Rules,
) -> Result<OpeningTraits, (u64, Doubt)> {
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
    check_rows(rules, layout.may_hold_bare_tiles(), |batch, rules| {
        read_all(rows, layout, rules, batch)
    })
    .map_err(|(line, doubt)| (line_at(body) + line, doubt))
}

/// Whether the first record shows at once that the rows are not one number each.
fn starts_with_plain_set(rows: &[u8], layout: &Layout, rules: &Rules) -> bool {
    let end = layout.framing().first_boundary(rows).unwrap_or(rows.len());
    let mut batch = Batch::default();
    read_all(&rows[..end], layout, rules, &mut batch);
    batch.rows() > 0 && !layout::may_be_one_number(&batch.tiles.items)
}

/// Checks the records that `read` adds to a batch, under rules that note how they are written.
pub(crate) fn check_rows(
    rules: &Rules,
    may_hold_bare_tiles: bool,
    read: impl FnOnce(&mut Batch, &Rules),
) -> Result<OpeningTraits, (u64, Doubt)> {
    if rules.as_is {
        return Ok(OpeningTraits::default());
    }
    let mut trial_rules = Rules { skip_bad: true, kernel: None, ..rules.clone() };
    trial_rules.tiles.doubts_points = false;
    let mut batch = Batch { transcript: Some(Transcript::default()), ..Batch::default() };
    read(&mut batch, &trial_rules);
    if let Some(doubt) = batch.doubt.take() {
        return Err(doubt);
    }
    let transcript = batch.transcript.take().unwrap_or_default();
    let first_line = batch.row_lines.first().copied().unwrap_or(0);
    let at_top = |doubt| (first_line, doubt);
    let may_be_bare = may_hold_bare_tiles && !rules.has_named_columns;
    Ok(OpeningTraits {
        allows_points: layout::check_numbers(&transcript, &batch).map_err(at_top)?,
        has_single_tiles: may_be_bare && layout::check_single_tiles(&batch)?,
    })
}
