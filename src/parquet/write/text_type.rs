//! The type of a column that text has values for, alone or beside Parquet inputs.

use arrow_schema::{DataType, Field};

use super::merge::{leaf_count, list_of, merged, type_name};
use crate::batch::Value;
use crate::input::value_type::{DECIMAL_DIGITS, NumberTypes, SeenTypes, ValueType};
use crate::parquet::{Extension, map_leaves};

/// Structs inside structs may have this many members in all.
const MOST_LEAVES: usize = 10_000;

#[derive(Clone)]
pub(super) struct TextType {
    pub seen: SeenTypes,
    /// The type that the Parquet inputs give it, if any has it.
    pub stored: Option<Field>,
    pub stored_exceeds_floats: bool,
    /// That type comes from an input, and not only from an earlier output.
    pub has_input_type: bool,
    pub has_text: bool,
    pub starts_with_text: bool,
    pub is_id: bool,
    pub is_typed: bool,
}

impl TextType {
    pub fn field(&self) -> Field {
        let kind = self.value_type();
        let field = match &self.stored {
            Some(stored) => self.beside(stored, &kind),
            // The records' numbers are then the only ids.
            None if self.is_id && kind.is_null() => nullable(DataType::Int64),
            None => Some(arrow_field(&kind))
                .filter(|field| !is_json(field))
                .unwrap_or_else(|| self.mixed()),
        };
        if self.has_text || self.stored.is_none() { without_null_type(&field) } else { field }
    }

    /// The first of `values` that would give the column another type than `settled`, if any would.
    pub fn first_unheld(&self, values: &[Value], settled: &Field) -> Option<usize> {
        let settled_name = type_name(settled);
        let holds = |values: &[Value]| {
            let mut wider = self.clone();
            if is_plain_string(settled) && !self.is_typed {
                // Any cell is text then, so none need be looked at.
                wider.seen.cells = ValueType::Text;
            }
            values.iter().for_each(|&value| wider.seen.see(value));
            type_name(&wider.field()) == settled_name
        };
        if holds(values) {
            return None;
        }
        let rows: Vec<_> = (0..values.len()).collect();
        Some(rows.partition_point(|&row| holds(&values[..=row])))
    }

    /// Cells are text, unless the run is typed or other values of the column have a type.
    fn value_type(&self) -> ValueType {
        let SeenTypes { json, cells, has_null_words } = &self.seen;
        let are_cells_typed = match json {
            ValueType::Text => false,
            _ if self.has_input_type => true,
            _ => !has_null_words && (self.is_typed || !json.is_null() || self.stored.is_some()),
        };
        let mut kind = json.clone();
        if are_cells_typed {
            kind.join(cells.clone());
        } else if !cells.is_null() || *has_null_words {
            kind.join(ValueType::Text);
        }
        kind
    }

    /// The type that holds both the values of the Parquet inputs, and text of this `kind`.
    fn beside(&self, stored: &Field, kind: &ValueType) -> Field {
        let has_only_cells = self.seen.json.is_null();
        if kind.is_null() || is_json(stored) || has_only_cells && is_plain_string(stored) {
            return stored.clone();
        }
        let is_exact = |both: &Field| match kind {
            ValueType::Number(numbers) if both.data_type().is_floating() => {
                numbers.double && !self.stored_exceeds_floats && !stored.data_type().is_decimal()
            }
            _ => true,
        };
        let text = Some(arrow_field(kind)).filter(|text| !is_json(text));
        let must_be_spelt =
            has_type_unknown_to_json(stored) || has_only_cells && stored.data_type().is_nested();
        match text.and_then(|text| merged(stored, &text)).filter(is_exact) {
            Some(both) if type_name(&both) != type_name(stored) => both,
            Some(_) => stored.clone(),
            // A time or a UUID comes as a string, which is read into the stored type.
            None if must_be_spelt && !self.starts_with_text => stored.clone(),
            None if has_only_cells => nullable(DataType::Utf8View),
            None => self.mixed(),
        }
    }

    /// The type of values that share no other.
    fn mixed(&self) -> Field {
        if self.is_id { nullable(DataType::Utf8View) } else { arrow_field(&ValueType::Json) }
    }
}

fn nullable(kind: DataType) -> Field {
    Field::new("", kind, true)
}

fn arrow_field(kind: &ValueType) -> Field {
    nullable(match kind {
        ValueType::Null => DataType::Null,
        ValueType::Boolean => DataType::Boolean,
        ValueType::Number(NumberTypes { integer: true, .. }) => DataType::Int64,
        ValueType::Number(NumberTypes { decimal: true, .. }) => {
            DataType::Decimal128(DECIMAL_DIGITS, 0)
        }
        ValueType::Number(_) => DataType::Float64,
        ValueType::Text => DataType::Utf8View,
        ValueType::Tiles => list_of(nullable(DataType::Int32)),
        ValueType::List(item) => list_of(arrow_field(item)),
        ValueType::Struct(members) => {
            let members = members.types.iter().map(|(key, kind)| arrow_field(kind).with_name(key));
            let field = nullable(DataType::Struct(members.collect()));
            // Parquet cannot store a struct without members.
            let is_storable = (1..=MOST_LEAVES).contains(&leaf_count(&field));
            return if is_storable { field } else { arrow_field(&ValueType::Json) };
        }
        ValueType::Json => return Extension::Json.field(&nullable(DataType::Null)),
    })
}

fn is_json(field: &Field) -> bool {
    Extension::of(field) == Some(Extension::Json)
}

fn is_plain_string(field: &Field) -> bool {
    *field.data_type() == DataType::Utf8View && !is_json(field)
}

fn has_type_unknown_to_json(field: &Field) -> bool {
    let mut is_unknown = matches!(field.data_type(), DataType::Map(..));
    map_leaves(field, &mut |leaf| {
        let kind = leaf.data_type();
        let is_known = matches!(
            kind,
            DataType::Null
                | DataType::Boolean
                | DataType::Utf8View
                | DataType::Decimal128(DECIMAL_DIGITS, 0)
        );
        is_unknown |= !is_known && !kind.is_integer() && !kind.is_floating();
        leaf.clone()
    });
    is_unknown
}

/// Where there are only nulls, strings are the type that every reader takes.
fn without_null_type(field: &Field) -> Field {
    map_leaves(field, &mut |leaf| match leaf.data_type() {
        DataType::Null => leaf.clone().with_data_type(DataType::Utf8View),
        _ => leaf.clone(),
    })
}
