//! Output files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

/// Dropping one without [`Self::commit`] leaves an earlier file untouched.
pub(crate) enum OutputFile {
    Whole(AtomicWriteFile),
    /// A pipe, a device or an open descriptor, which cannot be replaced.
    InPlace(File),
}

impl OutputFile {
    pub fn create(path: &Path) -> io::Result<Self> {
        let target = follow_links(path)?;
        match fs::metadata(&target) {
            Ok(metadata) => {
                // Renaming would get round a file's protection, so ask for it to be written first.
                let file = File::options().append(true).open(&target)?;
                if !metadata.is_file() || is_descriptor(&target) {
                    return Ok(Self::InPlace(file));
                }
            }
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            Err(_) if path.to_string_lossy().ends_with(std::path::is_separator) => {
                return Err(ErrorKind::IsADirectory.into());
            }
            Err(_) => {}
        }
        AtomicWriteFile::open(target).map(Self::Whole)
    }

    pub fn commit(self) -> io::Result<()> {
        match self {
            Self::Whole(file) => file.commit(),
            Self::InPlace(_) => Ok(()),
        }
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Whole(file) => file.write(bytes),
            Self::InPlace(file) => file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Where `path` leads, even if nothing is there yet, with its folder spelt canonically.
pub(super) fn follow_links(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { break };
        let folder = folder.canonicalize()?;
        path = folder.join(name);
        match fs::read_link(&path) {
            Ok(target) if !is_descriptor(&path) => path = folder.join(target),
            _ => break,
        }
    }
    Ok(path)
}

/// `/dev/stdout` leads to such a path, and the shell may have opened its file for appending.
fn is_descriptor(path: &Path) -> bool {
    path.starts_with("/proc") || path.starts_with("/dev/fd")
}
