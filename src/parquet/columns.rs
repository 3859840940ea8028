//! What the reader tells the writer about the columns of a file, and of some of its rows.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_schema::FieldRef;

use super::footer::{Footer, PANDAS_KEY};
use super::types::ColumnType;
use crate::batch::{Batch, StoredRows};
use crate::input::{StoredColumns, Survey};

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
    /// The Parquet inputs of a `survey`, each with its name.
    pub fn all_in(survey: &Survey) -> impl Iterator<Item = (&str, &Self)> {
        survey.parts.iter().map(|(file, types)| (&**file, Self::of(&**types)))
    }

    pub fn of(stored: &dyn StoredColumns) -> &Self {
        (stored as &dyn Any).downcast_ref().expect("only Parquet's reader stores columns")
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
    /// The column's place among those of the file, if it is a whole one.
    pub root: Option<usize>,
    pub values: ArrayRef,
}

impl StoredRows for ParquetRows {
    fn has(&self, column: usize) -> bool {
        self.kept[column].is_some()
    }

    fn weight(&self) -> usize {
        let arrays = self.kept.iter().chain([&self.id]).flatten().map(|column| &column.values);
        arrays.map(|array| array.get_array_memory_size()).sum::<usize>() + self.open_file_weight()
    }
}

impl ParquetRows {
    pub fn of(batch: &Batch) -> Option<&Self> {
        let stored: &dyn Any = batch.stored.as_deref()?;
        Some(stored.downcast_ref().expect("only Parquet's reader stores rows"))
    }

    /// A file's first rows stand for its footer and its descriptor, so that few files wait open.
    pub fn open_file_weight(&self) -> usize {
        if self.first_row == 0 && self.footer.starts[self.group] == 0 { 2 << 20 } else { 0 }
    }
}
