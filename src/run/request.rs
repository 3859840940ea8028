//! The checks of a run's paths and flags, whether it goes into a file or into a folder.

use std::path::Path;

use super::options::ScoreOptions;
use crate::data_set::DataSet;
use crate::error::Error;
use crate::files::taken_paths::TakenPaths;

/// What both kinds of run are asked for.
pub(super) struct Request<'a> {
    pub scoring: &'a ScoreOptions,
    pub output: &'a Path,
    pub rejects: Option<&'a Path>,
    pub report: Option<&'a Path>,
}

impl Request<'_> {
    /// Refuses flags that do not go together, and outputs that clash with each other or with the
    /// `inputs`. It returns the places that those take.
    pub fn check<'d>(&self, inputs: &'d DataSet) -> Result<TakenPaths<'d>, Error> {
        let settings = self.scoring.settings()?;
        self.scoring.file().check()?;
        if inputs.roots.is_empty() {
            return Err(Error::input("there is no input"));
        }
        let taken = inputs.taken_paths(settings.rules.wanted.reads_expected());
        taken.check_named(&[
            ("-o", Some(self.output)),
            ("--rejects", self.rejects),
            ("--summary", self.report),
        ])?;
        Ok(taken)
    }
}
