//! What an input shows before the run, so that the output's columns can be settled first.

use super::survey::Survey;
use crate::format::{Compression, Format};

#[derive(Default)]
pub(crate) struct Preview {
    /// The nearest format that we write, unless the input is blank.
    pub format: Option<Format>,
    pub compression: Compression,
    /// The input is known to have no records, but for bad ones that are skipped.
    pub is_empty: bool,
    /// What the footer shows, or the first records.
    pub survey: Survey,
    /// A few of the names in its header or footer, for a message.
    pub columns: String,
    /// Some sets were good, and no fewer than were bad.
    pub is_mostly_good: bool,
}
