//! The pages and the footer that we write.

use std::fs::File;
use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::{ArrayRef, Int32Array, ListArray, RecordBatch};
use arrow_schema::{DataType, TimeUnit};
use parquet::arrow::ArrowWriter;
use parquet::basic::ColumnOrder;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::statistics::Statistics;

use super::tiles::with_files;
use super::values::{read, tiles};
use crate::support::{Dice, Folder};

fn metadata(folder: &Folder) -> ParquetMetaData {
    let file = File::open(folder.path("out.parquet")).unwrap();
    ParquetMetaDataReader::new().parse_and_finish(&file).unwrap()
}

#[test]
fn the_bytes_are_the_same_on_any_threads_and_from_a_pipe() {
    // The dictionary of `team` grows from page to page, and that of `note` fills up.
    let record = |row: u32| {
        let team = row / 100;
        format!(
            "{{\"id\":{row},\"tiles\":[{},2],\"team\":\"t{team}\",\"note\":\"{row:060}\"}}\n",
            row % 9 + 1
        )
    };
    let folder = Folder::with("in", (0..50_000).map(record).collect::<String>());
    folder.run("bounce score in --keep-all -j 1 -o out.parquet").exits(0);
    folder.run("bounce score in --keep-all -j 5 --to parquet | cmp - out.parquet").exits(0);
    folder
        .run("dd if=in bs=777 | bounce score --keep-all -j 3 --to parquet | cmp - out.parquet")
        .exits(0);
    let as_text = |name| format!("<(bounce score {name} --keep team,note,tiles)");
    folder.run(&format!("cmp {} {}", as_text("in"), as_text("out.parquet"))).exits(0);
}

#[test]
fn a_column_of_any_type_comes_back_when_it_is_built() {
    use DataType::*;
    let numbers = Int32Array::from(vec![Some(-3), None, Some(7), Some(7), Some(0)]);
    let lists =
        [Some(vec![Some(1), None]), None, Some(vec![]), Some(vec![Some(2)]), Some(vec![None])];
    let kinds = [
        Boolean,
        Int8,
        UInt16,
        UInt64,
        Float16,
        Float32,
        Decimal128(5, 2),
        Decimal128(15, 2),
        Decimal128(25, 2),
        Decimal256(50, 2),
        Date32,
        Timestamp(TimeUnit::Microsecond, None),
        Utf8,
    ];
    let columns = kinds.iter().map(|kind| arrow_cast::cast(&numbers, kind).unwrap());
    let lists: ArrayRef = Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(lists));
    for values in columns.chain([lists]) {
        // A member of a struct is never copied as it is stored.
        let outer = RecordBatch::try_from_iter([("x", values.clone())]).unwrap();
        let folder = Folder::new();
        folder.write_parquet(
            "in",
            &[tiles(5), ("s", Arc::new(arrow_array::StructArray::from(outer)))],
        );
        folder.run("bounce score in --keep s.x -o out.parquet").exits(0);
        assert_eq!(&read(&folder, "out.parquet")["s.x"], &values);
    }
}

#[test]
fn the_footer_has_bounds_only_under_the_order_that_all_readers_know() {
    let folder = with_files();
    folder.write(
        "in",
        "{\"id\":-5,\"tiles\":[2],\"w\":0.5,\"s\":\"é\"}\n{\"id\":3,\"tiles\":[2],\"s\":\"a\"}",
    );
    for input in ["p/int96.parquet --skip-bad", "in"] {
        folder.run(&format!("bounce score {input} --keep-all -o out.parquet")).exits(0);
        let metadata = metadata(&folder);
        let mut orders = metadata.file_metadata().column_orders().unwrap().iter();
        assert!(orders.all(|order| matches!(order, ColumnOrder::TYPE_DEFINED_ORDER(_))));
    }
    let metadata = metadata(&folder);
    let statistics = |leaf| metadata.row_group(0).column(leaf).statistics().unwrap();
    let Statistics::Int64(ids) = statistics(0) else { panic!() };
    assert_eq!([ids.min_opt(), ids.max_opt()], [Some(&-5), Some(&3)]);
    assert_eq!((statistics(5).min_bytes_opt(), statistics(5).null_count_opt()), (None, Some(1)));
    assert_eq!(statistics(6).max_bytes_opt(), Some("é".as_bytes()));
}

#[test]
fn long_strings_get_truncated_bounds() {
    let folder = Folder::with("in", format!("tiles,note\n2 4,{}\n", "x".repeat(5000)));
    folder.run("bounce score in --keep note -o out.parquet").exits(0);
    let metadata = metadata(&folder);
    let bounds = metadata.row_group(0).column(4).statistics().unwrap();
    assert_eq!(bounds.min_bytes_opt(), Some("x".repeat(256).as_bytes()));
    assert_eq!(bounds.max_bytes_opt(), Some(("x".repeat(255) + "y").as_bytes()));
}

/// For each row group, whether its last leaf has bounds.
fn has_bounds(folder: &Folder) -> Vec<bool> {
    let metadata = metadata(folder);
    let chunks = metadata.row_groups().iter().map(|group| group.columns().last().unwrap());
    chunks.map(|chunk| chunk.statistics().and_then(Statistics::min_bytes_opt).is_some()).collect()
}

#[test]
fn a_bound_that_was_cut_to_no_value_of_its_type_is_left_out() {
    let json =
        format!("{{\"tiles\":[2],\"x\":\"{}\"}}\n{{\"tiles\":[2],\"x\":5}}", "я".repeat(200));
    let folder = Folder::with("in", json);
    folder.run("bounce score in --keep x -o out.parquet").exits(0);
    assert_eq!(has_bounds(&folder), [false]);

    for (length, is_bounded) in [(16, true), (512, false)] {
        let signs = [b'a', b'b'].map(|byte| vec![byte; length]);
        let signs = arrow_array::FixedSizeBinaryArray::try_from_iter(signs.iter()).unwrap();
        folder.write_parquet("in", &[tiles(2), ("x", Arc::new(signs))]);
        folder.run("bounce score in --skip-lines 1 --keep x -o out.parquet").exits(0);
        assert_eq!(has_bounds(&folder), [is_bounded]);
    }
}

#[test]
fn all_row_groups_have_bounds_or_none_has() {
    use parquet::file::properties::{EnabledStatistics, WriterProperties};
    let folder = Folder::new();
    let columns = [tiles(2), ("n", Arc::new(Int32Array::from(vec![10, 20])) as ArrayRef)];
    folder.write_parquet("with", &columns);
    // Only a column that is stored like the other's is copied, and so keeps its lack of bounds.
    let nullable = columns.map(|(name, column)| (name, column, true));
    let rows = RecordBatch::try_from_iter_with_nullable(nullable).unwrap();
    let unbounded = WriterProperties::builder().set_statistics_enabled(EnabledStatistics::None);
    let file = File::create(folder.path("without")).unwrap();
    let mut writer = ArrowWriter::try_new(file, rows.schema(), Some(unbounded.build())).unwrap();
    writer.write(&rows).unwrap();
    writer.close().unwrap();
    for (inputs, wanted) in [("with with", [true, true]), ("with without", [false, false])] {
        folder.run(&format!("bounce score {inputs} --keep n -o out.parquet")).exits(0);
        assert_eq!(has_bounds(&folder), wanted);
    }
}

#[test]
fn a_column_for_each_tile_gives_the_sets_that_its_text_gives() {
    let mut dice = Dice::new(46);
    let lengths: Vec<_> = (0..5000).map(|_| 1 + dice.below(12)).collect();
    let mut text = vec![String::new(); lengths.len()];
    let mut columns = Vec::new();
    for position in 0..12 {
        let mut cells = Vec::new();
        for (row, &length) in text.iter_mut().zip(&lengths) {
            let tile = if position < length { Some(1 + dice.below(99) as i32) } else { None };
            row.extend(tile.map(|tile| format!(" {tile}")));
            cells.push(tile);
        }
        let kind = [DataType::Int32, DataType::Int64, DataType::Float64, DataType::Int16];
        let cells = arrow_cast::cast(&Int32Array::from(cells), &kind[position as usize % 4]);
        columns.push((format!("t{position}"), cells.unwrap()));
    }
    let folder = Folder::with("in.csv", format!("tiles\n{}", text.join("\n")));
    let columns: Vec<_> = columns.iter().map(|(name, cells)| (&**name, cells.clone())).collect();
    folder.write_parquet("in.parquet", &columns);
    let wanted = folder.run("bounce score in.csv").exits(0).out.clone();
    folder.run("bounce score in.parquet").exits(0).prints(&wanted);
}

#[test]
fn a_damaged_column_is_not_copied() {
    let folder = Folder::with("in", "tiles,note\n2 4,hello\n");
    folder.run("bounce score in --keep tiles,note -o out.parquet").exits(0);
    let (start, length) = metadata(&folder).row_group(0).column(5).byte_range();
    let mut bytes = std::fs::read(folder.path("out.parquet")).unwrap();
    bytes[start as usize..][..length as usize].fill(0xFF);
    folder.write("in", bytes);
    folder.run("bounce score in").exits(0);
    folder.run("bounce score in --keep note -o copy.parquet").fails(3, "damaged");
    assert_eq!(folder.names(), ["in", "out.parquet"]);
}

#[test]
fn dates_that_one_part_lacks_stay_dates() {
    let folder = Folder::new();
    let day = Arc::new(arrow_array::Date64Array::from(vec![86_400_000]));
    folder.write_parquet("a", &[tiles(1), ("day", day)]);
    folder.write_parquet("b", &[tiles(1)]);
    folder.run("bounce score a b --keep day -o out.parquet").exits(0);
    let days = &read(&folder, "out.parquet")["day"];
    assert_eq!(arrow_cast::display::array_value_to_string(days, 0).unwrap()[..10], *"1970-01-02");
    assert!(days.data_type().is_temporal() && days.is_null(1));
}

#[test]
#[cfg(target_os = "linux")]
fn strings_that_share_long_prefixes_take_no_more_memory_than_a_batch() {
    use parquet::basic::Encoding;
    use parquet::file::properties::WriterProperties;

    let long = arrow_array::StringViewArray::from(vec!["", &"x".repeat(100_000)]);
    let choices = Int32Array::from_iter_values((0..300_000).map(|row| i32::from(row >= 296_000)));
    let notes = arrow_select::take::take(&long, &choices, None).unwrap();
    let rows = RecordBatch::try_from_iter([tiles(300_000), ("note", notes)]).unwrap();
    let properties = WriterProperties::builder()
        .set_dictionary_enabled(false)
        .set_column_encoding("note".into(), Encoding::DELTA_BYTE_ARRAY);
    let mut writer =
        ArrowWriter::try_new(Vec::new(), rows.schema(), Some(properties.build())).unwrap();
    writer.write(&rows).unwrap();
    let folder = Folder::with("in", writer.into_inner().unwrap());
    folder
        .run("ulimit -d 250000; bounce score -q -j 2 in --keep note | wc -l")
        .exits(0)
        .prints("300001\n");
}
