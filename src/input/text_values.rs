//! What text has shown of one field.

use std::sync::Arc;

use super::shape::{Kind, MOST_LEAVES, ValueShape};
use crate::batch::Value;
use crate::syntax::tile::is_missing;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct TextValues {
    /// JSON has types of its own, and cells only look as if they do.
    pub json: ValueShape,
    pub cells: ValueShape,
    /// Some cell was a word for a missing value, such as `NA`. Those do not count in `cells`.
    pub has_null_words: bool,
    /// Some value was an id or a folder's name. In those, `1.1` and `1.10` differ.
    pub has_names: bool,
    /// The first file with each kind of JSON, and with each kind of cell.
    pub json_files: Vec<Arc<str>>,
    pub cell_files: Vec<Arc<str>>,
    /// The first file with a value that the field's stored type does not hold.
    pub unheld_file: Option<Arc<str>>,
}

impl TextValues {
    /// What these `values` of one `file` show, given whether a stored type `holds` them.
    pub fn of(values: &[Value], are_names: bool, holds: bool, file: &Arc<str>) -> Self {
        let mut shown = Self { unheld_file: (!holds).then(|| Arc::clone(file)), ..Self::default() };
        for &value in values {
            match value {
                Value::Missing | Value::Blank | Value::Number(_) | Value::Tiles(_) => {}
                Value::Json(json) => shown.json.see_json(json),
                // One cell of text settles what the cells are.
                Value::Text(_) if shown.cells.has(Kind::String) => {}
                Value::Text(cell) if !are_names && is_missing(cell) => shown.has_null_words = true,
                Value::Text(cell) => shown.cells.see_cell(cell),
            }
        }
        for (shape, files) in
            [(&mut shown.json, &mut shown.json_files), (&mut shown.cells, &mut shown.cell_files)]
        {
            shape.limit_leaves(MOST_LEAVES);
            if are_names && (shape.has(Kind::Float) || shape.has(Kind::WholeFloat)) {
                shape.add(Kind::String);
            }
            files.resize(shape.kinds.len(), Arc::clone(file));
        }
        shown.has_names = are_names && !shown.is_empty();
        shown
    }

    pub fn is_empty(&self) -> bool {
        self.json.kinds.is_empty() && self.cells.kinds.is_empty() && !self.has_null_words
    }

    /// Adds what came later.
    pub fn join(&mut self, later: Self) {
        join_shapes(&mut self.json, &mut self.json_files, later.json, later.json_files);
        join_shapes(&mut self.cells, &mut self.cell_files, later.cells, later.cell_files);
        self.has_null_words |= later.has_null_words;
        self.has_names |= later.has_names;
        self.unheld_file = self.unheld_file.take().or(later.unheld_file);
    }
}

fn join_shapes(
    shape: &mut ValueShape,
    files: &mut Vec<Arc<str>>,
    later: ValueShape,
    later_files: Vec<Arc<str>>,
) {
    let with_files = later.kinds.iter().zip(later_files);
    files.extend(with_files.filter(|&(&kind, _)| !shape.has(kind)).map(|(_, file)| file));
    shape.join(later);
    shape.limit_leaves(MOST_LEAVES);
}
