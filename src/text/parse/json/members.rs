//! Numbers the keys of JSON records, for a run that keeps them all.

use indexmap::IndexMap;

use crate::batch::RecordBuilder;
use crate::fault::Fault;

#[derive(Default)]
pub(super) struct FieldNumbers {
    /// Each key, with the last record that had it. Their fields count up from `first`.
    keys: IndexMap<Vec<u8>, u64>,
    first: usize,
    /// Counts the records, to detect a key that one has twice.
    pub record: u64,
}

impl FieldNumbers {
    /// The place of a `key` among those seen. A new one becomes a field.
    pub fn place_of(&mut self, key: &[u8], builder: &mut RecordBuilder) -> Result<usize, Fault> {
        if let Some(place) = self.keys.get_index_of(key) {
            return Ok(place);
        }
        self.first = builder.add_field(key)? - self.keys.len();
        Ok(self.keys.insert_full(key.to_vec(), 0).0)
    }

    /// The number of the field whose key has this `place`, unless the record has had it already.
    #[inline(always)]
    pub fn take(&mut self, place: usize) -> Option<usize> {
        let is_new = std::mem::replace(&mut self.keys[place], self.record) != self.record;
        is_new.then_some(self.first + place)
    }
}
