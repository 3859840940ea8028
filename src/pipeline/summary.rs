//! The counts of a run, or of one block of it.

use crate::value::Value;

/// What a run has done so far.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// Records with a result.
    pub scored: u64,
    /// Bad records.
    pub rejected: u64,
    /// Scored records that were compared with an expected score.
    pub checked: u64,
    /// Those whose score differed.
    pub mismatched: u64,
    /// Tiles in the scored records.
    pub tiles: u64,
    /// Bytes of input, before decompression.
    pub bytes: u64,
    /// Rows of only spaces and delimiters, which are not records.
    pub empty_rows: u64,
    /// Text fields that were given a leading `'` to keep a spreadsheet from running them.
    pub guarded: u64,
    /// The lowest score.
    pub min_score: Option<u128>,
    /// The highest score.
    pub max_score: Option<u128>,
    pub(super) total_score: u128,
    /// As JSON, which keeps the id's type.
    pub(crate) max_id_json: Vec<u8>,
}

impl Summary {
    /// Records read: those scored and those rejected.
    pub fn read(&self) -> u64 {
        self.scored + self.rejected
    }

    /// The mean score, if anything was scored.
    pub fn mean_score(&self) -> Option<f64> {
        (self.scored > 0).then(|| self.total_score as f64 / self.scored as f64)
    }

    /// The id of the first record with the highest score.
    pub fn max_id(&self) -> Option<String> {
        self.max_score.and_then(|_| Value::Json(&self.max_id_json).to_text())
    }

    /// Adds what came next.
    pub(super) fn add(&mut self, later: &Self) {
        self.scored += later.scored;
        self.rejected += later.rejected;
        self.checked += later.checked;
        self.mismatched += later.mismatched;
        self.tiles += later.tiles;
        self.empty_rows += later.empty_rows;
        self.guarded += later.guarded;
        self.total_score += later.total_score;
        self.min_score = self.min_score.into_iter().chain(later.min_score).min();
        if later.max_score > self.max_score {
            self.max_score = later.max_score;
            self.max_id_json.clone_from(&later.max_id_json);
        }
    }
}
