//! JSON records: one per line, in one array, or pretty-printed.

mod decide;
mod fast;
mod general;
mod scan;
mod stream;

pub(super) use decide::{decide, starts_like_json};
pub(super) use scan::last_value_end;

use std::ops::Range;

use super::batch::Batch;
use super::fault::Fault;
use super::lines::line_end;
use super::options::Rules;
use super::parser::{Row, RowParser};
use crate::kernel::Kernel;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum JsonLayout {
    Lines,
    /// The body starts after the opening bracket.
    Array,
    Pretty,
}

pub(super) struct JsonParser<'a> {
    rules: &'a Rules,
    /// The keys that are read, each once: tiles, id, then any others.
    keys: Vec<&'a str>,
    /// Where `expected`, if it is checked, and each kept name stand in `keys`.
    expected: Option<usize>,
    kept: Vec<usize>,
    /// For each key, where its value stands in the record being read.
    values: Vec<Option<Range<usize>>>,
    leads: [fast::Lead; 16],
}

const TILES: usize = 0;
const ID: usize = 1;

impl<'a> JsonParser<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        let mut keys = vec![rules.tiles.text.as_str(), &rules.id.text];
        let mut place = |name: &'a String| {
            keys.iter().position(|key| key == name).unwrap_or_else(|| {
                keys.push(name);
                keys.len() - 1
            })
        };
        let expected = rules.check.then(|| place(&rules.expected.text));
        let kept = rules.keep.iter().map(place).collect();
        Self {
            rules,
            values: vec![None; keys.len()],
            keys,
            expected,
            kept,
            leads: [fast::Lead::NONE; _],
        }
    }
}

impl RowParser for JsonParser<'_> {
    #[inline]
    fn read_plain(
        &mut self,
        kernel: Kernel,
        text: &[u8],
        start: usize,
        batch: &mut Batch,
    ) -> Option<usize> {
        self.read_plain_record(kernel, text, start, batch)
    }

    fn row_end(&self, text: &[u8]) -> (usize, bool) {
        (line_end(text, 0), false)
    }

    fn read(&mut self, row: &[u8], batch: &mut Batch) -> Result<Row, Fault> {
        match row.trim_ascii() {
            [] => Ok(Row::Skipped),
            record => self.read_record(record, batch).map(|()| Row::Record),
        }
    }
}
