//! A column keeps its meaning, or is refused by name.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, Date32Array, DurationSecondArray, Int64Array, RecordBatch, TimestampMillisecondArray,
};
use arrow_schema::{DataType, Field, Schema, TimeUnit};
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ArrowWriter, encode_arrow_schema};
use parquet::data_type::{ByteArrayType, Int32Type};
use parquet::file::metadata::{KeyValue, ParquetMetaDataReader, ParquetMetaDataWriter};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use super::tiles::with_files;
use super::values::{footer, read, tiles};
use crate::support::Folder;

const TO_PARQUET: &str = "--keep-all -o out.parquet";

/// Writes one set with the `values` beside it, which Arrow's schema says are of this `field`.
fn write(folder: &Folder, name: &str, field: Field, values: ArrayRef, keys: &[&str]) {
    let rows = RecordBatch::try_from_iter([tiles(1), (field.name().as_str(), values)]).unwrap();
    let declared = Schema::new(vec![rows.schema().field(0).clone(), field]);
    let mut pairs =
        vec![KeyValue::new(ARROW_SCHEMA_META_KEY.into(), encode_arrow_schema(&declared))];
    pairs.extend(keys.iter().map(|&key| KeyValue::new(key.into(), String::new())));
    let properties = WriterProperties::builder()
        .set_key_value_metadata(Some(pairs))
        .set_dictionary_enabled(false);
    let options = ArrowWriterOptions::new()
        .with_properties(properties.build())
        .with_skip_arrow_metadata(true);
    let mut writer = ArrowWriter::try_new_with_options(Vec::new(), rows.schema(), options).unwrap();
    writer.write(&rows).unwrap();
    folder.write(name, writer.into_inner().unwrap());
}

fn five() -> ArrayRef {
    Arc::new(Int64Array::from(vec![5]))
}

fn number(name: &str) -> Field {
    Field::new(name, DataType::Int64, false)
}

fn keys_of_output(folder: &Folder) -> Vec<String> {
    let pairs = footer(folder, "out.parquet").key_value_metadata().cloned().unwrap();
    pairs.into_iter().map(|pair| pair.key).filter(|key| key != ARROW_SCHEMA_META_KEY).collect()
}

#[test]
fn parts_must_agree_on_an_extension_and_it_is_no_text() {
    let folder = Folder::new();
    for (name, unit) in [("d/1", "day"), ("d/2", "day"), ("month", "month")] {
        let meaning = [("ARROW:extension:name", "period"), ("ARROW:extension:metadata", unit)];
        write(&folder, name, number("when").with_metadata(meaning), five(), &[]);
    }
    folder.run(&format!("bounce score d {TO_PARQUET}")).exits(0);
    assert_eq!(
        read(&folder, "out.parquet").schema().field(5).extension_type_metadata(),
        Some("day")
    );
    folder.run(&format!("bounce score d month {TO_PARQUET}")).fails(3, "`when`").says("folder");
    folder.run("bounce score d month --keep-all -o parts/ && bounce score d month").exits(0);
    folder.run("bounce score month --keep-all").fails(3, "`when`").says("--keep");
}

#[test]
fn a_type_that_we_do_not_know_cannot_be_kept() {
    let folder = with_files();
    for flags in [TO_PARQUET, "--keep-all"] {
        folder.run(&format!("bounce score p/polars-int128.parquet {flags}")).fails(3, "`hash`");
    }
    folder.run("bounce score p/polars-int128.parquet --keep tiles -o out.parquet").exits(0);
}

#[test]
fn dates_of_two_calendars_cannot_be_joined() {
    const KEY: &str = "org.apache.spark.legacyDateTime";
    let folder = Folder::new();
    for (name, keys) in [("old", &[KEY][..]), ("new", &[])] {
        let field = Field::new("day", DataType::Date32, false);
        write(&folder, name, field, Arc::new(Date32Array::from(vec![-200_000])), keys);
    }
    for inputs in ["old new", "new old"] {
        folder.run(&format!("bounce score {inputs} {TO_PARQUET}")).fails(3, KEY);
        folder.run(&format!("bounce score {inputs} --keep tiles -o out.parquet")).exits(0);
    }
    folder.run("bounce score old --keep day -o out.parquet").exits(0);
    assert_eq!(keys_of_output(&folder), [KEY]);
}

#[test]
fn another_key_stays_only_while_it_is_true() {
    let folder = Folder::new();
    write(&folder, "noted", number("x"), five(), &["geo"]);
    write(&folder, "plain", number("x"), five(), &[]);
    write(&folder, "renamed", number("score"), five(), &["geo"]);
    folder.run(&format!("bounce score noted {TO_PARQUET}")).says_no("geo");
    assert_eq!(keys_of_output(&folder), ["geo"]);
    for arguments in ["noted --keep x", "plain noted --keep-all", "renamed --keep-all"] {
        folder.run(&format!("bounce score {arguments} -o out.parquet")).exits(0).says("`geo`");
        assert_eq!(keys_of_output(&folder), ["bounce.left_out"]);
    }
}

#[test]
fn a_zone_outlives_a_column_of_whole_seconds() {
    let folder = Folder::new();
    let zone = Some("Asia/Tokyo".into());
    let seconds = Field::new("when", DataType::Timestamp(TimeUnit::Second, zone), false);
    let stored = Arc::new(TimestampMillisecondArray::from(vec![0]).with_timezone("UTC"));
    write(&folder, "in", seconds, stored, &[]);
    let run = folder
        .run(&format!("bounce score in {TO_PARQUET} && bounce score out.parquet --keep when"));
    assert_eq!(run.column("when"), ["1970-01-01T09:00:00+09:00"]);
}

#[test]
fn a_duration_that_cannot_be_spelt_is_a_bad_record() {
    let folder = Folder::new();
    folder.write_parquet(
        "in",
        &[tiles(1), ("span", Arc::new(DurationSecondArray::from(vec![1 << 62])))],
    );
    folder.run("bounce score in --keep span").fails(3, "`span`");
}

#[test]
fn an_enum_is_text_and_a_part_with_no_columns_is_empty() {
    let folder = Folder::new();
    let start = |schema: &str| {
        let schema = Arc::new(parse_message_type(schema).unwrap());
        SerializedFileWriter::new(Vec::new(), schema, Arc::default()).unwrap()
    };
    folder.write("d/0", start("message m {}").into_inner().unwrap());
    let mut file = start("message m { required int32 tiles; required binary colour (ENUM); }");
    let mut group = file.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<Int32Type>().write_batch(&[2], None, None).unwrap();
    column.close().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<ByteArrayType>().write_batch(&["RED".into()], None, None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    folder.write("d/1", file.into_inner().unwrap());
    let run = folder
        .run(&format!("bounce score d {TO_PARQUET} && bounce score out.parquet --keep colour"));
    assert_eq!(run.exits(0).column("colour"), ["RED"]);
}

#[test]
fn a_dictionary_offset_of_zero_means_none() {
    let folder = Folder::new();
    write(&folder, "in", number("x"), five(), &[]);
    let mut bytes = std::fs::read(folder.path("in")).unwrap();
    let metadata =
        ParquetMetaDataReader::new().parse_and_finish(&bytes::Bytes::from(bytes.clone()));
    let mut builder = metadata.unwrap().into_builder();
    let mut groups = builder.take_row_groups();
    let chunk = &mut groups[0].columns_mut()[1];
    *chunk = chunk.clone().into_builder().set_dictionary_page_offset(Some(0)).build().unwrap();
    ParquetMetaDataWriter::new(&mut bytes, &builder.set_row_groups(groups).build())
        .finish()
        .unwrap();
    folder.write("in", bytes);
    let run =
        folder.run(&format!("bounce score in {TO_PARQUET} && bounce score out.parquet --keep x"));
    assert_eq!(run.exits(0).column("x"), ["5"]);
}
