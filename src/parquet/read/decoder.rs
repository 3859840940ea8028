//! Decodes the columns in use of one row group, as many rows at a time as fit in a batch.

use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, RowGroups, RowSelector};
use parquet::arrow::{ProjectionMask, parquet_to_arrow_field_levels};
use parquet::column::page::{PageIterator, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};

use super::layout::Path;
use super::lists::{self, ReadLists};
use super::rows::DecodedRows;
use crate::parquet::{Footer, Pages};

/// A batch aims at this many decoded bytes, and has at most this many rows.
const USUAL_BYTES: u64 = 768 << 10;
const MOST_ROWS: usize = 4096;
/// Arrow's reader must start over to change its number of rows, so it does so only past this.
const MOST_BYTES: u64 = 8 << 20;

/// The leaves of a file that are decoded.
pub(super) struct Leaves {
    /// In rising order.
    all: Vec<usize>,
    /// The leaf and the root that hold each set as one list, if they are all of that column.
    tiles: Option<(usize, usize)>,
    /// The leaf that holds the items of such lists, wherever it is.
    tile_items: Option<usize>,
}

impl Leaves {
    pub fn of<'p>(
        footer: &Footer,
        tiles: &'p [Path],
        others: impl Iterator<Item = &'p Path>,
    ) -> Self {
        let leaves_of = |path: &'p Path| {
            let is_inside = move |&leaf: &usize| {
                let names = footer.decoded_schema.columns()[leaf].path().parts();
                names.iter().zip(&path.fields).all(|(name, field)| name == field.name())
            };
            footer.leaves.get(path.root).cloned().unwrap_or_default().filter(is_inside)
        };
        let mut all: Vec<_> = tiles.iter().chain(others).flat_map(leaves_of).collect();
        all.sort_unstable();
        all.dedup();
        let is_list = |&leaf: &usize| {
            tiles.len() == 1 && footer.decoded_schema.column(leaf).max_rep_level() == 1
        };
        let tile_items = leaves_of(&tiles[0]).next().filter(is_list);
        let tiles =
            tile_items.filter(|_| tiles[0].fields.len() == 1).map(|leaf| (leaf, tiles[0].root));
        Self { all, tiles, tile_items }
    }
}

pub(super) struct Decoder {
    footer: Arc<Footer>,
    group: usize,
    /// Counted from 0 in the group.
    pub next_row: usize,
    /// The root of the tiles with its pages, if it has a quicker reader than Arrow's.
    lists: Option<(usize, Pages, ReadLists)>,
    /// The other leaves, in rising order.
    others: Vec<(usize, Pages)>,
    tile_items: Option<Pages>,
    /// Arrow's reader, which reads `batch_rows` at a time.
    reader: Option<ParquetRecordBatchReader>,
    batch_rows: usize,
    /// The batches that have been far too small, and how many of them justify starting over.
    small_batches: usize,
    most_small_batches: usize,
}

impl Decoder {
    pub fn new(footer: &Arc<Footer>, leaves: &Leaves, group: usize) -> Result<Self> {
        let mut lists = None;
        let mut others = Vec::new();
        let mut tile_items = None;
        for &leaf in &leaves.all {
            let pages = Pages::new(footer, group, leaf)?;
            if leaves.tile_items == Some(leaf) {
                tile_items = Some(pages.clone());
            }
            if let Some((_, root)) = leaves.tiles.filter(|&(tiles, _)| tiles == leaf)
                && let Some(reader) = lists::reader(
                    footer.decoded[root].data_type(),
                    footer.decoded_schema.column(leaf),
                    pages.clone(),
                )
            {
                lists = Some((root, pages, reader));
            } else {
                others.push((leaf, pages));
            }
        }
        let chunks = leaves.all.iter().map(|&leaf| footer.metadata.row_group(group).column(leaf));
        let sizes = chunks
            .map(|chunk| chunk.uncompressed_size().max(chunk.num_values().saturating_mul(12)));
        let bytes = sizes.map(i64::unsigned_abs).fold(0, u64::saturating_add);
        Ok(Self {
            batch_rows: rows_to_aim_at(footer.rows_in(group), bytes, leaves.all.len()),
            footer: Arc::clone(footer),
            group,
            next_row: 0,
            lists,
            others,
            tile_items,
            reader: None,
            small_batches: 0,
            most_small_batches: 64,
        })
    }

    pub fn rows_left(&self) -> usize {
        self.footer.rows_in(self.group) - self.next_row
    }

    /// The next rows. `None` means that the next one is sure to have more than `most_tiles`.
    pub fn next(&mut self, most_tiles: u64) -> Result<Option<DecodedRows>> {
        self.choose_batch_rows()?;
        let count = self.batch_rows.min(self.rows_left());
        if let (1, Some(pages)) = (count, &self.tile_items) {
            // A list that is near the limit is decoded, so that its message has its id.
            let surely_too_many = most_tiles.saturating_add(4096);
            if pages.size(self.next_row, 1, surely_too_many.saturating_mul(32))?.items
                > surely_too_many
            {
                return Ok(None);
            }
        }
        let mut roots = vec![None; self.footer.decoded.len()];
        let mut others: Vec<_> = self
            .others
            .iter()
            .map(|&(leaf, _)| self.footer.decoded_schema.get_column_root_idx(leaf))
            .collect();
        others.dedup();
        for (root, values) in others.iter().zip(self.read_others()?) {
            roots[*root] = Some(values);
        }
        if let Some((root, _, read_lists)) = &mut self.lists {
            roots[*root] = Some(read_lists(self.next_row, count)?);
            others.push(*root);
        }
        self.next_row += count;
        let has_count =
            |&root: &usize| roots[root].as_ref().is_some_and(|values| values.len() == count);
        if !others.iter().all(has_count) || self.rows_left() == 0 && self.has_more()? {
            return Err(ParquetError::General("a row group has the wrong number of rows".into()));
        }
        Ok(Some(DecodedRows { roots, count }))
    }

    fn has_more(&mut self) -> Result<bool> {
        let lists = self
            .lists
            .as_mut()
            .map(|(_, _, read_lists)| read_lists(self.next_row, 1))
            .transpose()?;
        Ok(lists.is_some_and(|lists| !lists.is_empty()) || !self.read_others()?.is_empty())
    }

    /// Takes fewer rows at a time if the next are too large, and more after many that were small.
    fn choose_batch_rows(&mut self) -> Result<()> {
        let all = || {
            self.others
                .iter()
                .map(|(_, pages)| pages)
                .chain(self.lists.iter().map(|(_, pages, _)| pages))
        };
        let columns = all().count();
        let mut rows = self.batch_rows;
        let most = MOST_BYTES.max(1024 * columns as u64);
        let size = |rows: usize| {
            all().try_fold(0u64, |sum, pages| {
                Ok::<_, ParquetError>(
                    sum.saturating_add(pages.size(self.next_row, rows, most)?.bytes),
                )
            })
        };
        let mut bytes = size(rows)?;
        let aim = rows_to_aim_at(rows, bytes, columns);
        let small_batches = if aim >= 4 * rows { self.small_batches + 1 } else { 0 };
        if small_batches > self.most_small_batches {
            rows = aim;
            bytes = size(aim)?;
        }
        while bytes > most && rows > 1 {
            rows = rows.div_ceil(4);
            bytes = size(rows)?;
        }
        self.small_batches = small_batches;
        if rows != self.batch_rows {
            // Doubling keeps the number of fresh starts small, however the sizes go up and down.
            self.most_small_batches *= if rows > self.batch_rows { 2 } else { 1 };
            self.batch_rows = rows;
            self.small_batches = 0;
            self.reader = None;
        }
        Ok(())
    }

    /// One array for each root of the other leaves, or none at the end.
    fn read_others(&mut self) -> Result<Vec<ArrayRef>> {
        if self.reader.is_none() && !self.others.is_empty() {
            self.others.iter().try_for_each(|(_, pages)| pages.rewind())?;
            let schema = &self.footer.decoded_schema;
            let mask = ProjectionMask::leaves(schema, self.others.iter().map(|&(leaf, _)| leaf));
            let levels = parquet_to_arrow_field_levels(schema, mask, Some(&self.footer.decoded))?;
            let rest =
                vec![RowSelector::skip(self.next_row), RowSelector::select(self.rows_left())];
            let selection = (self.next_row > 0).then(|| rest.into());
            let pages =
                MeasuredGroup { footer: &self.footer, group: self.group, leaves: &self.others };
            self.reader = Some(ParquetRecordBatchReader::try_new_with_row_groups(
                &levels,
                &pages,
                self.batch_rows,
                selection,
            )?);
        }
        let rows = self.reader.as_mut().and_then(Iterator::next).transpose()?;
        Ok(rows.map(RecordBatch::into_parts).map(|(_, columns, _)| columns).unwrap_or_default())
    }
}

/// The rows for a batch, if `rows` of them take `bytes`.
fn rows_to_aim_at(rows: usize, bytes: u64, columns: usize) -> usize {
    // Each column has a cost for each batch, which a few rows of a wide table would not repay.
    let fewest = (columns / 2).clamp(1, 64);
    (USUAL_BYTES.saturating_mul(rows as u64) / bytes.max(1)).clamp(fewest as u64, MOST_ROWS as u64)
        as usize
}

/// Gives Arrow's reader our measured pages.
struct MeasuredGroup<'a> {
    footer: &'a Footer,
    group: usize,
    leaves: &'a [(usize, Pages)],
}

impl RowGroups for MeasuredGroup<'_> {
    fn num_rows(&self) -> usize {
        self.footer.rows_in(self.group)
    }

    fn column_chunks(&self, leaf: usize) -> Result<Box<dyn PageIterator>> {
        let place = self.leaves.binary_search_by_key(&leaf, |&(leaf, _)| leaf);
        Ok(Box::new(OneChunk(place.ok().map(|place| self.leaves[place].1.clone()))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(std::iter::once(self.footer.metadata.row_group(self.group)))
    }

    fn metadata(&self) -> &ParquetMetaData {
        &self.footer.metadata
    }
}

struct OneChunk(Option<Pages>);

impl Iterator for OneChunk {
    type Item = Result<Box<dyn PageReader>>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(Ok(Box::new(self.0.take()?)))
    }
}

impl PageIterator for OneChunk {}
