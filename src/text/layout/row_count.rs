//! Watches rows without a header for a first one that counts the others, as in a contest's file.

use crate::batch::NumberedBatch;
use crate::fault::Doubt;

/// A first row with more numbers than this is no count with a few sizes beside it.
const MOST_NUMBERS: usize = 3;
/// Chance too often gives the count of fewer rows than this.
const FEWEST_ROWS: u32 = 3;

pub(crate) struct RowCount {
    /// The first number of the first row, and the line of that.
    claimed: u64,
    line: u64,
    /// The good records so far, and the bad ones. The first row is among them.
    good: u64,
    bad: u64,
}

impl RowCount {
    /// Starts to watch if the `first` records of an input, which start with this `tile`, begin
    /// with such a row.
    pub fn of(first: NumberedBatch, tile: u32) -> Option<Self> {
        let line = first.sets().next()?.line();
        let is_possible = first.batch.ordinal(0) == 0
            && first.batch.tiles.place(0).len() <= MOST_NUMBERS
            && tile >= FEWEST_ROWS;
        is_possible.then_some(Self { claimed: tile.into(), line, good: 0, bad: 0 })
    }

    pub fn add(&mut self, records: NumberedBatch) {
        self.good += records.batch.rows() as u64;
        self.bad += records.batch.bad.len() as u64;
    }

    /// The doubt once all the records have been added, if there is one, with its line.
    pub fn doubt(&self) -> Option<(u64, Doubt)> {
        let is_count = [self.good, self.good + self.bad].contains(&(self.claimed + 1));
        is_count.then_some((self.line, Doubt::CountOfRows(self.line)))
    }
}
