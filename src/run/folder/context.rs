//! What is the same for every input of a run into a folder.

use super::existing::ExistingOutputs;
use super::fingerprint::RunFingerprint;
use super::options::FolderOptions;
use crate::files::ledger::Ledger;
use crate::input::ReadSettings;
use crate::ordered::Threads;
use crate::run::options::ScoreOptions;

pub(super) struct FolderContext<'a> {
    pub options: &'a FolderOptions,
    pub scoring: &'a ScoreOptions,
    pub settings: &'a ReadSettings,
    pub ledger: &'a Ledger,
    pub fingerprint: &'a RunFingerprint,
    pub threads: &'a Threads,
    /// What is in the two folders before the run.
    pub results: &'a ExistingOutputs,
    pub rejects: Option<&'a ExistingOutputs>,
}
