//! What the `parquet` crate is told, so that it writes one column of a row group as we want it. A
//! *leaf* is a column as Parquet stores it, and has a *chunk* of pages in each row group.

use std::collections::HashSet;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef};
use arrow_data::ArrayData;
use arrow_schema::Schema;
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
/// The numbers that are looked at to choose how a chunk is stored.
const SAMPLE: usize = 4096;
/// A dictionary pays if there are no more different numbers than this.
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
    if let Some(sample) = sample_of_numbers(&items.to_data()).filter(|sample| !has_repeats(sample))
    {
        properties = properties.set_dictionary_enabled(false);
        // zstd saves a few percent of large random numbers, and takes longer than all other work.
        let bytes = sample.concat();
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

/// One number from each part of an array, if it has many numbers. Even steps could miss the
/// repeats of numbers that go round.
fn sample_of_numbers(numbers: &ArrayData) -> Option<Vec<&[u8]>> {
    if numbers.len() < SAMPLE / 16 {
        return None;
    }
    let width = numbers.data_type().primitive_width()?;
    let bytes = &numbers.buffers()[0][numbers.offset() * width..];
    let mut random = Random::new(0, 0);
    let step = numbers.len().div_ceil(SAMPLE);
    let places =
        (0..numbers.len() / step).map(|part| part * step + random.below(step as u64) as usize);
    let places = places.filter(|&place| numbers.is_valid(place));
    Some(places.map(|place| &bytes[place * width..][..width]).collect())
}

/// Whether a `sample` repeats itself as often as one of [`MOST_VARIETY`] numbers would.
fn has_repeats(sample: &[&[u8]]) -> bool {
    let repeats = sample.len() - sample.iter().collect::<HashSet<_>>().len();
    2 * MOST_VARIETY * repeats >= sample.len().pow(2)
}
