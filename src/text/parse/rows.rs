//! Reads records that end at line ends: each by the fast path if it can, or else the general one.

use std::ops::ControlFlow;

use super::streaks::{Outlining, StreakReader};
use crate::batch::RecordBuilder;
use crate::fault::Fault;
use crate::syntax::lines::{
    count_line_ends, ends_line, is_line_end, next_line, without_byte_order_mark,
};
use crate::text::source::Ending;

/// Some whole records of a block.
#[derive(Clone, Copy)]
pub(super) struct Records<'t> {
    pub text: &'t [u8],
    /// No record comes before this text.
    pub is_first: bool,
    pub ending: Ending,
    /// The expected scores of a judge's sets.
    pub answers: Option<&'t csv::ByteRecord>,
}

pub(super) trait RowParser {
    /// The fast path. It reads the record at `start` and returns its end, or gives up. It accepts
    /// nothing that [`Self::read`] would not read in the same way.
    fn read_fast(
        &mut self,
        text: &[u8],
        start: usize,
        builder: &mut RecordBuilder,
    ) -> Option<usize>;

    /// The fast path, which has just read a record.
    fn fast_path(&self) -> Option<&impl Outlining>;

    /// Whether the record that the fast path has just read may hold line ends.
    fn may_span_lines(&self) -> bool;

    /// Where the row that starts `text` ends.
    fn row_end(&self, text: &[u8]) -> usize;

    /// What the `start` of a record over the size limit shows about the cause, if anything.
    fn why_too_long(&self, start: &[u8]) -> String;

    /// The general path, which defines what is right.
    fn read(&mut self, row: &[u8], builder: &mut RecordBuilder) -> Result<Row, Fault>;
}

/// What a row turned out to be.
pub(super) enum Row {
    Record,
    Empty,
    Skipped,
}

/// Returns where the records start that did not fit in the batch, if any.
#[inline(never)]
pub(super) fn parse_rows(
    parser: &mut impl RowParser,
    records: Records,
    builder: &mut RecordBuilder,
) -> Option<usize> {
    let text = records.text;
    let limit = builder.rules.max_record_size;
    let tries_fast = builder.rules.tries_fast_path && records.ending != Ending::Overlong;
    let mut at = 0;
    let mut streaks = StreakReader::default();
    while at < text.len() {
        if is_line_end(text[at]) {
            at = next_line(text, at);
            builder.batch.lines += 1;
        } else if builder.is_full() {
            return Some(at);
        } else if tries_fast
            && let Some(end) = parser.read_fast(text, at, builder)
            && ends_line(text, end)
            && end - at <= limit
        {
            builder.accept();
            if parser.may_span_lines() {
                builder.batch.lines += count_line_ends(&text[at..end]);
            }
            at = match parser.fast_path() {
                Some(path) if end < text.len() && streaks.is_due(builder) => {
                    streaks.read(path, text, at..end, next_line(text, end), builder)
                }
                _ => end,
            };
        } else {
            at += read_general(parser, &text[at..], builder).continue_value()?;
        }
    }
    None
}

/// Reads the row that starts `text`, and returns its length unless it ends the run.
#[inline(never)]
fn read_general(
    parser: &mut impl RowParser,
    text: &[u8],
    builder: &mut RecordBuilder,
) -> ControlFlow<(), usize> {
    builder.discard();
    let limit = builder.rules.max_record_size;
    let length = parser.row_end(&text[..text.len().min(limit.saturating_add(1))]);
    let row = &text[..length];
    builder.lacks_line_end = length == text.len();
    let outcome = if length > limit {
        Err(Fault::TooLong { limit, hint: parser.why_too_long(row) })
    } else {
        parser.read(without_byte_order_mark(row), builder)
    };
    match outcome {
        Ok(Row::Record) => {
            builder.batch.note_slow(0);
            builder.accept();
        }
        Ok(Row::Empty) => builder.batch.empty_rows += 1,
        Ok(Row::Skipped) => {}
        Err(fault) => builder.reject(row, fault)?,
    }
    builder.discard();
    builder.batch.lines += count_line_ends(row);
    ControlFlow::Continue(length)
}
