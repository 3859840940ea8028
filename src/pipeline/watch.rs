//! Watches one input's records go by, for what no single record shows.

use std::time::Duration;

use crate::layout::OPENING_ROWS;
use crate::record::{Doubt, Placed};

#[derive(Default)]
pub(super) struct Watch {
    pub reading: Duration,
    /// The topics of the doubts that have been voiced.
    voiced: Vec<&'static str>,
    /// The first good records, until they have been judged.
    first: Vec<Glance>,
    pub is_judged: bool,
    /// The layout has no place for an expected score.
    pub lacks_expected: bool,
    read: u64,
    scored: u64,
    has_longer_set: bool,
}

struct Glance {
    line: u64,
    length: usize,
    looks_grouped: bool,
}

impl Watch {
    /// Counts the batch. Once the first records are all there, it returns any doubts about them.
    pub fn see(&mut self, placed: Placed, is_last: bool) -> Vec<(u64, Doubt)> {
        let batch = placed.batch;
        self.read += batch.count();
        self.scored += batch.records.len() as u64;
        self.has_longer_set =
            self.has_longer_set || batch.records.iter().any(|record| record.tiles.len() > 1);

        let mut doubts = Vec::new();
        if !self.is_judged {
            let glances =
                batch.records.iter().take(OPENING_ROWS - self.first.len()).map(|record| Glance {
                    line: placed.line(record.line),
                    length: record.tiles.len(),
                    looks_grouped: record.looks_grouped,
                });
            self.first.extend(glances);
            self.is_judged = is_last || self.first.len() == OPENING_ROWS;
            if self.is_judged {
                doubts.extend(self.judge_first().map(|doubt| (self.first[0].line, doubt)));
            }
        }
        doubts
    }

    /// The batch's doubts of kinds that have not been voiced yet, each with its line.
    pub fn new_doubts(&mut self, placed: Placed) -> Vec<(u64, Doubt)> {
        let mut doubts = Vec::new();
        for (line, doubt) in &placed.batch.doubts {
            if !self.voiced.contains(&doubt.topic()) {
                self.voiced.push(doubt.topic());
                doubts.push((placed.line(*line), doubt.clone()));
            }
        }
        doubts
    }

    fn judge_first(&self) -> Option<Doubt> {
        let mut lists = self.first.iter().filter(|glance| glance.length > 1).peekable();
        (lists.peek().is_some() && lists.all(|glance| glance.looks_grouped))
            .then_some(Doubt::GroupedLists)
    }

    /// What can be said only once the whole input is read.
    pub fn close(&self) -> Vec<(Option<u64>, Doubt)> {
        let mut doubts = Vec::new();
        if self.read == 0 {
            doubts.push((None, Doubt::NoRecords));
        } else if self.scored >= 2 && !self.has_longer_set {
            doubts.push((None, Doubt::SingleTiles));
        }
        doubts
    }
}
