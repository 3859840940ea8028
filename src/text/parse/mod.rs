//! A block and a layout fill a batch. Each format has a general path, which defines what is right,
//! and a fast path, which reads regular records in the same way.

mod builder;
mod csv;
mod json;
mod judge;
mod list;
mod rows;
mod runs;
mod shape;
pub(crate) mod trial;

use ::csv::ByteRecord;

use crate::batch::Batch;
use crate::kernel::Kernel;
use crate::text::layout::{JsonLayout, Layout};
use crate::text::source::{Block, Ending};
use crate::text::syntax::names::Wanted;
use crate::text::syntax::tile::TileRules;
use crate::text::syntax::total::possible_total;
pub(crate) use builder::{RecordBuilder, expected_digits, read_list};
use csv::CsvParser;
use json::{JsonParser, parse_stream};
use rows::parse_rows;
pub(crate) use trial::{Judgement, first_records, judge_opening, missing_key};

/// What makes a record good, and what is read from it.
#[derive(Clone, Debug)]
pub(crate) struct Rules {
    pub wanted: Wanted,
    pub tiles: TileRules,
    pub max_record_size: usize,
    pub strict: bool,
    pub require_ids: bool,
    pub skip_bad: bool,
    /// No doubt about rows or numbers refuses the input.
    pub as_is: bool,
    /// The user has named the columns, which settles that a row may hold one tile.
    pub has_named_columns: bool,
    /// The user has said that a backslash escapes, so one before a delimiter is unclear.
    pub has_backslash_escapes: bool,
    /// `None` sends every record down the general path.
    pub kernel: Option<Kernel>,
}

impl Rules {
    pub fn without_doubts(mut self) -> Self {
        self.as_is = true;
        self.tiles.doubts_rounding = false;
        self.tiles.doubts_points = false;
        self
    }

    /// Whether nothing else of a record is read, and every number in its list is a tile.
    fn wants_only_ids_and_tiles(&self) -> bool {
        let Wanted { check, keep, keep_all, .. } = &self.wanted;
        !check && keep.is_empty() && !keep_all && self.tiles.padding.tile.is_none()
    }
}

/// What is the same for every block of one input.
pub(crate) struct Dialect {
    pub layout: Layout,
    pub rules: Rules,
    /// A replacement character then stands for invalid text.
    pub is_transcoded: bool,
    /// The bytes that the output adds to each record, such as its empty columns.
    pub added_size: usize,
    /// The expected scores of a judge's file, in the order of its sets.
    pub answers: Option<ByteRecord>,
}

/// Adds the block's records to `batch`, up to the first that ends the run. If the batch is full
/// before that, it returns the rest of the block.
pub(crate) fn fill(batch: &mut Batch, block: &Block, dialect: &Dialect) -> Option<Block> {
    let rules = &dialect.rules;
    let builder = &mut RecordBuilder::new(batch, rules, dialect.added_size);
    builder.is_transcoded = dialect.is_transcoded;
    let text = block.text();
    let may_end_in_total = block.ending == Ending::EndOfInput && !rules.as_is;
    let total = may_end_in_total.then(|| possible_total(text, dialect.layout.framing())).flatten();
    let mut records = Records {
        text,
        is_first: block.is_first,
        ending: block.ending,
        sets_before: block.sets_before,
    };
    let mut start = 0;
    if let Some(last) = total {
        let earlier = Records { text: &text[..last], ending: Ending::MoreFollows, ..records };
        if let Some(rest) = parse(earlier, &dialect.layout, None, builder) {
            return Some(block.rest(rest));
        }
        if builder.batch.ends_run() {
            return None;
        }
        start = last;
        records = Records { text: &text[last..], is_first: block.is_first && last == 0, ..records };
        builder.is_last = true;
    }
    let mut rest =
        block.rest(start + parse(records, &dialect.layout, dialect.answers.as_ref(), builder)?);
    rest.sets_before = block.sets_before + batch.count() as usize;
    Some(rest)
}

/// Some whole records of a block.
#[derive(Clone, Copy)]
struct Records<'t> {
    text: &'t [u8],
    /// As for the block.
    is_first: bool,
    ending: Ending,
    sets_before: usize,
}

/// Returns where the records start that did not fit in the batch, if any.
fn parse(
    records: Records,
    layout: &Layout,
    answers: Option<&ByteRecord>,
    builder: &mut RecordBuilder,
) -> Option<usize> {
    let wanted = &builder.rules.wanted;
    match layout {
        Layout::Csv(layout) => {
            builder.batch.header = layout.header.clone();
            builder.batch.headings = layout.headings.clone();
            parse_rows(&mut CsvParser::new(layout), records, builder)
        }
        Layout::Json(JsonLayout::Lines) => {
            parse_rows(&mut JsonParser::new(wanted, JsonLayout::Lines), records, builder)
        }
        &Layout::Json(layout) => {
            parse_stream(&mut JsonParser::new(wanted, layout), layout, records, builder)
        }
        Layout::Judge => judge::parse_sets(records, answers, builder),
    }
}
