//! Compares the types of an input, or of an earlier output, with those of other files.

use std::sync::Arc;

use arrow_schema::Field;
use parquet::schema::types::TypePtr;

use super::column::stored_leaves;
use super::join::{buildable, type_name};
use crate::input::StoredColumns;
use crate::parquet::columns::ParquetTypes;
use crate::parquet::footer::PANDAS_KEY;
use crate::parquet::types::ColumnType;

impl StoredColumns for ParquetTypes {
    /// pandas notes each part's length, which does not count.
    fn adds_nothing_to(&self, earlier: &dyn StoredColumns) -> bool {
        let earlier = Self::of(earlier);
        let [ours, theirs] =
            [self, earlier].map(|types| types.metadata.iter().filter(|(key, _)| key != PANDAS_KEY));
        let notes = |types: &Self| {
            types.pandas().map(|mut json| {
                ["columns", "attributes"].map(|key| json.get_mut(key).map(serde_json::Value::take))
            })
        };
        (&self.id, &self.kept) == (&earlier.id, &earlier.kept)
            && self.keeps_every_column == earlier.keeps_every_column
            && ours.eq(theirs)
            && (self.metadata == earlier.metadata || notes(self) == notes(earlier))
    }

    fn description(&self, key: Option<&str>) -> String {
        let Some(ColumnType { decoded, declared, stored, .. }) = self.column(key) else {
            return String::new();
        };
        description(&buildable(decoded), declared, stored.as_ref())
    }

    fn as_earlier(&self, keys: &[(&str, &str)], stands_for_inputs: bool) -> Arc<dyn StoredColumns> {
        let settled = |column: &ColumnType| ColumnType {
            is_all_null: false,
            stands_for_inputs,
            ..column.clone()
        };
        let under_key =
            |&(name, key): &(&str, &str)| Some((key.into(), settled(self.kept.get(name)?)));
        let kept = keys.iter().filter_map(under_key).collect();
        Arc::new(Self { id: self.id.as_ref().map(settled), kept, ..self.clone() })
    }
}

pub(super) fn description(field: &Field, declared: &Field, stored: Option<&TypePtr>) -> String {
    let leaves = stored.into_iter().flat_map(stored_leaves);
    let categories = match declared.dict_is_ordered() {
        Some(true) => " in ordered categories",
        Some(false) => " in categories",
        None => "",
    };
    leaves.fold(type_name(field) + categories, |words, leaf| {
        format!("{words}; {} {}", leaf.physical_type(), leaf.max_def_level())
    })
}
