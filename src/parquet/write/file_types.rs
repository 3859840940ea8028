//! Settles the type of each column before any work, from all that the inputs show.

use std::cmp::Reverse;
use std::collections::HashSet;

use arrow_schema::{DataType, Field};

use super::column::{OutputColumn, stored_leaves};
use super::field_type::InputField;
use crate::batch::{CELL_SIZE, Schema};
use crate::error::Error;
use crate::input::Survey;
use crate::input::shape::{DECIMAL_DIGITS, Kind, MOST_LEAVES};
use crate::output::{Content, OutputSettings, Table};
use crate::parquet::columns::ParquetTypes;
use crate::parquet::types::item_of;

pub(crate) struct FileTypes {
    pub(super) columns: Vec<OutputColumn>,
    /// Some input states Arrow's types. Then every file with these columns must, or a reader would
    /// give two files of one folder different types.
    pub(super) has_arrow_schema: bool,
}

impl FileTypes {
    /// Settles the types, and completes the `schema` with what follows from them.
    pub fn settle(
        table: &Table,
        schema: &mut Schema,
        options: &OutputSettings,
        survey: &Survey,
    ) -> Result<Self, Error> {
        let maps = maps(survey);
        let column = |(name, &content): (&String, &Content)| {
            let input_field = |key| InputField { name, content, key, options, survey };
            let own_type = match content {
                Content::Id => return input_field(None).settle(survey.ids.clone()),
                Content::Kept(column) => {
                    let key = schema.key(column);
                    let mut text =
                        survey.fields.get(key).map(|field| field.seen.clone()).unwrap_or_default();
                    if schema.holds_tiles(column) && survey.has_text && !text.has_names {
                        text.json.add(Kind::Tiles);
                    }
                    text.json.is_map |= maps.contains(key);
                    text.json.limit_leaves(MOST_LEAVES);
                    return input_field(Some(key)).settle(text);
                }
                Content::Score | Content::Expected if options.has_decimal_scores => {
                    DataType::Decimal128(DECIMAL_DIGITS, 0)
                }
                Content::Number
                | Content::Score
                | Content::Expected
                | Content::Start
                | Content::Line => DataType::Int64,
                Content::Match => DataType::Boolean,
                Content::Direction | Content::File => DataType::Utf8View,
                Content::Tile(_) => DataType::Int32,
                Content::Tiles => DataType::new_list(DataType::Int32, true),
            };
            OutputColumn::built(content, Field::new(name, own_type, true))
        };
        let columns = table.names.iter().zip(&table.contents).map(column);
        let mut columns: Vec<_> = columns.collect::<Result<_, _>>()?;
        schema.row_size = 0;
        schema.takes_columns = true;
        for column in &mut columns {
            column.leaves = stored_leaves(&column.stored);
            schema.row_size += CELL_SIZE * column.leaves.len();
            if let Content::Kept(place) = column.content {
                let is_list = item_of(column.field.data_type()).is_some();
                schema.columns[place].takes_parsed_tiles =
                    survey.has_text && schema.holds_tiles(place) && is_list;
                schema.columns[place].object_size = CELL_SIZE * (column.leaves.len() - 1);
            }
        }
        let has_arrow_schema = ParquetTypes::all_in(survey).any(|(_, part)| part.has_arrow_schema);
        Ok(Self { columns, has_arrow_schema })
    }
}

/// The keys of the fields whose objects are taken for maps, so that few enough leaves remain.
fn maps(survey: &Survey) -> HashSet<&str> {
    let sizes =
        survey.fields.iter().map(|(key, field)| (Reverse(field.seen.json.leaves()), &**key));
    let mut sizes: Vec<_> = sizes.collect();
    sizes.sort_unstable();
    let mut leaves: usize = sizes.iter().map(|(Reverse(size), _)| size).sum();
    let is_too_much = |&(Reverse(size), _): &(Reverse<usize>, _)| {
        leaves -= size;
        leaves + size > MOST_LEAVES
    };
    sizes.into_iter().take_while(is_too_much).map(|(_, key)| key).collect()
}
