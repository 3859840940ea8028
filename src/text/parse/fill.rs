//! Fills a batch from a block, with the parser that its layout needs.

use super::csv::CsvParser;
use super::json::{JsonParser, parse_stream};
use super::judge;
use super::rows::{Records, parse_rows};
use crate::batch::{Batch, Binding, RecordBuilder, Rules};
use crate::syntax::total::possible_total;
use crate::text::layout::{JsonLayout, Layout};
use crate::text::source::{Block, Ending};

/// What is the same for every block of one input.
pub(crate) struct Dialect {
    pub layout: Layout,
    pub rules: Rules,
    /// A replacement character then stands for invalid text.
    pub is_transcoded: bool,
    pub binding: Binding,
}

/// Adds the block's records to `batch`, up to the first that ends the run. If the batch is full
/// before that, it returns the rest of the block.
pub(crate) fn fill(batch: &mut Batch, block: &Block, dialect: &Dialect) -> Option<Block> {
    let rules = &dialect.rules;
    let builder = &mut RecordBuilder::new(batch, rules, &dialect.binding);
    builder.is_transcoded = dialect.is_transcoded;
    let text = block.text();
    let mut records = Records {
        text,
        is_first: block.is_first,
        ending: block.ending,
        answers: block.answers.as_ref(),
    };
    let mut start = 0;
    if block.ending == Ending::EndOfInput
        && !rules.as_is
        && let Some(last) = possible_total(text, dialect.layout.framing())
    {
        let earlier = Records { text: &text[..last], ending: Ending::MoreFollows, ..records };
        if let Some(rest) = parse(earlier, &dialect.layout, builder) {
            return Some(block.rest(builder.batch.count() as usize, rest));
        }
        if builder.batch.ends_run() {
            return None;
        }
        start = last;
        records = Records { text: &text[last..], is_first: block.is_first && last == 0, ..records };
        builder.is_last = true;
    }
    let rest = start + parse(records, &dialect.layout, builder)?;
    Some(block.rest(batch.count() as usize, rest))
}

/// Returns where the records start that did not fit in the batch, if any.
pub(super) fn parse(
    records: Records,
    layout: &Layout,
    builder: &mut RecordBuilder,
) -> Option<usize> {
    let wanted = &builder.rules.wanted;
    match layout {
        Layout::Csv(layout) => {
            builder.batch.header = layout.header.clone();
            parse_rows(&mut CsvParser::new(layout), records, builder)
        }
        Layout::Json(JsonLayout::Lines) => {
            parse_rows(&mut JsonParser::new(wanted, JsonLayout::Lines), records, builder)
        }
        &Layout::Json(layout) => {
            parse_stream(&mut JsonParser::new(wanted, layout), layout, records, builder)
        }
        Layout::Judge => judge::parse_sets(records, builder),
    }
}
