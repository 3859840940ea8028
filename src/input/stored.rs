//! What a format implements if it stores its fields with types, as Parquet does.

use std::any::Any;
use std::sync::Arc;

use crate::batch::Value;

/// The types of one file's columns. A column is known by the key of its field, and the id has none.
pub(crate) trait StoredColumns: Any + Send + Sync {
    /// Whether `earlier` tells an output all that these do.
    fn adds_nothing_to(&self, earlier: &dyn StoredColumns) -> bool;

    /// A column's type in words, which are the same for two that any reader takes for one.
    fn description(&self, key: Option<&str>) -> String;

    /// Takes the file for an earlier output, given the name and the key of each kept column.
    fn as_earlier(&self, keys: &[(&str, &str)], stands_for_inputs: bool) -> Arc<dyn StoredColumns>;
}

/// The types that all such files give their fields together.
pub(crate) trait StoredTypes: Send + Sync {
    /// Whether the type of the field with this key, or else of the id, holds `values` without loss.
    fn holds(&self, key: Option<&str>, values: &[Value]) -> bool;
}
