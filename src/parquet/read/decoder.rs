//! Decodes the columns in use of one row group, as many rows at a time as fit in a batch.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchReader};
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, RowGroups, RowSelector};
use parquet::arrow::{ProjectionMask, parquet_to_arrow_field_levels};
use parquet::column::page::{PageIterator, PageReader};
use parquet::errors::Result;
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};

use super::layout::{ParquetLayout, Path};
use super::lists::{self, ReadColumn};
use super::numbers;
use super::rows::{DecodedRows, Roots};
use crate::parquet::footer::Footer;
use crate::parquet::pages::{Pages, wrong_row_count};

/// A batch aims at this many decoded bytes, and has at most this many rows.
const USUAL_BYTES: u64 = 768 << 10;
const MOST_ROWS: usize = 4096;
/// Arrow's reader must start over to change its number of rows, so it does so only past this.
const MOST_BYTES: u64 = 8 << 20;

/// The leaves of a file that are decoded.
pub(super) struct Leaves {
    all: BTreeSet<usize>,
    /// The leaf that holds the items of the sets, if each set is one list.
    tiles: Option<usize>,
    /// The first leaf of each root that holds tiles, with that root.
    of_tile_roots: Vec<(usize, usize)>,
}

impl Leaves {
    /// A column that the output copies is decoded too, or its damage would be copied with it.
    pub fn of(footer: &Footer, layout: &ParquetLayout) -> Self {
        let schema = &footer.decoded_schema;
        let leaves_of = |path: &Path| -> Vec<usize> {
            let is_inside = |&leaf: &usize| {
                let names = schema.columns()[leaf].path().parts();
                names.iter().zip(&path.fields).all(|(name, field)| name == field.name())
            };
            footer.leaves.get(path.root).cloned().unwrap_or_default().filter(is_inside).collect()
        };
        let first = &layout.tiles[0];
        let is_list =
            |&leaf: &usize| layout.tiles.len() == 1 && schema.column(leaf).max_rep_level() == 1;
        let roots = layout.tiles.iter().filter(|path| path.fields.len() == 1);
        Self {
            all: layout.results().chain(&layout.kept).flat_map(leaves_of).collect(),
            tiles: leaves_of(first).first().copied().filter(is_list),
            of_tile_roots: roots
                .filter_map(|path| Some((*leaves_of(path).first()?, path.root)))
                .collect(),
        }
    }
}

pub(super) struct Decoder {
    group: MeasuredGroup,
    /// Counted from 0 in the group.
    pub next_row: usize,
    tile_leaf: Option<usize>,
    /// The roots of tiles that have a quicker reader than Arrow's.
    quick_roots: Vec<(usize, ReadColumn)>,
    /// The other leaves, and Arrow's reader of them, which reads `batch_rows` at a time.
    others: Vec<usize>,
    reader: Option<ParquetRecordBatchReader>,
    batch_rows: usize,
    /// The batches that have been far too small, and how many of them justify starting over.
    small_batches: usize,
    most_small_batches: usize,
}

impl Decoder {
    pub fn new(footer: &Arc<Footer>, leaves: &Leaves, index: usize) -> Result<Self> {
        let mut pages = BTreeMap::new();
        let mut bytes = 0u64;
        for &leaf in &leaves.all {
            pages.insert(leaf, Pages::new(footer, index, leaf)?);
            let chunk = footer.metadata.row_group(index).column(leaf);
            let size = chunk.uncompressed_size().max(chunk.num_values().saturating_mul(12));
            bytes = bytes.saturating_add(size.unsigned_abs());
        }
        let mut others = leaves.all.clone();
        let mut quick_roots = Vec::new();
        for &(leaf, root) in &leaves.of_tile_roots {
            let reader = if leaves.tiles == Some(leaf) { lists::reader } else { numbers::reader };
            let column = footer.decoded_schema.column(leaf);
            if others.contains(&leaf)
                && let Some(read) = reader(footer.decoded[root].data_type(), column, &pages[&leaf])
            {
                others.remove(&leaf);
                quick_roots.push((root, read));
            }
        }
        Ok(Self {
            others: others.into_iter().collect(),
            batch_rows: rows_to_aim_at(footer.rows_in(index), bytes, pages.len()),
            group: MeasuredGroup { footer: Arc::clone(footer), index, pages },
            next_row: 0,
            tile_leaf: leaves.tiles,
            quick_roots,
            reader: None,
            small_batches: 0,
            most_small_batches: 64,
        })
    }

    fn rows_left(&self) -> usize {
        self.group.num_rows() - self.next_row
    }

    /// The next rows. `None` means that the next one is sure to have more than `most_tiles`.
    pub fn next(&mut self, most_tiles: u64) -> Result<Option<DecodedRows>> {
        self.choose_batch_rows()?;
        let count = self.batch_rows.min(self.rows_left());
        if let (1, Some(leaf)) = (count, self.tile_leaf) {
            // A list that is near the limit is decoded, so that its message has its id.
            let too_many = most_tiles.saturating_add(4096);
            let size =
                self.group.pages[&leaf].size(self.next_row, 1, too_many.saturating_mul(32))?;
            if size.items > too_many {
                return Ok(None);
            }
        }
        let roots = self.read(count)?;
        self.next_row += count;
        let has_rows = |roots: &Roots, count| roots.values().all(|values| values.len() == count);
        if !has_rows(&roots, count) || self.rows_left() == 0 && !has_rows(&self.read(1)?, 0) {
            return Err(wrong_row_count());
        }
        Ok(Some(DecodedRows { roots, count }))
    }

    /// Takes fewer rows at a time if the next are too large, and more after many that were small.
    fn choose_batch_rows(&mut self) -> Result<()> {
        let columns = self.group.pages.len();
        let most = MOST_BYTES.max(1024 * columns as u64);
        let add = |rows, sum: u64, pages: &Pages| -> Result<u64> {
            Ok(sum.saturating_add(pages.size(self.next_row, rows, most)?.bytes))
        };
        let size = |rows| self.group.pages.values().try_fold(0, |sum, pages| add(rows, sum, pages));
        let mut rows = self.batch_rows;
        let mut bytes = size(rows)?;
        let aim = rows_to_aim_at(rows, bytes, columns);
        self.small_batches = if aim >= 4 * rows { self.small_batches + 1 } else { 0 };
        if self.small_batches > self.most_small_batches {
            rows = aim;
            bytes = size(aim)?;
        }
        while bytes > most && rows > 1 {
            rows = rows.div_ceil(4);
            bytes = size(rows)?;
        }
        if rows != self.batch_rows {
            // Doubling keeps the number of fresh starts small, however the sizes go up and down.
            self.most_small_batches *= if rows > self.batch_rows { 2 } else { 1 };
            self.batch_rows = rows;
            self.small_batches = 0;
            self.reader = None;
        }
        Ok(())
    }

    /// Up to `count` rows of the tiles, and the next batch of the other roots.
    fn read(&mut self, count: usize) -> Result<Roots> {
        let mut roots = Roots::new();
        if !self.others.is_empty() {
            let reader = match self.reader.take() {
                Some(reader) => reader,
                None => self.new_reader()?,
            };
            let reader = self.reader.insert(reader);
            let rows =
                reader.next().unwrap_or_else(|| Ok(RecordBatch::new_empty(reader.schema())))?;
            let schema = &self.group.footer.decoded_schema;
            let places: BTreeSet<_> =
                self.others.iter().map(|&leaf| schema.get_column_root_idx(leaf)).collect();
            roots.extend(places.into_iter().zip(rows.columns().iter().cloned()));
        }
        for (root, read) in &mut self.quick_roots {
            roots.insert(*root, read(self.next_row, count)?);
        }
        Ok(roots)
    }

    fn new_reader(&self) -> Result<ParquetRecordBatchReader> {
        let MeasuredGroup { footer, index, pages } = &self.group;
        if self.next_row > 0 {
            for leaf in &self.others {
                pages[leaf].rewind(footer.pages(*index, *leaf)?);
            }
        }
        let mask = ProjectionMask::leaves(&footer.decoded_schema, self.others.iter().copied());
        let levels =
            parquet_to_arrow_field_levels(&footer.decoded_schema, mask, Some(&footer.decoded))?;
        let rest = vec![RowSelector::skip(self.next_row), RowSelector::select(self.rows_left())];
        let rest = (self.next_row > 0).then(|| rest.into());
        let count = self.batch_rows;
        ParquetRecordBatchReader::try_new_with_row_groups(&levels, &self.group, count, rest)
    }
}

/// The rows for a batch, if `rows` of them take `bytes`.
fn rows_to_aim_at(rows: usize, bytes: u64, columns: usize) -> usize {
    // Each column has a cost for each batch, which a few rows of a wide table would not repay.
    let fewest = (columns / 2).clamp(1, 64);
    (USUAL_BYTES.saturating_mul(rows as u64) / bytes.max(1)).clamp(fewest as u64, MOST_ROWS as u64)
        as usize
}

/// The measured pages of each leaf in use, as Arrow's reader wants them.
struct MeasuredGroup {
    footer: Arc<Footer>,
    index: usize,
    pages: BTreeMap<usize, Pages>,
}

impl RowGroups for MeasuredGroup {
    fn num_rows(&self) -> usize {
        self.footer.rows_in(self.index)
    }

    fn column_chunks(&self, leaf: usize) -> Result<Box<dyn PageIterator>> {
        Ok(Box::new(OneChunk(self.pages.get(&leaf).cloned())))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(std::iter::once(self.footer.metadata.row_group(self.index)))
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
