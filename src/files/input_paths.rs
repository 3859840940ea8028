//! Finds the input of a run that a path leads to, under whatever name.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use super::identity::Identity;
use super::real_path::{CaseRules, folded, real_path};
use super::whole_file::is_standard;

/// Real paths, each with the number of its input, under that path in lower case.
type ByFoldedPath = HashMap<OsString, Vec<(PathBuf, usize)>>;

pub(super) struct InputPaths<'a> {
    files: Vec<(Cow<'a, Path>, Option<Identity>)>,
    folders: &'a [PathBuf],
    real_folders: ByFoldedPath,
    /// Indexes of the files. They are made when needed, which a run with few outputs never does.
    by_identity: OnceCell<HashMap<Identity, usize>>,
    real_files: OnceCell<ByFoldedPath>,
}

impl<'a> InputPaths<'a> {
    pub fn new(
        files: impl Iterator<Item = (Cow<'a, Path>, Option<&'a Metadata>)>,
        folders: &'a [PathBuf],
    ) -> Self {
        // What is known of an input spares it another look, which counts among thousands of files.
        let with_identity = |(path, file): (Cow<'a, Path>, _)| {
            let identity = match file {
                _ if is_standard(&path) => Identity::of_stream("/dev/stdin"),
                Some(file) => Identity::of_existing(&path, file),
                None => Identity::of(&path),
            };
            (path, identity)
        };
        Self {
            files: files.map(with_identity).collect(),
            folders,
            real_folders: by_folded_path(folders.iter().map(|folder| folder.canonicalize().ok())),
            by_identity: OnceCell::new(),
            real_files: OnceCell::new(),
        }
    }

    /// The file that has this `identity`, for a caller that asks about many.
    pub fn with_identity(&self, identity: &Identity) -> Option<&Path> {
        let index = self.by_identity.get_or_init(|| {
            let numbered = self.files.iter().enumerate();
            numbered
                .filter_map(|(number, (_, identity))| Some((identity.clone()?, number)))
                .collect()
        });
        index.get(identity).map(|&number| &*self.files[number].0)
    }

    /// As [`Self::with_identity`], for a caller that asks about few.
    pub fn first_with_identity(&self, identity: &Identity) -> Option<&Path> {
        let file = self.files.iter().find(|(_, other)| other.as_ref() == Some(identity));
        file.map(|(path, _)| &**path)
    }

    /// The file that is at a `real` path, in any spelling that the file system takes for it.
    pub fn at(&self, real: &Path, case: &CaseRules) -> Option<&Path> {
        let index = self.real_files.get_or_init(|| {
            let mut folders = HashMap::new();
            by_folded_path(self.files.iter().map(|(path, _)| {
                let folder = path.parent()?;
                let real = folders.entry(folder).or_insert_with(|| real_path(folder).ok());
                Some(real.as_ref()?.join(path.file_name()?))
            }))
        });
        Some(&self.files[number_at(index, real, case)?].0)
    }

    /// A file or a folder whose real path differs from `real` at most in letter case.
    pub fn named_like(&self, real: &Path) -> Option<&Path> {
        let wanted = folded(real);
        if let Some(alike) = self.real_folders.get(&wanted) {
            return Some(&self.folders[alike[0].1]);
        }
        let name = folded(real.file_name()?);
        self.files.iter().map(|(path, _)| &**path).find(|path| {
            path.file_name().is_some_and(|own| folded(own) == name)
                && real_path(path).is_ok_and(|real| folded(real) == wanted)
        })
    }

    /// The input folder that a `real` path is, or lies below.
    pub fn folder_around(&self, real: &Path, case: &CaseRules) -> Option<&Path> {
        let number =
            real.ancestors().find_map(|above| number_at(&self.real_folders, above, case))?;
        Some(&self.folders[number])
    }
}

fn by_folded_path(real_paths: impl Iterator<Item = Option<PathBuf>>) -> ByFoldedPath {
    let mut index = ByFoldedPath::new();
    for (number, real) in real_paths.enumerate() {
        if let Some(real) = real {
            index.entry(folded(&real)).or_default().push((real, number));
        }
    }
    index
}

fn number_at(index: &ByFoldedPath, real: &Path, case: &CaseRules) -> Option<usize> {
    let mut alike = index.get(&folded(real))?.iter();
    alike.find(|(other, _)| case.is_same(real, other)).map(|&(_, number)| number)
}
