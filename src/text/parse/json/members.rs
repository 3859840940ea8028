//! Numbers the keys of JSON records, for a run that keeps them all.

use indexmap::IndexMap;

use crate::batch::RecordBuilder;
use crate::fault::Fault;
use crate::wording::excerpt;

#[derive(Default)]
pub(super) struct FieldNumbers {
    /// Each key, with the last record that had it. Their fields count up from `first`.
    keys: IndexMap<Vec<u8>, u64>,
    first: usize,
    /// The place after that of the latest key.
    next: usize,
    /// Counts the records, to detect a key that one has twice.
    pub record: u64,
}

impl FieldNumbers {
    pub fn of(&mut self, key: &[u8], builder: &mut RecordBuilder) -> Result<usize, Fault> {
        // Most records repeat the keys of the one before, in order.
        let likely = if self.next < self.keys.len() { self.next } else { 0 };
        let place = if self.keys.get_index(likely).is_some_and(|(known, _)| known == key) {
            likely
        } else if let Some(place) = self.keys.get_index_of(key) {
            place
        } else {
            self.first = builder.add_field(key)? - self.keys.len();
            self.keys.insert_full(key.to_vec(), 0).0
        };
        self.next = place + 1;
        if std::mem::replace(&mut self.keys[place], self.record) == self.record {
            return Err(Fault::RepeatedKey(excerpt(key)));
        }
        Ok(self.first + place)
    }
}
