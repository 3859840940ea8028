//! Records that need not stand one to a line: an array of them, or pretty-printed ones.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::general::syntax_fault;
use super::scan::{skip_space, value_end};
use super::{JsonLayout, JsonParser};
use crate::input::batch::Batch;
use crate::input::blocks::{Block, Ending};
use crate::input::fault::Fault;
use crate::input::lines::count_line_ends;
use crate::text::excerpt;

/// What follows a record, or starts the input.
enum Next {
    Record(Range<usize>),
    Nothing,
}

impl JsonParser<'_> {
    /// Every block but the first starts just after a record.
    pub(in crate::input) fn parse_stream(
        &mut self,
        layout: JsonLayout,
        block: &Block,
        batch: &mut Batch,
    ) {
        let (text, limit) = (block.text(), self.rules.max_record_size);
        let mut at = 0;
        while at < text.len() || block.ending != Ending::MoreFollows {
            // The limit counts from the record before, so that white space is bounded too.
            let rest = &text[at..text.len().min(at.saturating_add(limit).saturating_add(1))];
            let (span, outcome) = match next(rest, layout, block.is_first && at == 0, limit) {
                Ok(Next::Nothing) => return,
                Ok(Next::Record(span)) => (span.clone(), self.read_either_way(&rest[span], batch)),
                Err((span, fault)) => (span, Err(fault)),
            };
            batch.lines += count_line_ends(&rest[..span.start]);
            match outcome {
                Ok(()) => batch.accept(),
                Err(fault) => {
                    // After broken syntax there is no telling where the next record starts.
                    let ends_run = !self.rules.skip_bad
                        || matches!(fault, Fault::Syntax { .. } | Fault::TooLong { .. });
                    batch.reject(at + span.start..at + span.end, fault, ends_run);
                    if ends_run {
                        return;
                    }
                }
            }
            batch.lines += count_line_ends(&rest[span.clone()]);
            at += span.end;
        }
    }

    fn read_either_way(&mut self, record: &[u8], batch: &mut Batch) -> Result<(), Fault> {
        let kernel = self.rules.kernel;
        if kernel.and_then(|kernel| self.read_plain_record(kernel, record, 0, batch))
            == Some(record.len())
        {
            return Ok(());
        }
        batch.discard();
        self.read_record(record, batch)
    }
}

/// Steps over what may stand between records. An error says where in `text` it is.
fn next(
    text: &[u8],
    layout: JsonLayout,
    is_first: bool,
    limit: usize,
) -> Result<Next, (Range<usize>, Fault)> {
    let too_long = Fault::TooLong { limit, in_quote: false };
    let is_cut = text.len() > limit;
    let broken = |at: usize, what: &str| match text.get(at) {
        None if is_cut => (at..at, too_long.clone()),
        // How much more of the text is at hand depends on the block, so only one byte is shown.
        byte => {
            let span = at..at + usize::from(byte.is_some());
            let near = excerpt(&text[span.clone()]);
            (span, Fault::Syntax { what: what.into(), near, hint: "" })
        }
    };
    let mut at = skip_space(text, 0);
    match (layout, text.get(at)) {
        (JsonLayout::Array, Some(b']')) => {
            at = skip_space(text, at + 1);
            let is_end = at == text.len() && !is_cut;
            return if is_end {
                Ok(Next::Nothing)
            } else {
                Err(broken(at, "text after the array"))
            };
        }
        (JsonLayout::Array, None) => {
            return Err(broken(at, "the array is truncated before its `]`"));
        }
        (JsonLayout::Array, Some(_)) if is_first => {}
        (JsonLayout::Array, Some(b',')) => at = skip_space(text, at + 1),
        (JsonLayout::Array, Some(_)) => {
            return Err(broken(at, "expected `,` or `]` after a record"));
        }
        (_, None) if !is_cut => return Ok(Next::Nothing),
        _ => {}
    }
    if matches!(text.get(at), None | Some(b',' | b']')) {
        return Err(broken(at, "expected a record"));
    }
    match value_end(text, at) {
        Some(end) if end <= limit => Ok(Next::Record(at..end)),
        None if !is_cut => Ok(Next::Record(at..text.len())),
        // A missing bracket makes a record look endless, and is the more useful thing to report.
        _ => {
            let span = at..limit.max(at);
            match serde_json::from_slice::<IgnoredAny>(&text[span.clone()]) {
                Err(error) if !error.is_eof() => {
                    Err((span.clone(), syntax_fault(&text[span], &error)))
                }
                _ => Err((span, too_long)),
            }
        }
    }
}
