//! The pages of one column chunk, measured before they are decoded.
//!
//! A few bytes of a page can stand for millions of items, and one row can be far longer than the
//! average. So the caller asks how large the next rows are before it decodes them, which takes
//! only their repetition levels.

use std::collections::VecDeque;
use std::sync::Arc;

use bytes::{Buf, Bytes};
use parking_lot::Mutex;
use parquet::basic::{Encoding, Type};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::file::ParquetFile;
use super::footer::Footer;
use super::levels::Levels;
use super::prefixes::longest_prefix;

/// A clone shares the same pages, so one can be decoded while the other measures.
#[derive(Clone)]
pub(crate) struct Pages(Arc<Mutex<State>>);

struct State {
    column: ColumnDescPtr,
    unread: SerializedPageReader<ParquetFile>,
    /// Pages that have been read, and not yet handed out.
    ahead: VecDeque<Page>,
    /// Pages are handed out without their repetition levels.
    drops_levels: bool,
    /// The items of the chunk, of the pages read since any rewind, and of all those ever read.
    items_in_all: u64,
    items_read: u64,
    items_seen: u64,
    /// The levels that have yet to be measured, with the size of an item of their page.
    unmeasured: VecDeque<(Levels, u64)>,
    measured: Size,
    starts: VecDeque<RowStart>,
}

/// How much comes before a place in the chunk, or between two places.
#[derive(Clone, Copy, Default)]
pub(crate) struct Size {
    /// The rows that have started.
    rows: u64,
    pub items: u64,
    /// The bytes that they take once they are decoded.
    pub bytes: u64,
}

impl Size {
    fn plus(self, rows: u64, items: u64, item_size: u64) -> Self {
        let bytes = self.bytes.saturating_add(items.saturating_mul(item_size));
        Self { rows: self.rows + rows, items: self.items + items, bytes }
    }
}

/// The start of a row. Until the next one, each further row starts one item later.
#[derive(Clone, Copy)]
struct RowStart {
    before: Size,
    item_size: u64,
}

impl Pages {
    pub fn new(footer: &Footer, group: usize, leaf: usize) -> Result<Self> {
        let chunk = footer.metadata.row_group(group).column(leaf);
        Ok(Self(Arc::new(Mutex::new(State {
            column: chunk.column_descr_ptr(),
            unread: footer.pages(group, leaf)?,
            ahead: VecDeque::new(),
            drops_levels: false,
            items_in_all: chunk.num_values().unsigned_abs(),
            items_read: 0,
            items_seen: 0,
            unmeasured: VecDeque::new(),
            measured: Size::default(),
            starts: VecDeque::new(),
        }))))
    }

    /// The size of `count` rows from `first`, which must not fall from call to call. Measuring
    /// stops once the size is past `enough` bytes.
    pub fn size(&self, first: usize, count: usize, enough: u64) -> Result<Size> {
        let state = &mut *self.0.lock();
        let [first, end] = [first, first + count].map(|row| row as u64);
        state.measure(first + 1, u64::MAX)?;
        state.starts.drain(..state.index_of_start(first));
        let from = state.start_of(first);
        if first == 0 && from.items > 0 {
            return Err(malformed());
        }
        // The last row may go on in the next page, unless no row can hold more than one item.
        let has_lists = state.column.max_rep_level() > 0;
        state.measure(end + u64::from(has_lists), from.bytes.saturating_add(enough))?;
        let to = state.start_of(end);
        let [rows, items] = [to.rows - from.rows, to.items - from.items];
        Ok(Size { rows, items, bytes: to.bytes - from.bytes })
    }

    /// Hands out the items as a column without lists. [`Self::offsets`] then says where rows start.
    pub fn drop_levels(&self) {
        self.0.lock().drops_levels = true;
    }

    /// The offsets of up to `count` rows from `first` among their items, and then the end.
    pub fn offsets(&self, first: usize, count: usize) -> Result<Vec<i32>> {
        let size = self.size(first, count, u64::MAX)?;
        let end = size.items.try_into()?;
        let state = self.0.lock();
        let start = state.start_of(first as u64);
        let mut starts = state.starts.iter().map(|known| known.before).peekable();
        let mut known = start;
        let offsets = (start.rows..start.rows + size.rows).map(|row| {
            while let Some(next) = starts.next_if(|next| next.rows <= row) {
                known = next;
            }
            (known.items + (row - known.rows) - start.items) as i32
        });
        Ok(offsets.chain([end]).collect())
    }

    /// Hands out the pages again for a new decoder, given a reader `from_first`.
    pub fn rewind(&self, from_first: SerializedPageReader<ParquetFile>) {
        let state = &mut *self.0.lock();
        state.unread = from_first;
        state.ahead.clear();
        state.items_read = 0;
    }
}

impl State {
    /// The place of the last start that is not after this `row`.
    fn index_of_start(&self, row: u64) -> usize {
        self.starts.partition_point(|known| known.before.rows <= row).saturating_sub(1)
    }

    /// What comes before this `row`, as far as it has been measured.
    fn start_of(&self, row: u64) -> Size {
        if row >= self.measured.rows {
            return self.measured;
        }
        let RowStart { before, item_size } = self.starts[self.index_of_start(row)];
        before.plus(row - before.rows, row - before.rows, item_size)
    }

    /// Measures until this many `rows` have started, or the size is past this many `bytes`.
    fn measure(&mut self, rows: u64, bytes: u64) -> Result<()> {
        while self.measured.rows < rows && self.measured.bytes <= bytes {
            let Some((levels, item_size)) = self.unmeasured.front_mut() else {
                if self.read_ahead()? { continue } else { break }
            };
            let mut started = 0;
            let items = levels.read(|place, count| {
                let before = self.measured.plus(started, place, *item_size);
                self.starts.push_back(RowStart { before, item_size: *item_size });
                started += count;
            });
            self.measured = self.measured.plus(started, items.ok_or_else(malformed)?, *item_size);
            self.unmeasured.pop_front_if(|(levels, _)| levels.left == 0);
        }
        Ok(())
    }

    /// Reads one more page, if there is one. An empty one would stop a decoder, so it is dropped.
    fn read_ahead(&mut self) -> Result<bool> {
        let Some(mut page) = self.unread.get_next_page()? else { return Ok(false) };
        if page.is_data_page() {
            let count @ 1.. = u64::from(page.num_values()) else { return Ok(true) };
            let highest = self.column.max_rep_level();
            let bytes = if highest == 0 { Some(Bytes::new()) } else { repetition_levels(&page) };
            let bytes = bytes.ok_or_else(malformed)?;
            self.items_read += count;
            if self.items_read > self.items_seen {
                self.items_seen = self.items_read;
                let levels = Levels::new(bytes.clone(), highest, count);
                self.unmeasured.push_back((levels, item_size(&page, &self.column)));
            }
            if let (true, Page::DataPage { buf, .. }) = (self.drops_levels, &mut page) {
                buf.advance(size_of::<u32>() + bytes.len());
            }
        }
        self.ahead.push_back(page);
        Ok(true)
    }

    /// The pages that have been read, of which there is one unless the chunk has ended.
    fn next_pages(&mut self) -> Result<&mut VecDeque<Page>> {
        while self.ahead.is_empty() && self.read_ahead()? {}
        Ok(&mut self.ahead)
    }
}

/// About how many bytes an item of this page takes once it is decoded, with its levels.
fn item_size(page: &Page, column: &ColumnDescriptor) -> u64 {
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

fn repetition_levels(page: &Page) -> Option<Bytes> {
    let levels = match page {
        Page::DataPage { buf, rep_level_encoding: Encoding::RLE, .. } => {
            let (length, rest) = buf.split_first_chunk()?;
            rest.get(..u32::from_le_bytes(*length) as usize)
        }
        Page::DataPageV2 { buf, rep_levels_byte_len, .. } => {
            buf.get(..*rep_levels_byte_len as usize)
        }
        _ => None,
    };
    Some(page.buffer().slice_ref(levels?))
}

pub(super) fn wrong_row_count() -> ParquetError {
    ParquetError::General("a row group has the wrong number of rows".into())
}

pub(super) fn malformed() -> ParquetError {
    ParquetError::General("its lists are malformed".into())
}

impl Iterator for Pages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        Ok(self.0.lock().next_pages()?.pop_front())
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        Ok(self.0.lock().next_pages()?.front().map(|page| PageMetadata {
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
        let has_all = state.items_read == state.items_in_all;
        Ok(state.ahead.is_empty() && (has_all || state.unread.peek_next_page()?.is_none()))
    }
}
