//! Every value comes out as it went in. `tests/parquet/make.py` writes the files from other tools.
#![cfg(feature = "parquet")]

use std::fs::File;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{
    ArrayRef, BinaryArray, Date32Array, Float32Array, Float64Array, Int64Array, ListArray,
    NullArray, RecordBatch, StringArray,
};
use arrow_schema::DataType;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::file::metadata::{FileMetaData, ParquetMetaDataReader};
use serde_json::json;

use super::tiles::with_files;
use crate::support::Folder;

pub fn tiles(rows: usize) -> (&'static str, ArrayRef) {
    (
        "tiles",
        Arc::new(ListArray::from_iter_primitive::<Int64Type, _, _>(vec![
            Some([Some(2), Some(4)]);
            rows
        ])),
    )
}

pub fn read(folder: &Folder, name: &str) -> RecordBatch {
    let reader = ParquetRecordBatchReaderBuilder::try_new(File::open(folder.path(name)).unwrap());
    reader.unwrap().build().unwrap().next().unwrap().unwrap()
}

pub fn footer(folder: &Folder, name: &str) -> FileMetaData {
    let metadata =
        ParquetMetaDataReader::new().parse_and_finish(&File::open(folder.path(name)).unwrap());
    metadata.unwrap().file_metadata().clone()
}

fn pandas_notes(folder: &Folder, name: &str) -> serde_json::Value {
    let footer = footer(folder, name);
    let pair = footer.key_value_metadata().unwrap().iter().find(|pair| pair.key == "pandas");
    serde_json::from_str(pair.unwrap().value.as_ref().unwrap()).unwrap()
}

/// Scores into `out.parquet`, and shows a column of that as text.
pub fn through_parquet(folder: &Folder, arguments: &str, column: &str) -> Vec<String> {
    folder.run(&format!("bounce score {arguments} --keep-all -o out.parquet")).exits(0);
    folder.run("bounce score out.parquet --keep-all").exits(0).column(column)
}

#[test]
fn stored_types_and_values_outlive_a_bad_row() {
    let folder = with_files();
    for (file, column, wanted) in [
        ("duckdb-types", "id", "123e4567-e89b-12d3-a456-426614174000"),
        ("duckdb-types", "span", "14 months 3 days 0.500 seconds"),
        ("duckdb-types", "until", "infinity"),
        ("duckdb-types", "tags", r#"["a,b","c"]"#),
        ("int96", "until", "9999-12-31T00:00:00Z"),
    ] {
        let input = format!("p/{file}.parquet");
        assert_eq!(through_parquet(&folder, &format!("{input} --skip-bad"), column), [wanted]);
        let stored = |name: &str| {
            footer(&folder, name)
                .schema()
                .get_fields()
                .iter()
                .find(|field| field.name() == column)
                .cloned()
        };
        assert_eq!(stored("out.parquet"), stored(&input));
    }
}

#[test]
fn a_pandas_index_and_the_order_of_categories_are_kept() {
    let folder = with_files();
    folder.run("bounce score p/pandas-index.parquet --skip-bad").scores("101=6 103=8");
    assert_eq!(through_parquet(&folder, "p/pandas-index.parquet --skip-bad", "size"), ["L", "S"]);
    assert_eq!(pandas_notes(&folder, "out.parquet")["index_columns"], json!(["id"]));
    // The dictionary page has each category after its length, and is too small to shrink.
    let bytes = std::fs::read(folder.path("out.parquet")).unwrap();
    assert!(memchr::memmem::find(&bytes, b"\x01\0\0\0S\x01\0\0\0M\x01\0\0\0L").is_some());

    assert_eq!(
        through_parquet(&folder, "p/pandas.parquet --skip-lines 1", "__index_level_0__"),
        ["1", "2"]
    );
    folder.run("bounce score p/pandas.parquet --keep-all -o out.parquet").exits(0);
    assert_eq!(pandas_notes(&folder, "out.parquet")["index_columns"][0]["kind"], "range");
}

#[test]
fn brotli_an_empty_page_and_an_unknown_type_are_read_and_encryption_is_named() {
    let folder = with_files();
    assert_eq!(
        folder.run("bounce score p/empty-page-brotli.parquet").exits(0).column("score").len(),
        60
    );
    folder.run("bounce score p/polars-int128.parquet").scores("1=6").says_no("warning");
    folder.write("in", b"PARE\x90abcdefgh\x10\0\0\0PARE");
    folder.run("bounce score in").fails(3, "encrypted");
}

#[test]
fn parts_agree_on_one_type_or_are_refused() {
    let folder = Folder::new();
    folder.write_parquet(
        "d/0.parquet",
        &[
            tiles(1),
            ("note", Arc::new(NullArray::new(1))),
            ("weight", Arc::new(Int64Array::from(vec![1]))),
        ],
    );
    let note = Arc::new(StringArray::from(vec!["x"]));
    let weight = Arc::new(Float64Array::from(vec![2.75]));
    folder.write_parquet(
        "d/1.parquet",
        &[tiles(1), ("note", note.clone()), ("weight", weight), ("late", note)],
    );
    for (column, wanted) in [("note", ["", "x"]), ("weight", ["1.0", "2.75"]), ("late", ["", "x"])]
    {
        assert_eq!(through_parquet(&folder, "d", column), wanted);
    }
    folder.write_parquet(
        "d/2.parquet",
        &[tiles(1), ("weight", Arc::new(Date32Array::from(vec![9])))],
    );
    folder
        .run("bounce score d --keep-all -o x.parquet")
        .fails(3, "d/2.parquet: the column `weight`")
        .says("d/0.parquet");
}

#[test]
fn text_is_read_into_the_types_of_parquet_unless_a_value_would_change() {
    let folder = with_files();
    folder.write("more", r#"{"id": "123e4567-e89b-12d3-a456-426614174001", "tiles": [8], "tags": ["d"], "until": "2024-01-02 03:04:05"}"#);
    for (column, wanted) in [("tags", r#"["d"]"#), ("until", "2024-01-02T03:04:05"), ("span", "")] {
        assert_eq!(
            through_parquet(&folder, "p/duckdb-types.parquet more --skip-bad", column)[1],
            wanted
        );
    }
    folder.write_parquet("floats", &[tiles(1), ("id", Arc::new(Float64Array::from(vec![1.5])))]);
    // An id is a name, which a double would respell.
    for id in ["3", "0.10000000000000001", "1234567890123456789", "007", "x"] {
        folder.write("more", format!("id,tiles\n1,2 4\n{id},2 4\n"));
        assert_eq!(through_parquet(&folder, "floats more", "id"), ["1.5", "1", id]);
        assert_eq!(read(&folder, "out.parquet")["id"].data_type(), &DataType::Utf8);
    }
}

#[test]
fn a_missing_id_is_numbered_only_where_its_type_holds_a_number() {
    let folder = Folder::new();
    folder
        .write_parquet("in", &[tiles(2), ("id", Arc::new(Int64Array::from(vec![Some(7), None])))]);
    assert_eq!(through_parquet(&folder, "in", "id"), ["7", "2"]);
    let ids: ArrayRef = Arc::new(BinaryArray::from(vec![Some(&b"a"[..]), None]));
    folder.write_parquet("in", &[tiles(2), ("id", ids.clone())]);
    folder.run("bounce score in -o out.parquet").exits(0).says_no("warning");
    assert_eq!(&read(&folder, "out.parquet")["id"], &ids);
    folder.run("bounce score in").scores("61=6 2=6").says("hexadecimal");
}

#[test]
fn typed_json_keeps_its_types_and_cells_stay_strings() {
    let rows = "{\"id\":7,\"tiles\":[42,13],\"w\":1,\"meta\":{\"ok\":true},\"mixed\":1}\n{\"id\":8,\"tiles\":\"2 4\",\"w\":0.5,\"mixed\":\"1\"}\n";
    let folder = Folder::with("in", rows);
    assert_eq!(through_parquet(&folder, "in --typed", "meta"), [r#"{"ok":true}"#, ""]);
    let out = read(&folder, "out.parquet");
    assert_eq!(out["id"].as_primitive::<Int64Type>().values(), &[7, 8]);
    assert_eq!(out["w"].as_primitive::<Float64Type>().values(), &[1.0, 0.5]);
    assert!(
        matches!(out["tiles"].data_type(), DataType::List(item) if item.data_type().is_integer())
    );
    assert_eq!(through_parquet(&folder, "in --typed", "mixed"), ["1", r#""1""#]);
    folder.write("in", rows.repeat(50) + r#"{"id":9,"tiles":[2],"meta":{"new":1}}"#);
    assert_eq!(through_parquet(&folder, "in", "meta")[100], r#"{"ok":null,"new":1}"#);
    folder.write("in", "id,tiles\n007,42 13\n");
    assert_eq!(
        [
            through_parquet(&folder, "in --typed", "id"),
            through_parquet(&folder, "in --typed", "tiles")
        ],
        [["007"], ["[42,13]"]]
    );
}

#[test]
fn an_infinity_is_spelt_and_a_reject_keeps_its_fault() {
    let folder = Folder::new();
    folder
        .write_parquet("in", &[tiles(1), ("w", Arc::new(Float64Array::from(vec![f64::INFINITY])))]);
    folder
        .run("bounce score in --keep w")
        .says_no("warning")
        .prints("id,score,start,direction,w\n1,6,0,right,inf\n");
    assert!(
        folder
            .run("bounce score in --keep w --to jsonl")
            .says("`w` holds an infinity")
            .out
            .contains(r#""w":"inf""#)
    );

    let [t0, t1] = [[2.0, 42.0, 16_777_217.0], [4.0, f32::INFINITY, 2.0]]
        .map(|tiles| Arc::new(Float32Array::from(tiles.to_vec())));
    folder.write_parquet("in", &[("t0", t0), ("t1", t1)]);
    folder.run("bounce score in --skip-bad").fails(3, "may have been rounded");
    folder.run("bounce score in --as-is --rejects bad").exits(0);
    let text = folder.json("bad")["text"].as_str().unwrap().to_owned();
    crate::support::score(&text, "").fails(3, "`inf`");
    crate::support::score(text.replace("inf", "13"), "").scores("1=97");
}
