//! Reads back what a run wrote, and holds it against the reference.

use std::collections::BTreeSet;
use std::io::Read;

use serde_json::{Value, json};

use super::command::{Command, Output};
use super::data::text;
use super::reference::{Field, Outcome, Table};
use crate::support::{Folder, Run};

pub type Row = Vec<(String, Value)>;

pub fn compare(run: &Run, wanted: &Outcome, command: &Command, folder: &Folder) {
    let can_start_again = command.output != Output::Standard && !command.reads_pipe;
    if !can_start_again
        && run.err.contains("the columns are fixed")
        && has_late_field(wanted, command)
    {
        run.exits(3);
        return;
    }
    run.exits(wanted.code);
    let summary = folder.json("summary.json");
    assert_eq!(summary["exit_code"], wanted.code);
    assert_eq!(
        folder.path("out/_SUCCESS").exists(),
        command.output == Output::Folder && wanted.code == 0
    );
    if wanted.code == 3 {
        return;
    }
    assert_eq!(summary["total"], wanted.counts);
    let mut headers = BTreeSet::new();
    for table in &wanted.tables {
        let bytes = match command.output {
            Output::Standard => run.out.clone().into_bytes(),
            _ => unpacked(folder, &table.path),
        };
        let rows = rows(bytes, table.format);
        compare_rows(&rows, table, command);
        headers.extend(
            rows.first().map(|row| row.iter().map(|(name, _)| name.clone()).collect::<Vec<_>>()),
        );
        if command.has_rejects {
            compare_rejects(table, folder);
        }
    }
    let is_one_table = command.format.is_some_and(|format| format != "jsonl");
    assert!(!is_one_table || headers.len() <= 1, "the parts have the columns {headers:?}");
}

/// Whether the first result does not show all the columns, or their types.
fn has_late_field(wanted: &Outcome, command: &Command) -> bool {
    let Table { rows, format, .. } = &wanted.tables[0];
    let is_late = |name| !rows[0].contains_key(name);
    *format == "parquet"
        || *format != "jsonl"
            && command.keeps_all
            && rows.iter().flat_map(|row| row.keys()).any(is_late)
}

fn unpacked(folder: &Folder, path: &str) -> Vec<u8> {
    let bytes = std::fs::read(folder.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"));
    let mut text = Vec::new();
    match path.rsplit('.').next() {
        Some("gz") => {
            _ = flate2::read::MultiGzDecoder::new(&*bytes).read_to_end(&mut text).unwrap()
        }
        Some("zst") => text = zstd::decode_all(&*bytes).unwrap(),
        _ => text = bytes,
    }
    text
}

fn rows(bytes: Vec<u8>, format: &str) -> Vec<Row> {
    match format {
        #[cfg(feature = "parquet")]
        "parquet" => super::parquet::rows(bytes),
        "jsonl" => {
            let row = |line| {
                serde_json::from_str::<serde_json::Map<_, _>>(line).unwrap().into_iter().collect()
            };
            str::from_utf8(&bytes).unwrap().lines().map(row).collect()
        }
        _ => {
            let delimiter = if format == "tsv" { b'\t' } else { b',' };
            let mut reader = csv::ReaderBuilder::new().delimiter(delimiter).from_reader(&*bytes);
            let names = reader.headers().unwrap().clone();
            let row = |cells: csv::StringRecord| {
                names.iter().zip(&cells).map(|(name, cell)| (name.into(), cell.into())).collect()
            };
            reader.records().map(Result::unwrap).map(row).collect()
        }
    }
}

fn compare_rows(rows: &[Row], table: &Table, command: &Command) {
    assert_eq!(rows.len(), table.rows.len(), "the rows of {}", table.path);
    let missing = Field::Typed(Value::Null);
    for (row, wanted) in rows.iter().zip(&table.rows) {
        let names: BTreeSet<_> = row.iter().map(|(name, _)| name).collect();
        // In a table, a row also has the columns of the other rows.
        let may_have_others = table.format != "jsonl" && command.keeps_all;
        let has_names = wanted.keys().all(|name| names.contains(name)) && names.len() == row.len();
        assert!(
            has_names && (may_have_others || row.len() == wanted.len()),
            "{}: {row:?} is not {wanted:?}",
            table.path
        );
        for (name, value) in row {
            let field = wanted.get(name).unwrap_or(&missing);
            let is_right = match table.format {
                "jsonl" => *value == as_json(field),
                "parquet" => is_stored_as(value, field, name, table, command),
                _ => *value == as_cell(field, command),
            };
            assert!(is_right, "{}: `{name}` is {value}, and not {field:?}, in {row:?}", table.path);
        }
    }
}

fn as_json(field: &Field) -> Value {
    match field {
        Field::Typed(value) => value.clone(),
        Field::Cell(cell) => text(cell).into(),
        Field::Tiles(field, _) => as_json(field),
    }
}

fn as_cell(field: &Field, command: &Command) -> String {
    let cell = text(&as_json(field));
    let is_inert = command.output == Output::Folder && !cell.contains(['=', ',']);
    let could_run = cell.starts_with(['=', '-']) && cell.parse::<f64>().is_err() && !is_inert;
    if could_run && !command.is_verbatim { format!("'{cell}") } else { cell }
}

/// A Parquet column may have another type than one of its values, if others have a say in it.
fn is_stored_as(
    stored: &Value,
    field: &Field,
    name: &str,
    table: &Table,
    command: &Command,
) -> bool {
    let is_same =
        |value: &Value| stored == value || value.is_number() && stored.as_f64() == value.as_f64();
    let is_cell = |other: &Field| matches!(other, Field::Cell(_));
    let has_mixed_sources = command.output == Output::Folder && command.format.is_some()
        || table.has_parquet_input
        || table
            .rows
            .iter()
            .filter_map(|row| row.get(name))
            .any(|other| is_cell(other) != is_cell(field));
    match field {
        Field::Tiles(written, tiles) => {
            *stored == json!(tiles) || **written == Field::Typed(stored.clone())
        }
        Field::Typed(value) | Field::Cell(value) if is_same(value) => true,
        Field::Typed(value) => {
            (has_mixed_sources || name == "id") && !value.is_null() && *stored == text(value)
        }
        Field::Cell(cell) => {
            (has_mixed_sources || command.is_typed)
                && is_same(&serde_json::from_str(&text(cell)).unwrap_or_default())
        }
    }
}

fn compare_rejects(table: &Table, folder: &Folder) {
    let lines = std::fs::read_to_string(folder.path(&table.rejects_path)).unwrap_or_default();
    assert_eq!(lines.lines().count(), table.rejects.len(), "the rejects in {}", table.rejects_path);
    for (line, wanted) in lines.lines().zip(&table.rejects) {
        let reject: Value = serde_json::from_str(line).unwrap();
        let place = json!([reject["file"], reject["line"], reject["record"]]);
        let has_code = wanted.codes.iter().any(|&code| reject["code"] == code);
        assert!(place == wanted.place && has_code, "{line} is not {wanted:?}");
    }
}
