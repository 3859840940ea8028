//! A block and a layout fill a batch. Each format has a general path, which defines what is right,
//! and a fast path, which reads regular records in the same way.

mod builder;
mod csv;
mod json;
mod list;
#[cfg(feature = "parquet")]
pub(crate) mod parquet;
mod rows;
mod runs;
mod shape;
mod trial;

use crate::kernel::Kernel;
use crate::layout::{JsonLayout, Layout};
use crate::record::Batch;
use crate::source::Block;
use crate::syntax::names::Wanted;
use crate::syntax::tile::Padding;
use builder::RecordBuilder;
pub(crate) use builder::{expected_digits, read_list};
use csv::CsvParser;
use json::{JsonParser, parse_stream};
use rows::parse_rows;
pub(crate) use trial::{first_records, missing_key};

/// What makes a record good, and what is read from it.
#[derive(Clone, Debug)]
pub(crate) struct Rules {
    pub wanted: Wanted,
    pub padding: Padding,
    pub max_record_size: usize,
    pub strict: bool,
    pub require_ids: bool,
    pub skip_bad: bool,
    /// The user has said that a backslash escapes, so one before a delimiter is unclear.
    pub has_backslash_escapes: bool,
    /// `None` sends every record down the general path.
    pub kernel: Option<Kernel>,
}

impl Rules {
    /// Whether nothing else of a record is read, and every number in its list is a tile.
    fn wants_only_ids_and_tiles(&self) -> bool {
        let Wanted { check, keep, keep_all, .. } = &self.wanted;
        !check && keep.is_empty() && !keep_all && self.padding.tile.is_none()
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
}

/// Adds the block's records to `batch`, up to the first that ends the run. If the batch is full
/// before that, it returns the rest of the block.
pub(crate) fn fill(batch: &mut Batch, block: &Block, dialect: &Dialect) -> Option<Block> {
    let rules = &dialect.rules;
    let builder = &mut RecordBuilder::new(batch, rules, dialect.added_size);
    builder.is_transcoded = dialect.is_transcoded;
    let rest = match &dialect.layout {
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
    };
    rest.map(|start| block.rest(start))
}
