//! Warns when a run changes the type of a column in results that were up to date.

use std::collections::HashMap;

use super::earlier_table::EarlierTable;
use super::existing::StaleFile;
use super::shared_table::{SharedTable, TableSettler};
use super::targets::Target;
use crate::error::Remark;
use crate::wording::{excerpt, shown};

/// A warning for each column whose type in the new `table` is not its `earlier` one, with the name
/// of that column. The `newcomers` are the inputs that were not up to date.
pub(super) fn type_changes(
    settler: &TableSettler,
    earlier: &EarlierTable,
    table: &SharedTable,
    newcomers: &[&Target],
    stale: &[StaleFile],
) -> Vec<(String, Remark)> {
    let old_types: HashMap<_, _> = earlier.description().into_iter().collect();
    let is_changed = |(name, new): &(String, String)| {
        old_types.get(name).is_some_and(|old| in_words(old) != in_words(new))
    };
    let mut changed: Vec<_> = table.columns.description().into_iter().filter(is_changed).collect();

    // The cause is the first input that would change the earlier type by itself.
    let mut causes = HashMap::new();
    for target in newcomers {
        if changed.iter().all(|(name, _)| causes.contains_key(name)) {
            break;
        }
        for (name, _) in settler.description_beside(earlier, target).into_iter().filter(is_changed)
        {
            causes.entry(name).or_insert_with(|| format!("of {}", shown(&target.input.path)));
        }
    }
    // Any other type has narrowed. If an input was rewritten, someone has mended it to that end.
    if newcomers.iter().any(|target| target.results.earlier.is_some()) {
        changed.retain(|(name, _)| causes.contains_key(name));
    }
    let other_cause = match stale.first() {
        Some(file) => format!("the input of {} has gone", shown(&file.path)),
        None => "an input has changed or gone".into(),
    };
    let warning = |(name, new): (String, String)| {
        let message = format!(
            "the column `{}` changes from {} to {} in all the results, because {}",
            excerpt(&name),
            in_words(&old_types[&name]),
            in_words(&new),
            causes.get(&name).unwrap_or(&other_cause),
        );
        (name, Remark::new("", None, message).about("changed type"))
    };
    changed.into_iter().map(warning).collect()
}

/// The part of a column's description that names its type, without how that is stored.
fn in_words(description: &str) -> &str {
    description.split(';').next().unwrap_or_default()
}
