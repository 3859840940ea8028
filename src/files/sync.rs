//! Makes files and their names durable, as far as the file system can.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::error::Error;

/// Makes these files durable, with their names. One that has been removed has only a name.
pub(super) fn sync_paths(paths: &[PathBuf]) -> Result<(), Error> {
    let folders: BTreeSet<_> = paths.iter().filter_map(|path| path.parent()).collect();
    #[cfg(target_os = "linux")]
    {
        /// For more files than this, one sync of their whole file system is quicker.
        const MOST_SYNCED_SINGLY: usize = 32;
        if paths.len() > MOST_SYNCED_SINGLY {
            return sync_file_systems(folders);
        }
    }
    for path in paths.iter().map(PathBuf::as_path).chain(folders) {
        sync_path(path).map_err(Error::file("write", path))?;
    }
    Ok(())
}

#[cfg(target_os = "linux")]
fn sync_file_systems(folders: BTreeSet<&Path>) -> Result<(), Error> {
    use std::os::unix::fs::MetadataExt;
    let mut devices = BTreeSet::new();
    for path in folders {
        let synced = File::open(path).and_then(|folder| {
            if devices.insert(folder.metadata()?.dev()) {
                rustix::fs::syncfs(folder)?;
            }
            Ok(())
        });
        unless_impossible(synced).map_err(Error::file("write", path))?;
    }
    Ok(())
}

/// Makes a file's bytes durable, or the names in a folder.
pub(super) fn sync_path(path: &Path) -> io::Result<()> {
    // Only Unix can open a folder, or sync a file that is open for reading.
    if !cfg!(unix) {
        return Ok(());
    }
    unless_impossible(File::open(path).and_then(|file| file.sync_all()))
}

pub(super) fn sync_file(file: &File) -> io::Result<()> {
    unless_impossible(file.sync_all())
}

/// Forgives a sync of what has gone, may not be read, or is on a file system that cannot sync.
fn unless_impossible(synced: io::Result<()>) -> io::Result<()> {
    use ErrorKind::{InvalidInput, NotADirectory, NotFound, PermissionDenied, Unsupported};
    let Err(cause) = synced else { return Ok(()) };
    // macOS answers so for SMB and FUSE, and the standard library has no kind for it there.
    #[cfg(unix)]
    if rustix::io::Errno::from_io_error(&cause) == Some(rustix::io::Errno::NOTSUP) {
        return Ok(());
    }
    match cause.kind() {
        NotFound | NotADirectory | PermissionDenied | InvalidInput | Unsupported => Ok(()),
        _ => Err(cause),
    }
}
