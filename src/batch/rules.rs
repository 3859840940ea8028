//! What makes a record good, and what is read from it.

use crate::kernel::Kernel;
use crate::syntax::names::Wanted;
use crate::syntax::tile::TileRules;

#[derive(Clone, Debug)]
pub(crate) struct Rules {
    pub wanted: Wanted,
    pub tiles: TileRules,
    pub max_record_size: usize,
    /// About how many bytes a batch and its results may hold, beyond the text of its block.
    pub batch_size: usize,
    pub strict: bool,
    pub require_ids: bool,
    pub skip_bad: bool,
    /// No doubt about rows or numbers refuses the input.
    pub as_is: bool,
    /// The user has named the columns, which settles that a row may hold one tile.
    pub has_named_columns: bool,
    /// The user has said that a backslash escapes, so one before a delimiter is unclear.
    pub has_backslash_escapes: bool,
    pub kernel: Kernel,
    /// Without this, every record takes the general path.
    pub tries_fast_path: bool,
}

impl Rules {
    /// The rules for a look at some records, which goes on past any fault or doubt.
    pub fn for_trial(mut self) -> Self {
        self.skip_bad = true;
        self.batch_size = usize::MAX;
        self.as_is = true;
        self.tiles.doubts_rounding = false;
        self.tiles.doubts_points = false;
        self
    }
}
