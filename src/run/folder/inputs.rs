//! The files that the inputs of a run into a folder stand for.

use std::fs::Metadata;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::options::FolderOptions;
use crate::data_set::Listing;
use crate::error::Error;
use crate::wording::shown;

#[derive(Default)]
pub(super) struct Inputs {
    pub files: Vec<InputFile>,
    pub roots: Vec<Root>,
    pub listing: Listing,
}

pub(super) struct InputFile {
    pub path: PathBuf,
    /// Its path below its root.
    pub relative: PathBuf,
    pub metadata: Metadata,
}

/// A folder that was named, or else the folder of some files that were.
pub(super) struct Root {
    pub folder: PathBuf,
    pub is_named: bool,
    pub files: Range<usize>,
}

impl Inputs {
    /// All that can be found without opening a file, and the first failure.
    pub fn list(
        paths: &[&Path],
        options: &FolderOptions,
    ) -> Result<(Self, Result<(), Error>), Error> {
        let mut inputs = Self { listing: Listing::new(&options.score.read), ..Self::default() };
        options.exclude.iter().try_for_each(|glob| inputs.listing.exclude(glob))?;
        let mut outcome =
            if paths.is_empty() { Err(Error::input("there is no input")) } else { Ok(()) };
        for path in paths {
            match path.metadata() {
                Ok(metadata) if metadata.is_dir() => outcome = outcome.and(inputs.add_folder(path)),
                Ok(metadata) if metadata.is_file() => inputs.add_file(path, metadata),
                Ok(_) => return Err(unnamed_input(&shown(path))),
                Err(cause) => outcome = outcome.and(Err(Error::file("open", path)(cause))),
            }
        }
        Ok((inputs, outcome))
    }

    fn add_file(&mut self, path: &Path, metadata: Metadata) {
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        let relative = PathBuf::from(path.file_name().unwrap_or_default());
        let same_root = self.roots.pop_if(|root| !root.is_named && root.folder == folder);
        let first = same_root.map_or(self.files.len(), |root| root.files.start);
        self.files.push(InputFile { path: path.to_owned(), relative, metadata });
        self.roots.push(Root { folder, is_named: false, files: first..self.files.len() });
    }

    fn add_folder(&mut self, folder: &Path) -> Result<(), Error> {
        let listed = self.listing.add_folder(folder);
        let first = self.files.len();
        for file in std::mem::take(&mut self.listing.files) {
            let relative = file.path.strip_prefix(folder).unwrap_or(&file.path).to_owned();
            self.files.push(InputFile { path: file.path, relative, metadata: file.metadata });
        }
        self.roots.push(Root {
            folder: folder.to_owned(),
            is_named: true,
            files: first..self.files.len(),
        });
        listed.map_err(|error| match error {
            Error::Read { file, cause } => Error::file("open", Path::new(&file))(cause),
            error => error,
        })
    }
}

/// The refusal of an input that has no name to give its results.
pub fn unnamed_input(name: &str) -> Error {
    Error::Usage(format!(
        "with a folder as the output, each input must be a file with a name, but {name} is not"
    ))
}
