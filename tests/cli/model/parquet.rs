//! Plain values to Parquet, and back.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{
    Array, ArrayRef, BooleanArray, Float64Array, Int64Array, ListArray, NullArray, RecordBatch,
    StringArray, StructArray,
};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_cast::display::array_value_to_string;
use arrow_schema::{DataType, Field};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use parquet::file::properties::WriterProperties;
use serde_json::Value;

use super::compare::Row;
use super::data::{Part, Style};

/// Also notes the row of each record.
pub fn file(part: &mut Part, style: &Style) -> Vec<u8> {
    for (row, record) in part.records.iter_mut().enumerate() {
        record.line = style.junk_lines + row + 1;
    }
    let column = |(place, name)| {
        let junk = std::iter::repeat_n(&Value::Null, style.junk_lines);
        let values = part.records.iter().map(|record| {
            let (_, value): &(String, Value) = &record.fields[place];
            value
        });
        (name, array(&junk.chain(values).collect::<Vec<_>>()), true)
    };
    let rows =
        RecordBatch::try_from_iter_with_nullable(part.columns.iter().enumerate().map(column));
    let rows = rows.unwrap();
    let properties = WriterProperties::builder().set_max_row_group_row_count(Some(23)).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), rows.schema(), Some(properties)).unwrap();
    writer.write(&rows).unwrap();
    writer.into_inner().unwrap()
}

/// The first value that is not null decides the type.
fn array(values: &[&Value]) -> ArrayRef {
    let all = || values.iter().copied();
    let nulls = Some(all().map(|value| !value.is_null()).collect::<NullBuffer>());
    let field = |name: &str, array: &ArrayRef| Field::new(name, array.data_type().clone(), true);
    match all().find(|value| !value.is_null()).unwrap_or(&Value::Null) {
        Value::Null => Arc::new(NullArray::new(values.len())),
        Value::Bool(_) => Arc::new(BooleanArray::from_iter(all().map(Value::as_bool))),
        Value::Number(first) if first.is_f64() => {
            Arc::new(Float64Array::from_iter(all().map(Value::as_f64)))
        }
        Value::Number(_) => Arc::new(Int64Array::from_iter(all().map(Value::as_i64))),
        Value::String(_) => Arc::new(StringArray::from_iter(all().map(Value::as_str))),
        Value::Array(_) => {
            let items = array(&all().filter_map(Value::as_array).flatten().collect::<Vec<_>>());
            let offsets =
                OffsetBuffer::from_lengths(all().map(|list| list.as_array().map_or(0, Vec::len)));
            Arc::new(ListArray::new(field("item", &items).into(), offsets, items, nulls))
        }
        Value::Object(first) => {
            let member =
                |key: &String| array(&all().map(|object| &object[key]).collect::<Vec<_>>());
            let members: Vec<_> = first.keys().map(member).collect();
            let fields = first.keys().zip(&members).map(|(key, member)| field(key, member));
            Arc::new(StructArray::new(fields.collect(), members, nulls))
        }
    }
}

pub fn rows(file: Vec<u8>) -> Vec<Row> {
    let mut rows = Vec::new();
    for batch in ParquetRecordBatchReader::try_new(bytes::Bytes::from(file), 1000).unwrap() {
        let batch = batch.unwrap();
        let columns = || batch.schema_ref().fields().iter().zip(batch.columns());
        let row = |row| {
            columns()
                .map(|(field, column)| (field.name().clone(), value(field, column, row)))
                .collect()
        };
        rows.extend((0..batch.num_rows()).map(row));
    }
    rows
}

fn value(field: &Field, column: &dyn Array, row: usize) -> Value {
    let text = || array_value_to_string(column, row).unwrap();
    match field.data_type() {
        kind if kind.is_null() || column.is_null(row) => Value::Null,
        DataType::List(item) => {
            let items = column.as_list::<i32>().value(row);
            (0..items.len()).map(|place| value(item, &items, place)).collect()
        }
        DataType::Struct(fields) => {
            let members = fields.iter().zip(column.as_struct().columns());
            let members = members.map(|(field, member)| (field.name(), value(field, member, row)));
            members.filter(|(_, value)| !value.is_null()).collect()
        }
        DataType::Utf8 | DataType::Utf8View if field.extension_type_name().is_none() => {
            text().into()
        }
        _ => serde_json::from_str(&text()).unwrap(),
    }
}
