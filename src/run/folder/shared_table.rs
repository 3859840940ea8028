//! The one table that all the parts make, across files and across runs.

use std::collections::HashSet;
use std::path::Path;

use super::earlier_table::EarlierTable;
use super::existing::EarlierFile;
use super::targets::Target;
use crate::error::Error;
use crate::files::stable_hash;
use crate::input::{Depth, ReadSettings};
use crate::ordered::Threads;
use crate::output::{Columns, FileOptions};
use crate::run::options::ScoreOptions;
use crate::run::surveys::{Findings, survey_each};
use crate::wording::{excerpt, shown};

pub(super) struct SharedTable {
    pub columns: Columns,
    /// That of its description. It is never 0, which stands for no shared table.
    pub hash: u64,
}

/// What it takes to settle that table.
pub(super) struct TableSettler<'a> {
    pub options: &'a ScoreOptions,
    pub file: FileOptions,
    pub settings: &'a ReadSettings,
    /// Results in the same format that stay, and cannot be scored again. The table must be theirs.
    pub fixed: Vec<&'a EarlierFile>,
}

impl TableSettler<'_> {
    /// The table that the openings of some `targets` give. If there are `earlier` results, it must
    /// be theirs. `None` means that it takes a survey to tell.
    pub fn guess(&self, targets: &[&Target], earlier: Option<&Path>) -> Option<SharedTable> {
        let mut findings = Findings::default();
        if self.depth() > Depth::Format {
            let mut inputs: Vec<_> = targets.iter().map(|target| target.input()).collect();
            findings.add_openings(&mut inputs, self.settings, self.depth(), &mut |_| {});
        }
        self.settle(&findings, earlier).ok()
    }

    /// The table that holds every record of the `targets`.
    pub fn survey(&self, targets: &[Target], threads: &Threads) -> Result<SharedTable, Error> {
        let mut findings = Findings::default();
        if self.depth() > Depth::Format {
            let inputs = targets.iter().map(Target::input);
            survey_each(threads, inputs, self.settings, self.depth(), |_, preview| {
                findings.add(preview)
            });
        }
        self.settle(&findings, None)
    }

    fn depth(&self) -> Depth {
        self.options.depth(self.file.format)
    }

    fn settle(&self, findings: &Findings, earlier: Option<&Path>) -> Result<SharedTable, Error> {
        // One result speaks for all that are known to have its columns.
        let mut seen = HashSet::new();
        let fixed =
            self.fixed.iter().filter(|file| file.mark.table == 0 || seen.insert(file.mark.table));
        let mut columns: Option<Columns> = None;
        for path in fixed.map(|file| &*file.path).chain(earlier.filter(|_| self.fixed.is_empty())) {
            let table = EarlierTable::read(path, &self.file)?;
            let theirs = table.description();
            if theirs.is_empty() {
                continue;
            }
            if columns.is_none() {
                let mut survey = table.survey(self.options);
                if findings.has_records() {
                    survey.join(findings.survey().clone());
                }
                columns = Some(self.options.columns(&self.file, &survey)?);
            }
            columns.iter().try_for_each(|ours| check_same(&ours.description(), &theirs, path))?;
        }
        let columns =
            columns.map_or_else(|| self.options.columns(&self.file, findings.survey()), Ok)?;
        let words = serde_json::to_vec(&columns.description()).expect("strings always serialise");
        Ok(SharedTable { hash: stable_hash(&words).max(1), columns })
    }
}

/// Refuses a table that the results at `path` would not be part of.
fn check_same(
    ours: &[(String, String)],
    theirs: &[(String, String)],
    path: &Path,
) -> Result<(), Error> {
    let Some(place) =
        (0..ours.len().max(theirs.len())).find(|&place| ours.get(place) != theirs.get(place))
    else {
        return Ok(());
    };
    let (name, _) = ours.get(place).unwrap_or_else(|| &theirs[place]);
    Err(Error::input(format!(
        "the new results would differ in the column `{}` from {}, which stays but is not scored again; \
         score its input in the same run, remove it, or write to another folder",
        excerpt(name),
        shown(path)
    )))
}
