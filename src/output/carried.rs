//! Where each field goes when a run carries them all.

use std::collections::{HashMap, HashSet};

use crate::batch::{Batch, Field, Heading, Notice};
use crate::wording::excerpt;

/// The columns that a table has for input fields.
pub(crate) struct CarriedColumns {
    /// As the header shows them.
    pub names: Vec<String>,
    by_spelling: HashMap<String, usize>,
    by_name: HashMap<String, usize>,
}

impl CarriedColumns {
    /// Makes a column for each heading of the `first` input, and for those of `later` ones that
    /// have none yet. `taken` are the names of the results' own columns.
    pub fn new<'h>(
        first: impl Iterator<Item = &'h Heading>,
        later: impl Iterator<Item = &'h Heading>,
        taken: &[String],
    ) -> Self {
        let mut headings: Vec<_> = first.collect();
        let mut used: HashSet<String> =
            headings.iter().map(|heading| heading.name.clone()).collect();
        headings.extend(later.filter(|heading| used.insert(heading.name.clone())));
        used.extend(taken.iter().cloned());
        let mut columns =
            Self { names: Vec::new(), by_spelling: HashMap::new(), by_name: HashMap::new() };
        for (column, heading) in headings.into_iter().enumerate() {
            let shown = if taken.contains(&heading.name) {
                heading.clone().made_unique(&mut used)
            } else {
                heading.clone()
            };
            columns.names.push(shown.spelt);
            columns.by_spelling.entry(heading.spelt.clone()).or_insert(column);
            columns.by_name.entry(heading.name.clone()).or_insert(column);
        }
        columns
    }

    pub fn column(&self, heading: &Heading) -> Option<usize> {
        self.by_spelling.get(&heading.spelt).or_else(|| self.by_name.get(&heading.name)).copied()
    }

    /// The column of each heading.
    pub fn places(&self, headings: &[Heading]) -> Vec<Option<usize>> {
        headings.iter().map(|heading| self.column(heading)).collect()
    }

    /// Gives each record one kept field for each column. A field with no column earns a notice.
    pub fn arrange(&self, batch: &mut Batch) {
        let places = self.places(&batch.headings);
        let is_exact: Vec<_> = batch
            .headings
            .iter()
            .map(|heading| self.by_spelling.contains_key(&heading.spelt))
            .collect();
        // The last record that has put a field of its own in each column, and under which heading.
        let mut filled_by = vec![None; self.names.len()];
        let mut blank_row = vec![Field::Missing; self.names.len()];
        let mut lost = None;
        for (heading, field) in &batch.common {
            match self.column(heading) {
                Some(column) => blank_row[column] = *field,
                None => lost = lost.or(batch.records.first().map(|first| (first.line, heading))),
            }
        }
        let mut arranged = Vec::with_capacity(batch.records.len() * blank_row.len());
        for record in &batch.records {
            let start = arranged.len();
            arranged.extend_from_slice(&blank_row);
            for (heading, field) in batch.own_fields(record) {
                let Some(column) = places[heading] else {
                    lost = lost.or(Some((record.line, &batch.headings[heading])));
                    continue;
                };
                // Of two keys that differ only in case, the one that is spelt as the column wins.
                let rival =
                    filled_by[column].filter(|&(row, other)| row == start && other != heading);
                if let Some((_, other)) = rival {
                    let loser = if is_exact[heading] { other } else { heading };
                    lost = lost.or(Some((record.line, &batch.headings[loser])));
                }
                if rival.is_none() || is_exact[heading] {
                    arranged[start + column] = field;
                    filled_by[column] = Some((start, heading));
                }
            }
        }
        let notice = lost.map(|(line, heading)| (line, Notice::LateField(excerpt(&heading.spelt))));
        batch.notices.extend(notice);
        for (record, row) in batch.records.iter_mut().zip(0..) {
            record.kept = row * blank_row.len()..(row + 1) * blank_row.len();
        }
        batch.kept = arranged;
    }
}
