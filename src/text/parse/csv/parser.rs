//! The two paths through a delimited row.

use super::fast::FastPath;
use super::general::GeneralPath;
use crate::batch::RecordBuilder;
use crate::fault::Fault;
use crate::syntax::line_quotes::escaped_delimiter;
use crate::text::layout::CsvLayout;
use crate::text::parse::rows::{Row, RowParser};
use crate::text::parse::streaks::Outlining;

pub(in crate::text::parse) struct CsvParser<'a> {
    layout: &'a CsvLayout,
    /// Not every layout has one.
    fast: Option<FastPath<'a>>,
    /// The general path is slow to set up, and most blocks never need it.
    general: Option<GeneralPath<'a>>,
}

impl<'a> CsvParser<'a> {
    pub fn new(layout: &'a CsvLayout) -> Self {
        Self { layout, fast: FastPath::new(layout), general: None }
    }
}

impl RowParser for CsvParser<'_> {
    #[inline(always)]
    fn read_fast(
        &mut self,
        text: &[u8],
        start: usize,
        builder: &mut RecordBuilder,
    ) -> Option<usize> {
        let end = self.fast.as_mut()?.read(text, start, builder)?;
        let may_be_cut = end == text.len() && self.layout.has_full_rows;
        let is_unclear = may_be_cut
            || builder.rules.has_backslash_escapes
                && escaped_delimiter(&text[start..end], self.layout.style).is_some();
        (!is_unclear).then_some(end)
    }

    #[inline(always)]
    fn fast_path(&self) -> Option<&impl Outlining> {
        self.fast.as_ref()
    }

    #[inline(always)]
    fn may_span_lines(&self) -> bool {
        self.fast.as_ref().is_some_and(|fast| fast.has_line_ends)
    }

    fn row_end(&self, text: &[u8]) -> usize {
        self.layout.style.row_end(text).0
    }

    fn why_too_long(&self, start: &[u8]) -> String {
        let (_, in_quote) = self.layout.style.row_end(start);
        let hint = ", inside a quote that may never have been closed (--single-line reads each line as one record)";
        if in_quote { hint.into() } else { String::new() }
    }

    fn read(&mut self, row: &[u8], builder: &mut RecordBuilder) -> Result<Row, Fault> {
        let general = self.general.get_or_insert_with(|| GeneralPath::new(self.layout));
        let row = general.read(row, builder)?;
        if let (Row::Record, Some(fast), Some(list)) = (&row, &mut self.fast, general.list()) {
            fast.learn(list);
        }
        Ok(row)
    }
}
