//! The columns that a run carries when it keeps every field.

use std::collections::HashSet;
use std::sync::Arc;

use super::columns::CsvLayout;
use crate::record::Heading;

/// Keeps all columns but the id and the expected score. `spelt` are their names, as far as known.
pub(super) fn keep_all(layout: &mut CsvLayout, spelt: &[String]) {
    let (mut used, tiles) = (HashSet::new(), layout.tile_run());
    let is_carried =
        |column: &usize| Some(*column) != layout.id && Some(*column) != layout.expected;
    let columns: Vec<_> = (0..layout.width).filter(is_carried).collect();
    let heading = |&column: &usize| {
        let numbered = |stem: &str| Heading::new(&format!("{stem}_{}", column + 1));
        let heading = match spelt.get(column).filter(|name| !name.is_empty()) {
            Some(name) => Heading::new(name),
            None if tiles == Some(column..column + 1) => Heading::new("tiles"),
            None => numbered("column"),
        };
        // One prefix for each repeat would make a header of many like names grow without bound.
        let is_third =
            used.contains(&heading.name) && used.contains(&format!("input_{}", heading.name));
        if is_third { numbered(&heading.spelt) } else { heading }.made_unique(&mut used)
    };
    layout.headings = Arc::new(columns.iter().map(heading).collect());
    layout.kept = columns.into_iter().map(Some).collect();
}
