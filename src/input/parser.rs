//! Turns a block into a batch: each record by the fast path if it is plain, else the general one.

use super::batch::Batch;
use super::blocks::{Block, Ending};
use super::csv::CsvParser;
use super::fault::Fault;
use super::json::{JsonLayout, JsonParser};
use super::layout::Layout;
use super::lines::{count_line_ends, is_line_end, next_line, without_byte_order_mark};
use super::options::Rules;
use crate::kernel::Kernel;

pub(crate) struct Parser<'a> {
    rules: &'a Rules,
    transcoded: bool,
    syntax: Syntax<'a>,
}

enum Syntax<'a> {
    Csv(Box<CsvParser<'a>>),
    Json(Box<JsonParser<'a>>, JsonLayout),
}

/// A format whose records end at line ends.
pub(super) trait RowParser {
    /// The fast path: drafts the record at `start` and returns its end, if it is plain and on one
    /// line. It accepts nothing that [`Self::read`] would not read the same way.
    fn read_plain(
        &mut self,
        kernel: Kernel,
        text: &[u8],
        start: usize,
        batch: &mut Batch,
    ) -> Option<usize>;

    /// Where the row that starts `text` ends, and whether that is inside a quote.
    fn row_end(&self, text: &[u8]) -> (usize, bool);

    /// The general path, which defines what is right.
    fn read(&mut self, row: &[u8], batch: &mut Batch) -> Result<Row, Fault>;
}

/// What a row turned out to be.
pub(super) enum Row {
    Record,
    Empty,
    Skipped,
}

impl<'a> Parser<'a> {
    pub fn new(layout: &'a Layout, rules: &'a Rules, transcoded: bool) -> Self {
        let syntax = match layout {
            Layout::Csv(layout) => Syntax::Csv(Box::new(CsvParser::new(layout, rules))),
            Layout::Json(layout) => Syntax::Json(Box::new(JsonParser::new(rules)), *layout),
        };
        Self { rules, transcoded, syntax }
    }

    /// Replaces `batch` with the block's records, up to the first that ends the run.
    pub fn parse(&mut self, block: &Block, batch: &mut Batch) {
        batch.clear(self.transcoded);
        match &mut self.syntax {
            Syntax::Csv(parser) => parse_rows(parser.as_mut(), self.rules, block, batch),
            Syntax::Json(parser, JsonLayout::Lines) => {
                parse_rows(parser.as_mut(), self.rules, block, batch)
            }
            Syntax::Json(parser, layout) => parser.parse_stream(*layout, block, batch),
        }
    }
}

fn parse_rows(parser: &mut impl RowParser, rules: &Rules, block: &Block, batch: &mut Batch) {
    let text = block.text();
    let kernel = rules.kernel.filter(|_| block.ending != Ending::Overlong);
    let mut at = 0;
    while at < text.len() {
        if is_line_end(text[at]) {
            at = next_line(text, at);
            batch.lines += 1;
        } else if let Some(kernel) = kernel
            && let Some(end) = parser.read_plain(kernel, text, at, batch)
            && end - at <= rules.max_record_size
        {
            batch.accept();
            at = end;
        } else {
            batch.discard();
            let Some(end) = parse_general(parser, rules, text, at, batch) else { return };
            at = end;
        }
    }
}

/// Reads the row at `start`, and returns its end unless it ends the run.
#[inline(never)]
fn parse_general(
    parser: &mut impl RowParser,
    rules: &Rules,
    text: &[u8],
    start: usize,
    batch: &mut Batch,
) -> Option<usize> {
    let limit = rules.max_record_size;
    let rest = &text[start..];
    let (length, in_quote) = parser.row_end(&rest[..rest.len().min(limit.saturating_add(1))]);
    let row = &rest[..length];
    let outcome = if length > limit {
        Err(Fault::TooLong { limit, in_quote })
    } else {
        parser.read(without_byte_order_mark(row), batch)
    };
    match outcome {
        Ok(Row::Record) => batch.accept(),
        Ok(Row::Empty) => batch.empty_rows += 1,
        Ok(Row::Skipped) => {}
        Err(fault) => {
            let ends_run =
                !rules.skip_bad || matches!(fault, Fault::TooLong { .. } | Fault::OtherHeader(_));
            batch.reject(start..start + length, fault, ends_run);
            if ends_run {
                return None;
            }
        }
    }
    batch.discard();
    batch.lines += count_line_ends(row);
    Some(start + length)
}
