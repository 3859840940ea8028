//! Where each field goes when a run carries them all.

use std::collections::{HashMap, HashSet};

use crate::record::{Batch, Doubt, Field, Heading, RENAMED, Set, Value};
use crate::text::excerpt;

/// The columns that a table has for input fields.
pub(crate) struct CarriedColumns {
    /// As the header shows them.
    pub names: Vec<String>,
    by_spelling: HashMap<String, usize>,
    by_name: HashMap<String, usize>,
}

impl CarriedColumns {
    /// `taken` are the names of the results' own columns.
    pub fn new(headings: &[Heading], taken: &[String]) -> Self {
        let mut used: HashSet<String> =
            headings.iter().map(|heading| &heading.name).chain(taken).cloned().collect();
        let mut columns =
            Self { names: Vec::new(), by_spelling: HashMap::new(), by_name: HashMap::new() };
        for (column, heading) in headings.iter().enumerate() {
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

    /// Gives each record one kept field for each column. A field with no column earns a doubt.
    pub fn arrange(&self, batch: &mut Batch) {
        let places: Vec<_> = batch.headings.iter().map(|heading| self.column(heading)).collect();
        let (mut blank_row, mut lost) = (vec![Field::Missing; self.names.len()], None);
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
                match places[heading] {
                    Some(column) => arranged[start + column] = field,
                    None => lost = lost.or(Some((record.line, &batch.headings[heading]))),
                }
            }
        }
        let doubt = lost.map(|(line, heading)| (line, Doubt::LateField(excerpt(&heading.spelt))));
        batch.doubts.extend(doubt);
        for (record, row) in batch.records.iter_mut().zip(0..) {
            record.kept = row * blank_row.len()..(row + 1) * blank_row.len();
        }
        batch.kept = arranged;
        batch.typed.arrange(&places, blank_row.len());
    }
}

/// Appends a record's own fields as members of a JSON object.
pub(super) fn write_members(set: &Set, taken: &[String], out: &mut Vec<u8>) {
    for (heading, value) in set.carried() {
        out.push(b',');
        if taken.contains(&heading.name) {
            let mut name = heading.clone();
            while name.name == heading.name
                || set.carried().any(|(other, _)| other.name == name.name)
            {
                name = Heading::new(&(RENAMED.to_owned() + &name.spelt));
            }
            Value::Text(name.spelt.as_bytes()).write_json(out);
        } else {
            Value::Text(heading.spelt.as_bytes()).write_json(out);
        }
        out.push(b':');
        value.write_json(out);
    }
}
