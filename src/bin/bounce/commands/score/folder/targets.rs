//! Where each input's results and rejects go, and the refusal of any place that is not safe.

use std::collections::HashMap;
use std::fs::Metadata;
use std::io;
use std::path::{Component, Path, PathBuf};

use ellys_bounce::Format;

use super::{SUCCESS_NAME, finished};
use crate::arguments::data_set::{DataFile, DataSet, inside_input};
use crate::arguments::endings::with_format;
use crate::arguments::streams::{is_standard, same_file};
use crate::console::exit::{Exit, shown};
use ellys_bounce::support::Identity;
use ellys_bounce::support::follow_links;

/// One input with its outputs.
pub(super) struct Target<'a> {
    pub input: &'a DataFile,
    /// The path of the results below the output folder.
    pub name: PathBuf,
    pub results: OutputPath,
    pub rejects: Option<OutputPath>,
}

pub(super) struct OutputPath {
    pub path: PathBuf,
    /// The file that was there before the run.
    pub earlier: Option<Metadata>,
}

pub(super) struct Places<'a> {
    pub results: &'a Path,
    pub rejects: Option<&'a Path>,
    pub summary: Option<&'a Path>,
    pub format: Option<Format>,
}

/// Refuses two inputs that want one name, and any output that is an input or is in an input folder.
pub(super) fn targets<'a>(data: &'a DataSet, places: &Places) -> Result<Vec<Target<'a>>, Exit> {
    let mut claims = Claims::new(data);
    for (flag, folder) in [("-o", Some(places.results)), ("--rejects", places.rejects)] {
        folder.map_or(Ok(()), |folder| claims.check_folder(flag, folder))?;
    }
    for name in [SUCCESS_NAME, finished::FILE_NAME] {
        claims.claim(places.results.join(name), Owner::Run)?;
    }
    if let Some(summary) = places.summary {
        claims.claim(
            if is_standard(summary) { "/dev/stdout".into() } else { summary.to_owned() },
            Owner::Summary,
        )?;
    }
    let target = |input: &'a DataFile| {
        let is_judges = input.relative.extension().is_some_and(|ending| ending == "in");
        let name = places
            .format
            .or(is_judges.then_some(Format::Csv))
            .map_or_else(|| input.relative.clone(), |format| with_format(&input.relative, format));
        let results = claims.claim(places.results.join(&name), Owner::Results(&input.path))?;
        let rejects =
            places.rejects.map(|folder| folder.join(input.relative.with_added_extension("jsonl")));
        let rejects =
            rejects.map(|path| claims.claim(path, Owner::Rejects(&input.path))).transpose()?;
        Ok(Target { input, name, results, rejects })
    };
    data.files.iter().map(target).collect()
}

/// What a file is written for.
#[derive(Clone, Copy)]
enum Owner<'a> {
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
struct Claims<'a> {
    input_folders: Vec<(PathBuf, &'a Path)>,
    inputs: HashMap<Identity, &'a Path>,
    /// Where each folder of the outputs really is, or will be, and whether it exists.
    real_folders: HashMap<PathBuf, (PathBuf, bool)>,
    outputs: HashMap<std::ffi::OsString, Owner<'a>>,
}

impl<'a> Claims<'a> {
    fn new(data: &'a DataSet) -> Self {
        let identity = |file: &'a DataFile| {
            Some((Identity::of_existing(&file.path, file.metadata.as_ref()?)?, &*file.path))
        };
        Self {
            input_folders: data.real_folders(),
            inputs: data.files.iter().filter_map(identity).collect(),
            real_folders: HashMap::new(),
            outputs: HashMap::with_capacity(data.files.len()),
        }
    }

    fn check_folder(&self, flag: &str, folder: &Path) -> Result<(), Exit> {
        if is_standard(folder)
            || folder.components().as_path().metadata().is_ok_and(|metadata| !metadata.is_dir())
        {
            return Err(Exit::Usage(format!(
                "with a folder as the output, {flag} must be a folder too, but {} is not",
                shown(folder)
            )));
        }
        self.refuse_input_folder(
            flag,
            folder,
            &real_path(folder).map_err(|cause| Exit::file("write", folder, &cause))?,
        )
    }

    fn refuse_input_folder(&self, role: &str, path: &Path, real: &Path) -> Result<(), Exit> {
        let holder = self.input_folders.iter().find(|(folder, _)| real.starts_with(folder));
        holder.map_or(Ok(()), |(_, folder)| Err(inside_input(role, path, folder)))
    }

    fn claim(&mut self, path: PathBuf, owner: Owner<'a>) -> Result<OutputPath, Exit> {
        let folder = path.parent().unwrap_or(&path);
        let cannot = |cause| Exit::file("write", &path, &cause);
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
            return Err(Exit::Usage(format!(
                "{one} and {other} would both go to {}; rename an input, or score them apart",
                shown(&path)
            )));
        }
        Ok(OutputPath { path, earlier })
    }
}

/// Where a folder is without any links, or where it will be once it is made.
fn real_path(folder: &Path) -> io::Result<PathBuf> {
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
