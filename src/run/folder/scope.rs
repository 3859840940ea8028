//! Where this run's inputs lie, in the terms in which a mark notes the input of an earlier result.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::data_set::DataSet;
use crate::files::mark::{InputPlace, MOST_FOLDERS, folder_hash};
use crate::files::state::{path_hash, seen_from};

/// The inputs as they are seen from the output folder.
#[derive(Default)]
pub(super) struct InputScope {
    /// One for each input.
    pub places: Vec<InputPlace>,
    paths: HashSet<u64>,
    /// The folders that were named, and so were read whole.
    named_folders: HashSet<u32>,
    /// The folders of the files that were named, and all that is in those.
    folders_of_files: HashSet<u32>,
    beside_files: HashSet<u64>,
}

/// What has become of the input of an earlier result.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum InputStanding {
    InThisRun,
    /// The input has gone from a folder that this run's inputs are, or lie in.
    Gone,
    Elsewhere,
}

impl InputScope {
    pub fn of(inputs: &DataSet, output: &Path) -> Self {
        let mut scope = Self::default();
        for root in &inputs.roots {
            let seen = seen_from(output, &root.folder);
            let names = inputs.files[root.files.clone()].iter().map(|file| &*file.relative);
            if root.is_named {
                scope.add_folder(&seen, names);
            } else {
                let entries = fs::read_dir(&root.folder).and_then(|entries| {
                    entries.map(|entry| Ok(entry?.file_name().into())).collect()
                });
                scope.add_files(&seen, names, entries.ok());
            }
        }
        scope
    }

    /// Adds a folder that was named, with the paths of its inputs below it.
    pub fn add_folder<'n>(&mut self, seen: &Path, names: impl Iterator<Item = &'n Path>) {
        self.named_folders.insert(folder_hash(seen));
        self.add_places(seen, names);
    }

    /// Adds files that were named. Nothing is known to have gone from a folder without `entries`.
    pub fn add_files<'n>(
        &mut self,
        seen: &Path,
        names: impl Iterator<Item = &'n Path>,
        entries: Option<Vec<PathBuf>>,
    ) {
        if let Some(entries) = entries {
            self.folders_of_files.insert(folder_hash(seen));
            self.beside_files.extend(entries.iter().map(|name| path_hash(&seen.join(name))));
        }
        self.add_places(seen, names);
    }

    fn add_places<'n>(&mut self, seen: &Path, names: impl Iterator<Item = &'n Path>) {
        for place in names.map(|name| input_place(seen, name)) {
            self.paths.insert(place.path);
            self.places.push(place);
        }
    }

    pub fn status(&self, input: &InputPlace) -> InputStanding {
        let is_in_named = input.folders.iter().any(|folder| self.named_folders.contains(folder));
        let is_beside_files =
            input.folders.first().is_some_and(|own| self.folders_of_files.contains(own));
        if self.paths.contains(&input.path) {
            InputStanding::InThisRun
        } else if is_in_named || is_beside_files && !self.beside_files.contains(&input.path) {
            InputStanding::Gone
        } else {
            InputStanding::Elsewhere
        }
    }
}

/// The place of the file that has this `name` below a folder, which is `seen` so from the output.
pub(super) fn input_place(seen: &Path, name: &Path) -> InputPlace {
    let path = seen.join(name);
    let mut folders: Vec<_> =
        path.ancestors().skip(1).take(MOST_FOLDERS - 1).map(folder_hash).collect();
    if !folders.contains(&folder_hash(seen)) {
        folders.push(folder_hash(seen));
    }
    InputPlace { path: path_hash(&path), folders }
}
