//! The types that text gets.

use std::sync::Arc;

use arrow_array::{ArrayRef, Date32Array, Int16Array, StringArray};
use arrow_schema::DataType;
use serde_json::{Value, json};

use super::values::{read, tiles};
use crate::support::{Dice, Folder};

/// The type of the column `x`, when its last value comes after 100 records with the first.
fn type_of(first: &str, last: &str) -> String {
    let record = |value| format!("{{\"tiles\":[2],\"x\":{value}}}\n");
    let folder = Folder::with("in", record(first).repeat(100) + &record(last));
    folder.run("bounce score in --keep-all -o out.parquet").exits(0);
    let field = read(&folder, "out.parquet").schema().field_with_name("x").unwrap().clone();
    match field.data_type() {
        DataType::List(item) => format!("list of {}", item.data_type()),
        DataType::Struct(members) => format!("struct of {}", members.len()),
        kind => field.extension_type_name().map_or(kind.to_string(), String::from),
    }
}

#[test]
fn a_type_widens_to_hold_the_whole_input() {
    let many_keys: Value = (0..129).map(|key| (key.to_string(), 1)).collect();
    for (first, last, wanted) in [
        ("null", "true", "Boolean"),
        ("[]", "[1]", "list of Int64"),
        ("1", "2.5", "Float64"),
        ("9007199254740993", "2.5", "arrow.json"),
        ("2.0", "9007199254740993", "Int64"),
        (r#"{"a":{}}"#, r#"{"a":{"b":[1]}}"#, "struct of 1"),
        (r#"{"a":1}"#, r#"{"b":1}"#, "struct of 2"),
        ("5", r#""5""#, "arrow.json"),
        ("{}", "{}", "arrow.json"),
        (r#"{"a":1}"#, &many_keys.to_string(), "arrow.json"),
    ] {
        assert_eq!(type_of(first, last), wanted, "{first}");
    }
}

#[test]
fn typed_cells_become_numbers_unless_one_would_lose_by_it() {
    let folder = Folder::with(
        "d/day=3/a.csv",
        "tiles,n,zip,ok,a,b\n2 4,1,007,true,,\"\"\n2,2.5,1,false,x,x\n",
    );
    let types = |flags: &str| {
        folder.run(&format!("bounce score d --keep-all {flags} -o out.parquet")).exits(0);
        let out = read(&folder, "out.parquet");
        assert_eq!([out["a"].null_count(), out["b"].null_count()], [1, 0]);
        ["n", "zip", "ok", "day"].map(|name| out[name].data_type().to_string()).join(" ")
    };
    assert_eq!(types(""), "Utf8 Utf8 Utf8 Utf8");
    assert_eq!(types("--typed"), "Float64 Utf8 Boolean Int64");
}

/// The type of the column `x` from these files, which is the same in their opposite order, and the warnings.
fn joined_type(folder: &Folder, files: [&str; 2], flags: &str) -> (String, String) {
    let [(one, said), (other, _)] = [files, [files[1], files[0]]].map(|[first, second]| {
        let run = folder
            .run(&format!("bounce score -q {first} {second} --keep x {flags} -o out.parquet"));
        run.exits(0);
        (read(folder, "out.parquet")["x"].data_type().to_string(), run.err)
    });
    assert_eq!(one, other, "{files:?}");
    (one, said)
}

#[test]
fn cells_take_a_given_type_if_all_of_them_fit() {
    let folder = Folder::with("numbers.jsonl", r#"{"tiles":[2],"x":1}"#);
    let parquet = |name, x: ArrayRef| {
        folder.write_parquet(name, &[("tiles", Arc::new(StringArray::from(vec!["2 4"]))), ("x", x)])
    };
    parquet("small.parquet", Arc::new(Int16Array::from(vec![1])));
    parquet("days.parquet", Arc::new(Date32Array::from(vec![1])));
    parquet("text.parquet", Arc::new(StringArray::from(vec!["a"])));
    for (file, last, wanted) in [
        ("numbers.jsonl", "2.0", "Int64"),
        ("numbers.jsonl", "2.5", "Float64"),
        ("numbers.jsonl", "007", "Utf8"),
        ("small.parquet", "7", "Int16"),
        ("small.parquet", "70000", "Int64"),
        ("small.parquet", "32E0134", "Utf8"),
        ("days.parquet", "2024-01-02", "Date32"),
        ("days.parquet", "2024-13-02", "Utf8"),
    ] {
        folder.write("cells.csv", format!("tiles,x\n{}2 4,{last}\n", "2 4,NA\n".repeat(150)));
        let (kind, said) = joined_type(&folder, [file, "cells.csv"], "");
        assert_eq!(
            (&*kind, said.contains("cells.csv: the column `x`")),
            (wanted, wanted == "Utf8"),
            "{file} and {last}"
        );
    }
    let (kind, said) = joined_type(&folder, ["small.parquet", "text.parquet"], "");
    assert!(kind == "Utf8" && said.contains("text.parquet: the column `x`"), "{kind}: {said}");
}

#[test]
fn names_never_become_doubles() {
    let folder = Folder::with_files(&[
        ("x=1.1/a.json", "[2]"),
        ("x=1.10/a.json", "[2]"),
        ("x=NA/a.json", "[2]"),
        ("x=3/a.json", "[2]"),
    ]);
    assert_eq!(joined_type(&folder, ["x=1.1", "x=1.10"], "--typed").0, "Utf8");
    assert_eq!(joined_type(&folder, ["x=3", "x=NA"], "--typed").0, "Utf8");
    folder.write("in", "{\"id\":1.1,\"tiles\":[2]}\n{\"id\":1.10,\"tiles\":[2]}\n");
    folder
        .run("bounce score in -o out.parquet && bounce score out.parquet --tiles score --as-is")
        .scores("1.1=2 1.10=2");
}

#[test]
fn the_largest_objects_are_taken_for_maps_until_the_others_fit() {
    let object = |keys: u32| (0..keys).map(|key| (key.to_string(), 1)).collect::<Value>();
    let record =
        json!({"tiles": [2], "a": object(60), "b": object(60), "c": object(70), "d": object(9)});
    let folder = Folder::with("in", record.to_string());
    folder.run("bounce score in --keep-all -o out.parquet").exits(0).says_no("warning");
    let out = read(&folder, "out.parquet");
    assert_eq!(
        ["a", "b", "c", "d"].map(|name| out[name].data_type().is_nested()),
        [false, true, false, true]
    );
}

#[test]
fn each_night_gives_the_types_of_a_clean_run() {
    const VALUES: [&str; 8] = ["", "NA", "1", "2.0", "2.5", "9007199254740993", "true", "oops"];
    let mut dice = Dice::new(36);
    let folder = Folder::with("lake/first.json", "[2]");
    for night in 0..150 {
        let name = format!("lake/{}", dice.below(3));
        let value = dice.pick(&VALUES);
        let json = serde_json::from_str::<Value>(value).map_or("null".into(), |_| value.to_owned());
        folder.run(&format!("rm -f {name}.*"));
        match dice.below(4) {
            0 => folder.write(&format!("{name}.csv"), format!("tiles,x\n2 4,{value}\n")),
            1 => folder.write(&format!("{name}.jsonl"), format!(r#"{{"tiles":[2],"x":{json}}}"#)),
            2 => folder.write(&format!("{name}.jsonl"), r#"{"tiles":[2],"y":1}"#),
            _ => {}
        }
        let line = format!(
            "bounce score lake --keep-all --to parquet {}",
            if night < 75 { "--typed" } else { "" }
        );
        folder
            .run(&format!(
                "{line} -o scored/ --update --stale delete && rm -rf clean && {line} -o clean/"
            ))
            .exits(0);
        let [updated, clean] = ["scored", "clean"].map(|output| {
            let mut fields =
                read(&folder, &format!("{output}/first.parquet")).schema().fields().to_vec();
            fields.sort();
            fields
        });
        assert_eq!(updated, clean, "night {night}");
    }
}

#[test]
fn a_file_that_fits_has_no_other_input_scored_again() {
    let folder = Folder::with("lake/a.csv", "tiles,x\n2 4,007\n");
    let night = "bounce score lake --keep-all --typed --to parquet -o scored/ --update --summary s";
    folder.run(&format!("{night} && printf 'x,tiles\\n5,2 4\\n' > lake/0.csv && {night}")).exits(0);
    assert_eq!(folder.json("s")["up_to_date"], 1);
    // After a survey, the columns keep their order.
    folder.run(&format!("touch lake/0.csv; {night}")).exits(0);
    assert_eq!(folder.json("s")["up_to_date"], 1);
}

#[test]
fn a_night_without_records_settles_no_type() {
    let folder = Folder::new();
    let night = "bounce score in --keep tiles --to parquet -o out/ --update";
    folder
        .run(&format!("mkdir in; echo > in/a.csv; {night}; echo 2,4 > in/b.csv; {night}"))
        .exits(0);
    assert!(read(&folder, "out/b.parquet")["tiles"].data_type().is_nested());
}

#[test]
fn ids_of_mixed_types_are_plain_strings() {
    let folder = Folder::with("in", "{\"id\":1,\"tiles\":[2]}\n{\"id\":\"a\",\"tiles\":[2]}\n");
    folder
        .run("bounce score in -o out.parquet && bounce score out.parquet --tiles score --as-is")
        .scores("1=2 a=2");
}

/// A value whose type depends only on `kind`.
fn random_value(kind: u32, dice: &mut Dice) -> Value {
    let inner = kind / 8;
    match kind % 8 {
        _ if dice.below(8) == 0 => Value::Null,
        0 => json!(i64::from(dice.below(2000)) - 1000),
        1 => json!(f64::from(dice.below(2000)) / 8.0),
        2 => json!(dice.below(2) == 0),
        3 => json!(dice.pick(&["", "5", "null", "é\"\n", "[1]"])),
        4 | 5 => (0..dice.below(4)).map(|_| random_value(inner, dice)).collect(),
        _ => {
            let keys = dice.some_of(0..3, 75);
            keys.into_iter()
                .map(|key| (format!("k{key}"), random_value(inner / (key + 1), dice)))
                .collect()
        }
    }
}

/// A missing key may come back as null, 1 as 1.0, and values that share no type as JSON text.
fn is_found(sent: &Value, back: &Value) -> bool {
    match (sent, back) {
        (Value::Number(sent), Value::Number(back)) => sent.as_f64() == back.as_f64(),
        (Value::Array(sent), Value::Array(back)) => {
            sent.len() == back.len()
                && sent.iter().zip(back).all(|(sent, back)| is_found(sent, back))
        }
        (Value::Object(ours), Value::Object(theirs)) => {
            ours.keys().chain(theirs.keys()).all(|key| is_found(&sent[key], &back[key]))
        }
        _ => sent == back,
    }
}

#[test]
fn random_fields_come_back_from_parquet() {
    let mut dice = Dice::new(3);
    for _ in 0..60 {
        let mut kinds = [None; 4];
        let mut records = Vec::new();
        for id in 0..1 + dice.below(250) {
            if id == 0 || dice.below(40) == 0 {
                kinds[dice.below(4) as usize] =
                    if dice.chance(80) { Some(dice.below(4096)) } else { None };
            }
            let mut record = json!({"id": id, "tiles": [2, 4]});
            for (field, kind) in kinds.iter().enumerate() {
                if let Some(kind) = *kind {
                    record[format!("f{field}")] = random_value(kind, &mut dice);
                }
            }
            records.push(record);
        }
        let folder = Folder::with(
            "in",
            records.iter().map(|record| format!("{record}\n")).collect::<String>(),
        );
        folder.run("bounce score in --keep-all -o out.parquet").exits(0);
        let run = folder.run("bounce score out.parquet --keep-all --to jsonl");
        assert_eq!(run.exits(0).out.lines().count(), records.len());
        for (sent, line) in records.iter().zip(run.out.lines()) {
            let back: Value = serde_json::from_str(line).unwrap();
            let mut keys = ["id", "tiles", "f0", "f1", "f2", "f3"].iter();
            assert!(keys.all(|key| is_found(&sent[key], &back[key])), "{sent} came back as {line}");
        }
    }
}

#[test]
fn a_cell_takes_a_stored_type_only_if_nothing_is_lost() {
    use arrow_array::types::Float64Type;
    let folder = Folder::new();
    let times = arrow_array::TimestampMicrosecondArray::from(vec![0]);
    let lists =
        arrow_array::ListArray::from_iter_primitive::<Float64Type, _, _>([Some([Some(0.5)])]);
    folder.write_parquet("a", &[tiles(1), ("at", Arc::new(times)), ("weights", Arc::new(lists))]);
    for (name, cell, fits) in [
        ("at", "2024-01-02T03:04:05", true),
        ("at", "2024-01-02T03:04:05+02:00", false),
        ("weights", "[5.0]", true),
        ("weights", "5", false),
    ] {
        folder.write("b.csv", format!("tiles,{name}\n2 4,{cell}\n"));
        folder.run(&format!("bounce score a b.csv --keep {name} -o out.parquet")).exits(0);
        let values = &read(&folder, "out.parquet")[name];
        assert_eq!(arrow_cast::display::array_value_to_string(values, 1).unwrap(), cell);
        assert_eq!(*values.data_type() != DataType::Utf8, fits, "{cell}");
    }
}

#[test]
fn a_category_beside_text_has_one_type_in_all_the_files_of_a_folder() {
    let folder = Folder::with("lake/0.csv", "tiles,team\n2 4,blue\n");
    let teams: arrow_array::DictionaryArray<arrow_array::types::Int8Type> =
        ["red"].into_iter().collect();
    folder.write_parquet("lake/1.parquet", &[tiles(1), ("team", Arc::new(teams))]);
    folder.run("bounce score lake --keep team --to parquet -o scored/").exits(0);
    let kind = |name| read(&folder, name)["team"].data_type().clone();
    assert_eq!(kind("scored/0.parquet"), kind("scored/1.parquet"));
}
