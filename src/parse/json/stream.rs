//! Records that need not stand one to a line: an array of them, or pretty-printed ones.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::general::syntax_fault;
use super::parser::JsonParser;
use crate::layout::JsonLayout;
use crate::parse::draft::Draft;
use crate::parse::rows::RowParser;
use crate::record::Fault;
use crate::source::{Block, Ending};
use crate::syntax::json::{skip_space, value_end};
use crate::syntax::lines::count_line_ends;
use crate::text::excerpt;

/// What follows a record, or starts the input.
enum Next {
    Record(Range<usize>),
    Nothing,
}

/// Every block but the first starts just after a record.
pub(in crate::parse) fn parse_stream(
    parser: &mut JsonParser,
    layout: JsonLayout,
    block: &Block,
    draft: &mut Draft,
) {
    let (text, limit) = (block.text(), draft.rules.max_record_size);
    let mut at = 0;
    while at < text.len() || block.ending != Ending::MoreFollows {
        // The limit counts from the record before, so that white space is bounded too.
        let rest = &text[at..text.len().min(at.saturating_add(limit).saturating_add(1))];
        let (span, found) = match next(rest, layout, block.is_first && at == 0, limit) {
            Ok(Next::Nothing) => return,
            Ok(Next::Record(span)) => (span, Ok(())),
            Err((span, fault)) => (span, Err(fault)),
        };
        let record = &rest[span.clone()];
        draft.batch.lines += count_line_ends(&rest[..span.start]);
        match found.and_then(|()| read_either_way(parser, record, draft)) {
            Ok(()) => draft.accept(),
            Err(fault) => {
                let is_broken = matches!(fault, Fault::Syntax { .. });
                let fault = if is_broken { Fault::BrokenStream(Box::new(fault)) } else { fault };
                if draft.reject(record, fault).is_break() {
                    return;
                }
            }
        }
        draft.batch.lines += count_line_ends(record);
        at += span.end;
    }
}

fn read_either_way(parser: &mut JsonParser, record: &[u8], draft: &mut Draft) -> Result<(), Fault> {
    let kernel = draft.rules.kernel;
    if kernel.and_then(|kernel| parser.read_fast(kernel, record, 0, draft)) == Some(record.len()) {
        return Ok(());
    }
    draft.discard();
    parser.read_general(record, draft).inspect(|()| draft.batch.note_slow())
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
