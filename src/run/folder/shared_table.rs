//! The one table that all the parts make, across files and across runs.

use std::collections::HashSet;
use std::path::Path;

use super::earlier_table::EarlierTable;
use super::targets::Target;
use crate::dispatch::Columns;
use crate::error::Error;
use crate::files::stable_hash;
use crate::input::{Depth, ReadSettings};
use crate::ordered::Threads;
use crate::output::OutputSettings;
use crate::run::options::ScoreOptions;
use crate::run::surveys::Findings;
use crate::wording::{excerpt, shown};

pub(super) struct SharedTable {
    pub columns: Columns,
    /// Hash of the column names and types. It is never 0, which stands for no shared table.
    pub hash: u64,
}

impl SharedTable {
    fn is_that_of(&self, earlier: &EarlierTable) -> bool {
        self.columns.description() == earlier.description()
    }
}

/// How much of each input is read to settle a table.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reading {
    Openings,
    Whole,
}

/// What it takes to settle that table.
pub(super) struct TableSettler<'a> {
    pub options: &'a ScoreOptions,
    pub file: OutputSettings,
    pub settings: &'a ReadSettings,
    pub threads: &'a Threads,
    /// Stale results that stay. They cannot be scored again, so the table must be theirs.
    pub kept: Vec<EarlierTable>,
    /// Hashes of the tables of all the stale files that stay, with 0 for one that is not known.
    pub kept_hashes: HashSet<u64>,
}

impl TableSettler<'_> {
    /// Adds a stale file that stays, whose table has this `hash`.
    pub fn keep(&mut self, path: &Path, hash: u64) -> Result<(), Error> {
        // One result speaks for all that are known to have its columns.
        if self.kept_hashes.insert(hash) || hash == 0 {
            self.kept.extend(EarlierTable::read(path, &self.file)?);
        }
        Ok(())
    }

    /// The table of the results at `finished`, if it is right for these further `targets` too.
    pub fn extend(
        &self,
        finished: Option<&Path>,
        targets: &[&Target],
        reading: Reading,
    ) -> Option<SharedTable> {
        let finished = match finished.map(|path| EarlierTable::read(path, &self.file)) {
            Some(Ok(Some(table))) => Some(table),
            // Results that cannot be read, or that are not ours, have no table to extend.
            Some(_) => return None,
            None => None,
        };
        let table = self.settle(&self.findings(finished.as_ref(), targets, reading)).ok()?;
        if finished.is_some_and(|finished| !table.is_that_of(&finished)) {
            return None;
        }
        Some(table)
    }

    /// The table that holds every record of the `targets`. If it has the same columns as the
    /// results at `finished`, they get the same order, so that those need not be scored again.
    pub fn survey(
        &self,
        targets: &[&Target],
        finished: Option<&Path>,
    ) -> Result<SharedTable, Error> {
        let mut findings = self.findings(None, targets, Reading::Whole);
        let table = self.settle(&findings)?;
        let Some(Ok(Some(finished))) = finished.map(|path| EarlierTable::read(path, &self.file))
        else {
            return Ok(table);
        };
        findings.with_records.order_like(&finished.survey(self.options, false));
        let reordered = self.settle(&findings).ok();
        Ok(reordered.filter(|reordered| reordered.is_that_of(&finished)).unwrap_or(table))
    }

    /// The columns that would hold both the `earlier` results and all of one more `target`.
    pub fn description_beside(
        &self,
        earlier: &EarlierTable,
        target: &Target,
    ) -> Vec<(String, String)> {
        let mut findings = Findings::default();
        findings.with_records = earlier.survey(self.options, false);
        findings.add_surveys(vec![target.input()], self.settings, Depth::Types, self.threads);
        let columns = self.options.columns(&self.file, findings.survey());
        columns.map(|columns| columns.description()).unwrap_or_default()
    }

    /// What the `targets` show, after the results that stay, or else after `finished` ones.
    fn findings(
        &self,
        finished: Option<&EarlierTable>,
        targets: &[&Target],
        reading: Reading,
    ) -> Findings {
        let kept = self.kept.first().map(|table| table.survey(self.options, false));
        let earlier = kept.or_else(|| finished.map(|table| table.survey(self.options, true)));
        let mut findings = Findings::default();
        findings.with_records = earlier.unwrap_or_default();
        let mut inputs: Vec<_> = targets.iter().map(|target| target.input()).collect();
        match (self.options.depth(self.file.format), reading) {
            (Depth::Format, _) => {}
            (depth, Reading::Openings) => {
                _ = findings.add_openings(&mut inputs, self.settings, depth, &mut |_| {})
            }
            (depth, Reading::Whole) => {
                findings.add_surveys(inputs, self.settings, depth, self.threads)
            }
        }
        findings
    }

    fn settle(&self, findings: &Findings) -> Result<SharedTable, Error> {
        let columns = self.options.columns(&self.file, findings.survey())?;
        let description = columns.description();
        self.kept.iter().try_for_each(|kept| check_same(&description, kept))?;
        let words = serde_json::to_vec(&description).expect("strings always serialise");
        Ok(SharedTable { hash: stable_hash(&words).max(1), columns })
    }
}

/// Refuses a table that some `kept` results would not be part of.
fn check_same(ours: &[(String, String)], kept: &EarlierTable) -> Result<(), Error> {
    let theirs = kept.description();
    let Some(place) =
        (0..ours.len().max(theirs.len())).find(|&place| ours.get(place) != theirs.get(place))
    else {
        return Ok(());
    };
    let (name, _) = ours.get(place).unwrap_or_else(|| &theirs[place]);
    Err(Error::input(format!(
        "the new results would differ in the column `{}` from {}, which stays but is not scored again; \
         name the columns to carry with --keep, score its input in the same run, or write to another folder",
        excerpt(name),
        shown(&kept.path)
    )))
}
