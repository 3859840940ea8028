//! An output of a folder, whose bytes are hashed for its mark as they are written.

use std::fs::{self, File};
use std::hash::Hasher;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use tempfile::TempPath;
use twox_hash::XxHash64;

use super::ledger::Ledger;
use super::mark::Mark;
use super::state::output_state;
use super::whole_file::OutputFile;
use crate::error::Error;

pub(crate) struct MarkedFile {
    path: PathBuf,
    file: OutputFile,
    hash: Arc<Mutex<XxHash64>>,
    /// The file's temporary name, if something is in the way of its path.
    waiting_name: Option<TempPath>,
}

/// A complete output that cannot have its name until stale files have gone. Dropping it removes it.
pub(crate) struct WaitingFile {
    path: PathBuf,
    name: TempPath,
    mark: Mark,
}

impl MarkedFile {
    /// Starts the file for `path`, and makes its folder if that is missing and it need not wait.
    pub fn create(path: &Path, must_wait: bool) -> Result<Self, Error> {
        let (file, waiting_name) = if must_wait {
            OutputFile::create_waiting(path).map(|(file, name)| (file, Some(name)))
        } else {
            let with_folder = |_| create_folder_of(path).and_then(|()| OutputFile::create(path));
            OutputFile::create(path).or_else(with_folder).map(|file| (file, None))
        }
        .map_err(Error::file("write", path))?;
        Ok(Self { path: path.to_owned(), file, hash: Arc::default(), waiting_name })
    }

    pub fn writer(&self) -> impl Write + Send + use<> {
        HashingWriter { out: Arc::clone(&self.file.file), hash: Arc::clone(&self.hash) }
    }

    /// Completes the `mark`, and gives the file its name unless it must wait.
    pub fn finish(self, mark: &mut Mark, ledger: &Ledger) -> Result<Option<WaitingFile>, Error> {
        let Self { path, file, hash, waiting_name } = self;
        mark.state = output_state(&file.close().map_err(Error::file("write", &path))?);
        mark.contents = Some(hash.lock().finish());
        match waiting_name {
            Some(name) => Ok(Some(WaitingFile { path, name, mark: mark.clone() })),
            None => ledger.add_output(mark.clone(), &path, || file.put_in_place()).map(|()| None),
        }
    }
}

impl WaitingFile {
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

/// Hash of the bytes that a file has now.
pub(super) fn contents_hash(path: &Path) -> io::Result<u64> {
    let mut writer = HashingWriter { out: io::sink(), hash: Arc::default() };
    io::copy(&mut File::open(path)?, &mut writer)?;
    Ok(writer.hash.lock().finish())
}

struct HashingWriter<Out> {
    out: Out,
    hash: Arc<Mutex<XxHash64>>,
}

impl<Out: Write> Write for HashingWriter<Out> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.out.write(bytes)?;
        self.hash.lock().write(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
