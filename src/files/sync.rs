//! Makes many files durable at once. A sync for each would take several times as long as the work.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::io::ErrorKind::{InvalidInput, NotADirectory, NotFound};
use std::path::{Path, PathBuf};

use crate::error::Error;

/// Makes these files durable, with their names. One that has been removed has only a name.
pub(super) fn sync(paths: &[PathBuf]) -> Result<(), Error> {
    let folders: BTreeSet<_> = paths.iter().filter_map(|path| path.parent()).collect();
    #[cfg(target_os = "linux")]
    {
        /// For more files than this, one sync of their whole file system is quicker.
        const MOST_SYNCED_SINGLY: usize = 32;
        if paths.len() > MOST_SYNCED_SINGLY {
            let mut devices = BTreeSet::new();
            return folders.into_iter().try_for_each(|folder| {
                with_open(folder, |folder| {
                    let is_new =
                        devices.insert(std::os::unix::fs::MetadataExt::dev(&folder.metadata()?));
                    if is_new { Ok(rustix::fs::syncfs(folder)?) } else { Ok(()) }
                })
            });
        }
    }
    // Only Unix can open a folder, or sync a file that is open for reading.
    let mut all = paths.iter().map(PathBuf::as_path).chain(folders).filter(|_| cfg!(unix));
    all.try_for_each(|path| with_open(path, |file| file.sync_all()))
}

fn with_open(path: &Path, sync: impl FnOnce(File) -> io::Result<()>) -> Result<(), Error> {
    match File::open(path).and_then(sync) {
        // Some network file systems cannot sync a folder, and say so with EINVAL.
        Err(cause) if matches!(cause.kind(), NotFound | NotADirectory | InvalidInput) => Ok(()),
        outcome => outcome.map_err(Error::file("write", path)),
    }
}
