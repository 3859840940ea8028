//! The `parquet` crate must read our chunks back, and its own writer must find the same bounds.

use std::sync::Arc;

use arrow_array::types::{Int64Type, UInt64Type};
use arrow_array::{
    Array, ArrayRef, BinaryViewArray, BooleanArray, FixedSizeBinaryArray, Int64Array, ListArray,
    MapArray, NullArray, RecordBatch, StringViewArray, StructArray,
};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_cast::cast;
use arrow_schema::{DataType, Field, Schema, TimeUnit};
use arrow_select::concat::concat_batches;
use bytes::Bytes;
use parquet::arrow::arrow_reader::{ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::arrow::{ArrowSchemaConverter, ArrowWriter};
use parquet::basic::{Compression, Encoding};
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaDataReader};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;

use super::{Chunk, ChunkWriter, add_column};
use crate::parquet::write::bounds::{LONGEST_BOUND, is_ordered};
use crate::parquet::write::file::chunk_to_append;
use crate::random::Random;

/// Writes a `column` in parts of this many rows, checks that it comes back, and gives its chunks.
fn written(column: &RecordBatch, part: usize) -> Vec<ColumnChunkMetaData> {
    let (schema, rows) = (column.schema(), column.num_rows());
    let stored = ArrowSchemaConverter::new().convert(&schema).unwrap();
    let mut writers: Vec<_> = stored.columns().iter().map(ChunkWriter::new).collect();
    for start in (0..rows).step_by(part) {
        let values = column.column(0).slice(start, part.min(rows - start));
        add_column(&values, schema.field(0), &mut writers).unwrap();
        writers.iter_mut().try_for_each(ChunkWriter::end_page_if_full).unwrap();
    }
    let mut file =
        SerializedFileWriter::new(Vec::new(), stored.root_schema_ptr(), Arc::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    for writer in writers {
        let Chunk { pages, metadata } = writer.finish().unwrap();
        group.append_column(&pages, chunk_to_append(metadata, rows)).unwrap();
    }
    group.close().unwrap();

    let bytes = Bytes::from(file.into_inner().unwrap());
    let options = ArrowReaderOptions::new().with_schema(schema.clone());
    let reader = ParquetRecordBatchReaderBuilder::try_new_with_options(bytes, options).unwrap();
    let chunks = reader.metadata().row_group(0).columns().to_vec();
    let back: Vec<_> = reader.build().unwrap().map(Result::unwrap).collect();
    assert!(concat_batches(&schema, &back).unwrap() == *column, "{schema}");
    chunks
}

fn written_by_the_crate(column: &RecordBatch) -> Vec<ColumnChunkMetaData> {
    let properties =
        WriterProperties::builder().set_statistics_truncate_length(Some(LONGEST_BOUND)).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), column.schema(), Some(properties)).unwrap();
    writer.write(column).unwrap();
    let bytes = Bytes::from(writer.into_inner().unwrap());
    ParquetMetaDataReader::new().parse_and_finish(&bytes).unwrap().row_group(0).columns().to_vec()
}

fn column_of(values: impl Array + 'static) -> RecordBatch {
    RecordBatch::try_from_iter([("column", Arc::new(values) as _)]).unwrap()
}

/// A field of a random type that is nested at most `depth` deep, and some `rows` of it.
fn random_column(random: &mut Random, name: &str, rows: usize, depth: u32) -> (Field, ArrayRef) {
    let is_nullable = random.below(3) > 0;
    let one_null_in = [1, 2, 20, u64::MAX][random.below(4) as usize];
    let nulls: NullBuffer =
        (0..rows).map(|_| !is_nullable || random.below(one_null_in) > 0).collect();
    let offsets = OffsetBuffer::<i32>::from_lengths((0..rows).map(|_| random.below(4) as usize));
    let items = offsets[rows] as usize;
    let array: ArrayRef = match if depth == 0 { 0 } else { random.below(5) } {
        1 => {
            let (item, items) = random_column(random, "item", items, depth - 1);
            Arc::new(ListArray::new(item.into(), offsets, items, Some(nulls)))
        }
        2 => {
            let members = ["a", "b"].map(|name| random_column(random, name, rows, depth - 1));
            let (fields, members): (Vec<_>, Vec<_>) = members.into_iter().unzip();
            Arc::new(StructArray::new(fields.into(), members, Some(nulls)))
        }
        3 => {
            let key = Field::new("key", DataType::Int64, false);
            let keys = Arc::new(Int64Array::from_iter_values(0..items as i64));
            let (value, values) = random_column(random, "value", items, depth - 1);
            let entries = StructArray::new(vec![key, value].into(), vec![keys, values], None);
            let field = Field::new_struct("entries", entries.fields().clone(), false);
            Arc::new(MapArray::new(field.into(), offsets, entries, Some(nulls), false))
        }
        _ => random_leaf(random, nulls),
    };
    let is_nullable = is_nullable || array.logical_null_count() > 0;
    (Field::new(name, array.data_type().clone(), is_nullable), array)
}

fn random_leaf(random: &mut Random, nulls: NullBuffer) -> ArrayRef {
    use DataType::*;
    let kinds = [
        Null,
        Boolean,
        Int8,
        UInt8,
        Int16,
        UInt16,
        Int32,
        UInt32,
        Int64,
        UInt64,
        Float16,
        Float32,
        Float64,
        Date32,
        Timestamp(TimeUnit::Nanosecond, None),
        Decimal32(7, 2),
        Decimal128(5, 1),
        Decimal128(15, 0),
        Decimal128(25, 3),
        Decimal256(60, 20),
        Utf8View,
        BinaryView,
        FixedSizeBinary(8),
    ];
    let kind = &kinds[random.below(kinds.len() as u64) as usize];
    let bits = 1 + random.below(62);
    let numbers = (0..nulls.len()).map(|_| random.below(1 << bits) as i64 - (1 << bits) / 3);
    let numbers = Int64Array::new(numbers.collect(), Some(nulls));
    let bytes = numbers.iter().map(|number| number.map(i64::to_be_bytes));
    match kind {
        Null => Arc::new(NullArray::new(numbers.len())),
        BinaryView => Arc::new(bytes.collect::<BinaryViewArray>()),
        FixedSizeBinary(_) => {
            Arc::new(FixedSizeBinaryArray::try_from_sparse_iter_with_size(bytes, 8).unwrap())
        }
        // The negative numbers become great ones.
        UInt64 => Arc::new(numbers.unary::<_, UInt64Type>(i64::cast_unsigned)),
        // A number that does not fit becomes null.
        _ => cast(&numbers, kind).unwrap(),
    }
}

#[test]
fn columns_of_every_type_come_back_with_the_bounds_that_the_crate_finds() {
    for seed in 0..1500 {
        let mut random = Random::new(seed, 0);
        let rows = 1 + random.below(300) as usize;
        let (field, array) = random_column(&mut random, "column", rows, seed as u32 % 4);
        let column = RecordBatch::try_new(Schema::new(vec![field]).into(), vec![array]).unwrap();
        let ours = written(&column, 1 + random.below(200) as usize);
        for (ours, theirs) in ours.iter().zip(written_by_the_crate(&column)) {
            assert_eq!(ours.num_values(), theirs.num_values(), "{seed}");
            let leaf = ours.column_descr();
            assert_eq!(ours.statistics().is_some(), leaf.max_rep_level() == 0, "{seed}");
            let Some((ours, theirs)) = ours.statistics().zip(theirs.statistics()) else { continue };
            assert_eq!(ours.null_count_opt(), theirs.null_count_opt(), "{seed}");
            if is_ordered(leaf) {
                assert_eq!(ours, theirs, "{seed}");
            }
        }
    }
}

#[test]
fn the_first_page_decides_how_a_chunk_is_stored() {
    let mut random = Random::new(1, 0);
    let mut storage = |number: fn(i64, &mut Random) -> i64| {
        let numbers = (0..300_000).map(|row| number(row, &mut random));
        let column = column_of(Int64Array::from_iter_values(numbers));
        let chunk = written(&column, 10_000).remove(0);
        assert_eq!(chunk.statistics(), written_by_the_crate(&column)[0].statistics());
        let is_on = |encoding| chunk.page_encoding_stats_mask().unwrap().is_set(encoding);
        let is_compressed = chunk.compression() != Compression::UNCOMPRESSED;
        (is_on(Encoding::RLE_DICTIONARY), is_on(Encoding::PLAIN), is_compressed)
    };
    assert_eq!(storage(|row, _| row % 5000), (true, false, true));
    assert_eq!(storage(|row, _| row), (false, true, true));
    assert_eq!(storage(|_, random| random.below(u64::MAX) as i64), (false, true, false));
    // The dictionary grows too large.
    assert_eq!(storage(|row, _| (row - 60_000).max(0)), (true, true, true));
}

#[test]
fn the_field_says_what_may_be_null_whatever_the_array_allows() {
    let item = Field::new_list_field(DataType::Int64, false);
    let field = Field::new_list("column", item, false);
    let stored = ArrowSchemaConverter::new().convert(&Schema::new(vec![field.clone()])).unwrap();
    let mut writers = [ChunkWriter::new(&stored.column(0))];
    let lists =
        ListArray::from_iter_primitive::<Int64Type, _, _>([Some(vec![Some(7); 2]), Some(vec![])]);
    add_column(&(Arc::new(lists) as _), &field, &mut writers).unwrap();
    assert_eq!(writers[0].page.definitions, [1, 1, 0]);
    assert_eq!(writers[0].page.repetitions, [0, 1, 0]);
}

#[test]
fn a_dictionary_tells_apart_strings_that_differ_only_in_their_length_or_last_byte() {
    let strings = (0..20).flat_map(|zeros| [vec![0; zeros], [vec![0; zeros], vec![1]].concat()]);
    let strings: Vec<_> = strings.collect();
    // The last strings of a page have few bytes after them.
    for last in &strings {
        let values = strings.iter().chain(&strings).chain([last]);
        let chunks = written(&column_of(BinaryViewArray::from_iter_values(values)), 7);
        assert!(chunks[0].dictionary_page_offset().is_some());
    }
}

#[test]
fn plain_values_follow_levels_of_any_size() {
    for rows in [100, 3900, 4100, 200_000] {
        let numbers: Int64Array = (0..rows).map(|row| (row % 3 > 0).then_some(row)).collect();
        assert!(written(&column_of(numbers), 1000)[0].dictionary_page_offset().is_none());
    }
}

#[test]
fn booleans_fill_several_pages() {
    written(&column_of((0..400_000).map(|row| Some(row % 7 < 3)).collect::<BooleanArray>()), 9999);
}

#[test]
fn long_bounds_are_cut_between_letters() {
    let bounds = |column: RecordBatch| {
        let known = written(&column, 1)[0].statistics().unwrap().clone();
        assert!(!known.min_is_exact() && !known.max_is_exact());
        Some([known.min_bytes_opt()?.to_vec(), known.max_bytes_opt()?.to_vec()])
    };
    let of_text = |text: String| bounds(column_of(StringViewArray::from(vec![text])));
    let as_bytes = |bounds: [String; 2]| Some(bounds.map(String::into_bytes));
    assert_eq!(of_text("€".repeat(99)), as_bytes(["€".repeat(85), "€".repeat(84) + "₭"]));
    let highest = char::MAX.to_string();
    let start = "\u{D7FF}".to_owned() + &highest.repeat(63);
    assert_eq!(of_text(start.clone() + &highest), as_bytes([start, "\u{E000}".into()]));
    assert_eq!(of_text(highest.repeat(99)), None);

    let bytes = [&[7][..], &[0xFF; 300]].concat();
    let of_bytes = |bytes: &[u8]| bounds(column_of(BinaryViewArray::from(vec![bytes])));
    assert_eq!(of_bytes(&bytes), Some([bytes[..LONGEST_BOUND].to_vec(), vec![8]]));
    assert_eq!(of_bytes(&bytes[1..]), None);
}
