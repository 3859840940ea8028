//! The type of the id or of a kept field, which comes from the inputs.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_schema::{DataType, Field};
use parquet::basic::Repetition;
use parquet::errors::ParquetError;
use parquet::schema::types::{ColumnDescPtr, TypePtr};

use super::column::{OutputColumn, refusal, stored_leaves};
use super::evidence::{Evidence, StoredType};
use super::from_text::from_text;
use super::join::{NumberFacts, buildable, is_plain_string, joined, nullable};
use crate::batch::Value;
use crate::error::Error;
use crate::input::{StoredTypes, Survey, TextValues};
use crate::output::{Content, OutputSettings};
use crate::parquet::columns::ParquetTypes;
use crate::parquet::declared::ForeignType;
use crate::parquet::types::{
    ColumnType, Extension, is_json, map_leaves, respecified, stored_alike,
};
use crate::wording::{excerpt, printable};

/// The types that the Parquet inputs of a `survey` give their fields, for text to be tried against.
pub(crate) fn stored_types(survey: &Survey) -> Option<Arc<dyn StoredTypes>> {
    let keys = survey.fields.keys().map(|key| Some(key.as_str())).chain([None]);
    let with_type = |key: Option<&str>| {
        let Ok(Some(stored)) = stored_type(&deciding_parts(survey, key), "") else { return None };
        Some((key.map(String::from), stored.joined))
    };
    let types: HashMap<_, _> = keys.filter_map(with_type).collect();
    (!types.is_empty()).then(|| Arc::new(types) as _)
}

impl StoredTypes for HashMap<Option<String>, Field> {
    fn holds(&self, key: Option<&str>, values: &[Value]) -> bool {
        self.get(&key.map(String::from)).is_none_or(|field| from_text(values, field).is_some())
    }
}

/// The Parquet inputs that have the field with this key, or else the id. One with only nulls
/// decides nothing, unless all are such.
fn deciding_parts<'s>(survey: &'s Survey, key: Option<&str>) -> Vec<(&'s str, &'s ColumnType)> {
    let all =
        ParquetTypes::all_in(survey).filter_map(|(file, types)| Some((file, types.column(key)?)));
    let mut parts: Vec<_> = all.collect();
    let has_type = |part: &ColumnType| !part.decoded.data_type().is_null();
    if parts.iter().any(|(_, part)| !part.is_all_null && !part.stands_for_inputs) {
        parts.retain(|(_, part)| !part.is_all_null);
    } else if key.is_none() || parts.iter().any(|(_, part)| has_type(part)) {
        parts.retain(|(_, part)| has_type(part));
    }
    parts
}

/// Refuses `parts` that no type holds. Messages call their column `name`.
fn stored_type(parts: &[(&str, &ColumnType)], name: &str) -> Result<Option<StoredType>, Error> {
    let Some((_, first)) = parts.first() else { return Ok(None) };
    let mut distinct = Vec::<(Field, Arc<str>)>::new();
    for &(file, part) in parts {
        let field = buildable(&part.decoded);
        let field = if part.exceeds_floats { NumberFacts::ExceedFloats.mark(field) } else { field };
        if distinct.iter().all(|(known, _)| *known != field) {
            distinct.push((field, file.into()));
        }
    }
    let fields: Vec<_> = distinct.iter().map(|(field, _)| field).collect();
    let joined_type = match joined(&fields, false) {
        Some(field) if !is_json(&field) => field,
        // Anything can be spelt.
        _ if fields.iter().any(|field| is_plain_string(field)) => nullable(DataType::Utf8View),
        Some(field) => field,
        None => {
            let clash = |fields: &[&Field]| joined(fields, false).is_none();
            let later = (1..fields.len()).find(|&end| clash(&fields[..=end])).unwrap_or(0);
            let earlier = (0..later).find(|&at| clash(&[fields[at], fields[later]])).unwrap_or(0);
            let message = format!(
                "the column `{}` holds {} here, but {} in {}, and no type holds both; score those files apart, or write JSONL",
                excerpt(name),
                fields[later].data_type(),
                fields[earlier].data_type(),
                printable(&distinct[earlier].1),
            );
            return Err(Error::input_in(&distinct[later].1, message));
        }
    };
    Ok(Some(StoredType {
        parts: distinct,
        joined: joined_type,
        is_all_null: parts.iter().all(|(_, part)| part.is_all_null),
        earlier: first.stands_for_inputs.then_some(first.has_text),
    }))
}

pub(super) struct InputField<'a> {
    pub name: &'a str,
    pub content: Content,
    /// The key of the kept field. The id has none.
    pub key: Option<&'a str>,
    pub options: &'a OutputSettings,
    pub survey: &'a Survey,
}

impl InputField<'_> {
    /// The column for a field of which `text` has shown this.
    pub fn settle(&self, text: TextValues) -> Result<OutputColumn, Error> {
        let survey = self.survey;
        let has_text_inputs = survey.has_text || !text.is_empty();
        let parts = deciding_parts(survey, self.key);
        let evidence = Evidence {
            stored: stored_type(&parts, self.name)?,
            text,
            has_text_inputs,
            is_id: self.key.is_none(),
            is_typed: self.options.is_typed,
        };
        if !evidence.keeps_earlier_type() {
            let name = excerpt(self.name);
            return Err(Error::input(format!("the column `{name}` may get another type")));
        }
        let is_in_all = !has_text_inputs && parts.len() == survey.parts.len();
        let mut field = evidence.field().with_name(self.name);
        if !is_in_all {
            field.set_nullable(true);
        }

        let mut column = OutputColumn::built(self.content, field)?;
        column.key = self.key.map(str::to_owned);
        column.evidence = Some(evidence);
        let (files, parts): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        let is_unchanged = |part: &&ColumnType| {
            let before = buildable(&part.decoded);
            before.data_type() == column.field.data_type()
                && Extension::of(&before) == Extension::of(&column.field)
        };
        if !parts.is_empty() && parts.iter().all(is_unchanged) {
            self.keep_stored_type(&mut column, &parts, is_in_all).map_err(refusal)?;
            self.keep_declared_type(&mut column, &parts);
        }
        for (file, part) in files.into_iter().zip(parts) {
            self.check_meaning(&column, file, part)?;
        }
        Ok(column)
    }

    /// Refuses a column that would not have the meaning which the metadata of a `part` gives it.
    fn check_meaning(
        &self,
        column: &OutputColumn,
        file: &str,
        part: &ColumnType,
    ) -> Result<(), Error> {
        let meanings = ForeignType::all_in(&part.declared);
        let problem = match meanings.iter().find(|meaning| !meaning.can_be_written()) {
            Some(unknown) => format!("{}; leave it out with --keep", unknown.type_name()),
            None if meanings.is_empty() || meanings == ForeignType::all_in(&column.declared) => {
                return Ok(());
            }
            None => format!(
                "{}, on which the inputs do not agree; leave it out with --keep, or score into a folder without --to",
                meanings[0].type_name()
            ),
        };
        let message = format!("the column `{}` has {problem}", excerpt(self.name));
        Err(Error::input_in(file, message))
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
        let is_ours = |theirs: &&TypePtr| {
            respecified(theirs, self.name, repetition).is_ok_and(|theirs| theirs == ours)
        };
        if !types.iter().all(is_ours) {
            return Ok(());
        }
        // An id is built if numbers may have to fill its gaps.
        let may_copy = self.key.is_some() || !column.holds_numbers();
        let repeats_alike = |theirs: &&&TypePtr| theirs.get_basic_info().repetition() == repetition;
        let copies = if may_copy { types.iter().find(repeats_alike) } else { None };
        let copies_all = is_in_all
            && types.iter().all(|theirs| copies.is_some_and(|copies| stored_alike(copies, theirs)));
        if copies_all || storage(&ours) == storage(&column.stored) {
            column.stored = ours;
            column.copies = copies.map(|&theirs| theirs.clone());
        }
        Ok(())
    }

    /// Keeps what Arrow's schema adds to Parquet's types, such as categories, if the parts agree.
    fn keep_declared_type(&self, column: &mut OutputColumn, parts: &[&ColumnType]) {
        let is_joined = self.survey.inputs > 1;
        let declared = |part: &&ColumnType| {
            map_leaves(&part.declared, &mut |leaf| match leaf.data_type() {
                // Joined categories may be too many for a small index.
                DataType::Dictionary(index, values)
                    if is_joined && index.primitive_width() < Some(4) =>
                {
                    let wider = DataType::Dictionary(DataType::Int32.into(), values.clone());
                    leaf.clone().with_data_type(wider)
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
            let agree = !self.survey.has_text
                && parts.iter().all(|part| part.declared.metadata() == first.metadata());
            let metadata =
                if agree { first.metadata() } else { column.declared.metadata() }.clone();
            column.declared = first
                .with_name(self.name)
                .with_nullable(column.field.is_nullable())
                .with_metadata(metadata);
            if column.declared.dict_is_ordered() == Some(true) && !self.keeps_order(column) {
                column.declared = column.declared.clone().with_dict_is_ordered(false);
            }
        }
    }

    /// Whether every value of a `column` of categories is copied from parts with one order.
    fn keeps_order(&self, column: &OutputColumn) -> bool {
        let parts =
            ParquetTypes::all_in(self.survey).filter_map(|(_, types)| types.column(self.key));
        let mut orders = parts.filter(|part| !part.decoded.data_type().is_null()).map(|part| {
            let is_copied = part.stored.as_ref().is_some_and(|stored| column.is_copy_of(stored));
            if is_copied { part.ordered_categories.as_ref() } else { None }
        });
        let first = orders.next().flatten();
        first.is_some() && orders.all(|order| order == first) && !self.survey.has_text
    }
}

/// What the pages of each leaf of a built column depend on.
fn storage(stored: &TypePtr) -> Vec<impl PartialEq> {
    let of_leaf = |leaf: &ColumnDescPtr| {
        let is_fixed = leaf.physical_type() == parquet::basic::Type::FIXED_LEN_BYTE_ARRAY;
        let length = is_fixed.then(|| leaf.type_length());
        (leaf.physical_type(), length, leaf.max_def_level(), leaf.max_rep_level())
    };
    stored_leaves(stored).iter().map(of_leaf).collect()
}
