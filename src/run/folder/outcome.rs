//! How a run into a folder went.

use std::path::PathBuf;

use crate::error::Error;
use crate::run::summary::Summary;

/// The counts of a run into a folder.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FolderSummary {
    /// The summary of the inputs that this run has scored.
    pub scored: Summary,
    /// The records that were scored, rejected, checked and mismatched in all the inputs, whichever
    /// run scored each. Its other counts are zero.
    pub total: Summary,
    /// The bad records that this run has gone past. At most five of each input are told as events.
    pub skipped: u64,
    /// The inputs that did not need scoring.
    pub up_to_date: u64,
    /// The stale results that were found.
    pub stale: u64,
    /// The stale results that were to be deleted, and are still there because the run has failed.
    pub undeleted: u64,
    /// The first output in which a score differs from the expected one.
    pub first_mismatched: Option<PathBuf>,
    /// Why the check of the scores has failed, if it has.
    pub failed_check: Option<String>,
    /// Whether the folder has been marked with `_SUCCESS`. It has not if a check has failed.
    pub is_success: bool,
    /// After a dry run, each input and then each stale result.
    pub planned: Vec<PlannedFile>,
}

/// What a dry run has found out about one file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlannedFile {
    /// The path of the input, or of the stale result.
    pub path: PathBuf,
    /// What a real run would make of it.
    pub state: FileState,
    /// How the input would be read, or why the result is stale.
    pub detail: String,
}

/// How a file stands before a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum FileState {
    /// An input that has no results yet.
    New,
    /// An input whose results would now be different, or cannot be vouched for.
    Changed,
    /// An input that an update would not score.
    #[strum(to_string = "up to date")]
    UpToDate,
    /// A file that is among the results but is none of them, or that is in the way of rejects.
    Stale,
}

/// Why a run into a folder failed. A bad input ends only itself, so there may be several reasons.
#[derive(Debug, thiserror::Error)]
#[error("the run into a folder failed")]
#[non_exhaustive]
pub struct FolderError {
    /// The first failure of a file or of the system, or else the first bad input.
    #[source]
    pub error: Error,
    /// The other failures.
    pub others: Box<[Error]>,
    /// What was done all the same.
    pub summary: Box<FolderSummary>,
}
