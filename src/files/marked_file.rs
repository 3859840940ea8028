//! An output of a folder, whose bytes are hashed for its mark as they are written.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempPath;

use super::contents::ContentsHash;
use super::ledger::Ledger;
use super::mark::Mark;
use super::state::output_state;
use super::whole_file::{OutputFile, follow_links};
use crate::error::Error;

pub(crate) struct MarkedFile {
    path: PathBuf,
    file: OutputFile,
    hash: ContentsHash,
    /// The file's temporary name, if something is in the way of its path.
    waiting_name: Option<TempPath>,
}

/// A complete output that cannot have its name until the run has succeeded. Dropping it removes it.
pub(crate) struct WaitingFile {
    path: PathBuf,
    name: TempPath,
    mark: Mark,
}

impl MarkedFile {
    /// Starts the file for `path`, and makes its folder if that is missing.
    pub fn create(path: &Path) -> Result<Self, Error> {
        let with_folder = |_| create_folder_of(path).and_then(|()| OutputFile::create(path));
        let file = OutputFile::create(path).or_else(with_folder);
        let file = file.map_err(Error::file("write", path))?;
        Ok(Self { path: path.to_owned(), file, hash: ContentsHash::default(), waiting_name: None })
    }

    /// Starts a file for a `path` that a stale file is in the way of.
    pub fn create_waiting(path: &Path) -> Result<Self, Error> {
        // A link at the path stays, as it does when a file is simply replaced.
        let path = if path.is_file() { follow_links(path) } else { Ok(path.to_owned()) }
            .map_err(Error::file("write", path))?;
        let (file, name) =
            OutputFile::create_waiting(&path).map_err(Error::file("write", &path))?;
        Ok(Self { path, file, hash: ContentsHash::default(), waiting_name: Some(name) })
    }

    pub fn writer(&self) -> impl Write + Send + use<> {
        self.hash.writer(Arc::clone(&self.file.file))
    }

    /// Completes the `mark`, and gives the file its name unless it must wait.
    pub fn finish(self, mark: &mut Mark, ledger: &Ledger) -> Result<Option<WaitingFile>, Error> {
        let Self { path, file, hash, waiting_name } = self;
        mark.state = output_state(&file.close().map_err(Error::file("write", &path))?);
        mark.contents = Some(hash.value());
        match waiting_name {
            Some(name) => Ok(Some(WaitingFile { path, name, mark: mark.clone() })),
            None => ledger.add_output(mark.clone(), &path, || file.put_in_place()).map(|()| None),
        }
    }
}

impl WaitingFile {
    /// Whether one rename will do, because what is in the way is a file at its very path.
    pub fn replaces_file(&self) -> bool {
        self.path.is_file()
    }

    pub fn put_in_place(self, ledger: &Ledger) -> Result<(), Error> {
        let Self { path, name, mark } = self;
        ledger.add_output(mark, &path, || {
            if path.is_dir() {
                let mut folders = walkdir::WalkDir::new(&path).contents_first(true).into_iter();
                folders.try_for_each(|folder| fs::remove_dir(folder?.path()))?;
            }
            create_folder_of(&path)?;
            name.persist(&path).map_err(|failure| failure.error)
        })
    }
}

fn create_folder_of(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))
}
