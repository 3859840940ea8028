//! The keys and values of the output's footer. One of the inputs' stays only if it is still true.

use std::collections::{BTreeSet, HashMap};

use arrow_schema::{DataType, Field, Schema};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, encode_arrow_schema};
use parquet::file::metadata::KeyValue;
use serde_json::{Value, json};

use super::column::OutputColumn;
use super::file_types::FileTypes;
use super::join::buildable;
use crate::error::Error;
use crate::input::Survey;
use crate::output::{Content, OutputSettings};
use crate::parquet::columns::ParquetTypes;
use crate::parquet::footer::PANDAS_KEY;
use crate::parquet::types::leaves;
use crate::wording::{excerpt, printable};

const SPARK_KEY: &str = "org.apache.spark.sql.parquet.row.metadata";
/// The key that lists the dropped keys, for a reader who has not seen the run's note.
const LEFT_OUT_KEY: &str = "bounce.left_out";
/// Spark's other keys say how the values were written, whichever columns are kept.
const SPARK_PREFIX: &str = "org.apache.spark.";
const OLD_CALENDAR_PREFIX: &str = "org.apache.spark.legacy";
/// These keys are rewritten, or hold a schema in which a reader would not see the scores.
const NEVER_COPIED: [&str; 7] = [
    PANDAS_KEY,
    SPARK_KEY,
    LEFT_OUT_KEY,
    "parquet.avro.schema",
    "avro.schema",
    "iceberg.schema",
    "parquet.proto.descriptor",
];

pub(super) struct Metadata {
    pub pairs: Vec<KeyValue>,
    /// The keys of the inputs that may no longer be true.
    pub dropped: BTreeSet<String>,
}

pub(super) fn metadata(
    FileTypes { columns, has_arrow_schema }: &FileTypes,
    options: &OutputSettings,
    survey: &Survey,
) -> Result<Metadata, Error> {
    let mut pairs = Vec::<KeyValue>::new();
    let mut dropped = BTreeSet::new();
    let all = || ParquetTypes::all_in(survey).map(|(_, types)| types);
    let is_whole = all().all(|part| is_whole(part, columns));
    for (file, part) in ParquetTypes::all_in(survey) {
        for pair @ (key, value) in &part.metadata {
            let is_rewritten = NEVER_COPIED.contains(&key.as_str());
            if is_rewritten || dropped.contains(key) || pairs.iter().any(|known| known.key == *key)
            {
                continue;
            }
            let is_shared = !survey.has_text && all().all(|other| other.metadata.contains(pair));
            if is_shared && (is_whole || key.starts_with(SPARK_PREFIX)) {
                pairs.push(KeyValue::new(key.clone(), value.clone()));
                continue;
            }
            if key.starts_with(OLD_CALENDAR_PREFIX) {
                refuse_times(columns, file, key)?;
            }
            dropped.insert(key.clone());
        }
    }
    if !dropped.is_empty() {
        pairs.push(KeyValue::new(LEFT_OUT_KEY.into(), json!(dropped).to_string()));
    }
    if let Some(first) = all().next() {
        // The columns that have the type which they had in the first part, by their names there.
        let unchanged = columns.iter().filter_map(|column| {
            let before = column.source(first)?;
            let is_same = buildable(&before.decoded).data_type() == column.field.data_type();
            Some((before.declared.name().as_str(), (column, is_same)))
        });
        let origins = &unchanged.collect();
        for (key, value) in &first.metadata {
            let json = || serde_json::from_str::<Value>(value.as_ref()?).ok();
            let rewritten = match key.as_str() {
                PANDAS_KEY => json().and_then(|json| for_pandas(json, origins, options, survey)),
                SPARK_KEY => json().and_then(|json| for_spark(&json, origins, columns)),
                _ => None,
            };
            pairs.extend(rewritten.map(|json| KeyValue::new(key.clone(), json.to_string())));
        }
    }
    // Without it, each reader checks the columns just as it checked those of the inputs.
    if *has_arrow_schema {
        let schema =
            Schema::new(columns.iter().map(|column| column.declared.clone()).collect::<Vec<_>>());
        // pyarrow takes the other keys from inside its schema.
        let inner: HashMap<_, _> =
            pairs.iter().filter_map(|pair| Some((pair.key.clone(), pair.value.clone()?))).collect();
        pairs.push(KeyValue::new(
            ARROW_SCHEMA_META_KEY.into(),
            encode_arrow_schema(&schema.with_metadata(inner)),
        ));
    }
    Ok(Metadata { pairs, dropped })
}

/// Whether every column of the `part` is in the output under its own name.
fn is_whole(part: &ParquetTypes, columns: &[OutputColumn]) -> bool {
    let has_own_name = |column: &OutputColumn| {
        column.source(part).is_none_or(|source| source.declared.name() == column.field.name())
    };
    part.keeps_every_column && columns.iter().all(has_own_name)
}

/// A file has one calendar, and Spark moves the early dates of a file that has this `key`.
fn refuse_times(columns: &[OutputColumn], file: &str, key: &str) -> Result<(), Error> {
    use DataType::{Date32, Date64, Timestamp};
    let is_date = |leaf: &Field| matches!(leaf.data_type(), Date32 | Date64 | Timestamp(..));
    let has_dates = |column: &&OutputColumn| leaves(&column.field).iter().any(is_date);
    let Some(column) = columns.iter().find(has_dates) else { return Ok(()) };
    let message = format!(
        "the column `{}` is in Spark's old calendar here, but not all inputs have the key `{}`; leave it out with --keep, or score into a folder",
        excerpt(column.field.name()),
        printable(key)
    );
    Err(Error::input_in(file, message))
}

/// For each name in the first part, the column that it went to, and whether it has kept its type.
type Origins<'a> = HashMap<&'a str, (&'a OutputColumn, bool)>;

/// pandas notes each column's dtype, and which columns make the index.
fn for_pandas(
    mut json: Value,
    origins: &Origins,
    options: &OutputSettings,
    survey: &Survey,
) -> Option<Value> {
    let frames: Vec<_> = ParquetTypes::all_in(survey)
        .map(|(_, types)| (types, types.pandas().unwrap_or_default()))
        .collect();
    let mut index = Vec::new();
    let mut notes = Vec::new();
    let note = |name: &Value, stored_name: &str, dtype| json!({"name": name, "field_name": stored_name, "pandas_type": dtype, "numpy_type": dtype, "metadata": null});
    let levels = json["index_columns"].as_array()?;
    // Without all its columns, the output is not the same frame.
    let levels = if options.keeps_all { &levels[..] } else { &[] };
    for level in levels {
        let name = level.as_str().or(level["name"].as_str()).unwrap_or("__index_level_0__");
        match origins.get(name) {
            Some((column, _)) => {
                index.push(json!(column.field.name()));
                if level.is_object() {
                    notes.push(note(&level["name"], column.field.name(), "int64"));
                }
            }
            // A range holds only for the same rows.
            None if level.is_object() && survey.inputs == 1 && !options.loses_rows => {
                index.push(level.clone())
            }
            None => {}
        }
    }
    for mut known in json["columns"].as_array()?.iter().filter(|known| known.is_object()).cloned() {
        let Some(&(column, is_same)) =
            known["field_name"].as_str().and_then(|name| origins.get(name))
        else {
            continue;
        };
        let name = column.field.name();
        if !index.contains(&json!(name)) {
            known["name"] = json!(name);
        }
        known["field_name"] = json!(name);
        if !is_same {
            known = note(&known["name"], name, "object");
        }
        if let Some(dtype) = nullable_dtype(column, &frames) {
            known["numpy_type"] = json!(dtype);
        }
        if let Some(is_ordered) = known.pointer_mut("/metadata/ordered") {
            *is_ordered = json!(column.declared.dict_is_ordered() == Some(true));
        }
        notes.push(known);
    }
    if survey.has_text || frames.iter().any(|(_, frame)| frame["attributes"] != json["attributes"])
    {
        json.as_object_mut()?.remove("attributes");
    }
    // Labels that were numbers or tuples now stand beside our own names.
    if !matches!(&json["column_indexes"].as_array()?[..], [labels] if labels["pandas_type"] == "unicode")
    {
        json["column_indexes"] = json!([]);
    }
    json["index_columns"] = index.into();
    json["columns"] = notes.into();
    Some(json)
}

/// pandas' name for the type of a `column` that some part gave a type with room for nulls. Under
/// another, nulls would turn its integers into floats.
fn nullable_dtype(column: &OutputColumn, frames: &[(&ParquetTypes, Value)]) -> Option<String> {
    let is_nullable = |(types, frame): &(&ParquetTypes, Value)| {
        let name = column.source(types)?.declared.name();
        let note = frame["columns"].as_array()?.iter().find(|note| note["field_name"] == **name)?;
        let dtype = note["numpy_type"].as_str()?;
        Some(dtype == "boolean" || dtype.starts_with(['I', 'U', 'F']))
    };
    let dtype = match column.field.data_type() {
        DataType::Boolean => "boolean".into(),
        kind if kind.is_integer() || matches!(kind, DataType::Float32 | DataType::Float64) => {
            kind.to_string()
        }
        _ => return None,
    };
    frames.iter().any(|frame| is_nullable(frame) == Some(true)).then_some(dtype)
}

/// Spark reads only the columns that its schema lists. Without one, it checks by Parquet's types.
fn for_spark(json: &Value, origins: &Origins, columns: &[OutputColumn]) -> Option<Value> {
    let known = json["fields"].as_array()?.iter().filter_map(|field| {
        let (column, _) = origins.get(field["name"].as_str()?).filter(|(_, is_same)| *is_same)?;
        Some((column.field.name(), field))
    });
    let known: HashMap<_, _> = known.collect();
    let describe = |column: &OutputColumn| {
        let name = column.field.name();
        let mut field = match (known.get(name), column.field.data_type()) {
            (Some(&field), _) => field.clone(),
            (None, DataType::Int64) => json!({"type": "long", "metadata": {}}),
            (None, DataType::Utf8View) => json!({"type": "string", "metadata": {}}),
            (None, DataType::Boolean) => json!({"type": "boolean", "metadata": {}}),
            _ => return None,
        };
        field["name"] = json!(name);
        field["nullable"] = json!(column.field.is_nullable() || column.content == Content::Id);
        Some(field)
    };
    let fields: Vec<_> = columns.iter().map(describe).collect::<Option<_>>()?;
    Some(json!({"type": "struct", "fields": fields}))
}
