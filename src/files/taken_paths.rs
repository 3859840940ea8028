//! The places that a run reads and writes, and the refusal of any output that is not safe.

use std::collections::HashMap;
use std::fs::Metadata;
use std::io;
use std::path::{Component, Path, PathBuf};

use super::identity::Identity;
use super::whole_file::{follow_links, is_standard};
use crate::error::Error;
use crate::wording::shown;

pub(crate) struct OutputPath {
    pub path: PathBuf,
    /// The file that was there before the run.
    pub earlier: Option<Metadata>,
}

/// What a file is written for.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(crate) enum Owner<'a> {
    #[error("the run's own record")]
    Run,
    #[error("the summary")]
    Summary,
    #[error("the results of {}", shown(.0))]
    Results(&'a Path),
    #[error("the rejects of {}", shown(.0))]
    Rejects(&'a Path),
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
        inputs: impl Iterator<Item = (&'a Path, Option<&'a Metadata>)>,
        folders: &'a [PathBuf],
    ) -> Self {
        // What is known of an input spares it another look, which counts among thousands of files.
        let identity = |(path, file): (&'a Path, _)| {
            let identity = match file {
                _ if is_standard(path) => Identity::of_stream("/dev/stdin"),
                Some(file) => Identity::of_existing(path, file),
                None => Identity::of(path),
            };
            Some((identity?, path))
        };
        let with_real = |folder: &'a PathBuf| Some((folder.canonicalize().ok()?, &**folder));
        Self {
            input_folders: folders.iter().filter_map(with_real).collect(),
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
        if is_standard(folder)
            || folder.components().as_path().metadata().is_ok_and(|metadata| !metadata.is_dir())
        {
            return Err(Error::Usage(format!(
                "with a folder as the output, {flag} must be a folder too, but {} is not",
                shown(folder)
            )));
        }
        let real = real_path(folder).map_err(Error::file("write", folder))?;
        self.refuse_input_folder(flag, folder, &real)
    }

    fn refuse_input_folder(&self, role: &str, path: &Path, real: &Path) -> Result<(), Error> {
        let holder = self.input_folders.iter().find(|(folder, _)| real.starts_with(folder));
        let Some((_, folder)) = holder else { return Ok(()) };
        Err(Error::Usage(format!(
            "{role} {} is inside the input folder {}, where the next run would read it; choose a place outside",
            shown(path),
            shown(folder)
        )))
    }

    /// Refuses an `output` that has the `identity` of an input.
    fn refuse_input(&self, output: impl Fn() -> String, identity: &Identity) -> Result<(), Error> {
        match self.inputs.get(identity) {
            None => Ok(()),
            Some(input) if is_standard(input) => Err(same_file(&output(), "standard input")),
            Some(input) => Err(same_file(&output(), &format!("the input {}", shown(input)))),
        }
    }

    /// Checks the outputs that the user has named. Each has its flag, and a path if it is in use.
    pub fn check_named(&self, outputs: &[(&str, Option<&Path>)]) -> Result<(), Error> {
        const STDOUT: &str = "/dev/stdout";
        let outputs = outputs.iter().filter_map(|&(flag, path)| Some((flag, path?)));
        if outputs.clone().filter(|(_, path)| is_standard(path)).count() > 1 {
            return Err(Error::Usage("two outputs go to standard output; give one a file".into()));
        }
        let mut earlier = HashMap::new();
        for (flag, path) in outputs {
            let is_stdout = is_standard(path);
            let name = if is_stdout {
                "standard output".into()
            } else {
                format!("{flag} {}", shown(path))
            };
            let real =
                if is_stdout { Path::new(STDOUT).canonicalize() } else { follow_links(path) };
            real.map_or(Ok(()), |real| self.refuse_input_folder(flag, path, &real))?;
            let identity = if is_stdout { Identity::of_stream(STDOUT) } else { Identity::of(path) };
            let Some(identity) = identity else { continue };
            self.refuse_input(|| name.clone(), &identity)?;
            if let Some(other) = earlier.insert(identity, name.clone()) {
                return Err(same_file(&name, &other));
            }
        }
        Ok(())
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
        if let Some(identity) = earlier.as_ref().and_then(|file| Identity::of_existing(&path, file))
        {
            self.refuse_input(|| format!("the output {}", shown(&path)), &identity)?;
        }
        if let Some(other) = self.outputs.insert(real.into(), owner) {
            return Err(Error::Usage(format!(
                "{other} and {owner} would both go to {}; rename an input, or score them apart",
                shown(&path)
            )));
        }
        Ok(OutputPath { path, earlier })
    }
}

fn same_file(output: &str, other: &str) -> Error {
    Error::Usage(format!(
        "{output} is the same file as {other}; choose another name, so that neither is lost"
    ))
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
