//! The places that a run into a folder writes to, and the refusal of any that is not safe.

use std::collections::HashMap;
use std::fs::Metadata;
use std::io;
use std::path::{Component, Path, PathBuf};

use super::clash::{Identity, inside_input, same_file};
use super::whole_file::follow_links;
use crate::error::Error;
use crate::wording::shown;

pub(crate) struct OutputPath {
    pub path: PathBuf,
    /// The file that was there before the run.
    pub earlier: Option<Metadata>,
}

/// What a file is written for.
#[derive(Clone, Copy)]
pub(crate) enum Owner<'a> {
    Run,
    Summary,
    Results(&'a Path),
    Rejects(&'a Path),
}

impl Owner<'_> {
    fn describe(self) -> String {
        match self {
            Self::Run => "the run's own record".into(),
            Self::Summary => "the summary".into(),
            Self::Results(input) => format!("the results of {}", shown(input)),
            Self::Rejects(input) => format!("the rejects of {}", shown(input)),
        }
    }
}

/// The places that are taken so far.
pub(crate) struct TakenPaths<'a> {
    input_folders: Vec<(PathBuf, &'a Path)>,
    inputs: HashMap<Identity, &'a Path>,
    /// Where each folder of the outputs really is, or will be, and whether it exists.
    real_folders: HashMap<PathBuf, (PathBuf, bool)>,
    outputs: HashMap<std::ffi::OsString, Owner<'a>>,
}

impl<'a> TakenPaths<'a> {
    pub fn new(
        inputs: impl Iterator<Item = (&'a Path, &'a Metadata)>,
        folders: &'a [PathBuf],
    ) -> Self {
        let identity = |(path, file)| Some((Identity::of_existing(path, file)?, path));
        Self {
            input_folders: folders
                .iter()
                .filter_map(|folder| Some((folder.canonicalize().ok()?, &**folder)))
                .collect(),
            inputs: inputs.filter_map(identity).collect(),
            real_folders: HashMap::new(),
            outputs: HashMap::new(),
        }
    }

    pub fn is_input(&self, path: &Path, file: &Metadata) -> bool {
        Identity::of_existing(path, file)
            .is_some_and(|identity| self.inputs.contains_key(&identity))
    }

    pub fn check_folder(&self, flag: &str, folder: &Path) -> Result<(), Error> {
        if folder == Path::new("-")
            || folder.components().as_path().metadata().is_ok_and(|metadata| !metadata.is_dir())
        {
            return Err(Error::Usage(format!(
                "with a folder as the output, {flag} must be a folder too, but {} is not",
                shown(folder)
            )));
        }
        self.refuse_input_folder(
            flag,
            folder,
            &real_path(folder).map_err(Error::file("write", folder))?,
        )
    }

    fn refuse_input_folder(&self, role: &str, path: &Path, real: &Path) -> Result<(), Error> {
        let holder = self.input_folders.iter().find(|(folder, _)| real.starts_with(folder));
        holder.map_or(Ok(()), |(_, folder)| Err(inside_input(role, path, folder)))
    }

    pub fn take(&mut self, path: PathBuf, owner: Owner<'a>) -> Result<OutputPath, Error> {
        let folder = path.parent().unwrap_or(&path);
        let cannot = |cause| Error::file("write", &path)(cause);
        if !self.real_folders.contains_key(folder) {
            let real = real_path(folder).map_err(cannot)?;
            self.refuse_input_folder("the output", &path, &real)?;
            let exists = real.exists();
            self.real_folders.insert(folder.to_owned(), (real, exists));
        }
        let (real_folder, exists) = &self.real_folders[folder];
        let mut real = real_folder.join(path.file_name().unwrap_or_default());
        let mut earlier = exists.then(|| path.symlink_metadata().ok()).flatten();
        if earlier.as_ref().is_some_and(Metadata::is_symlink) {
            real = follow_links(&path).map_err(cannot)?;
            earlier = path.metadata().ok();
            self.refuse_input_folder("the output", &path, &real)?;
        }
        let identity = earlier.as_ref().and_then(|earlier| Identity::of_existing(&path, earlier));
        if let Some(input) = identity.and_then(|identity| self.inputs.get(&identity)) {
            return Err(same_file(
                &format!("the output {}", shown(&path)),
                &format!("the input {}", shown(input)),
            ));
        }
        if let Some(other) = self.outputs.insert(real.into(), owner) {
            let one = other.describe();
            let other = owner.describe();
            return Err(Error::Usage(format!(
                "{one} and {other} would both go to {}; rename an input, or score them apart",
                shown(&path)
            )));
        }
        Ok(OutputPath { path, earlier })
    }
}

/// Where a folder is without any links, or where it will be once it is made.
pub(crate) fn real_path(folder: &Path) -> io::Result<PathBuf> {
    let mut real = PathBuf::new();
    for part in std::path::absolute(Path::new(".").join(folder))?.components() {
        if part == Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
        }
        real = real.canonicalize().or_else(|_| follow_links(&real)).unwrap_or(real);
    }
    Ok(real)
}
