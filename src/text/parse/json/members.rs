//! Numbers the keys of JSON records, for a run that keeps them all.

use std::collections::HashMap;

use crate::batch::RecordBuilder;
use crate::fault::Fault;
use crate::wording::excerpt;

#[derive(Default)]
pub(super) struct FieldNumbers {
    numbers: HashMap<Vec<u8>, usize>,
    /// The first and the latest that were given out. There are none while `numbers` is empty.
    first: usize,
    latest: usize,
    /// Counts the records, to detect a key that one has twice.
    record: u64,
    /// For each field, the last record that had it.
    last_records: Vec<u64>,
}

impl FieldNumbers {
    pub fn start_record(&mut self) {
        self.record += 1;
    }

    pub fn of(&mut self, key: &[u8], builder: &mut RecordBuilder) -> Result<usize, Fault> {
        let headings = &builder.batch.headings;
        // Most records repeat the keys of the one before, in order.
        let likely = if self.latest + 1 < headings.len() { self.latest + 1 } else { self.first };
        self.latest = if !self.numbers.is_empty() && headings[likely].spelt.as_bytes() == key {
            likely
        } else if let Some(&field) = self.numbers.get(key) {
            field
        } else {
            let field = builder.add_field(key)?;
            if self.numbers.is_empty() {
                self.first = field;
            }
            self.numbers.insert(key.to_vec(), field);
            self.last_records.resize(field + 1, 0);
            field
        };
        if std::mem::replace(&mut self.last_records[self.latest], self.record) == self.record {
            return Err(Fault::RepeatedKey(excerpt(key)));
        }
        Ok(self.latest)
    }
}
