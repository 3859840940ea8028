//! Lists what is in the folder of the results, or in that of the rejects.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::data_set::is_hidden;
use crate::error::Error;
use crate::files::is_temporary;
use crate::files::ledger::FOLDER_NAME;

pub(super) struct FolderEntries {
    /// Each file, hidden folder and link to a folder, with whether it is a folder.
    pub entries: Vec<(PathBuf, bool)>,
    /// The temporary files that kills have left.
    pub temporary: Vec<PathBuf>,
}

impl FolderEntries {
    pub fn of(folder: &Path) -> Result<Self, Error> {
        let mut entries = walk(folder)?;
        // A folder with a ledger of its own may have a run of its own, which needs those files.
        let ledgers = entries.iter().filter(|(path, _)| path.ends_with(FOLDER_NAME));
        let mut inner: HashSet<_> =
            ledgers.filter_map(|(path, _)| path.parent().map(PathBuf::from)).collect();
        inner.remove(folder);
        let is_left_over = |(path, _): &mut (PathBuf, bool)| {
            is_temporary(path) && !path.ancestors().any(|above| inner.contains(above))
        };
        let temporary = entries.extract_if(.., is_left_over).map(|(path, _)| path).collect();
        Ok(Self { entries, temporary })
    }
}

fn walk(folder: &Path) -> Result<Vec<(PathBuf, bool)>, Error> {
    let mut found = Vec::new();
    let mut entries = WalkDir::new(folder).follow_links(true).min_depth(1).into_iter();
    while let Some(entry) = entries.next() {
        match entry {
            Ok(entry) if !entry.file_type().is_dir() => found.push((entry.into_path(), false)),
            Ok(entry) if is_hidden(entry.path(), true) => {
                entries.skip_current_dir();
                found.push((entry.into_path(), true));
            }
            Ok(entry) if entry.path_is_symlink() => found.push((entry.into_path(), true)),
            Ok(_) => {}
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                let is_below = error.depth() > 0;
                // A link may lead nowhere, or in a loop, and the folder may not be there yet.
                if let Some(cause) = error.into_io_error()
                    && path.exists()
                {
                    return Err(Error::file("read", &path)(cause));
                }
                if is_below {
                    found.push((path.clone(), path.is_dir()));
                }
            }
        }
    }
    Ok(found)
}
