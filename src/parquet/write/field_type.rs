//! The type of the id or of a kept field, which comes from the inputs.

use arrow_schema::{DataType, Field};
use parquet::basic::Repetition;
use parquet::errors::ParquetError;
use parquet::schema::types::{ColumnDescPtr, TypePtr};

use super::column::{OutputColumn, refusal, schema_of};
use super::merge::{buildable, merged};
use super::text_type::TextType;
use crate::error::{Error, Remark};
use crate::input::Survey;
use crate::output::{Content, FileOptions};
use crate::parquet::declared::Foreign;
use crate::parquet::{ColumnType, Extension, ParquetTypes, map_leaves, respecified, stored_alike};
use crate::wording::{excerpt, printable};

pub(super) struct InputField<'a> {
    pub name: &'a str,
    pub content: Content,
    /// That of the kept field. The id has none.
    pub key: Option<&'a str>,
    pub options: &'a FileOptions,
    pub survey: &'a Survey,
}

impl InputField<'_> {
    pub fn settle(&self) -> Result<OutputColumn, Error> {
        let survey = self.survey;
        let seen =
            self.key.map_or(Some(&survey.ids), |key| survey.seen(key)).cloned().unwrap_or_default();
        let has_text = survey.has_text || !seen.cells.is_null();
        let parts = self.deciding_parts(has_text);
        let text = TextType {
            seen,
            stored: if parts.is_empty() { None } else { Some(self.merged_type(&parts)?) },
            stored_exceeds_floats: parts.iter().any(|(_, part)| part.exceeds_floats),
            has_input_type: parts.iter().any(|(_, part)| !part.is_settled),
            has_text,
            starts_with_text: survey.starts_with_text,
            is_id: self.key.is_none(),
            is_typed: self.options.is_typed,
        };
        let is_in_all = !has_text && parts.len() == survey.parts.len();
        let mut field = text.field().with_name(self.name);
        if !is_in_all {
            field.set_nullable(true);
        }

        let mut column = OutputColumn::built(self.content, field)?;
        column.key = self.key.map(str::to_owned);
        column.text = Some(text);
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
        let meanings = Foreign::all_in(&part.declared);
        let problem = match meanings.iter().find(|meaning| !meaning.can_be_written()) {
            Some(unknown) => format!("{}; leave it out with --keep", unknown.type_name()),
            None if meanings.is_empty() || meanings == Foreign::all_in(&column.declared) => {
                return Ok(());
            }
            None => format!(
                "{}, on which the inputs do not agree; leave it out with --keep, or score into a folder without --to",
                meanings[0].type_name()
            ),
        };
        let message = format!("the column `{}` has {problem}", excerpt(self.name));
        Err(Error::Input(Remark::new(file, None, message)))
    }

    /// The Parquet inputs that have the field. One with only nulls decides nothing, unless nothing
    /// else could.
    fn deciding_parts(&self, has_text: bool) -> Vec<(&str, &ColumnType)> {
        let all = self
            .survey
            .parts
            .iter()
            .filter_map(|(file, types)| Some((file.as_str(), self.column_in(types)?)));
        let mut parts: Vec<_> = all.collect();
        if parts.iter().any(|(_, part)| !part.is_all_null) {
            parts.retain(|(_, part)| !part.is_all_null);
        } else if has_text {
            parts.retain(|(_, part)| !part.decoded.data_type().is_null());
        }
        parts
    }

    fn column_in<'t>(&self, types: &'t ParquetTypes) -> Option<&'t ColumnType> {
        self.key.map_or(types.id.as_ref(), |key| types.kept.get(key))
    }

    fn merged_type(&self, parts: &[(&str, &ColumnType)]) -> Result<Field, Error> {
        let (first_file, first) = parts[0];
        let mut field = buildable(&first.decoded);
        // Anything can be spelt, so a column that starts as strings stays so.
        let is_text = *field.data_type() == DataType::Utf8View
            && Extension::of(&field).is_none()
            && !first.is_settled;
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
        let may_copy = self.key.is_some() || !column.holds_numbers();
        let copies = types
            .iter()
            .find(|theirs| may_copy && theirs.get_basic_info().repetition() == repetition);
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
        let declared = |part: &&ColumnType| {
            map_leaves(&part.declared, &mut |leaf| match leaf.data_type() {
                // Joined categories may be too many for a small index.
                DataType::Dictionary(index, values)
                    if self.survey.inputs > 1 && index.primitive_width() < Some(4) =>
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
            let agree = !self.survey.has_text
                && parts.iter().all(|part| part.declared.metadata() == first.metadata());
            let metadata =
                if agree { first.metadata() } else { column.declared.metadata() }.clone();
            column.declared = first
                .with_name(self.name)
                .with_nullable(column.field.is_nullable())
                .with_metadata(metadata);
        }
    }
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
