//! Settles the type of each column before any work, from all that the inputs show.

use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Schema};
use parquet::arrow::ArrowSchemaConverter;
use parquet::basic::{ConvertedType, Repetition};
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::schema::types::{ColumnDescPtr, SchemaDescriptor, Type, TypePtr};

use super::from_text::json_type;
use super::merge::{buildable, list_of, merged};
use super::metadata::key_values;
use crate::batch::{Value, normalise};
use crate::error::{Error, Remark};
use crate::output::{FileOptions, InputTypes, Kind};
use crate::parquet::{
    ColumnType, CopiedTypes, Extension, ParquetTypes, map_leaves, map_stored_leaves, respecified,
    twelve_bytes,
};
use crate::wording::{excerpt, printable};

pub(super) const DECIMAL_DIGITS: u8 = 38;

pub(super) struct OutputSchema {
    pub columns: Vec<OutputColumn>,
    pub stored: SchemaDescriptor,
    pub key_values: Vec<KeyValue>,
}

pub(super) struct OutputColumn {
    pub kind: Kind,
    /// The type in which it is built.
    pub field: FieldRef,
    /// As Arrow's readers are told of it.
    pub declared: Field,
    pub stored: TypePtr,
    /// An input's column of exactly this type is copied.
    pub copies: Option<TypePtr>,
    /// Its type was judged from JSON, so a string is no number here, and a number is no string.
    pub has_json_type: bool,
}

impl OutputSchema {
    pub fn settle(
        list: Vec<(String, Kind)>,
        options: &FileOptions,
        inputs: &InputTypes,
    ) -> Result<Self, Error> {
        let column = |(name, kind): (String, Kind)| {
            let own_type = match kind {
                Kind::Id | Kind::Kept(_) => {
                    return InputField { name: &name, kind, options, inputs }.settle();
                }
                Kind::Score if options.has_decimal_scores => {
                    DataType::Decimal128(DECIMAL_DIGITS, 0)
                }
                Kind::Score | Kind::Integer => DataType::Int64,
                Kind::Boolean => DataType::Boolean,
                Kind::Text => DataType::Utf8View,
                Kind::Tile => DataType::Int32,
                Kind::Tiles => DataType::new_list(DataType::Int32, true),
            };
            OutputColumn::built(kind, Field::new(name, own_type, true))
        };
        let columns = list.into_iter().map(column).collect::<Result<Vec<_>, _>>()?;
        let stored = schema_of(columns.iter().map(|column| column.stored.clone()).collect())?;
        Ok(Self { key_values: key_values(&columns, inputs), columns, stored })
    }

    pub fn copied_types(&self) -> CopiedTypes {
        let kept = self.columns.iter().filter(|column| column.kind != Kind::Id);
        let copied = kept.filter_map(|column| column.copies.clone());
        CopiedTypes(copied.map(|stored| (normalise(stored.name()), stored)).collect())
    }
}

impl OutputColumn {
    /// A column that is stored as Arrow's writer would store `field`.
    fn built(kind: Kind, field: Field) -> Result<Self, Error> {
        let mut is_interval = Vec::new();
        let declared = map_leaves(&field, &mut |leaf| {
            is_interval.push(Extension::of(leaf) == Some(Extension::Interval));
            match leaf.data_type() {
                DataType::Utf8View => leaf.clone().with_data_type(DataType::Utf8),
                DataType::BinaryView => leaf.clone().with_data_type(DataType::Binary),
                _ => leaf.clone(),
            }
        });
        let schema = ArrowSchemaConverter::new()
            .convert(&Schema::new(vec![declared.clone()]))
            .map_err(refusal)?;
        let mut is_interval = is_interval.into_iter();
        let stored =
            map_stored_leaves(&schema.root_schema().get_fields()[0], &mut |leaf| match is_interval
                .next()
            {
                Some(true) => twelve_bytes(leaf, ConvertedType::INTERVAL),
                _ => Ok(leaf.clone()),
            });
        Ok(Self {
            kind,
            field: Arc::new(field),
            declared,
            stored: stored.map_err(refusal)?,
            copies: None,
            has_json_type: false,
        })
    }

    /// Whether a record's number can stand in for a missing value.
    pub fn holds_numbers(&self) -> bool {
        let kind = self.field.data_type();
        Extension::of(&self.field).is_none() && (kind.is_numeric() || *kind == DataType::Utf8View)
    }
}

/// An input's column of this kind, if it has one.
pub(super) fn column_in(types: &ParquetTypes, kind: Kind) -> Option<&ColumnType> {
    match kind {
        Kind::Id => types.id.as_ref(),
        Kind::Kept(index) => types.kept.get(index)?.as_ref(),
        _ => None,
    }
}

/// The id or a kept field, whose type comes from the inputs.
struct InputField<'a> {
    name: &'a str,
    kind: Kind,
    options: &'a FileOptions,
    inputs: &'a InputTypes,
}

impl InputField<'_> {
    fn settle(&self) -> Result<OutputColumn, Error> {
        let all = self
            .inputs
            .parquet
            .iter()
            .filter_map(|(file, types)| Some((file.as_str(), column_in(types, self.kind)?)));
        let mut parts: Vec<_> = all.collect();
        // A part with only nulls decides nothing, unless nothing else could.
        if self.inputs.has_text || parts.iter().any(|(_, part)| !part.is_all_null) {
            let has_values = parts.iter().any(|(_, part)| !part.is_all_null);
            parts.retain(|(_, part)| {
                !part.is_all_null || !has_values && !part.decoded.data_type().is_null()
            });
        }
        let text_is_first =
            self.inputs.first_text.as_ref().is_some_and(|(_, has_field)| match self.kind {
                Kind::Kept(index) => has_field[index],
                _ => true,
            });
        if parts.is_empty() || text_is_first && !self.options.is_typed {
            return self.type_of_text();
        }
        let is_in_all = !self.inputs.has_text && parts.len() == self.inputs.parquet.len();
        let mut field = self.merged_type(&parts)?.with_name(self.name);
        if !is_in_all {
            field.set_nullable(true);
        }
        if self.inputs.has_text {
            field = without_null_type(&field);
        }
        let mut column = OutputColumn::built(self.kind, field)?;
        let parts: Vec<_> = parts.into_iter().map(|(_, part)| part).collect();
        let is_unchanged = parts
            .iter()
            .all(|part| buildable(&part.decoded).data_type() == column.field.data_type());
        if is_unchanged {
            self.keep_stored_type(&mut column, &parts, is_in_all).map_err(refusal)?;
            self.keep_declared_type(&mut column, &parts);
        }
        Ok(column)
    }

    fn merged_type(&self, parts: &[(&str, &ColumnType)]) -> Result<Field, Error> {
        let (first_file, first) = parts[0];
        let mut field = buildable(&first.decoded);
        // Anything can be spelt, so a column that starts as strings stays so.
        let is_text = *field.data_type() == DataType::Utf8View && Extension::of(&field).is_none();
        // Whole floats fit among large integers, but those would not fit among the floats.
        let stays_whole = parts.iter().any(|(_, part)| part.exceeds_floats);
        for (file, part) in &parts[1..] {
            let other = buildable(&part.decoded);
            field = match merged(&field, &other) {
                Some(both)
                    if stays_whole
                        && both.data_type().is_floating()
                        && field.data_type().is_integer() =>
                {
                    field.with_data_type(DataType::Int64).with_nullable(both.is_nullable())
                }
                Some(both) => both,
                None if is_text => field.with_nullable(true),
                None => {
                    let disagrees = |(_, earlier): &&(&str, &ColumnType)| {
                        merged(&buildable(&earlier.decoded), &other).is_none()
                    };
                    let (earlier_file, earlier) =
                        parts.iter().find(disagrees).copied().unwrap_or((first_file, first));
                    let message = format!(
                        "the column `{}` holds {} here, but {} in {}, and no type holds both; score those files apart, or write JSONL",
                        excerpt(self.name),
                        part.declared.data_type(),
                        earlier.declared.data_type(),
                        printable(earlier_file),
                    );
                    return Err(Error::Input(Remark::new(file, None, message)));
                }
            };
        }
        Ok(field)
    }

    /// Stores the column as the parts do, if they agree and all the other rows can be written so.
    fn keep_stored_type(
        &self,
        column: &mut OutputColumn,
        parts: &[&ColumnType],
        is_in_all: bool,
    ) -> Result<(), ParquetError> {
        let Some(types) = parts.iter().map(|part| part.stored.as_ref()).collect::<Option<Vec<_>>>()
        else {
            return Ok(());
        };
        let repetition = match types[0].get_basic_info().repetition() {
            Repetition::REQUIRED if column.field.is_nullable() => Repetition::OPTIONAL,
            repetition => repetition,
        };
        let ours = respecified(types[0], self.name, repetition)?;
        if types
            .iter()
            .any(|theirs| respecified(theirs, self.name, repetition).ok().as_ref() != Some(&ours))
        {
            return Ok(());
        }
        // An id is built if numbers may have to fill its gaps.
        let may_copy = self.kind != Kind::Id || !column.holds_numbers();
        let copies = types
            .iter()
            .find(|theirs| may_copy && theirs.get_basic_info().repetition() == repetition);
        let copies_all = is_in_all && types.iter().all(|theirs| copies == Some(theirs));
        if copies_all || storage(&ours) == storage(&column.stored) {
            column.stored = ours;
            column.copies = copies.map(|&theirs| theirs.clone());
        }
        Ok(())
    }

    /// Keeps what Arrow's schema adds to Parquet's types, such as categories, if the parts agree.
    fn keep_declared_type(&self, column: &mut OutputColumn, parts: &[&ColumnType]) {
        let declared = |part: &&ColumnType| {
            map_leaves(&part.declared, &mut |leaf| match leaf.data_type() {
                // Joined categories may be too many for a small index.
                DataType::Dictionary(index, values)
                    if !self.inputs.is_single && index.primitive_width() < Some(4) =>
                {
                    leaf.clone().with_data_type(DataType::Dictionary(
                        DataType::Int32.into(),
                        values.clone(),
                    ))
                }
                _ => leaf.clone(),
            })
        };
        let first = declared(&parts[0]);
        let is_stored_alike =
            column.copies.is_some() || buildable(&parts[0].decoded) == *parts[0].decoded;
        if is_stored_alike
            && parts.iter().all(|part| declared(part).data_type() == first.data_type())
        {
            let agree = !self.inputs.has_text
                && parts.iter().all(|part| part.declared.metadata() == first.metadata());
            let metadata =
                if agree { first.metadata() } else { column.declared.metadata() }.clone();
            column.declared = first
                .with_name(self.name)
                .with_nullable(column.field.is_nullable())
                .with_metadata(metadata);
        }
    }

    /// Strings, unless the run is typed. The records' numbers are integers if Parquet is first.
    fn type_of_text(&self) -> Result<OutputColumn, Error> {
        let field = |kind| Field::new(self.name, kind, true);
        let Some((sample, _)) = self.inputs.first_text.as_ref().filter(|_| self.options.is_typed)
        else {
            let is_numbered = self.kind == Kind::Id
                && !self.inputs.parquet.is_empty()
                && self.inputs.first_text.is_none()
                && !self.inputs.has_label_ids;
            return OutputColumn::built(
                self.kind,
                field(if is_numbered { DataType::Int64 } else { DataType::Utf8View }),
            );
        };
        let value = |record| match self.kind {
            Kind::Kept(index) => sample.kept_value(record, index),
            _ => sample.value(record.id),
        };
        let values: Vec<_> = sample.records.iter().map(value).collect();
        let judged = match self.kind {
            _ if normalise(self.name) == self.inputs.tiles_name => {
                field(list_of(field(DataType::Int64)))
            }
            Kind::Id if values.iter().all(|id| matches!(id, Value::Missing)) => {
                field(DataType::Int64)
            }
            _ => {
                let judged = json_type(self.name, &values);
                let has_json_type = !judged.data_type().is_null()
                    && values.iter().any(|value| matches!(value, Value::Json(_)));
                return Ok(OutputColumn {
                    has_json_type,
                    ..OutputColumn::built(self.kind, without_null_type(&judged))?
                });
            }
        };
        OutputColumn::built(self.kind, judged)
    }
}

/// Where nothing but nulls has been seen, text may still bring anything, and strings hold that.
fn without_null_type(field: &Field) -> Field {
    map_leaves(field, &mut |leaf| match leaf.data_type() {
        DataType::Null => leaf.clone().with_data_type(DataType::Utf8View),
        _ => leaf.clone(),
    })
}

/// What Arrow's writer depends on in each leaf of a column.
fn storage(stored: &TypePtr) -> Option<Vec<impl PartialEq>> {
    let of_leaf = |leaf: &ColumnDescPtr| {
        let length = leaf.type_length().max(0)
            * i32::from(leaf.physical_type() == parquet::basic::Type::FIXED_LEN_BYTE_ARRAY);
        (leaf.physical_type(), length, leaf.max_def_level(), leaf.max_rep_level())
    };
    Some(schema_of(vec![stored.clone()]).ok()?.columns().iter().map(of_leaf).collect())
}

fn schema_of(columns: Vec<TypePtr>) -> Result<SchemaDescriptor, Error> {
    let root = Type::group_type_builder("schema").with_fields(columns).build().map_err(refusal)?;
    Ok(SchemaDescriptor::new(Arc::new(root)))
}

fn refusal(error: ParquetError) -> Error {
    Error::Input(Remark::new(
        "",
        None,
        format!("the columns cannot be written as Parquet ({error})"),
    ))
}
