//! The inputs of a run into a folder, and where the results and rejects of each go.

use std::collections::HashSet;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use super::options::FolderOptions;
use crate::batch::RENAMED;
use crate::error::Error;
use crate::files::mark::{InputPlace, MOST_FOLDERS, OutputKey, OutputKind, folder_hash};
use crate::files::state::{path_hash, seen_from};
use crate::files::taken_paths::{OutputPath, Owner, TakenPaths, real_path};
use crate::format::{Format, is_judge_file, with_format};
use crate::input::{AddedField, Input, Listing};
use crate::wording::shown;

pub(super) const SUCCESS_NAME: &str = "_SUCCESS";

/// All that the paths of the inputs stand for.
#[derive(Default)]
pub(super) struct Inputs {
    pub files: Vec<InputFile>,
    pub listing: Listing,
    /// The folders that were named, as seen from the output.
    pub named_folders: HashSet<u32>,
    /// The folders of the files that were named, each with its path as seen from the output.
    pub folders_of_files: HashSet<(PathBuf, PathBuf)>,
}

pub(super) struct InputFile {
    pub path: PathBuf,
    /// Its path below the folder that was named, or else its own name.
    relative: PathBuf,
    pub metadata: Metadata,
    pub place: InputPlace,
}

impl Inputs {
    /// All that can be found without opening a file, and the first failure.
    pub fn list(
        paths: &[&Path],
        output: &Path,
        options: &FolderOptions,
    ) -> Result<(Self, Result<(), Error>), Error> {
        let mut inputs = Self { listing: Listing::new(&options.score.read), ..Self::default() };
        options.exclude.iter().try_for_each(|glob| inputs.listing.exclude(glob))?;
        let mut outcome =
            if paths.is_empty() { Err(Error::input("there is no input")) } else { Ok(()) };
        for path in paths {
            match path.metadata() {
                Ok(metadata) if metadata.is_dir() => {
                    outcome = outcome.and(inputs.add_folder(path, output))
                }
                Ok(metadata) if metadata.is_file() => inputs.add_file(path, metadata, output),
                Ok(_) => return Err(unnamed_input(&shown(path))),
                Err(cause) => outcome = outcome.and(Err(Error::file("open", path)(cause))),
            }
        }
        Ok((inputs, outcome))
    }

    fn add_file(&mut self, path: &Path, metadata: Metadata, output: &Path) {
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        let seen = seen_from(output, &folder);
        let relative = PathBuf::from(path.file_name().unwrap_or_default());
        self.files.push(InputFile {
            place: place(&seen, &relative),
            path: path.to_owned(),
            relative,
            metadata,
        });
        self.folders_of_files.insert((folder, seen));
    }

    fn add_folder(&mut self, folder: &Path, output: &Path) -> Result<(), Error> {
        let listed = self.listing.add_folder(folder);
        let seen = seen_from(output, folder);
        self.named_folders.insert(folder_hash(&seen));
        for file in std::mem::take(&mut self.listing.files) {
            let relative = file.path.strip_prefix(folder).unwrap_or(&file.path).to_owned();
            self.files.push(InputFile {
                place: place(&seen, &relative),
                path: file.path,
                relative,
                metadata: file.metadata,
            });
        }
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

/// The place of the file at `relative` below a folder, which is `seen` so from the output.
fn place(seen: &Path, relative: &Path) -> InputPlace {
    let path = seen.join(relative);
    let mut folders: Vec<_> =
        path.ancestors().skip(1).take(MOST_FOLDERS - 1).map(folder_hash).collect();
    if !folders.contains(&folder_hash(seen)) {
        folders.push(folder_hash(seen));
    }
    InputPlace { path: path_hash(&path), folders }
}

/// One input with its outputs.
pub(super) struct Target<'a> {
    pub input: &'a InputFile,
    pub results: Output,
    pub rejects: Option<Output>,
    /// The path that the results would have if no partition were renamed.
    unrenamed: PathBuf,
}

pub(super) struct Output {
    pub key: OutputKey,
    pub path: PathBuf,
    /// The file that was there before the run.
    pub earlier: Option<Metadata>,
}

impl Target<'_> {
    pub fn input(&self) -> Input<'static> {
        Input::file(&self.input.path)
            .with_fields_of(&self.input.path)
            .without_fields_of(&self.unrenamed)
    }
}

/// Refuses two inputs that want one name, and any output that is an input or is in an input folder.
pub(super) fn targets<'a>(
    inputs: &'a Inputs,
    output: &Path,
    options: &FolderOptions,
    taken: &mut TakenPaths<'a>,
) -> Result<Vec<Target<'a>>, Error> {
    check_places(output, options, taken)?;
    let taken_names = options.score.own_table().taken;
    let mut take = |kind, folder: &Path, name: &Path, owner| {
        let OutputPath { path, earlier } = taken.take(folder.join(name), owner)?;
        Ok::<_, Error>(Output { key: OutputKey::new(kind, name), path, earlier })
    };
    let target = |input: &'a InputFile| {
        let format = options.format.or(is_judge_file(&input.relative).then_some(Format::Csv));
        let name = format
            .map_or_else(|| input.relative.clone(), |format| with_format(&input.relative, format));
        let results = take(
            OutputKind::Results,
            output,
            &with_partitions_renamed(&name, &taken_names),
            Owner::Results(&input.path),
        )?;
        let rejects = options.rejects.as_ref().map(|folder| {
            take(
                OutputKind::Rejects,
                folder,
                &input.relative.with_added_extension("jsonl"),
                Owner::Rejects(&input.path),
            )
        });
        Ok(Target { input, results, rejects: rejects.transpose()?, unrenamed: output.join(name) })
    };
    inputs.files.iter().map(target).collect()
}

fn check_places(
    output: &Path,
    options: &FolderOptions,
    taken: &mut TakenPaths,
) -> Result<(), Error> {
    taken.check_folder("-o", output)?;
    options.rejects.iter().try_for_each(|rejects| taken.check_folder("--rejects", rejects))?;
    let real = |path: &Path| real_path(path).map_err(Error::file("write", path));
    for (flag, path) in [("--rejects", &options.rejects), ("--summary", &options.report)] {
        if let Some(path) = path
            && real(path)?.starts_with(real(output)?)
        {
            return Err(Error::Usage(format!(
                "{flag} {} is inside the output folder {}, where it would be read as results; choose a place outside",
                shown(path),
                shown(output)
            )));
        }
    }
    taken.take(output.join(SUCCESS_NAME), Owner::Run)?;
    options
        .report
        .iter()
        .try_for_each(|report| taken.take(report.clone(), Owner::Summary).map(drop))
}

/// A reader lets a partition's key hide a column of that name.
fn with_partitions_renamed(name: &Path, taken_names: &[String]) -> PathBuf {
    let hides_column = |field: AddedField| field.heading.is_taken(taken_names);
    let mut renamed = PathBuf::new();
    for folder in name.parent().into_iter().flatten() {
        if AddedField::of_folder(folder).is_some_and(hides_column) {
            renamed.push([RENAMED.as_ref(), folder].join(std::ffi::OsStr::new("")));
        } else {
            renamed.push(folder);
        }
    }
    renamed.join(name.file_name().unwrap_or_default())
}
