//! How the scoring of one input has gone.

use std::collections::BTreeMap;

use crate::error::Error;
use crate::fault::Doubt;
use crate::files::mark::Mark;
use crate::files::marked_file::WaitingFile;
use crate::run::event::HeldEvent;
use crate::run::summary::Summary;

/// What there is to say about one input. It is said in the order of the inputs.
#[derive(Default)]
pub(super) struct FileReport {
    pub summary: Summary,
    pub events: Vec<HeldEvent>,
    pub skipped: u64,
    /// The mark of its results, or else why it has none.
    pub mark: Option<Mark>,
    pub failure: Option<Error>,
    /// What another part's header says against its reading. The run fails once for all such.
    pub doubt: Option<Doubt>,
    /// The results themselves, if a stale file is in their way.
    pub waiting: Option<WaitingFile>,
}

/// Reports by the number of their input. They are boxed, since a map leaves half its slots empty.
pub(super) type Reports = BTreeMap<usize, Box<FileReport>>;

impl FileReport {
    pub fn needs_survey(&self) -> bool {
        self.failure.as_ref().is_some_and(Error::needs_survey)
    }
}
