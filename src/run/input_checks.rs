//! What is remembered of one input while its batches go by.

use std::time::Duration;

use crate::batch::{Batch, Field, Notice};
use crate::error::Topic;
use crate::text::layout::SingleTiles;

#[derive(Default)]
pub(super) struct InputChecks {
    pub reading: Duration,
    pub has_records: bool,
    /// It is there if the opening held one tile in each row.
    pub single_tiles: Option<SingleTiles>,
    /// The topics of the notices that have been told.
    told: Vec<Topic>,
}

impl InputChecks {
    /// Whether this is the input's first notice of its kind. The next one will not be.
    pub fn is_new(&mut self, notice: &Notice) -> bool {
        let is_new = !self.told.contains(&notice.topic());
        self.told.extend(is_new.then(|| notice.topic()));
        is_new
    }
}

/// Which of the kept fields some record has had.
#[derive(Default)]
pub(super) struct KeptSeen(Vec<bool>);

impl KeptSeen {
    pub fn see(&mut self, batch: &Batch) {
        let Some(first) = batch.records.first() else { return };
        self.0.resize(first.kept.len(), false);
        for (index, is_seen) in self.0.iter_mut().enumerate() {
            let mut fields =
                batch.records.iter().map(|record| batch.kept[record.kept.start + index]);
            *is_seen = *is_seen || fields.any(|field| !matches!(field, Field::Missing));
        }
    }

    /// The first of `names` that no record has had, if there were records.
    pub fn lacking<'n>(&self, names: &'n [String]) -> Option<&'n String> {
        names.iter().zip(&self.0).find_map(|(name, &is_seen)| (!is_seen).then_some(name))
    }
}
