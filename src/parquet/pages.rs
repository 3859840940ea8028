//! The pages of one column chunk, measured before they are decoded.
//!
//! A few bytes of a page can stand for millions of items, and one row can be far longer than the
//! average. So each page's repetition levels are counted first, which is cheap, and the caller
//! asks how large the next rows are before it decodes them.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use parquet::basic::{Encoding, Type};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::serialized_reader::SerializedPageReader;

use super::file::ParquetFile;
use super::footer::Footer;
use super::prefixes::{longest_prefix, varint};

/// Sizes are exact to within about twice this many items.
const ITEMS_PER_MARK: u64 = 512;

/// A clone shares the same pages, so one can be decoded while the other measures.
#[derive(Clone)]
pub(crate) struct Pages(Arc<Mutex<State>>);

struct State {
    footer: Arc<Footer>,
    group: usize,
    leaf: usize,
    unread: SerializedPageReader<ParquetFile>,
    /// Pages that are measured, and not yet handed out.
    ahead: VecDeque<Page>,
    handed_out: usize,
    /// After a rewind, the reader of the pages that are handed out again, and how many are left.
    again: Option<(SerializedPageReader<ParquetFile>, usize)>,
    peeked: Option<Page>,
    /// Never empty. The last is the end of the measured pages.
    marks: VecDeque<Size>,
}

/// How much comes before a place in the chunk.
#[derive(Clone, Copy, Default)]
pub(crate) struct Size {
    /// The rows that have started.
    rows: u64,
    pub items: u64,
    /// Once they are decoded.
    pub bytes: u64,
}

impl Pages {
    pub fn new(footer: &Arc<Footer>, group: usize, leaf: usize) -> Result<Self> {
        Ok(Self(Arc::new(Mutex::new(State {
            unread: footer.pages(group, leaf)?,
            footer: Arc::clone(footer),
            group,
            leaf,
            ahead: VecDeque::new(),
            handed_out: 0,
            again: None,
            peeked: None,
            marks: [Size::default()].into(),
        }))))
    }

    /// The size of `count` rows from `first`, which must not fall from call to call. Measuring
    /// stops once the size is past `enough` bytes.
    pub fn size(&self, first: usize, count: usize, enough: u64) -> Result<Size> {
        let state = &mut *self.0.lock();
        let end = (first + count) as u64;
        let first = first as u64;
        // The last row may go on in the next page, unless no row can hold more than one item.
        let must_start = end + u64::from(state.chunk().column_descr().max_rep_level() > 0);
        loop {
            while state.marks.get(1).is_some_and(|next| next.rows <= first) {
                state.marks.pop_front();
            }
            let from = state.size_of(first);
            let to = state.size_of(end);
            let size = Size {
                rows: end - first,
                items: to.items - from.items,
                bytes: to.bytes - from.bytes,
            };
            if state.measured().rows >= must_start || size.bytes > enough || !state.read_ahead()? {
                return Ok(size);
            }
        }
    }

    /// Starts to hand out the pages again from the first, for a new decoder.
    pub fn rewind(&self) -> Result<()> {
        let state = &mut *self.0.lock();
        state.peeked = None;
        if state.handed_out > 0 {
            state.again = Some((state.footer.pages(state.group, state.leaf)?, state.handed_out));
        }
        Ok(())
    }
}

/// The next page, passing over empty ones, at which a decoder would stop.
fn next_filled(pages: &mut SerializedPageReader<ParquetFile>) -> Result<Option<Page>> {
    pages
        .find(|page| !page.as_ref().is_ok_and(|page| page.is_data_page() && page.num_values() == 0))
        .transpose()
}

impl State {
    fn chunk(&self) -> &ColumnChunkMetaData {
        self.footer.metadata.row_group(self.group).column(self.leaf)
    }

    fn measured(&self) -> Size {
        self.marks[self.marks.len() - 1]
    }

    /// The size of the first `rows` rows. Between two marks, rows count as equally large.
    fn size_of(&self, rows: u64) -> Size {
        let next = self.marks.partition_point(|mark| mark.rows <= rows);
        let before = self.marks[next.saturating_sub(1)];
        let Some(after) = self.marks.get(next).filter(|_| next > 0) else { return before };
        let share = (rows - before.rows) as f64 / (after.rows - before.rows) as f64;
        let between =
            |before: u64, after: u64| after.min(before + ((after - before) as f64 * share) as u64);
        Size {
            rows,
            items: between(before.items, after.items),
            bytes: between(before.bytes, after.bytes),
        }
    }

    /// Reads and measures one more page, if there is one.
    fn read_ahead(&mut self) -> Result<bool> {
        let Some(page) = next_filled(&mut self.unread)? else { return Ok(false) };
        if page.is_data_page() {
            self.measure(&page)?;
        }
        self.ahead.push_back(page);
        Ok(true)
    }

    fn measure(&mut self, page: &Page) -> Result<()> {
        let items = u64::from(page.num_values());
        let item_size = self.item_size(page);
        let highest = self.chunk().column_descr().max_rep_level();
        let mut size = self.measured();
        let mut add = |rows: u64, items: u64| {
            let is_long = items >= ITEMS_PER_MARK;
            let marked = self.marks[self.marks.len() - 1].items;
            if size.items - marked >= if is_long { 1 } else { ITEMS_PER_MARK } {
                self.marks.push_back(size);
            }
            let bytes = size.bytes.saturating_add(items.saturating_mul(item_size));
            size = Size { rows: size.rows + rows, items: size.items + items, bytes };
        };
        if highest == 0 {
            add(items, items);
        } else {
            let levels = repetition_levels(page);
            let counted = levels
                .and_then(|levels| count_rows(levels, highest.ilog2() as usize + 1, items, add));
            counted.ok_or_else(|| ParquetError::General("its lists are malformed".into()))?;
        }
        self.marks.push_back(size);
        Ok(())
    }

    /// About how many bytes an item of this page takes once it is decoded, with its levels.
    fn item_size(&self, page: &Page) -> u64 {
        let column = self.chunk().column_descr();
        let stored = page.buffer().len() as u64;
        let mean = stored / u64::from(page.num_values());
        match (column.physical_type(), page.encoding()) {
            (Type::BYTE_ARRAY, Encoding::DELTA_BYTE_ARRAY) => {
                20 + mean + longest_prefix(page, column).unwrap_or(stored)
            }
            (Type::BYTE_ARRAY, _) => 20 + mean,
            (Type::FIXED_LEN_BYTE_ARRAY, _) => 4 + u64::from(column.type_length().unsigned_abs()),
            _ => 12,
        }
    }

    fn next_page(&mut self) -> Result<Option<Page>> {
        if let Some(page) = self.peeked.take() {
            return Ok(Some(page));
        }
        if let Some((pages, left @ 1..)) = &mut self.again {
            *left -= 1;
            return next_filled(pages);
        }
        if self.ahead.is_empty() {
            self.read_ahead()?;
        }
        Ok(self.ahead.pop_front().inspect(|_| self.handed_out += 1))
    }
}

fn repetition_levels(page: &Page) -> Option<&[u8]> {
    match page {
        Page::DataPage { buf, rep_level_encoding: Encoding::RLE, .. } => {
            let (length, rest) = buf.split_first_chunk()?;
            rest.get(..u32::from_le_bytes(*length) as usize)
        }
        Page::DataPageV2 { buf, rep_levels_byte_len, .. } => {
            buf.get(..*rep_levels_byte_len as usize)
        }
        _ => None,
    }
}

/// Walks `left` levels of `width` bits, in Parquet's mix of repeated and packed runs. For each
/// stretch, it tells `add` how many rows start there, at a level of 0, and how many levels it has.
fn count_rows(
    mut levels: &[u8],
    width: usize,
    mut left: u64,
    mut add: impl FnMut(u64, u64),
) -> Option<()> {
    while left > 0 {
        let header = varint(&mut levels)?;
        if header & 1 == 0 {
            let count = left.min(header >> 1);
            let level = levels.split_off(..width.div_ceil(8))?;
            add(if level.iter().all(|&byte| byte == 0) { count } else { 0 }, count);
            left -= count;
            continue;
        }
        let length = (header as usize >> 1).saturating_mul(width).min(levels.len());
        // Whole levels fill at most one word at a time.
        for packed in levels.split_off(..length)?.chunks(if width == 1 { 8 } else { width }) {
            let count = left.min((8 * packed.len() / width) as u64);
            let word = packed.iter().rev().fold(0u128, |high, &low| high << 8 | u128::from(low));
            let rows = match width {
                1 => u64::from((!word & ((1 << count) - 1)).count_ones()),
                _ => (0..count as usize)
                    .filter(|at| word >> (at * width) & ((1 << width) - 1) == 0)
                    .count() as u64,
            };
            add(rows, count);
            left -= count;
        }
    }
    Some(())
}

impl Iterator for Pages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        self.0.lock().next_page()
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        let state = &mut *self.0.lock();
        state.peeked = state.next_page()?;
        Ok(state.peeked.as_ref().map(|page| PageMetadata {
            num_rows: None,
            num_levels: page.is_data_page().then_some(page.num_values() as usize),
            is_dict: !page.is_data_page(),
        }))
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.get_next_page().map(drop)
    }

    /// Only the last page is sure to end a row. A peek would unpack the next page too early.
    fn at_record_boundary(&mut self) -> Result<bool> {
        let state = &mut *self.0.lock();
        let has_more = state.peeked.is_some()
            || !state.ahead.is_empty()
            || matches!(state.again, Some((_, 1..)));
        let has_all = state.measured().items == state.chunk().num_values().unsigned_abs();
        Ok(!has_more && (has_all || state.unread.peek_next_page()?.is_none()))
    }
}

#[test]
fn rows_are_counted_in_repeated_and_packed_runs() {
    let count = |levels: &[u8], width, items| {
        let mut stretches = Vec::new();
        count_rows(levels, width, items, |rows, items| stretches.push((rows, items)))
            .map(|()| stretches)
    };
    // Three zeros, 300 ones, and then six packed levels, of which two are 0.
    assert_eq!(
        count(&[6, 0, 0xD8, 4, 1, 3, 0b0011_0110], 1, 309),
        Some(vec![(3, 3), (0, 300), (2, 6)])
    );
    assert_eq!(count(&[3, 0b0010_0100, 0b1010_1000], 2, 8), Some(vec![(3, 8)]));
    assert_eq!(count(&[6, 0], 1, 4), None);
}
