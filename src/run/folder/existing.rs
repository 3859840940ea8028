//! Lists what is in the folders of the results and the rejects, and removes what is to go.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::options::Stale;
use super::scope::InputScope;
use super::stale::{ExistingFile, Fate, PlannedOutputs, StaleReason};
use super::targets::TargetPath;
use crate::data_set::is_hidden;
use crate::error::Error;
use crate::files::is_temporary;
use crate::files::ledger::{FOLDER_NAME, Ledger, remove_if_there};
use crate::files::mark::{Mark, OutputKey, OutputKind};
use crate::files::state::output_state;
use crate::files::taken_paths::TakenPaths;
use crate::wording::shown;

/// A file that is neither ignored nor simply replaced.
pub(super) struct StaleFile {
    pub path: PathBuf,
    pub mark: Option<Mark>,
    pub fate: Fate,
    pub reason: StaleReason,
    /// Whether `--stale keep` would refuse it too.
    pub is_in_way: bool,
}

impl StaleFile {
    /// Whether it is there now, with the bytes that we wrote.
    pub fn is_intact(&self) -> bool {
        self.mark.as_ref().is_some_and(|mark| mark.fits(&self.path))
    }
}

/// The folder of the results, or that of the rejects, as it was before the run.
#[derive(Default)]
pub(super) struct ExistingOutputs {
    pub folder: PathBuf,
    /// In the order of their paths.
    pub stale: Vec<StaleFile>,
    displaced: HashSet<PathBuf>,
    /// What kills have left, and the outputs that have marks but are gone.
    temporary: HashSet<PathBuf>,
    missing: HashSet<OutputKey>,
}

/// What the fate of a file depends on, apart from the run's outputs.
pub(super) struct Circumstances<'a> {
    pub ledger: &'a Ledger,
    pub taken: &'a TakenPaths<'a>,
    pub scopes: &'a [InputScope],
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
        let known: HashMap<_, _> =
            outputs.iter().map(|output| (output.key, &output.earlier)).collect();
        let missing = ledger.outputs().into_iter().filter(|key| key.kind == kind).collect();
        let mut existing = Self { folder: folder.to_owned(), missing, ..Self::default() };
        for (path, is_folder) in existing.walk()? {
            let name = path.strip_prefix(folder).unwrap_or(&path).to_owned();
            let key = OutputKey::new(kind, &name);
            existing.missing.remove(&key);
            let metadata =
                known.get(&key).map_or_else(|| path.metadata().ok(), |&known| known.clone());
            let file = ExistingFile {
                name,
                mark: metadata.as_ref().and_then(|file| ledger.mark(key, output_state(file))),
                is_input: metadata.is_some_and(|metadata| taken.is_input(&path, &metadata)),
                is_folder,
            };
            let is_intact = || file.mark.as_ref().is_some_and(|mark| mark.fits(&path));
            let fate = planned.fate(&file, choice, is_intact);
            let (Fate::Kept(reason)
            | Fate::Deleted(reason)
            | Fate::Displaced(reason)
            | Fate::Refused(reason)) = fate
            else {
                continue;
            };
            existing.displaced.extend(matches!(fate, Fate::Displaced(_)).then(|| path.clone()));
            let is_in_way = planned.is_blocked_by(&file);
            existing.stale.push(StaleFile { path, mark: file.mark, fate, reason, is_in_way });
        }
        existing.stale.sort_unstable_by(|one, other| one.path.cmp(&other.path));
        Ok(existing)
    }

    /// Each file, hidden folder and link to a folder, with whether it is a folder. It notes the
    /// temporary files, unless they may be those of a run into a folder further down.
    fn walk(&mut self) -> Result<Vec<(PathBuf, bool)>, Error> {
        let mut found = Vec::new();
        let mut entries = WalkDir::new(&self.folder).follow_links(true).min_depth(1).into_iter();
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry) if !entry.file_type().is_dir() => found.push((entry.into_path(), false)),
                Ok(entry) if is_hidden(entry.path(), true) => {
                    entries.skip_current_dir();
                    found.push((entry.into_path(), true));
                }
                Ok(entry) => {
                    found.extend(entry.path_is_symlink().then(|| (entry.into_path(), true)))
                }
                Err(error) => {
                    let path = error.path().unwrap_or(&self.folder).to_owned();
                    let is_below = error.depth() > 0;
                    // A link may lead nowhere, or in a loop, and the folder may not be there yet.
                    match error.into_io_error().filter(|_| path.exists()) {
                        Some(cause) => return Err(Error::file("read", &path)(cause)),
                        None => found.extend(is_below.then(|| (path.clone(), path.is_dir()))),
                    }
                }
            }
        }
        let ledgers = found.iter().filter(|(path, _)| path.ends_with(FOLDER_NAME));
        let folders = ledgers.filter_map(|(path, _)| path.parent());
        let inner: Vec<_> = folders.filter(|&folder| folder != self.folder).collect();
        let is_inner = |path: &Path| inner.iter().any(|folder| path.starts_with(folder));
        let is_left_over = |path: &&PathBuf| is_temporary(path) && !is_inner(path);
        self.temporary = found.iter().map(|(path, _)| path).filter(is_left_over).cloned().collect();
        found.retain(|(path, _)| !self.temporary.contains(path));
        Ok(found)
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

    /// Removes the files whose fate `is_due`, and the folders that this leaves empty.
    pub fn remove(&self, is_due: fn(Fate) -> bool, ledger: &Ledger) -> Result<(), Error> {
        for file @ StaleFile { path, mark, .. } in
            self.stale.iter().filter(|file| is_due(file.fate))
        {
            // The run may have taken hours, so each file is looked at again.
            let Some(mark) = mark.as_ref().filter(|_| file.is_intact() || !path.exists()) else {
                return Err(Error::input(format!(
                    "the stale file {} was changed during the run, so it stays; remove or move it",
                    shown(path)
                )));
            };
            ledger.remove(mark.output, path)?;
            let folders = path.ancestors().skip(1);
            _ = folders.take_while(|&folder| folder != self.folder).try_for_each(fs::remove_dir);
        }
        Ok(())
    }
}
