//! Finds an output that would overwrite an input or another output, however it is spelt.

use std::fs::Metadata;
use std::path::{Path, PathBuf};

use super::whole_file::follow_links;
use crate::error::Error;
use crate::wording::shown;

/// What tells one file from another.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Identity(Key);

/// A file that does not exist yet has only its path.
#[derive(Debug, PartialEq, Eq, Hash)]
enum Key {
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
            Err(_) => follow_links(path).ok().map(Key::Path).map(Self),
        }
    }

    /// The same for a file whose `metadata` is known.
    #[cfg(unix)]
    pub fn of_existing(_: &Path, metadata: &Metadata) -> Option<Self> {
        use std::os::unix::fs::{FileTypeExt, MetadataExt};
        let is_shared = metadata.file_type().is_char_device();
        (!is_shared).then(|| Self(Key::Node { device: metadata.dev(), inode: metadata.ino() }))
    }

    /// The same for a file that is known to exist.
    #[cfg(not(unix))]
    pub fn of_existing(path: &Path, _: &Metadata) -> Option<Self> {
        path.canonicalize().ok().map(Key::Path).map(Self)
    }

    /// The file that the shell has redirected a standard stream to, such as `/dev/stdout`.
    pub fn of_stream(stream: &str) -> Option<Self> {
        let path = Path::new(stream);
        path.is_file().then(|| Self::of(path)).flatten()
    }
}

/// A file, and what to call it in a message.
pub type Named = (String, Option<Identity>);

/// The names of the first output that is also an input or an earlier output, and of that other.
pub fn find_clash<'a>(outputs: &'a [Named], inputs: &'a [Named]) -> Option<(&'a str, &'a str)> {
    outputs.iter().enumerate().find_map(|(index, (name, identity))| {
        let mut others = inputs.iter().chain(&outputs[..index]);
        let (other, _) = others.find(|(_, other)| identity.is_some() && other == identity)?;
        Some((name.as_str(), other.as_str()))
    })
}

/// The refusal of an `output` that is the same file as some `other`.
pub fn same_file(output: &str, other: &str) -> Error {
    Error::Usage(format!(
        "{output} is the same file as {other}; choose another name, so that neither is lost"
    ))
}

/// The refusal of an `output`, in this `role`, that lies in an input `folder`.
pub fn inside_input(role: &str, output: &Path, folder: &Path) -> Error {
    Error::Usage(format!(
        "{role} {} is inside the input folder {}, where the next run would read it; choose a place outside",
        shown(output),
        shown(folder)
    ))
}
