//! The files that some paths stand for. A folder stands for the files under it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::{File, Metadata};
use std::path::{Path, PathBuf};

use super::input::Input;
use super::linked::linked_repeats;
use super::listing::Listing;
use crate::error::Error;
use crate::files::is_standard;
use crate::files::taken_paths::TakenPaths;
use crate::format::answers_path;
use crate::input::ReadOptions;

/// All that could be found of some inputs without opening them.
#[derive(Debug)]
pub struct DataSet {
    pub(crate) files: Vec<DataFile>,
    pub(crate) roots: Vec<Root>,
    pub(crate) listing: Listing,
    /// The first path that could not be listed. It waits, so that clashes are refused first.
    pub(crate) failure: Option<Error>,
}

#[derive(Debug)]
pub(crate) struct DataFile {
    pub path: PathBuf,
    /// The number of the file's root, and its path below that.
    pub root: usize,
    pub relative: PathBuf,
    /// `None` if it is missing, or is standard input and no stored file.
    pub metadata: Option<Metadata>,
}

/// A folder that was named, or else the folder of some files that were.
#[derive(Debug)]
pub(crate) struct Root {
    pub folder: PathBuf,
    pub is_named: bool,
}

impl DataFile {
    /// `None` unless it is a regular file.
    pub fn size(&self) -> Option<u64> {
        self.metadata.as_ref().filter(|metadata| metadata.is_file()).map(Metadata::len)
    }

    /// Whether it is a pipe, a device or standard input, which can be read only once.
    pub fn is_stream(&self) -> bool {
        is_standard(&self.path) || self.metadata.as_ref().is_some_and(|known| !known.is_file())
    }

    #[cfg(unix)]
    fn is_readable_by_all(&self) -> bool {
        use std::os::unix::fs::MetadataExt;
        self.metadata.as_ref().is_some_and(|known| known.mode() & 0o444 == 0o444)
    }

    #[cfg(not(unix))]
    fn is_readable_by_all(&self) -> bool {
        false
    }

    pub fn input(&self) -> Input<'static> {
        let input = match self.size() {
            _ if is_standard(&self.path) => Input::stdin(),
            Some(_) => Input::file(&self.path),
            None => Input::pipe(&self.path),
        };
        input.with_fields_of(&self.path)
    }
}

impl DataSet {
    /// Lists `paths` whose files will be read with these `options`. `-` is standard input.
    ///
    /// # Errors
    ///
    /// It fails on a bad pattern in `exclude`, and on a folder that cannot be read as one data set.
    pub fn list(
        paths: &[impl AsRef<Path>],
        options: &ReadOptions,
        exclude: &[String],
    ) -> Result<Self, Error> {
        let mut data = Self::new(Listing::new(options, exclude)?);
        let mut roots_of_files = HashMap::new();
        for path in paths.iter().map(AsRef::as_ref) {
            let metadata = if is_standard(path) {
                Ok(std::fs::metadata("/dev/stdin").ok().filter(Metadata::is_file))
            } else {
                path.metadata().map(Some).map_err(Error::file("open", path))
            };
            let failure = match metadata {
                Ok(Some(metadata)) if metadata.is_dir() => match data.add_folder(path) {
                    Err(Error::Read { file, cause }) => {
                        Some(Error::file("open", Path::new(&file))(cause))
                    }
                    listed => listed.err(),
                },
                Ok(metadata) => {
                    data.add_file(path, metadata, &mut roots_of_files);
                    None
                }
                Err(failure) => {
                    data.add_file(path, None, &mut roots_of_files);
                    Some(failure)
                }
            };
            data.failure = data.failure.or(failure);
        }
        data.drop_linked_repeats();
        Ok(data)
    }

    fn new(listing: Listing) -> Self {
        Self { files: Vec::new(), roots: Vec::new(), listing, failure: None }
    }

    /// Adds a file that was named. `roots` has the number of each folder of such files so far.
    fn add_file<'p>(
        &mut self,
        path: &'p Path,
        metadata: Option<Metadata>,
        roots: &mut HashMap<&'p Path, usize>,
    ) {
        let folder = path.parent().unwrap_or(path);
        let root = *roots.entry(folder).or_insert_with(|| {
            self.roots.push(Root { folder: Path::new(".").join(folder), is_named: false });
            self.roots.len() - 1
        });
        let relative = PathBuf::from(path.file_name().unwrap_or_default());
        self.files.push(DataFile { path: path.to_owned(), root, relative, metadata });
    }

    fn add_folder(&mut self, folder: &Path) -> Result<(), Error> {
        let root = self.roots.len();
        self.roots.push(Root { folder: folder.to_owned(), is_named: true });
        self.listing.add_folder(folder, |path, metadata| {
            let relative = path.strip_prefix(folder).unwrap_or(&path).to_owned();
            self.files.push(DataFile { path, root, relative, metadata: Some(metadata) });
        })
    }

    fn drop_linked_repeats(&mut self) {
        let stored = self.files.iter().filter(|file| !file.is_stream());
        let repeats =
            linked_repeats(stored.filter_map(|file| Some((&*file.path, file.metadata.as_ref()?))));
        if !repeats.is_empty() {
            self.files.retain(|file| !repeats.contains(&file.path));
        }
    }

    /// The places where no output may go. A judge's answers are among them if the run reads those.
    pub(crate) fn taken_paths(&self, reads_answers: bool) -> TakenPaths<'_> {
        let files = self.files.iter().map(|file| (Cow::from(&file.path), file.metadata.as_ref()));
        let mut answers = Vec::new();
        if reads_answers {
            answers.extend(self.files.iter().filter_map(|file| answers_path(&file.path)));
        }
        let answers = answers.into_iter().map(|path| (path.into(), None));
        TakenPaths::new(files.chain(answers), &self.listing.folders)
    }

    /// As [`Destination::refuse_clashes`](crate::Destination::refuse_clashes) does. It also refuses
    /// an output inside an input folder.
    ///
    /// # Errors
    ///
    /// A clash is wrong usage.
    pub fn refuse_clashes(&self, outputs: &[(&str, Option<&Path>)]) -> Result<(), Error> {
        self.taken_paths(false).check_named(outputs)
    }

    /// Tries to open each input that may be closed to us. A named pipe is not tried, since that
    /// would wait. Trying all the others too would take a tenth of a run on many small files.
    ///
    /// # Errors
    ///
    /// It fails if one cannot be opened.
    pub fn check_openable(&mut self) -> Result<(), Error> {
        if let Some(failure) = self.failure.take() {
            return Err(failure);
        }
        for file in &self.files {
            if !file.is_stream() && !file.is_readable_by_all() {
                File::open(&file.path).map_err(Error::file("open", &file.path))?;
            }
        }
        Ok(())
    }

    /// The bytes of all the inputs, if they are all regular files.
    pub fn size(&self) -> Option<u64> {
        self.files.iter().map(DataFile::size).sum()
    }

    /// Whether the inputs can all be read again.
    pub fn is_repeatable(&self) -> bool {
        !self.files.iter().any(DataFile::is_stream)
    }

    /// One for each file, with the fields of its path.
    pub fn inputs(&self) -> Vec<Input<'static>> {
        self.files.iter().map(DataFile::input).collect()
    }
}

impl Input<'_> {
    /// The files under a folder, as `bounce score` finds them, each with the fields of its path.
    /// What was skipped is told as events when the first of them is read.
    ///
    /// ```
    /// use ellys_bounce::{Event, Input, ScoreOptions, Scoring};
    ///
    /// let mut notes = Vec::new();
    /// let mut scoring = Scoring::new(std::io::sink(), &ScoreOptions::default())?;
    /// scoring.score_all(Input::folder("data")?, |event| {
    ///     if let Event::Note(remark) = event {
    ///         notes.push(remark.to_string());
    ///     }
    /// })?;
    /// assert_eq!(scoring.summary().files, 3);
    /// assert!(notes[0].contains("README.md"));
    /// # Ok::<(), ellys_bounce::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// It fails if the folder cannot be listed, or cannot be read as one data set.
    pub fn folder(path: impl AsRef<Path>) -> Result<Vec<Self>, Error> {
        let mut data = DataSet::new(Listing::new(&ReadOptions::default(), &[])?);
        data.add_folder(path.as_ref())?;
        data.drop_linked_repeats();
        let input = |file: &DataFile| Self::file(&file.path).with_fields_of(&file.path);
        let mut inputs: Vec<_> = data.files.iter().map(input).collect();
        inputs[0].skipped = data.listing.skipped();
        Ok(inputs)
    }
}
