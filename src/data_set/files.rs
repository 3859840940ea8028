//! The files that some paths stand for. A folder stands for the files under it.

use std::fs::{File, Metadata};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::input::Input;
use super::listing::Listing;
use crate::error::Error;
use crate::files::is_standard;
use crate::files::taken_paths::TakenPaths;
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
    /// The file's path below its root.
    pub relative: PathBuf,
    /// `None` if it is missing, or is standard input and no stored file.
    pub metadata: Option<Metadata>,
}

/// A folder that was named, or else the folder of some files that were.
#[derive(Debug)]
pub(crate) struct Root {
    pub folder: PathBuf,
    pub is_named: bool,
    pub files: Range<usize>,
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
    pub fn list(
        paths: &[impl AsRef<Path>],
        options: &ReadOptions,
        exclude: &[String],
    ) -> Result<Self, Error> {
        let listing = Listing::new(options, exclude)?;
        let mut data = Self { files: Vec::new(), roots: Vec::new(), listing, failure: None };
        for path in paths.iter().map(AsRef::as_ref) {
            let metadata = match is_standard(path) {
                true => Ok(std::fs::metadata("/dev/stdin").ok().filter(Metadata::is_file)),
                false => path.metadata().map(Some).map_err(Error::file("open", path)),
            };
            let failure = match metadata {
                Ok(Some(metadata)) if metadata.is_dir() => data.add_folder(path).err(),
                metadata => {
                    data.add_file(path, metadata.iter().flatten().next().cloned());
                    metadata.err()
                }
            };
            data.failure = data.failure.or(failure);
        }
        Ok(data)
    }

    fn add_file(&mut self, path: &Path, metadata: Option<Metadata>) {
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        let relative = PathBuf::from(path.file_name().unwrap_or_default());
        let same_root = self.roots.pop_if(|root| !root.is_named && root.folder == folder);
        let first = same_root.map_or(self.files.len(), |root| root.files.start);
        self.files.push(DataFile { path: path.to_owned(), relative, metadata });
        self.roots.push(Root { folder, is_named: false, files: first..self.files.len() });
    }

    fn add_folder(&mut self, folder: &Path) -> Result<(), Error> {
        let first = self.files.len();
        let listed = self.listing.add_folder(folder, |path, metadata| {
            let relative = path.strip_prefix(folder).unwrap_or(&path).to_owned();
            self.files.push(DataFile { path, relative, metadata: Some(metadata) });
        });
        let files = first..self.files.len();
        self.roots.push(Root { folder: folder.to_owned(), is_named: true, files });
        listed.map_err(|error| match error {
            Error::Read { file, cause } => Error::file("open", Path::new(&file))(cause),
            error => error,
        })
    }

    /// The places where no output may go, which include these `others`.
    pub(crate) fn taken_paths<'a>(&'a self, others: &'a [PathBuf]) -> TakenPaths<'a> {
        let files = self.files.iter().map(|file| (&*file.path, file.metadata.as_ref()));
        TakenPaths::new(
            files.chain(others.iter().map(|path| (&**path, None))),
            &self.listing.folders,
        )
    }

    /// As [`Destination::refuse_clashes`](crate::Destination::refuse_clashes) does. It also refuses
    /// an output inside an input folder.
    pub fn refuse_clashes(&self, outputs: &[(&str, Option<&Path>)]) -> Result<(), Error> {
        self.taken_paths(&[]).check_named(outputs)
    }

    /// Fails if an input cannot be opened. A named pipe is not tried, since that would wait.
    pub fn check_openable(&mut self) -> Result<(), Error> {
        self.failure.take().map_or(Ok(()), Err)?;
        let mut regular = self.files.iter().filter(|file| !file.is_stream()).map(|file| &file.path);
        regular.try_for_each(|path| File::open(path).map(drop).map_err(Error::file("open", path)))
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
    pub fn folder(path: impl AsRef<Path>) -> Result<Vec<Self>, Error> {
        let mut listing = Listing::new(&ReadOptions::default(), &[])?;
        let mut inputs = Vec::new();
        listing.add_folder(path.as_ref(), |path, _| {
            inputs.push(Self::file(&path).with_fields_of(&path))
        })?;
        inputs[0].skipped = listing.skipped();
        Ok(inputs)
    }
}
