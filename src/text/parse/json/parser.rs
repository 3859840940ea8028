//! The two paths through a JSON record.

use std::ops::Range;

use super::fast::FastPath;
use super::general::read_record;
use super::keys::Keys;
use crate::batch::{RecordBuilder, Rules};
use crate::fault::Fault;
use crate::kernel::Blanks;
use crate::syntax::json::{scalar_end, skip_space, value_end};
use crate::syntax::lines::line_end;
use crate::syntax::names::Wanted;
use crate::text::layout::JsonLayout;
use crate::text::parse::form::{Hole, Outline};
use crate::text::parse::rows::{Row, RowParser};
use crate::text::parse::streaks::Outlining;

/// A record with more bytes than this outside its tiles starts no streak.
const MOST_BESIDE_TILES: usize = 256;

pub(in crate::text::parse) struct JsonParser<'a> {
    keys: Keys<'a>,
    fast: FastPath<'a>,
}

impl<'a> JsonParser<'a> {
    pub fn new(wanted: &'a Wanted, layout: JsonLayout) -> Self {
        let blanks = if layout == JsonLayout::Lines { Blanks::Spaces } else { Blanks::All };
        let keys = Keys::new(wanted);
        Self { fast: FastPath::new(&keys, blanks), keys }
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
        text: &[u8],
        start: usize,
        builder: &mut RecordBuilder,
    ) -> Option<usize> {
        self.fast.read(&mut self.keys, text, start, builder)
    }

    #[inline(always)]
    fn fast_path(&self) -> Option<&impl Outlining> {
        Some(self)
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

impl Outlining for JsonParser<'_> {
    /// Every value but an array or an object is a hole, at any depth.
    fn outline(&self, text: &[u8], record: Range<usize>, _: &Rules) -> Option<Outline> {
        let mut holes = Vec::new();
        let (list, tiles) = self.fast.list_reader().hole(text)?;
        // No hole takes an escape, and the walk is the quicker way through much text.
        if record.len() - list.len() > MOST_BESIDE_TILES || text[record.clone()].contains(&b'\\') {
            return None;
        }
        let mut at = record.start;
        while at < record.end {
            let is_string = text[at] == b'"';
            let end = if is_string { value_end(text, at) } else { scalar_end(text, at) };
            let next = end.unwrap_or(at + 1);
            if (at..next).contains(&list.start) {
                holes.push((list.clone(), tiles));
                at = next.max(list.end);
                continue;
            }
            if is_string && text.get(skip_space(text, next)) != Some(&b':') {
                holes.push((at + 1..next - 1, Hole::Text(b'"')));
            } else if !is_string && end.is_some() {
                holes.push((at..next, Hole::Scalar));
            }
            at = next;
        }
        Some(self.keys.outline(text, holes, self.fast.list_reader().style()))
    }
}
