//! What the `parquet` crate is told, so that it writes one column of a row group as we want it. A
//! *leaf* is a column as Parquet stores it, and has a *chunk* of pages in each row group.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_data::ArrayData;
use arrow_schema::{DataType, Schema};
use foldhash::HashSet;
use parquet::arrow::arrow_writer::{ArrowColumnWriter, ArrowRowGroupWriterFactory};
use parquet::basic::{Compression, ZstdLevel};
use parquet::errors::Result;
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesBuilder};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::ColumnDescPtr;

use super::column::{OutputColumn, root_of};
use crate::parquet::types::list_parts;
use crate::random::Random;

/// Longer bounds are truncated, or they would swell the footer.
const LONGEST_BOUND: usize = 256;
/// The values that are looked at to choose how a chunk is stored.
const SAMPLE: usize = 4096;
const SAMPLE_BYTES: usize = 16 * SAMPLE;
/// A dictionary pays if there are no more different values than this.
const MOST_VARIETY: usize = 1 << 18;

/// The settings for these `leaves`. The items of lists, such as tiles, get no statistics.
pub(super) fn properties(leaves: &[ColumnDescPtr]) -> WriterPropertiesBuilder {
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::default()))
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_statistics_truncate_length(Some(LONGEST_BOUND))
        .set_offset_index_disabled(true);
    for leaf in leaves.iter().filter(|leaf| leaf.max_rep_level() > 0) {
        properties =
            properties.set_column_statistics_enabled(leaf.path().clone(), EnabledStatistics::None);
    }
    properties
}

/// A writer for each leaf of a `column`, whose chunks start with these `values`.
pub(super) fn writers(column: &OutputColumn, values: &ArrayRef) -> Result<Vec<ArrowColumnWriter>> {
    let mut properties = properties(&column.leaves);
    let items = list_parts(values).map_or_else(|| values.clone(), |lists| lists.items);
    let has_categories = matches!(column.declared.data_type(), DataType::Dictionary(..));
    let data = items.to_data();
    if !has_categories
        && let Some(sample) = sample_of(&items, &data)
        && !has_repeats(&sample)
    {
        properties = properties.set_dictionary_enabled(false);
        // zstd saves a few percent of large random numbers, and takes longer than all other work.
        let bytes: Vec<_> = sample.iter().copied().flatten().copied().take(SAMPLE_BYTES).collect();
        if zstd::bulk::compress(&bytes, 1)?.len() > bytes.len() / 14 * 13 {
            properties = properties.set_compression(Compression::UNCOMPRESSED);
        }
    }
    // The crate makes writers only for a file, so each column gets one that goes nowhere.
    let root = root_of(vec![column.stored.clone()])?;
    let file = SerializedFileWriter::new(std::io::sink(), root, Arc::new(properties.build()))?;
    let schema = Arc::new(Schema::new([column.field.clone()]));
    ArrowRowGroupWriterFactory::try_new(&file, schema)?.create_column_writers(0)
}

/// One value from each part of an array, if it has many numbers or strings. `data` is the same
/// array. Even steps could miss the repeats of values that go round.
fn sample_of<'a>(values: &'a ArrayRef, data: &'a ArrayData) -> Option<Vec<&'a [u8]>> {
    if values.len() < SAMPLE / 16 {
        return None;
    }
    let mut random = Random::new(0, 0);
    let step = values.len().div_ceil(SAMPLE);
    let places =
        (0..values.len() / step).map(|part| part * step + random.below(step as u64) as usize);
    let places = places.filter(|&place| data.is_valid(place));
    if let Some(strings) = values.as_string_view_opt() {
        return Some(places.map(|place| strings.value(place).as_bytes()).collect());
    }
    let width = data.data_type().primitive_width()?;
    let bytes = &data.buffers()[0][data.offset() * width..];
    Some(places.map(|place| &bytes[place * width..][..width]).collect())
}

/// Whether a `sample` repeats itself as often as one of [`MOST_VARIETY`] numbers would.
fn has_repeats(sample: &[&[u8]]) -> bool {
    let repeats = sample.len() - sample.iter().collect::<HashSet<_>>().len();
    2 * MOST_VARIETY * repeats >= sample.len().pow(2)
}
