//! What the reader tells the writer about the columns of a file, and of some of its rows.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_schema::FieldRef;

use super::footer::{Footer, PANDAS_KEY};
use super::types::ColumnType;

/// What an output needs to know of a Parquet input before the run.
#[derive(Clone, PartialEq)]
pub(crate) struct ParquetTypes {
    pub id: Option<ColumnType>,
    /// By the key of each kept field.
    pub kept: HashMap<String, ColumnType>,
    /// The file's own keys and values, but for Arrow's schema.
    pub metadata: Vec<(String, Option<String>)>,
    pub has_arrow_schema: bool,
    /// All of the file's columns are the id, or are kept.
    pub keeps_every_column: bool,
}

impl ParquetTypes {
    /// Takes the file for an earlier output. Each of its kept columns gets the key of its field.
    pub fn into_earlier<'k>(
        mut self,
        keys: impl Iterator<Item = (&'k str, &'k str)>,
        stands_for_inputs: bool,
    ) -> Self {
        let settled = |column| ColumnType { is_all_null: false, stands_for_inputs, ..column };
        let kept = keys
            .filter_map(|(name, key)| Some((key.to_owned(), settled(self.kept.remove(name)?))))
            .collect();
        Self { id: self.id.map(settled), kept, ..self }
    }

    /// The field with this key, or else the id.
    pub fn column(&self, key: Option<&str>) -> Option<&ColumnType> {
        key.map_or(self.id.as_ref(), |key| self.kept.get(key))
    }

    /// What pandas has noted about the frame, if it wrote the file.
    pub fn pandas(&self) -> Option<serde_json::Value> {
        let (_, json) = self.metadata.iter().find(|(key, _)| key == PANDAS_KEY)?;
        serde_json::from_str(json.as_ref()?).ok()
    }

    /// Whether `earlier` tells an output all that this does. pandas notes each part's length.
    pub fn adds_nothing_to(&self, earlier: &Self) -> bool {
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
}

/// The columns that a batch came from. They have a row for every record, good or bad.
pub(crate) struct ParquetRows {
    pub footer: Arc<Footer>,
    pub group: usize,
    /// Counted from 0 in the row group.
    pub first_row: usize,
    pub id: Option<StoredColumn>,
    /// One for each column of the schema.
    pub kept: Vec<Option<StoredColumn>>,
}

#[derive(Clone)]
pub(crate) struct StoredColumn {
    pub field: FieldRef,
    /// Its place among the file's columns, if it is a whole one.
    pub root: Option<usize>,
    pub values: ArrayRef,
}

impl ParquetRows {
    pub fn has(&self, column: usize) -> bool {
        self.kept[column].is_some()
    }

    /// About how many bytes it keeps in use.
    pub fn weight(&self) -> usize {
        let arrays = self.kept.iter().chain([&self.id]).flatten().map(|column| &column.values);
        arrays.map(|array| array.get_array_memory_size()).sum::<usize>() + self.open_file_weight()
    }

    /// A file's first rows stand for its footer and its descriptor, so that few files wait open.
    pub fn open_file_weight(&self) -> usize {
        if self.first_row == 0 && self.footer.starts[self.group] == 0 { 2 << 20 } else { 0 }
    }
}
