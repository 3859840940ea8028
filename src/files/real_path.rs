//! Where a path really leads, through links and whatever its letter case.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Component, Path, PathBuf};

use parking_lot::Mutex;

use super::whole_file::{create_hidden_near, follow_links};

/// Where a file or a folder is without any links, or where it will be once it is made.
pub(crate) fn real_path(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(Path::new(".").join(path))?;
    if let Ok(real) = path.canonicalize() {
        return Ok(real);
    }
    let mut real = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
        }
        real = real.canonicalize().or_else(|_| follow_links(&real)).unwrap_or(real);
    }
    Ok(real)
}

/// What all the spellings of a name share, if they differ only in letter case.
pub(super) fn folded(name: impl AsRef<OsStr>) -> OsString {
    match name.as_ref().to_str() {
        Some(text) => text.to_lowercase().into(),
        None => name.as_ref().to_ascii_lowercase(),
    }
}

/// Compares real paths as the file system does. It remembers which folders ignore letter case.
#[derive(Default)]
pub(super) struct CaseRules(Mutex<HashMap<PathBuf, bool>>);

impl CaseRules {
    /// Whether two real paths are the same place.
    pub fn is_same(&self, one: &Path, other: &Path) -> bool {
        if one == other {
            return true;
        }
        if folded(one) != folded(other) {
            return false;
        }
        let mut pairs = one.ancestors().zip(other.ancestors());
        pairs.all(|(one, other)| one.file_name() == other.file_name() || self.ignores_case_of(one))
    }

    /// Whether the folder that holds `path`, or will, ignores letter case. Inode numbers cannot
    /// tell, since FUSE may give one to each spelling, so this asks for a file of our own.
    fn ignores_case_of(&self, path: &Path) -> bool {
        let folder = path.parent().unwrap_or(path);
        *self.0.lock().entry(folder.to_owned()).or_insert_with(|| {
            let Ok(file) = create_hidden_near(path) else { return false };
            let other_name = file.path().file_name().unwrap_or_default().to_ascii_uppercase();
            file.path().with_file_name(other_name).exists()
        })
    }
}
