//! The type of the id or of a kept field, from what Parquet stores it as and what text has shown.

use std::sync::Arc;

use arrow_schema::{DataType, Field};

use super::from_text::from_text;
use super::join::{NumberFacts, is_plain_string, joined, json_field, list_of, nullable, type_name};
use crate::batch::Value;
use crate::input::TextValues;
use crate::input::shape::{DECIMAL_DIGITS, Kind, ValueShape};
use crate::parquet::types::{is_json, leaves, map_leaves};

/// The types that the Parquet inputs give a field.
#[derive(Clone)]
pub(super) struct StoredType {
    /// Each different one, with the first file that has it.
    pub parts: Vec<(Field, Arc<str>)>,
    /// The one that holds them all.
    pub joined: Field,
    /// The parts hold only nulls, so they give way to any text that does not fit.
    pub is_all_null: bool,
    /// The first stands for inputs that are not looked at. With `true`, it surely holds text.
    pub earlier: Option<bool>,
}

#[derive(Clone)]
pub(super) struct Evidence {
    pub stored: Option<StoredType>,
    pub text: TextValues,
    pub has_text_inputs: bool,
    pub is_id: bool,
    pub is_typed: bool,
}

impl Evidence {
    pub fn field(&self) -> Field {
        let field = match &self.stored {
            Some(stored) if self.is_held_by(stored) => stored.joined.clone(),
            // The records' numbers are then the only ids.
            None if self.is_id && self.text.is_empty() => nullable(DataType::Int64),
            _ => self.widened().unwrap_or_else(|| nullable(DataType::Utf8View)),
        };
        if self.has_text_inputs || self.stored.is_none() {
            without_null_type(&field)
        } else {
            field
        }
    }

    /// Whether all the text takes the `stored` type without loss.
    fn is_held_by(&self, stored: &StoredType) -> bool {
        let TextValues { json, cells, has_names, unheld_file, .. } = &self.text;
        let kind = stored.joined.data_type();
        let has_strings = json.has(Kind::String) || cells.has(Kind::String);
        let would_lose = kind.is_numeric() && has_strings || kind.is_floating() && *has_names;
        self.text.is_empty()
            || is_plain_string(&stored.joined) && !stored.is_all_null
            || unheld_file.is_none() && !would_lose && !json.has(Kind::Tiles)
    }

    fn stored_parts(&self) -> impl Iterator<Item = &(Field, Arc<str>)> {
        self.stored.iter().filter(|stored| !stored.is_all_null).flat_map(|stored| &stored.parts)
    }

    /// The type that holds the stored values and the text, unless only strings do.
    fn widened(&self) -> Option<Field> {
        let TextValues { json, cells, has_null_words, has_names, .. } = &self.text;
        // Stored floats are not looked at, so text must not count on their being whole.
        let stored = self.stored_parts().map(|(field, _)| match field.data_type().is_floating() {
            true => NumberFacts::HaveFractions.mark(field.clone()),
            false => field.clone(),
        });
        let mut fields: Vec<_> = stored.chain(fields_of(json)).collect();
        let join = |fields: &[Field]| joined(&fields.iter().collect::<Vec<_>>(), true);
        let given = join(&fields)?;
        let is_given = !fields.is_empty();
        if cells.has(Kind::String) || !is_given && (!self.is_typed || cells.kinds.is_empty()) {
            return None;
        }
        // A cell such as `2.0` fits a column of integers, as pandas writes one that has gaps.
        let is_whole = |field: &Field| is_given && *field == nullable(DataType::Float64);
        for field in fields_of(cells) {
            fields.push(if is_whole(&field) { nullable(DataType::Int64) } else { field });
        }
        let field = join(&fields)?;
        let kind = field.data_type();
        let is_spelt_for_cells =
            (is_json(&field) || kind.is_nested()) && type_name(&field) != type_name(&given);
        let loses_names = *has_names && kind.is_floating() || self.is_id && is_json(&field);
        let loses_words = *has_null_words && is_json(&field);
        (!is_spelt_for_cells && !loses_names && !loses_words).then_some(field)
    }

    /// Whether the inputs that an earlier output stands for would keep their type beside these.
    /// Their values are not known, so this asks for more than that the new ones fit.
    pub fn keeps_earlier_type(&self) -> bool {
        let Some(stored @ StoredType { earlier: Some(has_text), .. }) = &self.stored else {
            return true;
        };
        let TextValues { json, cells, .. } = &self.text;
        let (earlier, _) = &stored.parts[0];
        let is_earlier = |field: &Field| type_name(field) == type_name(earlier);
        let text_keeps_it = if is_plain_string(earlier) {
            let may_get_type =
                self.is_typed && !has_text && !cells.kinds.is_empty() && !cells.has(Kind::String);
            // Strings that hold no text may only stand for nulls, which would give way to tiles.
            json.kinds.iter().all(|&kind| kind == Kind::String || kind == Kind::Tiles && *has_text)
                && !may_get_type
        } else if could_be_from_text(earlier) {
            let fields = [fields_of(json), fields_of(cells)].concat();
            joined(&[earlier].into_iter().chain(&fields).collect::<Vec<_>>(), true)
                .is_some_and(|field| is_earlier(&field))
        } else {
            true
        };
        text_keeps_it && stored.parts.iter().all(|(field, _)| is_earlier(field))
    }

    /// The first of `values` that would give the column another type than `settled`, if any would.
    /// `is_name` says which rows hold an id or a folder's name.
    pub fn first_unheld(
        &self,
        values: &[Value],
        is_name: impl Fn(usize) -> bool,
        settled: &Field,
    ) -> Option<usize> {
        // Cells alone never take a column away from strings, unless the run is typed.
        let skips_cells = is_plain_string(settled) && !self.is_typed;
        let is_skipped = |value: &Value| skips_cells && matches!(value, Value::Text(_));
        if values.iter().all(is_skipped) {
            return None;
        }
        let holds = |count: usize| {
            let mut wider = self.clone();
            for are_names in [false, true] {
                let matters = |&row: &usize| is_name(row) == are_names && !is_skipped(&values[row]);
                let values: Vec<_> = (0..count).filter(matters).map(|row| values[row]).collect();
                let holds = |stored: &StoredType| from_text(&values, &stored.joined).is_some();
                let is_held = self.stored.as_ref().is_none_or(holds);
                wider.text.join(TextValues::of(&values, are_names, is_held, &"".into()));
            }
            wider.text == self.text
                || wider.keeps_earlier_type() && type_name(&wider.field()) == type_name(settled)
        };
        if self.text.json.has(Kind::Tiles) || holds(values.len()) {
            return None;
        }
        let rows: Vec<_> = (0..values.len()).collect();
        Some(rows.partition_point(|&row| holds(row + 1)))
    }

    /// The file that has turned numbers, booleans or times into the text of this `settled` type.
    pub fn spoiling_file<'e>(&'e self, settled: &Field) -> Option<&'e Arc<str>> {
        let TextValues { json, cells, json_files, cell_files, unheld_file, .. } = &self.text;
        let with_files = |shape: &'e ValueShape, files: &'e [Arc<str>]| {
            shape.kinds.iter().zip(files).map(|(&kind, file)| (field_of(kind), file))
        };
        let stored = || self.stored_parts().map(|(field, file)| (field.clone(), file));
        let mut given = stored().chain(with_files(json, json_files)).map(|(field, _)| field);
        let first = given.find(|field| {
            field.data_type().is_primitive() || *field.data_type() == DataType::Boolean
        })?;
        if *settled.data_type() != DataType::Utf8View {
            return None;
        }
        let if_other = |(field, file): (Field, _)| {
            joined(&[&first, &field], false).is_none_or(|both| is_json(&both)).then_some(file)
        };
        let mut text = with_files(json, json_files).chain(with_files(cells, cell_files));
        let certain = stored().find_map(if_other).or(unheld_file.as_ref());
        certain.or(text.find_map(if_other)).or(cell_files.last()).or(json_files.last())
    }
}

/// The type of one kind of value, without what is inside it.
fn field_of(kind: Kind) -> Field {
    let decimal = nullable(DataType::Decimal128(DECIMAL_DIGITS, 0));
    match kind {
        Kind::Boolean => nullable(DataType::Boolean),
        Kind::Integer => nullable(DataType::Int64),
        Kind::LongInteger => NumberFacts::ExceedFloats.mark(nullable(DataType::Int64)),
        Kind::Decimal => decimal,
        Kind::LongDecimal => NumberFacts::ExceedFloats.mark(decimal),
        Kind::WholeFloat => nullable(DataType::Float64),
        Kind::Float => NumberFacts::HaveFractions.mark(nullable(DataType::Float64)),
        Kind::String => nullable(DataType::Utf8View),
        Kind::Other => json_field(),
        Kind::Tiles => nullable(list_of(nullable(DataType::Int32))),
        Kind::List => nullable(list_of(nullable(DataType::Null))),
        Kind::Object => nullable(DataType::Struct(Default::default())),
    }
}

/// A type for each kind of value at each place in a `shape`.
fn fields_of(shape: &ValueShape) -> Vec<Field> {
    let mut fields: Vec<_> = shape.kinds.iter().map(|&kind| field_of(kind)).collect();
    fields.extend(shape.is_map.then(json_field));
    for item in shape.items.iter().flat_map(|items| fields_of(items)) {
        fields.push(nullable(list_of(item)));
    }
    for (name, shape) in &shape.members {
        for member in [nullable(DataType::Null)].into_iter().chain(fields_of(shape)) {
            fields.push(nullable(DataType::Struct(vec![member.with_name(name)].into())));
        }
    }
    fields
}

fn could_be_from_text(field: &Field) -> bool {
    use DataType::*;
    let is_of_text = |kind: &_| {
        matches!(kind, Boolean | Int64 | Float64 | Utf8View | Decimal128(DECIMAL_DIGITS, 0))
    };
    !matches!(field.data_type(), Map(..))
        && leaves(field).iter().map(Field::data_type).all(is_of_text)
}

/// Where there are only nulls, strings are the type that every reader takes.
fn without_null_type(field: &Field) -> Field {
    map_leaves(field, &mut |leaf| match leaf.data_type() {
        DataType::Null => leaf.clone().with_data_type(DataType::Utf8View),
        _ => leaf.clone(),
    })
}
