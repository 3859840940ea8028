//! How the tiles of some records were written, as evidence for a doubt.

use csv::ByteRecord;

/// Only a trial reading of an opening makes one.
#[derive(Default)]
pub(crate) struct Transcript {
    /// The text of each tile.
    pub tiles: ByteRecord,
    /// The text of each cell or string that held a whole set, be it of one tile.
    pub lists: ByteRecord,
}
