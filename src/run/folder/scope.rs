//! Where this run's inputs lie, in the terms in which a mark notes the input of an earlier result.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::data_set::DataSet;
use crate::error::Error;
use crate::files::mark::{InputPlace, MOST_FOLDERS, Mark, folder_hash};
use crate::files::real_path::real_path;
use crate::files::state::{path_hash, seen_from};

/// The inputs as they are seen from the output folder.
#[derive(Default)]
pub(super) struct InputScope {
    /// One for each input.
    pub places: Vec<InputPlace>,
    /// The number of each input, by the hash of its path.
    numbers: HashMap<u64, usize>,
    /// The folders that were named, and so were read whole.
    named_folders: HashSet<u32>,
    /// The folders of the files that were named, and all that is in those.
    folders_of_files: HashSet<u32>,
    beside_files: HashSet<u64>,
}

/// What has become of the input of an earlier result.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum InputStanding {
    /// The input has this number among the run's.
    InThisRun(usize),
    /// The input has gone from a folder that was named, or that holds a file that was named.
    Gone,
    Elsewhere,
}

impl InputScope {
    fn of(inputs: &DataSet, output: &Path) -> Self {
        let mut scope = Self::default();
        let mut seen_roots = Vec::new();
        for root in &inputs.roots {
            let seen = seen_from(output, &root.folder);
            if root.is_named {
                scope.add_named_folder(&seen);
            } else if let Ok(entries) = entries_of(&root.folder) {
                scope.add_folder_of_files(&seen, &entries);
            }
            seen_roots.push(seen);
        }
        for file in &inputs.files {
            scope.add_input(&seen_roots[file.root], &file.relative);
        }
        scope
    }

    pub fn add_named_folder(&mut self, seen: &Path) {
        self.named_folders.insert(folder_hash(seen));
    }

    /// Adds the folder of some files that were named, with all the names in it.
    pub fn add_folder_of_files(&mut self, seen: &Path, entries: &[PathBuf]) {
        self.folders_of_files.insert(folder_hash(seen));
        self.beside_files.extend(entries.iter().map(|name| path_hash(&seen.join(name))));
    }

    /// Adds the input that has this `name` below its root.
    pub fn add_input(&mut self, seen: &Path, name: &Path) {
        let place = input_place(seen, name);
        self.numbers.insert(place.path, self.places.len());
        self.places.push(place);
    }

    pub fn standing(&self, input: &InputPlace) -> InputStanding {
        let is_in_named = input.folders.iter().any(|folder| self.named_folders.contains(folder));
        let is_beside_files =
            input.folders.first().is_some_and(|own| self.folders_of_files.contains(own));
        if let Some(&number) = self.numbers.get(&input.path) {
            InputStanding::InThisRun(number)
        } else if is_in_named || is_beside_files && !self.beside_files.contains(&input.path) {
            InputStanding::Gone
        } else {
            InputStanding::Elsewhere
        }
    }
}

/// The scope of a run's inputs, in each of the terms in which a mark may have noted one.
pub(super) struct InputScopes {
    pub real: InputScope,
    /// The same with the links in the output's path unresolved, if it has any. Marks of version 2
    /// are in these terms.
    pub as_named: Option<InputScope>,
}

impl InputScopes {
    pub fn of(inputs: &DataSet, output: &Path) -> Result<Self, Error> {
        let real_output = real_path(output).map_err(Error::file("write", output))?;
        let has_links = seen_from(output, &real_output) != Path::new("");
        let as_named = if has_links { Some(InputScope::of(inputs, output)) } else { None };
        Ok(Self { real: InputScope::of(inputs, &real_output), as_named })
    }

    /// The scope besides the real one in which the input of a `mark` may have been noted.
    pub fn other_for(&self, mark: &Mark) -> Option<&InputScope> {
        if mark.contents.is_none() { self.as_named.as_ref() } else { None }
    }
}

fn entries_of(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().into())).collect()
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
