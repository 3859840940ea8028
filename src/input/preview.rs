//! What an input shows before the run, so that the output's columns can be settled first.

use std::collections::HashSet;
use std::sync::Arc;

use super::label::Label;
use crate::batch::{Batch, Heading};
use crate::format::{Compression, Format};
use crate::parquet::ParquetTypes;
use crate::text::syntax::names::Wanted;

pub(crate) struct Preview {
    pub label: Label,
    /// The nearest format that we write, unless the input is blank.
    pub format: Option<Format>,
    pub compression: Compression,
    /// It is known to have no records.
    pub is_empty: bool,
    /// The names of its own fields, if all are kept.
    pub headings: Arc<Vec<Heading>>,
    /// The first records, if it is text.
    pub sample: Batch,
    pub types: Option<ParquetTypes>,
}

impl Preview {
    pub(crate) fn new(label: &Label, format: Option<Format>) -> Self {
        let (headings, sample) = Default::default();
        Self {
            label: label.clone(),
            format,
            compression: Compression::None,
            is_empty: false,
            headings,
            sample,
            types: None,
        }
    }

    /// Its own headings, and then those that its label adds.
    pub fn all_headings<'p>(&'p self, wanted: &'p Wanted) -> impl Iterator<Item = &'p Heading> {
        let supplied = self.label.carried(wanted).map(|(heading, _)| heading);
        self.headings.iter().chain(
            supplied.filter(|heading| self.headings.iter().all(|own| own.name != heading.name)),
        )
    }

    /// Whether `earlier` tells an output all that this does.
    pub fn adds_nothing_to(&self, earlier: &Self, wanted: &Wanted) -> bool {
        let types = self.types.as_ref().zip(earlier.types.as_ref());
        types.is_some_and(|(ours, theirs)| ours.adds_nothing_to(theirs))
            && self.all_headings(wanted).eq(earlier.all_headings(wanted))
    }
}

/// The keys of a batch's good JSON records, in the order first seen.
pub(super) fn keys_in(batch: &Batch) -> Arc<Vec<Heading>> {
    let mut seen = HashSet::new();
    let firsts = batch.kept_headings.iter().filter(|&heading| seen.insert(heading));
    Arc::new(firsts.map(|&heading| batch.headings[heading].clone()).collect())
}
