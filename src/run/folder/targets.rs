//! Where the results and the rejects of each input go.

use std::fs::Metadata;
use std::path::{Path, PathBuf};

use super::options::FolderOptions;
use super::scope::InputScope;
use crate::batch::RENAMED;
use crate::data_set::{DataFile, DataSet, Input};
use crate::error::Error;
use crate::files::is_standard;
use crate::files::mark::{InputPlace, OutputKey, OutputKind};
use crate::files::taken_paths::{OutputPath, Owner, TakenPaths};
use crate::format::{Format, is_judge_file, with_format};
use crate::input::AddedField;
use crate::wording::shown;

pub(super) const SUCCESS_NAME: &str = "_SUCCESS";

/// One input with its outputs.
pub(super) struct Target<'a> {
    pub input: &'a DataFile,
    pub place: &'a InputPlace,
    pub results: TargetPath,
    pub rejects: Option<TargetPath>,
    /// The path that the results would have if no partition were renamed.
    unrenamed: PathBuf,
}

pub(super) struct TargetPath {
    pub key: OutputKey,
    /// The output's path below the folder for its kind, and its whole path.
    pub name: PathBuf,
    pub path: PathBuf,
    /// The file that was there before the run.
    pub earlier: Option<Metadata>,
}

impl Target<'_> {
    pub fn input(&self) -> Input<'static> {
        self.input.input().without_fields_of(&self.unrenamed)
    }
}

/// Refuses two inputs that want one name, and any output that is an input or is in an input folder.
pub(super) fn targets<'a>(
    inputs: &'a DataSet,
    scope: &'a InputScope,
    output: &Path,
    options: &FolderOptions,
    taken: &mut TakenPaths<'a>,
) -> Result<Vec<Target<'a>>, Error> {
    check_places(output, options, taken)?;
    let taken_names = options.score.own_table().taken;
    let mut take = |kind, folder: &Path, name: PathBuf, owner| {
        let OutputPath { path, earlier } = taken.take(folder.join(&name), owner)?;
        let key = OutputKey::new(kind, &name);
        Ok::<_, Error>(TargetPath { key, name, path, earlier })
    };
    let target = |(number, (input, place)): (_, (&'a DataFile, _))| {
        let DataFile { path, relative, .. } = input;
        let format = match options.format {
            // A judge's format can only be read.
            None if is_judge_file(relative) => Some(Format::Csv),
            format => format,
        };
        let name = format.map_or_else(|| relative.clone(), |format| with_format(relative, format));
        let renamed = with_partitions_renamed(&name, &taken_names);
        let results =
            take(OutputKind::Results, output, renamed, Owner::Results { input: path, number })?;
        let rejects = options.rejects.as_ref().map(|folder| {
            let name = relative.with_added_extension("jsonl");
            take(OutputKind::Rejects, folder, name, Owner::Rejects { input: path, number })
        });
        let unrenamed = output.join(name);
        Ok(Target { input, place, results, rejects: rejects.transpose()?, unrenamed })
    };
    inputs.files.iter().zip(&scope.places).enumerate().map(target).collect()
}

/// Refuses the named outputs that would do for a run into a file, but not for one into a folder.
fn check_places(
    output: &Path,
    options: &FolderOptions,
    taken: &mut TakenPaths,
) -> Result<(), Error> {
    require_folder("-o", output)?;
    if let Some(rejects) = &options.rejects {
        require_folder("--rejects", rejects)?;
    }
    let report = options.report.as_deref().filter(|report| !is_standard(report));
    for (flag, path) in [("--rejects", options.rejects.as_deref()), ("--summary", report)] {
        if let Some(path) = path
            && taken.is_inside(path, output)?
        {
            return Err(Error::Usage(format!(
                "{flag} {} is inside the output folder {}, where it would be read as results; choose a place outside",
                shown(path),
                shown(output)
            )));
        }
    }
    taken.take(output.join(SUCCESS_NAME), Owner::Run)?;
    if let Some(report) = report {
        taken.take(report.to_owned(), Owner::Summary)?;
    }
    Ok(())
}

fn require_folder(flag: &str, path: &Path) -> Result<(), Error> {
    // Without its last slash, a file's path can be looked up.
    let is_other = path.components().as_path().metadata().is_ok_and(|file| !file.is_dir());
    if is_standard(path) || is_other {
        return Err(Error::Usage(format!(
            "with a folder as the output, {flag} must be a folder too, but {} is not",
            shown(path)
        )));
    }
    Ok(())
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
