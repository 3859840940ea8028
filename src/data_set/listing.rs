//! The files that a folder stands for.

use std::collections::HashSet;
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use walkdir::WalkDir;

use super::other_files::may_hold_sets;
use crate::error::{Error, Remark};
use crate::format::{inner_ending, is_data_file, is_judge_file, without_endings};
use crate::input::ReadOptions;
use crate::input::reader::SkippedNames;
use crate::wording::{counted, printable};

/// Lists the data files under some folders, and remembers what it has left out.
#[derive(Debug, Default)]
pub(crate) struct Listing {
    /// The folders that were added, and those that links inside them lead to.
    pub folders: Vec<PathBuf>,
    /// Names that start with `_` or `.`.
    hidden: Vec<PathBuf>,
    /// Files that hold no sets, such as a README.
    others: Vec<PathBuf>,
    /// Pipes, sockets and devices.
    special: Vec<PathBuf>,
    excluded: Vec<GlobMatcher>,
    /// How a file with an unknown ending is tried, besides with the defaults.
    options: ReadOptions,
}

struct ListedFile {
    path: PathBuf,
    metadata: Metadata,
}

/// What a walk through one folder has found.
#[derive(Default)]
struct Found {
    files: Vec<ListedFile>,
    /// Files whose endings name no format.
    unknown: Vec<PathBuf>,
    /// Each log of a table format, with that format's name.
    logs: Vec<(PathBuf, &'static str)>,
}

impl Listing {
    /// Leaves out whatever a pattern in `exclude` matches, by its own name or by its path below the
    /// folder. `*` stays within one name, and `**` does not.
    pub fn new(options: &ReadOptions, exclude: &[String]) -> Result<Self, Error> {
        let matcher = |glob: &String| {
            let glob = GlobBuilder::new(glob.trim_end_matches('/')).literal_separator(true).build();
            glob.map(|glob| glob.compile_matcher()).map_err(|error| {
                Error::Usage(format!("--exclude: {}", printable(&error.to_string())))
            })
        };
        let excluded = exclude.iter().map(matcher).collect::<Result<_, _>>()?;
        Ok(Self { options: options.clone(), excluded, ..Self::default() })
    }

    /// Hands over the files at any depth under `folder`, following links, in byte order of their
    /// paths. It is bad input if there are none, if the folder has the log of a table, or if a file
    /// with an unknown ending may hold sets.
    pub fn add_folder(
        &mut self,
        folder: &Path,
        mut on_file: impl FnMut(PathBuf, Metadata),
    ) -> Result<(), Error> {
        self.folders.push(folder.to_owned());
        let mut found = self.walk(folder).map_err(|error| {
            let file = error.path().unwrap_or(folder).to_string_lossy().into_owned();
            let in_loop = || io::Error::other("it is a link in a loop of folders; remove it");
            Error::Read { file, cause: error.into_io_error().unwrap_or_else(in_loop) }
        })?;
        found.files.sort_unstable_by(|one, other| one.path.as_os_str().cmp(other.path.as_os_str()));
        found.unknown.sort_unstable_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
        let judge_files = found.files.iter().filter(|file| is_judge_file(&file.path));
        let tests: HashSet<_> = judge_files.map(|file| without_endings(&file.path)).collect();
        found.unknown.retain(|path| !tests.contains(&without_endings(path)));
        let refusal = self.refusal(&found, folder);
        found.files.into_iter().for_each(|file| on_file(file.path, file.metadata));
        self.others.append(&mut found.unknown);
        match refusal {
            Some((path, message)) => Err(Error::input_in(&path.to_string_lossy(), message)),
            None => Ok(()),
        }
    }

    fn walk(&mut self, folder: &Path) -> Result<Found, walkdir::Error> {
        let mut found = Found::default();
        let mut entries = WalkDir::new(folder).follow_links(true).min_depth(1).into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) if error.depth() == 0 => return Err(error),
                Err(error) => match error.path() {
                    Some(path) if self.is_excluded(path, folder) => continue,
                    // What cannot be reached may be a folder, and so a partition.
                    Some(path) if is_hidden(path, true) => {
                        self.hidden.push(path.to_owned());
                        continue;
                    }
                    _ => return Err(error),
                },
            };
            let path = entry.path();
            let is_folder = entry.file_type().is_dir();
            let is_excluded = self.is_excluded(path, folder);
            let is_hidden = is_hidden(path, is_folder);
            if is_folder && (is_excluded || is_hidden) {
                entries.skip_current_dir();
            }
            if is_excluded {
                continue;
            }
            found.logs.extend(table_format(path).map(|format| (path.to_owned(), format)));
            if is_hidden {
                self.hidden.push(entry.into_path());
            } else if is_folder {
                if entry.path_is_symlink() {
                    self.folders.push(entry.into_path());
                }
            } else if !entry.file_type().is_file() {
                self.special.push(entry.into_path());
            } else if is_data_file(path) {
                let metadata = entry.metadata()?;
                // Hadoop leaves such files to stand for folders.
                if metadata.len() == 0 && inner_ending(path).is_empty() {
                    found.unknown.push(entry.into_path());
                } else {
                    found.files.push(ListedFile { metadata, path: entry.into_path() });
                }
            } else {
                found.unknown.push(entry.into_path());
            }
        }
        Ok(found)
    }

    fn is_excluded(&self, path: &Path, folder: &Path) -> bool {
        self.excluded.iter().any(|glob| {
            path.file_name().is_some_and(|name| glob.is_match(name))
                || path.strip_prefix(folder).is_ok_and(|below| glob.is_match(below))
                || glob.is_match(path)
        })
    }

    /// The path that keeps a folder from being read as one data set, and why.
    fn refusal(&self, found: &Found, folder: &Path) -> Option<(PathBuf, String)> {
        if let Some((log, format)) = found.logs.iter().min() {
            let message = format!(
                "this is the log of {format}, so the folder may hold deleted or unfinished rows; \
                 name the table's live files instead, as the recipe in docs/recipes.md does"
            );
            return Some((log.clone(), message));
        }
        if let Some(path) = found.unknown.iter().find(|path| may_hold_sets(path, &self.options)) {
            let pattern = printable(&pattern_of_kind(path));
            let message = format!(
                "the ending names no format, but the file holds sets or is an archive; \
                 rename or unpack it to have it read, or leave it out with --exclude '{pattern}'"
            );
            return Some((path.clone(), message));
        }
        if !found.files.is_empty() {
            return None;
        }
        let skipped = found.unknown.first().map(|first| {
            format!("; {} has the ending of no format that bounce reads", first.display())
        });
        let message = format!("the folder has no file to read{}", skipped.unwrap_or_default());
        Some((folder.to_owned(), message))
    }

    /// A note for what plainly holds no sets, and a warning for what is no stored file.
    pub fn skipped(&self) -> SkippedNames {
        let others = skipped(&self.others, "file", "with no sets", "other files");
        let hidden = skipped(&self.hidden, "name", "starting with _ or .", "hidden names");
        let special =
            skipped(&self.special, "special file", "that only naming would read", "special files");
        SkippedNames {
            notes: others.into_iter().chain(hidden).collect(),
            warnings: special.into_iter().collect(),
        }
    }
}

/// The pattern of all files with the endings of `path`, since the rest of a name is often random.
fn pattern_of_kind(path: &Path) -> String {
    let endings = &path.as_os_str().as_encoded_bytes()[without_endings(path).as_os_str().len()..];
    format!("*{}", globset::escape(&String::from_utf8_lossy(endings)).replace('\'', "?"))
}

/// Whether a name starts with `_` or `.`. A folder such as `_day=1` is a partition.
pub(crate) fn is_hidden(path: &Path, is_folder: bool) -> bool {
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

fn skipped(paths: &[PathBuf], noun: &str, why: &str, topic: &'static str) -> Option<Remark> {
    let first = printable(&paths.iter().map(|path| path.as_os_str()).min()?.to_string_lossy());
    let message = format!("skipped {} {why}, such as {first}", counted(paths.len() as u64, noun));
    Some(Remark::new("", None, message).about(topic))
}
