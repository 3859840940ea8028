//! Records that need not stand one to a line: an array of them, or pretty-printed ones.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::general::syntax_fault;
use super::parser::JsonParser;
use crate::batch::RecordBuilder;
use crate::fault::Fault;
use crate::syntax::json::{skip_space, value_end};
use crate::syntax::json_respelling::checkable;
use crate::syntax::lines::count_line_ends;
use crate::text::layout::JsonLayout;
use crate::text::parse::rows::{Records, RowParser};
use crate::text::parse::streaks::StreakReader;
use crate::text::source::Ending;
use crate::wording::excerpt;

/// A fault, and the part of the text that it is about.
type Broken = (Range<usize>, Fault);

/// Every block but the first starts just after a record. Returns where the records start that did
/// not fit in the batch, if any.
pub(in crate::text::parse) fn parse_stream(
    parser: &mut JsonParser,
    layout: JsonLayout,
    records: Records,
    builder: &mut RecordBuilder,
) -> Option<usize> {
    let text = records.text;
    let limit = builder.rules.max_record_size;
    let mut at = 0;
    let mut streaks = StreakReader::default();
    while at < text.len() || records.ending != Ending::MoreFollows {
        if builder.is_full() {
            return Some(at);
        }
        // The limit counts from the record before, so that white space is bounded too.
        let seen = &text[..text.len().min(at.saturating_add(limit).saturating_add(1))];
        let start =
            next_start(&seen[at..], layout, records.is_first && at == 0, limit).transpose()?;
        let slow_before = builder.batch.slow_records;
        let (span, outcome) =
            match start.and_then(|start| read_either_way(parser, seen, at, start, builder)) {
                Ok(span) => (span, Ok(())),
                Err((span, fault)) => (span, Err(fault)),
            };
        let rest = &seen[at..];
        let record = &rest[span.clone()];
        builder.batch.lines += count_line_ends(&rest[..span.start]);
        let was_fast = outcome.is_ok() && builder.batch.slow_records == slow_before;
        match outcome {
            Ok(()) => builder.accept(),
            Err(fault) => {
                let is_broken = matches!(fault, Fault::Syntax { .. });
                let fault = if is_broken { Fault::BrokenStream(Box::new(fault)) } else { fault };
                if builder.reject(record, fault).is_break() {
                    return None;
                }
            }
        }
        builder.batch.lines += count_line_ends(record);
        let record = at + span.start..at + span.end;
        at = record.end;
        if was_fast
            && streaks.is_due(builder)
            && let Ok(Some(gap)) = next_start(&text[at..], layout, false, limit)
        {
            at = streaks.read(parser, text, record, at + gap, builder);
        }
    }
    None
}

/// Reads the record that is `start` bytes past `at`, and returns its place, counted from `at`.
fn read_either_way(
    parser: &mut JsonParser,
    text: &[u8],
    at: usize,
    start: usize,
    builder: &mut RecordBuilder,
) -> Result<Range<usize>, Broken> {
    let limit = builder.rules.max_record_size;
    if builder.rules.tries_fast_path
        && let Some(end) = parser.read_fast(text, at + start, builder)
        && end - at <= limit
    {
        return Ok(start..end - at);
    }
    let text = &text[at..];
    builder.discard();
    let span = record_at(parser, text, start, limit)?;
    parser.read_general(&text[span.clone()], builder).map_err(|fault| (span.clone(), fault))?;
    builder.batch.note_slow(count_line_ends(&text[..start]));
    Ok(span)
}

/// Steps over what may stand between records, to the next one if there is one.
fn next_start(
    text: &[u8],
    layout: JsonLayout,
    is_first: bool,
    limit: usize,
) -> Result<Option<usize>, Broken> {
    let too_long = Fault::TooLong { limit, hint: String::new() };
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
        (JsonLayout::Array { depth: depth @ 1.. }, Some(b']')) if !is_cut => {
            // What is left must close the objects that the array is in.
            let whole = [&b"{\"\":".repeat(depth)[..], b"[", &text[at..]].concat();
            let closed = serde_json::from_slice::<IgnoredAny>(&checkable(&whole));
            return closed
                .map(|_| None)
                .map_err(|error| (at..at + 1, syntax_fault(&whole, &error)));
        }
        (JsonLayout::Array { .. }, Some(b']')) => {
            at = skip_space(text, at + 1);
            let is_end = at == text.len() && !is_cut;
            return if is_end { Ok(None) } else { Err(broken(at, "text after the array")) };
        }
        (JsonLayout::Array { .. }, None) => {
            return Err(broken(at, "the array is truncated before its `]`"));
        }
        (JsonLayout::Array { .. }, Some(_)) if is_first => {}
        (JsonLayout::Array { .. }, Some(b',')) => at = skip_space(text, at + 1),
        (JsonLayout::Array { .. }, Some(_)) => {
            return Err(broken(at, "expected `,` or `]` after a record"));
        }
        (_, None) if !is_cut => return Ok(None),
        _ => {}
    }
    if matches!(text.get(at), None | Some(b',' | b']')) {
        return Err(broken(at, "expected a record"));
    }
    Ok(Some(at))
}

fn record_at(
    parser: &JsonParser,
    text: &[u8],
    at: usize,
    limit: usize,
) -> Result<Range<usize>, Broken> {
    match value_end(text, at) {
        Some(end) if end <= limit => Ok(at..end),
        None if text.len() <= limit => Ok(at..text.len()),
        // A missing bracket makes a record look endless, and is the more useful thing to report.
        _ => {
            let span = at..limit.max(at);
            match serde_json::from_slice::<IgnoredAny>(&checkable(&text[span.clone()])) {
                Err(error) if !error.is_eof() => {
                    Err((span.clone(), syntax_fault(&text[span], &error)))
                }
                _ => Err((span, Fault::TooLong { limit, hint: parser.why_too_long(&text[at..]) })),
            }
        }
    }
}
