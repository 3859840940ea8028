//! What earlier runs have left in the output folder, and which of it is stale.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::options::{FolderOptions, Stale};
use super::targets::{Inputs, Output, Target};
use crate::error::Error;
use crate::files::is_temporary;
use crate::files::ledger::{FOLDER_NAME, Ledger, remove_if_there};
use crate::files::mark::{InputPlace, Mark, OutputKey, OutputKind, folder_hash};
use crate::files::state::{output_state, path_hash};
use crate::files::taken_paths::TakenPaths;
use crate::wording::{counted, shown};

/// The stale results that a message names.
const MOST_NAMED: usize = 3;

#[derive(Clone, Copy, PartialEq, thiserror::Error, Debug)]
pub(super) enum StaleReason {
    #[error("its input has gone")]
    InputIsGone,
    #[error("its input now gets another output")]
    InputHasOtherOutput,
    #[error("another input wants its name")]
    NameIsWanted,
    #[error("version 0.3.0 wrote it, and no input gives it now")]
    InputIsUnknown,
}

/// A file that we wrote, and that is not simply the output of one of the inputs.
pub(super) struct EarlierFile {
    pub path: PathBuf,
    pub mark: Mark,
    /// It is `None` for the output of some other input, which is left alone.
    pub stale: Option<StaleReason>,
}

#[derive(Default)]
pub(super) struct ExistingOutputs {
    pub results: Vec<EarlierFile>,
    rejects: Vec<EarlierFile>,
    /// What kills have left, and the outputs that have marks but are gone.
    temporary: Vec<PathBuf>,
    missing: HashSet<OutputKey>,
}

/// The inputs of this run, as the marks know them.
struct KnownInputs<'a> {
    inputs: &'a Inputs,
    paths: HashSet<u64>,
    /// The folders of the files that were named, and all that is in those.
    folders_of_files: HashSet<u32>,
    beside_files: HashSet<u64>,
}

impl<'a> KnownInputs<'a> {
    fn new(inputs: &'a Inputs) -> Self {
        let mut known = Self {
            inputs,
            paths: inputs.files.iter().map(|file| file.place.path).collect(),
            folders_of_files: HashSet::new(),
            beside_files: HashSet::new(),
        };
        for (folder, seen) in &inputs.folders_of_files {
            // Nothing is known to have gone from a folder that cannot be listed.
            if let Ok(entries) =
                fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>)
            {
                known.folders_of_files.insert(folder_hash(seen));
                known
                    .beside_files
                    .extend(entries.iter().map(|entry| path_hash(&seen.join(entry.file_name()))));
            }
        }
        known
    }

    /// Why the output of this `input` is stale, if no input of this run wants its name.
    fn why_stale(&self, input: &InputPlace) -> Option<StaleReason> {
        let Some(own_folder) = input.folders.first() else {
            return Some(StaleReason::InputIsUnknown);
        };
        if self.paths.contains(&input.path) {
            return Some(StaleReason::InputHasOtherOutput);
        }
        let is_gone = input.folders.iter().any(|folder| self.inputs.named_folders.contains(folder))
            || self.folders_of_files.contains(own_folder)
                && !self.beside_files.contains(&input.path);
        is_gone.then_some(StaleReason::InputIsGone)
    }
}

impl ExistingOutputs {
    pub fn find(
        output: &Path,
        options: &FolderOptions,
        ledger: &Ledger,
        inputs: &Inputs,
        targets: &[Target],
        taken: &TakenPaths,
    ) -> Result<Self, Error> {
        let known = KnownInputs::new(inputs);
        let outputs = targets.iter().flat_map(|target| {
            [&target.results]
                .into_iter()
                .chain(&target.rejects)
                .map(move |output| (output.key, (output, target)))
        });
        let wanted: HashMap<OutputKey, (&Output, &Target)> = outputs.collect();
        let mut earlier = Self::default();
        for (kind, folder) in
            [(OutputKind::Results, Some(output)), (OutputKind::Rejects, options.rejects.as_deref())]
        {
            let Some(folder) = folder else { continue };
            let mut unseen: HashSet<_> =
                ledger.outputs().into_iter().filter(|key| key.kind == kind).collect();
            for path in earlier.walk(folder)? {
                let key = OutputKey::new(kind, path.strip_prefix(folder).unwrap_or(&path));
                if !unseen.remove(&key) {
                    continue;
                }
                let target = wanted.get(&key);
                let file = target
                    .map_or_else(|| path.metadata().ok(), |(output, _)| output.earlier.clone());
                let Some(file) = file.filter(|file| !taken.is_input(&path, file)) else { continue };
                let Some(mark) = ledger.mark(key, output_state(&file)) else { continue };
                let stale = match target {
                    Some((_, target))
                        if !mark.input.is_known() || mark.input.path == target.input.place.path =>
                    {
                        continue;
                    }
                    Some(_) => Some(StaleReason::NameIsWanted),
                    None => known.why_stale(&mark.input),
                };
                let files = if kind == OutputKind::Results {
                    &mut earlier.results
                } else {
                    &mut earlier.rejects
                };
                files.push(EarlierFile { path, stale, mark });
            }
            earlier.missing.extend(unseen);
        }
        earlier.results.sort_unstable_by(|one, other| one.path.cmp(&other.path));
        Ok(earlier)
    }

    /// The files under a folder. It notes the temporary ones, unless they may be another run's.
    fn walk(&mut self, folder: &Path) -> Result<Vec<PathBuf>, Error> {
        let mut files = Vec::new();
        let mut other_outputs = Vec::new();
        let mut entries = WalkDir::new(folder).follow_links(true).into_iter();
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry) if entry.file_name() == FOLDER_NAME && entry.file_type().is_dir() => {
                    other_outputs.extend(
                        entry.path().parent().filter(|_| entry.depth() > 1).map(Path::to_owned),
                    );
                    entries.skip_current_dir();
                }
                Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
                Ok(_) => {}
                Err(error) => {
                    let path = error.path().unwrap_or(folder).to_owned();
                    // A link may lead nowhere, or in a loop, and the folder may not be there yet.
                    if let Some(cause) = error.into_io_error().filter(|_| path.exists()) {
                        return Err(Error::file("read", &path)(cause));
                    }
                }
            }
        }
        let is_ours = |path: &&PathBuf| {
            is_temporary(path) && !other_outputs.iter().any(|other| path.starts_with(other))
        };
        self.temporary.extend(files.iter().filter(is_ours).cloned());
        Ok(files)
    }

    pub fn stale(&self) -> impl Iterator<Item = &EarlierFile> + Clone {
        self.results.iter().filter(|file| file.stale.is_some())
    }

    /// Removes what kills have left, and the marks of files that are gone.
    pub fn tidy(&self, ledger: &Ledger) -> Result<(), Error> {
        self.temporary.iter().try_for_each(|path| remove_if_there(path))?;
        self.missing.iter().try_for_each(|&output| ledger.forget(output, None))
    }

    /// Refuses to start if the `choice` does not settle what becomes of each stale result.
    pub fn check(&self, choice: Option<Stale>) -> Result<(), Error> {
        let overwritten = self.stale().filter(|file| file.stale == Some(StaleReason::NameIsWanted));
        match choice {
            None => refuse(
                self.stale(),
                "",
                "pass --stale delete to remove such results, or --stale keep to leave them",
            ),
            Some(Stale::Keep) => refuse(
                overwritten,
                " that would be overwritten",
                "write to another folder, or pass --stale delete",
            ),
            Some(Stale::Delete) => refuse_changed(overwritten),
        }
    }

    /// Removes the stale files that are as we left them, and the folders that this leaves empty.
    pub fn delete_stale(
        &self,
        output: &Path,
        rejects: Option<&Path>,
        ledger: &Ledger,
    ) -> Result<(), Error> {
        for (files, top) in [(&self.results, output), (&self.rejects, rejects.unwrap_or(output))] {
            // One whose name was wanted has been replaced already.
            for file in files
                .iter()
                .filter(|file| file.stale.is_some_and(|why| why != StaleReason::NameIsWanted))
            {
                if file.is_as_written() {
                    ledger.remove(file.mark.output, &file.path)?;
                    let mut folders =
                        file.path.ancestors().skip(1).take_while(|&folder| folder != top);
                    _ = folders.try_for_each(fs::remove_dir);
                }
            }
        }
        refuse_changed(
            self.stale()
                .filter(|file| file.stale != Some(StaleReason::NameIsWanted) && file.path.exists()),
        )
    }
}

impl EarlierFile {
    /// It looks again, since the run may have taken hours.
    fn is_as_written(&self) -> bool {
        self.path.metadata().is_ok_and(|now| output_state(&now) == self.mark.state)
    }
}

fn refuse_changed<'f>(files: impl Iterator<Item = &'f EarlierFile>) -> Result<(), Error> {
    let changed = files.filter(|file| !file.is_as_written());
    refuse(
        changed,
        " that someone has changed",
        "--stale delete leaves those alone, so remove or move them yourself",
    )
}

fn refuse<'f>(
    files: impl Iterator<Item = &'f EarlierFile>,
    which: &str,
    advice: &str,
) -> Result<(), Error> {
    let files: Vec<_> = files.collect();
    if files.is_empty() {
        return Ok(());
    }
    let name = |file: &&EarlierFile| Some(format!("{} ({})", shown(&file.path), file.stale?));
    let names: Vec<_> = files.iter().take(MOST_NAMED).filter_map(name).collect();
    let count = counted(files.len() as u64, "stale result");
    let lead = if files.len() > MOST_NAMED { ", such as" } else { ":" };
    Err(Error::input(format!(
        "the output folder has {count}{which}{lead} {}; {advice}",
        names.join(", ")
    )))
}
