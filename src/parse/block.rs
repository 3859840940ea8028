//! Sends a block to the parser of its layout.

use super::csv::CsvParser;
use super::draft::Draft;
use super::json::{JsonParser, parse_stream};
use super::rows::parse_rows;
use super::rules::Rules;
use crate::layout::{JsonLayout, Layout};
use crate::record::{Batch, Field};
use crate::source::{Block, Hold};
use crate::syntax::names::Wanted;

/// What is the same for every block of one input.
pub(crate) struct Dialect {
    pub layout: Layout,
    /// A replacement character then stands for invalid text.
    pub is_transcoded: bool,
}

/// Adds the block's records to `batch`, up to the first that ends the run.
pub(crate) fn fill(batch: &mut Batch, block: &Block, dialect: &Dialect, rules: &Rules, hold: Hold) {
    let hold = &|bytes| hold(bytes + block.text().len());
    let draft = &mut Draft::new(batch, rules, hold);
    draft.is_transcoded = dialect.is_transcoded;
    match &dialect.layout {
        Layout::Csv(layout) => parse_rows(&mut CsvParser::new(layout), block, draft),
        Layout::Json(JsonLayout::Lines) => {
            parse_rows(&mut JsonParser::new(&rules.wanted, JsonLayout::Lines), block, draft)
        }
        &Layout::Json(layout) => {
            parse_stream(&mut JsonParser::new(&rules.wanted, layout), layout, block, draft)
        }
    }
}

/// A refusal, if no record of a JSON opening has a key that a flag names.
pub(crate) fn missing_key(body: &[u8], layout: &Layout, rules: &Rules) -> Option<String> {
    let keep: Vec<_> = rules.wanted.chosen().map(|(name, _)| name.to_owned()).collect();
    if keep.is_empty() || matches!(layout, Layout::Csv(_)) {
        return None;
    }
    // A record that the opening cuts short is merely bad.
    let trial =
        Rules { wanted: Wanted { keep, ..rules.wanted.clone() }, skip_bad: true, ..rules.clone() };
    let (mut batch, dialect) =
        (Batch::default(), Dialect { layout: layout.clone(), is_transcoded: false });
    fill(&mut batch, &Block::whole(body), &dialect, &trial, &|_| true);
    let is_lacking = |index: usize| {
        let mut fields = batch.records.iter().map(|record| batch.kept[record.kept.start + index]);
        !batch.records.is_empty() && fields.all(|field| matches!(field, Field::Missing))
    };
    let (_, (name, flag)) =
        rules.wanted.chosen().enumerate().find(|(index, _)| is_lacking(*index))?;
    Some(format!("{flag} names `{name}`, but the first records have no such key"))
}
