//! Sends a block to the parser of its layout.

use super::builder::RecordBuilder;
use super::csv::CsvParser;
use super::json::{JsonParser, parse_stream};
use super::rows::parse_rows;
use super::rules::Rules;
use crate::layout::{JsonLayout, Layout};
use crate::record::Batch;
use crate::source::{Block, Reserve};

/// What is the same for every block of one input.
pub(crate) struct Dialect {
    pub layout: Layout,
    /// A replacement character then stands for invalid text.
    pub is_transcoded: bool,
}

/// Adds the block's records to `batch`, up to the first that ends the run.
pub(crate) fn fill(
    batch: &mut Batch,
    block: &Block,
    dialect: &Dialect,
    rules: &Rules,
    reserve: Reserve,
) {
    let reserve = &|bytes| reserve(bytes + block.text().len());
    let builder = &mut RecordBuilder::new(batch, rules, reserve);
    builder.is_transcoded = dialect.is_transcoded;
    match &dialect.layout {
        Layout::Csv(layout) => {
            (builder.batch.header, builder.batch.headings) =
                (layout.header.clone(), layout.headings.clone());
            parse_rows(&mut CsvParser::new(layout), block, builder)
        }
        Layout::Json(JsonLayout::Lines) => {
            parse_rows(&mut JsonParser::new(&rules.wanted, JsonLayout::Lines), block, builder)
        }
        &Layout::Json(layout) => {
            parse_stream(&mut JsonParser::new(&rules.wanted, layout), layout, block, builder)
        }
    }
}
