//! Tells whether two paths are one file, however they are spelt.

use std::fs::Metadata;
use std::path::{Path, PathBuf};

use super::real_path::real_path;

/// What tells one file from another. A file that does not exist yet has only its path.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Identity {
    #[cfg(unix)]
    Node {
        device: u64,
        inode: u64,
    },
    Path(PathBuf),
}

impl Identity {
    /// `None` for a terminal or the null device, which can be shared.
    pub fn of(path: &Path) -> Option<Self> {
        match path.metadata() {
            Ok(metadata) => Self::of_existing(path, &metadata),
            Err(_) => real_path(path).ok().map(Self::Path),
        }
    }

    /// The identity of a file whose `metadata` is known.
    #[cfg(unix)]
    pub fn of_existing(_: &Path, metadata: &Metadata) -> Option<Self> {
        use std::os::unix::fs::{FileTypeExt, MetadataExt};
        let is_shared = metadata.file_type().is_char_device();
        if is_shared {
            return None;
        }
        Some(Self::Node { device: metadata.dev(), inode: metadata.ino() })
    }

    /// The identity of a file that is known to exist.
    #[cfg(not(unix))]
    pub fn of_existing(path: &Path, _: &Metadata) -> Option<Self> {
        path.canonicalize().ok().map(Self::Path)
    }

    /// The file that the shell has redirected a standard stream to, such as `/dev/stdout`.
    pub fn of_stream(stream: &str) -> Option<Self> {
        let path = Path::new(stream);
        if path.is_file() { Self::of(path) } else { None }
    }
}
