//! Watches one input's records go by, for what no single record shows.

use std::time::Duration;

use crate::layout::OPENING_ROWS;
use crate::record::{Batch, Doubt, Field, NumberedBatch};
use crate::text::excerpt;

#[derive(Default)]
pub(super) struct InputChecks {
    pub reading: Duration,
    pub checked: u64,
    /// The layout has no place for an expected score.
    pub lacks_expected: bool,
    /// The first records have all been seen.
    pub is_judged: bool,
    /// The topics of the doubts that have been reported.
    reported: Vec<&'static str>,
    /// The first good records.
    first: Vec<SetOutline>,
    /// The kept fields that they have.
    kept: KeptSeen,
    read: u64,
    scored: u64,
    has_longer_set: bool,
    /// The line of the last record so far, if its id says that it adds up the others.
    total_line: Option<u64>,
}

struct SetOutline {
    line: u64,
    first_tile: usize,
    length: usize,
    looks_grouped: bool,
}

impl InputChecks {
    /// Counts the batch, whose first sets start with `first_tiles`.
    pub fn see(&mut self, numbered: NumberedBatch, first_tiles: &[u32]) {
        let batch = numbered.batch;
        self.read += batch.count();
        self.scored += batch.records.len() as u64;
        self.has_longer_set =
            self.has_longer_set || batch.records.iter().any(|record| record.tiles.len() > 1);
        if let Some(last) = numbered.sets().next_back() {
            self.total_line = last.id().trim().eq_ignore_ascii_case("total").then(|| last.line());
        }
        let wanted = OPENING_ROWS - self.first.len();
        self.kept.see(batch, wanted);
        let outlines =
            batch.records.iter().zip(first_tiles).take(wanted).map(|(record, &tile)| SetOutline {
                line: numbered.line(record.line),
                first_tile: tile as usize,
                length: record.tiles.len(),
                looks_grouped: record.looks_grouped,
            });
        self.first.extend(outlines);
    }

    pub fn has_all_first_records(&self) -> bool {
        self.first.len() == OPENING_ROWS
    }

    /// The doubts about the first records, once only, given the names of the kept fields.
    pub fn judge(&mut self, keep: &[String]) -> Vec<(u64, Doubt)> {
        let was_judged = std::mem::replace(&mut self.is_judged, true);
        let Some(top) = self.first.first().filter(|_| !was_judged) else { return Vec::new() };
        let mut lists = self.first.iter().filter(|outline| outline.length > 1).peekable();
        let are_grouped = lists.peek().is_some() && lists.all(|outline| outline.looks_grouped);
        // A line above all the sets may count the sets themselves.
        let are_counted =
            has_counts(&self.first) || top.length == 1 && has_counts(&self.first[1..]);
        let is_one_count = top.line == 1
            && top.length == 1
            && self.first.len() == 2
            && self.first[1].length == top.first_tile;
        let lacking = self.kept.lacking(keep).map(|name| Doubt::LateKey(excerpt(name)));
        let doubts = [
            are_grouped.then_some(Doubt::GroupedLists),
            are_counted.then_some(if is_one_count { Doubt::CountLine } else { Doubt::Counts }),
            lacking,
        ];
        doubts.into_iter().flatten().map(|doubt| (top.line, doubt)).collect()
    }

    /// The batch's doubts of kinds that have not been reported yet, each with its line.
    pub fn new_doubts(&mut self, numbered: NumberedBatch) -> Vec<(u64, Doubt)> {
        let new = numbered.batch.doubts.iter().filter(|(_, doubt)| self.is_new(doubt));
        new.map(|(line, doubt)| (numbered.line(*line), doubt.clone())).collect()
    }

    /// Whether this is the input's first doubt of its kind. The next one will not be.
    pub fn is_new(&mut self, doubt: &Doubt) -> bool {
        let is_new = !self.reported.contains(&doubt.topic());
        self.reported.extend(is_new.then(|| doubt.topic()));
        is_new
    }

    /// The doubt about the records that had no expected score, if there were any.
    pub fn unchecked(&self) -> Option<Doubt> {
        match self.scored.saturating_sub(self.checked) {
            0 => None,
            _ if self.checked == 0 => Some(Doubt::Unchecked),
            lacking => Some(Doubt::PartlyChecked { lacking, scored: self.scored }),
        }
    }

    /// What can be said only once the whole input is read.
    pub fn close(&self) -> Vec<(Option<u64>, Doubt)> {
        let doubts = [
            (self.read == 0).then_some((None, Doubt::NoRecords)),
            (self.scored >= 2 && !self.has_longer_set).then_some((None, Doubt::SingleTiles)),
            self.total_line.map(|line| (Some(line), Doubt::Total)),
        ];
        doubts.into_iter().flatten().collect()
    }
}

/// Whether every set starts with the number of its other tiles, or follows a line with its length.
fn has_counts(sets: &[SetOutline]) -> bool {
    let in_row =
        sets.iter().map(|set| (set.first_tile + 1 == set.length).then_some(set.first_tile));
    let on_line_before = sets.as_chunks().0.iter().map(|[count, set]| {
        (count.length == 1 && count.first_tile == set.length).then_some(set.length)
    });
    // One small count, or counts that are all 1, may well be chance.
    let is_telling = |counts: Option<Vec<usize>>| {
        counts.is_some_and(|counts| {
            counts.iter().map(|count| count - 1).sum::<usize>()
                >= if counts.len() == 1 { 3 } else { 1 }
        })
    };
    is_telling(in_row.collect()) || is_telling(on_line_before.collect())
}

/// Which of the kept fields some record has had.
#[derive(Default)]
pub(super) struct KeptSeen(Vec<bool>);

impl KeptSeen {
    /// Looks at up to `most` records.
    pub fn see(&mut self, batch: &Batch, most: usize) {
        let Some(first) = batch.records.first() else { return };
        self.0.resize(first.kept.len(), false);
        for (index, is_seen) in self.0.iter_mut().enumerate() {
            let mut fields =
                batch.records.iter().take(most).map(|record| batch.kept[record.kept.start + index]);
            *is_seen = *is_seen || fields.any(|field| !matches!(field, Field::Missing));
        }
    }

    /// The first of `names` that no record has had, if there were records.
    pub fn lacking<'n>(&self, names: &'n [String]) -> Option<&'n String> {
        names.iter().zip(&self.0).find_map(|(name, &is_seen)| (!is_seen).then_some(name))
    }
}
