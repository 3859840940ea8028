//! Lists what is in the folders of the results and the rejects, and removes what is to go.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::entries::FolderEntries;
use super::options::Stale;
use super::scope::InputScopes;
use super::stale::{ExistingFile, Fate, PlannedOutputs, StaleReason};
use super::targets::TargetPath;
use crate::error::Error;
use crate::files::ledger::{Ledger, remove_if_there};
use crate::files::mark::{Mark, OutputKey, OutputKind};
use crate::files::marked_file::WaitingFile;
use crate::files::real_path::real_path;
use crate::files::state::output_state;
use crate::files::taken_paths::{Owner, TakenPaths};
use crate::wording::shown;

/// A file that is neither ignored nor simply replaced.
pub(super) struct StaleFile {
    pub path: PathBuf,
    pub mark: Option<Mark>,
    pub fate: Fate,
    pub reason: StaleReason,
    /// Whether an output needs its place, or gives its rows again. It cannot be kept then.
    pub is_in_way: bool,
    /// Whether this run gives its rows again under another name.
    pub is_repeated: bool,
    /// Whether it is at an output's very path, so that it is replaced and never removed.
    is_at_output: bool,
}

impl StaleFile {
    /// Whether it is there now, with the bytes that we wrote.
    pub fn is_intact(&self) -> bool {
        self.mark.as_ref().is_some_and(|mark| mark.fits(&self.path))
    }

    /// Its mark, if it may still go. The run may have taken hours, so the file is looked at again.
    fn unchanged_mark(&self) -> Result<&Mark, Error> {
        match &self.mark {
            Some(mark) if self.is_intact() || !self.path.exists() => Ok(mark),
            _ => Err(Error::input(format!(
                "the stale file {} was changed during the run, so it stays; remove or move it",
                shown(&self.path)
            ))),
        }
    }
}

/// The folder of the results, or that of the rejects, as it was before the run.
#[derive(Default)]
pub(super) struct ExistingOutputs {
    pub folder: PathBuf,
    /// In the order of their paths.
    pub stale: Vec<StaleFile>,
    /// The paths that a stale file holds until the run has succeeded.
    displaced: HashSet<PathBuf>,
    /// What kills have left, and the outputs that have marks but are gone.
    temporary: Vec<PathBuf>,
    missing: HashSet<OutputKey>,
}

/// What the fate of a file depends on, apart from the run's outputs.
pub(super) struct Circumstances<'a> {
    pub ledger: &'a Ledger,
    pub taken: &'a TakenPaths<'a>,
    pub scopes: &'a InputScopes,
    pub choice: Option<Stale>,
}

impl ExistingOutputs {
    pub fn find(
        kind: OutputKind,
        folder: &Path,
        outputs: &[&TargetPath],
        circumstances: &Circumstances,
    ) -> Result<Self, Error> {
        let Circumstances { ledger, taken, scopes, choice } = *circumstances;
        let names: Vec<_> = outputs.iter().map(|output| &*output.name).collect();
        let planned = PlannedOutputs::new(kind, &names, scopes);
        let mut missing: HashSet<_> =
            ledger.outputs().into_iter().filter(|key| key.kind == kind).collect();
        let FolderEntries { entries, temporary } = FolderEntries::of(folder)?;
        let mut existing = Self { folder: folder.to_owned(), temporary, ..Self::default() };
        for (path, is_folder) in entries {
            let name = path.strip_prefix(folder).unwrap_or(&path).to_owned();
            let mut keys = vec![OutputKey::new(kind, &name)];
            let mut file = ExistingFile { name, is_folder, ..ExistingFile::default() };
            let metadata = match planned.input_of(&file.name) {
                Some(number) if !is_folder => {
                    file.wanted_by = Some(number);
                    outputs[number].earlier.clone()
                }
                _ => look_at(&path, &mut file, kind, taken),
            };
            // A file that has two names may have its mark under either.
            keys.extend(file.wanted_by.map(|number| outputs[number].key));
            for key in keys {
                missing.remove(&key);
                if let (None, Some(metadata)) = (&file.mark, &metadata) {
                    file.mark = ledger.mark(key, output_state(metadata));
                }
            }
            let is_intact = || file.mark.as_ref().is_some_and(|mark| mark.fits(&path));
            let fate = planned.fate(&file, choice, is_intact);
            let Some(reason) = fate.reason() else { continue };
            if matches!(fate, Fate::Displaced(_)) {
                let taken_path = file.wanted_by.map_or(&path, |number| &outputs[number].path);
                existing.displaced.insert(taken_path.clone());
            }
            let is_repeated = planned.repeats(&file);
            existing.stale.push(StaleFile {
                is_in_way: is_repeated || planned.is_blocked_by(&file),
                is_repeated,
                is_at_output: file.wanted_by.is_some(),
                path,
                mark: file.mark,
                fate,
                reason,
            });
        }
        existing.missing = missing;
        existing.stale.sort_unstable_by(|one, other| one.path.cmp(&other.path));
        Ok(existing)
    }

    /// Removes what kills have left, and the marks of files that are gone.
    pub fn tidy(&self, ledger: &Ledger) -> Result<(), Error> {
        self.temporary.iter().try_for_each(|path| remove_if_there(path))?;
        self.missing.iter().try_for_each(|&output| ledger.forget(output, None))
    }

    /// Whether an `output` cannot have its name until something else has gone.
    pub fn blocks(&self, output: &TargetPath) -> bool {
        output.earlier.as_ref().is_some_and(fs::Metadata::is_dir)
            || !self.displaced.is_empty()
                && output.path.ancestors().any(|path| self.displaced.contains(path))
    }

    /// Gives the `waiting` outputs their names, in place of the stale files in their way.
    pub fn displace(&self, waiting: Vec<WaitingFile>, ledger: &Ledger) -> Result<(), Error> {
        let displaced = self.stale.iter().filter(|file| matches!(file.fate, Fate::Displaced(_)));
        for file in displaced.clone() {
            file.unchanged_mark()?;
        }
        let (replacing, others): (Vec<_>, _) =
            waiting.into_iter().partition(WaitingFile::replaces_file);
        for file in replacing {
            file.put_in_place(ledger)?;
        }
        // Only a file that becomes a folder, or the reverse, has to go first.
        for file in displaced {
            if !file.is_at_output {
                self.remove(file, ledger)?;
                continue;
            }
            // Under another name than the output's, the old mark would outlive its file.
            let old = file.mark.as_ref().expect("only a file with a mark is displaced");
            if ledger.mark(old.output, old.state).as_ref() == Some(old) {
                ledger.forget(old.output, None)?;
            }
        }
        others.into_iter().try_for_each(|file| file.put_in_place(ledger))
    }

    /// Removes the stale files that were to go once the run has succeeded.
    pub fn delete_stale(&self, ledger: &Ledger) -> Result<(), Error> {
        let mut deleted = self.stale.iter().filter(|file| matches!(file.fate, Fate::Deleted(_)));
        deleted.try_for_each(|file| self.remove(file, ledger))
    }

    /// Removes a `file`, and the folders that this leaves empty.
    fn remove(&self, file: &StaleFile, ledger: &Ledger) -> Result<(), Error> {
        ledger.remove(file.unchanged_mark()?.output, &file.path)?;
        for folder in file.path.ancestors().skip(1) {
            if folder == self.folder || fs::remove_dir(folder).is_err() {
                break;
            }
        }
        Ok(())
    }
}

/// Finds out whether a `file` that has no output's name is an output or an input under another.
fn look_at(
    path: &Path,
    file: &mut ExistingFile,
    kind: OutputKind,
    taken: &TakenPaths,
) -> Option<fs::Metadata> {
    let metadata = path.metadata().ok()?;
    let real = real_path(path).ok()?;
    file.is_input = taken.input_at(&real, &metadata).is_some();
    if !file.is_folder {
        file.wanted_by = match (taken.output_at(&real), kind) {
            (Some(Owner::Results { number, .. }), OutputKind::Results)
            | (Some(Owner::Rejects { number, .. }), OutputKind::Rejects) => Some(number),
            _ => None,
        };
    }
    Some(metadata)
}
