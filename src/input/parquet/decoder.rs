//! Decodes the columns in use of one row group, a few rows at a time.

use std::collections::HashSet;
use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchOptions};
use arrow_schema::{Field, SchemaBuilder};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::serialized_reader::SerializedPageReader;

use super::file::ParquetFile;
use super::lists::{self, ReadLists};
use crate::layout::{ParquetLayout, Path};

/// About how many decoded bytes a batch holds, and the most rows.
const BATCH_BYTES: u64 = 512 << 10;
const BATCH_ROWS: u64 = 4096;

/// The stored columns that are in use.
pub(super) struct Leaves {
    all: Vec<usize>,
    /// The one that holds the tiles, with its field, if nothing needs it in its exact type.
    only_tiles: Option<(usize, Arc<Field>)>,
}

impl Leaves {
    pub fn of(metadata: &ArrowReaderMetadata, layout: &ParquetLayout) -> Self {
        let names = |path: &Path| path.iter().map(|field| field.name().clone()).collect();
        let in_use: HashSet<Vec<String>> = layout.paths_in_use().map(names).collect();
        let columns = metadata.parquet_schema().columns();
        let is_in_use = |&leaf: &usize| {
            let parts = columns[leaf].path().parts();
            (1..=parts.len()).any(|depth| in_use.contains(&parts[..depth]))
        };
        let all: Vec<_> = (0..columns.len()).filter(is_in_use).collect();
        let tiles = &layout.tiles[0][0];
        let uses = layout.paths_in_use().filter(|path| path[0].name() == tiles.name()).count();
        let leaf = all.iter().find(|&&leaf| columns[leaf].path().parts()[0] == *tiles.name());
        Self { only_tiles: leaf.filter(|_| uses == 1).map(|&leaf| (leaf, tiles.clone())), all }
    }

    fn rows_per_batch(&self, group: &RowGroupMetaData) -> usize {
        let decoded_size = |&leaf: &usize| {
            let column = group.column(leaf);
            let text = column.unencoded_byte_array_data_bytes().unwrap_or(0);
            let numbers = column.num_values().saturating_mul(8);
            column.uncompressed_size().max(numbers).max(text).unsigned_abs()
        };
        let bytes = self.all.iter().map(decoded_size).fold(1, u64::saturating_add);
        let rows = BATCH_BYTES.saturating_mul(group.num_rows().unsigned_abs()) / bytes;
        // Each column has a cost for each batch, which a few rows of a wide table would not repay.
        let fewest = (self.all.len() as u64 / 2).clamp(1, 64);
        rows.clamp(fewest, BATCH_ROWS) as usize
    }
}

pub(super) struct Decoder {
    /// The tiles, with their column's name, if they have a quicker reader than Arrow's.
    lists: Option<(String, ReadLists)>,
    others: ParquetRecordBatchReader,
}

impl Decoder {
    pub fn new(
        file: &ParquetFile,
        metadata: &ArrowReaderMetadata,
        leaves: &Leaves,
        index: usize,
    ) -> Result<Self> {
        let (group, schema) = (metadata.metadata().row_group(index), metadata.parquet_schema());
        let (mut lists, mut others) = (None, leaves.all.clone());
        if let Some((leaf, field)) = &leaves.only_tiles {
            let (file, rows) = (Arc::new(file.clone()), group.num_rows().try_into()?);
            let pages = SerializedPageReader::new(file, group.column(*leaf), rows, None)?;
            if let Some(reader) = lists::reader(field.data_type(), schema.column(*leaf), pages) {
                lists = Some((field.name().clone(), reader));
                others.retain(|other| other != leaf);
            }
        }
        let others =
            ParquetRecordBatchReaderBuilder::new_with_metadata(file.clone(), metadata.clone())
                .with_projection(ProjectionMask::leaves(schema, others))
                .with_row_groups(vec![index])
                .with_batch_size(leaves.rows_per_batch(group))
                .build()?;
        Ok(Self { lists, others })
    }

    pub fn next(&mut self) -> Result<Option<RecordBatch>> {
        let rows = self.others.next().transpose()?;
        let Some((name, read_lists)) = &mut self.lists else { return Ok(rows) };
        let lists = read_lists(rows.as_ref().map_or(1, RecordBatch::num_rows))?;
        let (schema, mut columns, count) = match rows {
            Some(rows) => rows.into_parts(),
            None if lists.is_empty() => return Ok(None),
            None => return Err(ParquetError::General("its columns differ in length".into())),
        };
        let mut schema = SchemaBuilder::from(schema.fields());
        schema.push(Field::new(&*name, lists.data_type().clone(), true));
        columns.push(lists);
        let options = RecordBatchOptions::new().with_row_count(Some(count));
        Ok(Some(RecordBatch::try_new_with_options(schema.finish().into(), columns, &options)?))
    }
}
