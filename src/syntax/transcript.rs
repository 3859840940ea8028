//! How the tiles of some records were written, as evidence for a doubt.

use csv::ByteRecord;

/// Only a trial reading of an opening makes one.
#[derive(Default)]
pub(crate) struct Transcript {
    /// The text of each tile.
    pub tiles: ByteRecord,
    /// The text of each cell or string that held a whole set, be it of one tile.
    pub lists: ByteRecord,
    /// The good records that it is known to hold, and its two lengths after those.
    rows: usize,
    lengths: [usize; 2],
}

impl Transcript {
    /// Drops what a bad record has left, given the number of good `rows` so far.
    pub fn keep_rows(&mut self, rows: usize) {
        if rows > self.rows {
            self.rows = rows;
            self.lengths = [self.tiles.len(), self.lists.len()];
        }
        self.tiles.truncate(self.lengths[0]);
        self.lists.truncate(self.lengths[1]);
    }
}
