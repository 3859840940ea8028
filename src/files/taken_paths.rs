//! The places that a run reads and writes, and the refusal of any output that is not safe.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use super::identity::Identity;
use super::input_paths::InputPaths;
use super::real_path::{CaseRules, folded, real_path};
use super::whole_file::{follow_links, is_standard};
use crate::error::Error;
use crate::wording::shown;

const STDOUT: &str = "/dev/stdout";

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
    #[error("the results of {}", shown(.input))]
    Results { input: &'a Path, number: usize },
    #[error("the rejects of {}", shown(.input))]
    Rejects { input: &'a Path, number: usize },
}

/// The places that are taken so far.
pub(crate) struct TakenPaths<'a> {
    inputs: InputPaths<'a>,
    /// Where each folder of the outputs really is, or will be, and whether it exists.
    real_folders: HashMap<PathBuf, (PathBuf, bool)>,
    /// The real path of each output, under that path in lower case.
    outputs: HashMap<OsString, Vec<(PathBuf, Owner<'a>)>>,
    case: CaseRules,
}

/// An output that a flag names, with all that may make it one with another.
struct NamedOutput {
    name: String,
    identity: Identity,
    folded: OsString,
}

impl<'a> TakenPaths<'a> {
    /// Starts with the input `files`, each with its metadata if that is known, and `folders`.
    pub fn new(
        files: impl Iterator<Item = (Cow<'a, Path>, Option<&'a Metadata>)>,
        folders: &'a [PathBuf],
    ) -> Self {
        Self {
            inputs: InputPaths::new(files, folders),
            real_folders: HashMap::new(),
            outputs: HashMap::new(),
            case: CaseRules::default(),
        }
    }

    /// The input that an existing `file` at the `real` path is, if it is one.
    pub fn input_at(&self, real: &Path, file: &Metadata) -> Option<&Path> {
        let identity = Identity::of_existing(real, file)?;
        self.inputs.with_identity(&identity).or_else(|| self.inputs.at(real, &self.case))
    }

    /// What this run writes at a `real` path, whichever name it has for that.
    pub fn output_at(&self, real: &Path) -> Option<Owner<'a>> {
        let mut alike = self.outputs.get(&folded(real))?.iter();
        alike.find(|(other, _)| self.case.is_same(real, other)).map(|&(_, owner)| owner)
    }

    /// Whether a `path` is this `folder` or lies below it.
    pub fn is_inside(&self, path: &Path, folder: &Path) -> Result<bool, Error> {
        let real = |path: &Path| real_path(path).map_err(Error::file("write", path));
        let folder = real(folder)?;
        Ok(real(path)?.ancestors().any(|above| self.case.is_same(above, &folder)))
    }

    /// Checks the outputs that the user has named. Each has its flag, and a path if it is in use.
    /// Names that differ only in case clash on any disk, so that a command is safe on every one.
    pub fn check_named(&self, outputs: &[(&str, Option<&Path>)]) -> Result<(), Error> {
        let outputs = outputs.iter().filter_map(|&(flag, path)| Some((flag, path?)));
        if outputs.clone().filter(|(_, path)| is_standard(path)).count() > 1 {
            return Err(Error::Usage("two outputs go to standard output; give one a file".into()));
        }
        let mut earlier = Vec::<NamedOutput>::new();
        for (flag, path) in outputs {
            let (name, identity, place) = if is_standard(path) {
                ("standard output".into(), Identity::of_stream(STDOUT), Path::new(STDOUT))
            } else {
                (format!("{flag} {}", shown(path)), Identity::of(path), path)
            };
            let real = real_path(place).map_err(Error::file("write", path))?;
            self.refuse_input_folder(flag, path, &real)?;
            let Some(identity) = identity else { continue };
            if let Some(input) = self.inputs.first_with_identity(&identity) {
                return Err(same_file(&name, &input_name(input)));
            }
            if let Some(input) = self.inputs.named_like(&real) {
                return Err(same_but_for_case(&name, &input_name(input)));
            }
            let output = NamedOutput { name, identity, folded: folded(&real) };
            for other in &earlier {
                if other.identity == output.identity {
                    return Err(same_file(&output.name, &other.name));
                }
                if other.folded == output.folded {
                    return Err(same_but_for_case(&output.name, &other.name));
                }
            }
            earlier.push(output);
        }
        Ok(())
    }

    /// Adds one of the files that a run into a folder writes.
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
        let mut earlier = if *exists { path.symlink_metadata().ok() } else { None };
        if earlier.as_ref().is_some_and(Metadata::is_symlink) {
            real = follow_links(&path).map_err(cannot)?;
            earlier = path.metadata().ok();
            self.refuse_input_folder("the output", &path, &real)?;
        }
        if let Some(input) = earlier.as_ref().and_then(|file| self.input_at(&real, file)) {
            return Err(same_file(&format!("the output {}", shown(&path)), &input_name(input)));
        }
        let alike = self.outputs.entry(folded(&real)).or_default();
        if let Some((other_path, other)) =
            alike.iter().find(|(other, _)| self.case.is_same(&real, other))
        {
            let cause = if *other_path == real { "" } else { ", where letter case is ignored" };
            return Err(Error::Usage(format!(
                "{other} and {owner} would both go to {}{cause}; rename an input, or score them apart",
                shown(&path)
            )));
        }
        alike.push((real, owner));
        Ok(OutputPath { path, earlier })
    }

    fn refuse_input_folder(&self, role: &str, path: &Path, real: &Path) -> Result<(), Error> {
        let Some(folder) = self.inputs.folder_around(real, &self.case) else { return Ok(()) };
        Err(Error::Usage(format!(
            "{role} {} is inside the input folder {}, where the next run would read it; choose a place outside",
            shown(path),
            shown(folder)
        )))
    }
}

fn input_name(input: &Path) -> String {
    if is_standard(input) { "standard input".into() } else { format!("the input {}", shown(input)) }
}

fn same_file(output: &str, other: &str) -> Error {
    Error::Usage(format!(
        "{output} is the same file as {other}; choose another name, so that neither is lost"
    ))
}

fn same_but_for_case(output: &str, other: &str) -> Error {
    Error::Usage(format!(
        "{output} differs from {other} only in letter case, which many disks ignore; \
         choose another name, so that neither is lost"
    ))
}
