//! The files that a folder stands for.

use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use walkdir::WalkDir;

use super::Input;
use crate::error::{Error, Remark};
use crate::format::is_data_file;
use crate::text::{counted, printable};

/// The data files under some folders, and what was left out. [`Input::folder`] is the short way to
/// read one folder, and this is for a program that wants to choose among the files.
///
/// ```
/// let mut listing = ellys_bounce::Listing::default();
/// listing.add_folder("data")?;
/// assert!(listing.files[0].path.ends_with("examples.csv"));
/// assert!(listing.warnings()[0].message.contains("README.md"));
/// # Ok::<(), ellys_bounce::Error>(())
/// ```
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Listing {
    /// Folder by folder, in byte order of their paths.
    pub files: Vec<ListedFile>,
    /// The folders that were added, and those that links inside them lead to.
    pub folders: Vec<PathBuf>,
    /// Names that start with `_` or `.`.
    hidden: Vec<PathBuf>,
    /// Files in no format that we read.
    others: Vec<PathBuf>,
    /// Each log of a table format, with that format's name.
    logs: Vec<(PathBuf, &'static str)>,
}

/// One data file of a [`Listing`].
#[derive(Debug)]
#[non_exhaustive]
pub struct ListedFile {
    /// It starts with the folder as that was given.
    pub path: PathBuf,
    /// Its size and time when it was listed.
    pub metadata: Metadata,
}

impl Listing {
    /// Adds the files at any depth under `folder`, following links. It is bad input if there are none.
    pub fn add_folder(&mut self, folder: impl AsRef<Path>) -> Result<(), Error> {
        let (folder, first_file, first_other) =
            (folder.as_ref(), self.files.len(), self.others.len());
        self.folders.push(folder.to_owned());
        self.walk(folder).map_err(|error| {
            let file = error.path().unwrap_or(folder).to_string_lossy().into_owned();
            let in_loop = || io::Error::other("it is a link in a loop of folders; remove it");
            Error::Read { file, cause: error.into_io_error().unwrap_or_else(in_loop) }
        })?;
        self.files[first_file..]
            .sort_unstable_by(|one, other| one.path.as_os_str().cmp(other.path.as_os_str()));
        for paths in [&mut self.others[first_other..], &mut self.hidden] {
            paths.sort_unstable_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
        }
        if self.files.len() > first_file {
            return Ok(());
        }
        let skipped = self.others.get(first_other).map(|first| {
            format!("; {} has the ending of no format that bounce reads", first.display())
        });
        let message = format!("the folder has no file to read{}", skipped.unwrap_or_default());
        Err(Error::Input(Remark::new(&folder.to_string_lossy(), None, message)))
    }

    fn walk(&mut self, folder: &Path) -> Result<(), walkdir::Error> {
        let mut entries = WalkDir::new(folder).follow_links(true).min_depth(1).into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Err(error)
                    if error.depth() > 0
                        && error.path().is_some_and(|path| is_hidden(path, false)) =>
                {
                    self.hidden.extend(error.path().map(Path::to_owned));
                    continue;
                }
                entry => entry?,
            };
            let (path, is_folder) = (entry.path(), entry.file_type().is_dir());
            self.logs.extend(table_format(path).map(|format| (path.to_owned(), format)));
            if is_hidden(path, is_folder) {
                if is_folder {
                    entries.skip_current_dir();
                }
                self.hidden.push(entry.into_path());
            } else if is_folder {
                self.folders.extend(entry.path_is_symlink().then(|| entry.into_path()));
            } else if entry.file_type().is_file() && is_data_file(path) {
                self.files
                    .push(ListedFile { metadata: entry.metadata()?, path: entry.into_path() });
            } else {
                self.others.push(entry.into_path());
            }
        }
        Ok(())
    }

    /// What was skipped because its name says that it holds no data.
    pub fn notes(&self) -> Vec<Remark> {
        let names = counted(self.hidden.len() as u64, "name");
        let hidden = self
            .hidden
            .first()
            .map(|first| format!("skipped {names} starting with _ or ., such as {}", shown(first)));
        hidden.map(|message| remark("hidden names", message)).into_iter().collect()
    }

    /// Why the files may not be the data set that was meant.
    pub fn warnings(&self) -> Vec<Remark> {
        let others = self.others.first().map(|first| {
            let (files, first) = (counted(self.others.len() as u64, "file"), shown(first));
            format!("skipped {files} with the ending of no format that bounce reads, such as {first}; name a file to read it anyway")
        });
        let log = self.logs.iter().min().map(|(log, format)| {
            format!("{} is the log of {format}, which bounce does not read, so deleted or unfinished rows may be scored; name the table's live files instead", shown(log))
        });
        let twice = self.same_file().map(|[one, other]| {
            format!(
                "{} is the same file as {}, through a link, so it is scored twice",
                shown(other),
                shown(one)
            )
        });
        let all = [("other endings", others), ("table log", log), ("same file", twice)];
        all.into_iter().filter_map(|(topic, message)| Some(remark(topic, message?))).collect()
    }

    /// The first two paths that lead to one file.
    fn same_file(&self) -> Option<[&Path; 2]> {
        let mut seen = std::collections::HashMap::with_capacity(self.files.len());
        self.files.iter().find_map(|file| {
            #[cfg(unix)]
            let identity = {
                use std::os::unix::fs::MetadataExt;
                (file.metadata.dev(), file.metadata.ino())
            };
            #[cfg(not(unix))]
            let identity = file.path.canonicalize().ok()?;
            Some([seen.insert(identity, &*file.path)?, &file.path])
        })
    }
}

impl Input<'_> {
    /// The files under a folder, as `bounce score` finds them, each with the fields of its path.
    /// What was skipped is told as events when the first of them is read.
    ///
    /// ```
    /// use ellys_bounce::{Event, Input, ScoreOptions, Scoring};
    ///
    /// let mut warnings = Vec::new();
    /// let mut scoring = Scoring::new(std::io::sink(), &ScoreOptions::default())?;
    /// scoring.score_all(Input::folder("data")?, |event| {
    ///     if let Event::Warning(remark) = event {
    ///         warnings.push(remark.to_string());
    ///     }
    /// })?;
    /// assert_eq!(scoring.summary().files, 3);
    /// assert!(warnings[0].contains("README.md"));
    /// # Ok::<(), ellys_bounce::Error>(())
    /// ```
    pub fn folder(path: impl AsRef<Path>) -> Result<Vec<Self>, Error> {
        let mut listing = Listing::default();
        listing.add_folder(path)?;
        let mut inputs: Vec<_> = listing
            .files
            .iter()
            .map(|file| Self::file(&file.path).with_fields_of(&file.path))
            .collect();
        (inputs[0].skipped.notes, inputs[0].skipped.warnings) =
            (listing.notes(), listing.warnings());
        Ok(inputs)
    }

    /// Adds a field for each folder in `path` that is named `key=value`, as Hive, Spark and DuckDB
    /// name them. See [`Self::with_field`].
    pub fn with_fields_of(self, path: &Path) -> Self {
        path_fields(path).fold(self, |input, (key, value)| input.with_field(&key, value.as_deref()))
    }

    /// Leaves out of [`keep_all`](crate::ScoreOptions::keep_all) the added fields that `output` has
    /// in its own path, since a reader of partitions will find them there.
    pub fn without_fields_of(mut self, output: &Path) -> Self {
        self.label.not_carried =
            path_fields(output).map(|(key, _)| crate::record::normalise(key)).collect();
        self
    }
}

fn path_fields(path: &Path) -> impl Iterator<Item = (String, Option<String>)> {
    const NO_VALUE: &str = "__HIVE_DEFAULT_PARTITION__";
    let folders =
        path.parent().into_iter().flatten().filter_map(|name| name.to_str()?.split_once('='));
    folders.filter(|(key, _)| !key.is_empty()).map(|(key, value)| {
        let [key, value] =
            [key, value].map(|text| percent_decode_str(text).decode_utf8_lossy().into_owned());
        (key, Some(value).filter(|value| value != NO_VALUE))
    })
}

/// A folder such as `_day=1` is a partition.
fn is_hidden(path: &Path, is_folder: bool) -> bool {
    match path.file_name().unwrap_or_default().as_encoded_bytes() {
        name @ [b'_', ..] => !(is_folder && name.contains(&b'=')),
        name => name.starts_with(b"."),
    }
}

/// The kind of table that keeps its log under this name.
fn table_format(path: &Path) -> Option<&'static str> {
    match path.file_name()?.to_str()? {
        "_delta_log" => Some("a Delta table"),
        ".hoodie" => Some("a Hudi table"),
        "_spark_metadata" => Some("a Spark streaming job"),
        name => {
            name.trim_end_matches(".gz").ends_with(".metadata.json").then_some("an Iceberg table")
        }
    }
}

fn remark(topic: &'static str, message: String) -> Remark {
    Remark { topic, ..Remark::new("", None, message) }
}

fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy())
}
