//! Keeps every member of a JSON record.

use std::collections::HashMap;
use std::sync::Arc;

use crate::batch::Heading;
use crate::text::parse::builder::RecordBuilder;

/// The place of each key among the batch's headings.
#[derive(Default)]
pub(super) struct Headings {
    places: HashMap<Vec<u8>, usize>,
    last: usize,
}

impl Headings {
    /// Notes that the next kept field has this key.
    pub fn name_next(&mut self, key: &[u8], builder: &mut RecordBuilder) {
        let headings = &mut builder.batch.headings;
        // Most records repeat the keys of the one before, in order.
        let likely = if self.last + 1 < headings.len() { self.last + 1 } else { 0 };
        self.last = match headings.get(likely) {
            Some(heading) if heading.spelt.as_bytes() == key => likely,
            _ => *self.places.entry(key.to_vec()).or_insert_with(|| {
                Arc::make_mut(headings).push(Heading::new(&String::from_utf8_lossy(key)));
                headings.len() - 1
            }),
        };
        builder.batch.kept_headings.push(self.last);
    }
}
