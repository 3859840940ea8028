//! The files that the arguments of a command stand for. A folder stands for the files under it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use ellys_bounce::Input;
use ellys_bounce::text::counted;
use percent_encoding::percent_decode_str;
use walkdir::WalkDir;

use crate::console::{note, warn};
use crate::endings::is_readable;
use crate::exit::{Exit, shown};
use crate::files;
use crate::whole_file::follow_links;

#[derive(Default)]
pub(super) struct DataSet {
    /// Each input, with its size if it is a regular file.
    files: Vec<(PathBuf, Option<u64>)>,
    folders: Vec<PathBuf>,
    /// Names in the folders that start with `_` or `.`.
    hidden: Vec<PathBuf>,
    /// Files there that are in no format that we read.
    others: Vec<PathBuf>,
}

impl DataSet {
    /// Checks that every input can be opened.
    pub fn of(paths: &[impl AsRef<Path>]) -> Result<Self, Exit> {
        let mut set = Self::default();
        for path in paths.iter().map(AsRef::as_ref) {
            match files::input_size(path) {
                Ok(size) => set.files.push((path.to_owned(), size)),
                Err(_) if path.is_dir() => set.add_folder(path)?,
                Err(exit) => return Err(exit),
            }
        }
        Ok(set)
    }

    fn add_folder(&mut self, folder: &Path) -> Result<(), Exit> {
        let (mut found, mut others) = (Vec::new(), Vec::new());
        let mut entries = WalkDir::new(folder).follow_links(true).min_depth(1).into_iter();
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry) if is_hidden(entry.path()) => {
                    if entry.file_type().is_dir() {
                        entries.skip_current_dir();
                    }
                    self.hidden.push(entry.into_path());
                }
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if entry.file_type().is_file() && is_readable(entry.path()) => {
                    found.push(entry.into_path())
                }
                Ok(entry) => others.push(entry.into_path()),
                Err(error) => match (error.path().unwrap_or(folder), error.io_error()) {
                    (path, _) if error.depth() > 0 && is_hidden(path) => {
                        self.hidden.push(path.to_owned())
                    }
                    (path, Some(cause)) => return Err(Exit::file("open", path, cause)),
                    (path, None) => {
                        return Err(Exit::File(format!(
                            "{} is a link in a loop of folders; remove it",
                            shown(path)
                        )));
                    }
                },
            }
        }
        for paths in [&mut found, &mut others, &mut self.hidden] {
            paths.sort_unstable_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
        }
        if found.is_empty() {
            let skipped = others.first().map(|first| {
                format!("; {} has the ending of no format that bounce reads", shown(first))
            });
            return Err(Exit::Input(format!(
                "{}: the folder has no file to read{}",
                shown(folder),
                skipped.unwrap_or_default()
            )));
        }
        for path in found {
            let size = files::input_size(&path)?;
            self.files.push((path, size));
        }
        self.others.append(&mut others);
        self.folders.push(folder.to_owned());
        Ok(())
    }

    /// Says what was left out of the folders. If `quiet`, it gives only warnings.
    pub fn report_skipped(&self, quiet: bool) {
        if let Some(first) = self.hidden.first().filter(|_| !quiet) {
            let names = counted(self.hidden.len() as u64, "name");
            note(format_args!("skipped {names} starting with _ or ., such as {}", shown(first)));
        }
        if let Some(first) = self.others.first() {
            let files = counted(self.others.len() as u64, "file");
            warn(format_args!(
                "skipped {files} with the ending of no format that bounce reads, such as {}; name a file to read it anyway",
                shown(first)
            ));
        }
    }

    /// Refuses an output that is an input, is inside an input folder, or is another output.
    pub fn refuse_clashes(&self, outputs: &[(&str, Option<&Path>)]) -> Result<(), Exit> {
        for (flag, output) in outputs.iter().filter_map(|&(flag, path)| Some((flag, path?))) {
            let real = if files::is_standard(output) {
                Path::new("/dev/stdout").canonicalize()
            } else {
                follow_links(output)
            };
            let holds_it = |folder: &&PathBuf| {
                folder
                    .canonicalize()
                    .is_ok_and(|folder| real.as_ref().is_ok_and(|real| real.starts_with(folder)))
            };
            if let Some(folder) = self.folders.iter().find(holds_it) {
                return Err(Exit::Usage(format!(
                    "{flag} {} is inside the input folder {}, where the next run would read it; choose a place outside",
                    shown(output),
                    shown(folder)
                )));
            }
        }
        files::refuse_clashes(
            &self.files.iter().map(|(path, _)| path.as_path()).collect::<Vec<_>>(),
            outputs,
        )
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    /// The bytes of all the inputs, if they are all regular files.
    pub fn size(&self) -> Option<u64> {
        self.files.iter().map(|(_, size)| *size).sum()
    }

    pub fn inputs(&self) -> impl Iterator<Item = Input<'static>> {
        self.files.iter().map(|(path, size)| with_folder_fields(files::input(path, *size), path))
    }
}

fn is_hidden(path: &Path) -> bool {
    matches!(path.file_name().map(OsStr::as_encoded_bytes), Some([b'_' | b'.', ..]))
}

/// Adds a field for each folder that is named `key=value`, as Hive, Spark and DuckDB name them.
fn with_folder_fields<'a>(input: Input<'a>, path: &Path) -> Input<'a> {
    const NO_VALUE: &str = "__HIVE_DEFAULT_PARTITION__";
    let folders =
        path.parent().into_iter().flatten().filter_map(|name| name.to_str()?.split_once('='));
    folders.filter(|(key, _)| !key.is_empty()).fold(input, |input, (key, value)| {
        let [key, value] = [key, value].map(|text| percent_decode_str(text).decode_utf8_lossy());
        input.with_field(&key, Some(&*value).filter(|&value| value != NO_VALUE))
    })
}
