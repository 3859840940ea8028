//! The keys and values of the output's footer. Those of the inputs stay, but any that describes
//! the columns must describe ours.

use std::collections::HashMap;

use arrow_schema::{DataType, Schema};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, encode_arrow_schema};
use parquet::file::metadata::KeyValue;
use serde_json::{Value, json};

use super::column::OutputColumn;
use super::merge::buildable;
use crate::input::Survey;
use crate::output::{Content, FileOptions};
use crate::parquet::PANDAS_KEY;

const SPARK_KEY: &str = "org.apache.spark.sql.parquet.row.metadata";
/// A reader that trusted one of these would not see the scores.
const OTHER_SCHEMAS: [&str; 4] =
    ["parquet.avro.schema", "avro.schema", "iceberg.schema", "parquet.proto.descriptor"];

pub(super) fn key_values(
    columns: &[OutputColumn],
    options: &FileOptions,
    survey: &Survey,
) -> Vec<KeyValue> {
    let mut pairs = Vec::new();
    let all = || survey.parts.iter().map(|(_, types)| types);
    if let Some(first) = all().next() {
        // The columns that have the type which they had in the first part, by their names there.
        let unchanged = columns.iter().filter_map(|column| {
            let before = column.source(first)?;
            let is_same = buildable(&before.decoded).data_type() == column.field.data_type();
            Some((before.declared.name().as_str(), (column, is_same)))
        });
        let origins = &unchanged.collect();
        for pair @ (key, value) in &first.metadata {
            let rewritten = |rewrite: &dyn Fn(Value) -> Option<Value>| {
                Some(rewrite(serde_json::from_str(value.as_ref()?).ok()?)?.to_string())
            };
            let is_disputed = || {
                all()
                    .flat_map(|types| &types.metadata)
                    .any(|other| other.0 == *key && other != pair)
            };
            match key.as_str() {
                PANDAS_KEY => pairs.extend(
                    rewritten(&|json| for_pandas(json, origins, options, survey.inputs == 1))
                        .map(|json| KeyValue::new(key.clone(), json)),
                ),
                SPARK_KEY => pairs.extend(
                    rewritten(&|json| for_spark(&json, origins, columns))
                        .map(|json| KeyValue::new(key.clone(), json)),
                ),
                _ if OTHER_SCHEMAS.contains(&key.as_str()) || is_disputed() => {}
                _ => pairs.push(KeyValue::new(key.clone(), value.clone())),
            }
        }
    }
    // Without it, each reader judges the columns just as it judged those of the inputs.
    if all().any(|types| types.has_arrow_schema) {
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
    pairs
}

/// For each name in the first part, the column that it went to, and whether it has kept its type.
type Origins<'a> = HashMap<&'a str, (&'a OutputColumn, bool)>;

/// pandas notes each column's dtype, and which columns make the index.
fn for_pandas(
    mut json: Value,
    origins: &Origins,
    options: &FileOptions,
    is_single: bool,
) -> Option<Value> {
    let mut index = Vec::new();
    let mut notes = Vec::new();
    let note = |name: &Value, stored_name: &str, dtype| json!({"name": name, "field_name": stored_name, "pandas_type": dtype, "numpy_type": dtype, "metadata": null});
    // Without all its columns, the output is not the same frame.
    for level in json["index_columns"].as_array()?.iter().filter(|_| options.keeps_all) {
        let name = level.as_str().or(level["name"].as_str()).unwrap_or("__index_level_0__");
        match origins.get(name) {
            Some((column, _)) => {
                index.push(json!(column.field.name()));
                if level.is_object() {
                    notes.push(note(&level["name"], column.field.name(), "int64"));
                }
            }
            // A range holds only for the same rows.
            None if level.is_object() && is_single && !options.loses_rows => {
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
        notes.push(if is_same { known } else { note(&known["name"], name, "object") });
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

/// Spark reads only the columns that its schema lists. Without one, it judges by Parquet's types.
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
    Some(
        json!({"type": "struct", "fields": columns.iter().map(describe).collect::<Option<Vec<_>>>()?}),
    )
}
