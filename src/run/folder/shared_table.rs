//! The one table that all the parts make, across files and across runs.

use std::collections::HashSet;
use std::path::Path;

use super::earlier_table::EarlierTable;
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
    /// Stale files in the same format that stay, each with the hash of its table, or 0 if that is
    /// not known. They cannot be scored again, so the table must be theirs.
    pub kept: Vec<(&'a Path, u64)>,
}

impl TableSettler<'_> {
    /// What the openings of some `targets` show.
    pub fn openings<'t>(&self, targets: impl Iterator<Item = &'t Target<'t>>) -> Findings {
        let mut findings = Findings::default();
        if self.depth() > Depth::Format {
            let mut inputs: Vec<_> = targets.map(Target::input).collect();
            findings.add_openings(&mut inputs, self.settings, self.depth(), &mut |_| {});
        }
        findings
    }

    /// What all their records show.
    pub fn survey<'t>(
        &self,
        targets: impl IntoIterator<Item = &'t Target<'t>>,
        threads: &Threads,
    ) -> Findings {
        let mut findings = Findings::default();
        if self.depth() > Depth::Format {
            let inputs: Vec<_> = targets.into_iter().map(Target::input).collect();
            survey_each(threads, inputs.into_iter(), self.settings, self.depth(), |_, preview| {
                findings.add(preview)
            });
        }
        findings
    }

    fn depth(&self) -> Depth {
        self.options.depth(self.file.format)
    }

    /// The table for these `findings`. If there are `earlier` results, it must be theirs.
    pub fn settle(
        &self,
        findings: &Findings,
        earlier: Option<&Path>,
    ) -> Result<SharedTable, Error> {
        // One result speaks for all that are known to have its columns.
        let mut seen = HashSet::new();
        let kept = self.kept.iter().filter(|&&(_, table)| table == 0 || seen.insert(table));
        let mut columns: Option<Columns> = None;
        for path in kept.map(|&(path, _)| path).chain(earlier) {
            let Some(table) = EarlierTable::read(path, &self.file)? else { continue };
            let theirs = table.description();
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
