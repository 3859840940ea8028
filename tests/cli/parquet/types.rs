//! The types that text gets.

use arrow_schema::DataType;
use serde_json::{Value, json};

use super::values::read;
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
    let many_keys: Value = (0..1001).map(|key| (key.to_string(), 1)).collect();
    for (first, last, wanted) in [
        ("null", "true", "Boolean"),
        ("[]", "[1]", "list of Int64"),
        ("1", "2.5", "Float64"),
        ("9007199254740993", "2.5", "arrow.json"),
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
            let keys: Vec<_> = (0..3).filter(|_| dice.below(4) > 0).collect();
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
                    Some(dice.below(4096)).filter(|_| dice.below(5) > 0);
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
