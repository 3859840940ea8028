//! The two paths through a JSON record.

use super::fast::FastPath;
use super::general::read_record;
use super::keys::Keys;
use crate::kernel::{Blanks, Kernel};
use crate::layout::JsonLayout;
use crate::parse::builder::RecordBuilder;
use crate::parse::rows::{Row, RowParser};
use crate::record::Fault;
use crate::syntax::lines::line_end;
use crate::syntax::names::Wanted;

pub(in crate::parse) struct JsonParser<'a> {
    keys: Keys<'a>,
    fast: FastPath,
}

impl<'a> JsonParser<'a> {
    pub fn new(wanted: &'a Wanted, layout: JsonLayout) -> Self {
        let blanks = if layout == JsonLayout::Lines { Blanks::Spaces } else { Blanks::All };
        Self { keys: Keys::new(wanted), fast: FastPath::new(blanks) }
    }

    pub(super) fn read_general(
        &mut self,
        record: &[u8],
        builder: &mut RecordBuilder,
    ) -> Result<(), Fault> {
        read_record(&mut self.keys, record, builder)
    }
}

impl RowParser for JsonParser<'_> {
    #[inline(always)]
    fn read_fast(
        &mut self,
        kernel: Kernel,
        text: &[u8],
        start: usize,
        builder: &mut RecordBuilder,
    ) -> Option<usize> {
        self.fast.read(kernel, &mut self.keys, text, start, builder)
    }

    #[inline(always)]
    fn may_span_lines(&self) -> bool {
        false
    }

    fn row_end(&self, text: &[u8]) -> usize {
        line_end(text, 0)
    }

    fn why_too_long(&self, start: &[u8]) -> String {
        self.keys.advice(start).map(|advice| format!(" ({advice})")).unwrap_or_default()
    }

    fn read(&mut self, row: &[u8], builder: &mut RecordBuilder) -> Result<Row, Fault> {
        match row.trim_ascii() {
            [] => Ok(Row::Skipped),
            record => self.read_general(record, builder).map(|()| Row::Record),
        }
    }
}
