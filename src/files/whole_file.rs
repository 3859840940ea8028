//! Output files that appear whole or not at all.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::{Builder, NamedTempFile, TempPath};

use super::sync::{sync_file, sync_path};

const HIDDEN_PREFIX: &str = ".bounce-";
const HIDDEN_LETTERS: usize = 12;
const HIDDEN_SUFFIX: &str = ".tmp";

/// Dropping one without [`Self::commit`] leaves an earlier file untouched.
#[derive(Debug)]
pub(crate) struct OutputFile {
    /// What is written to.
    pub file: Arc<File>,
    /// `None` for a pipe, a device or an open descriptor, which cannot be replaced.
    replacement: Option<Replacement>,
}

#[derive(Debug)]
struct Replacement {
    target: PathBuf,
    /// Removed when it is dropped. Where the system allows, the file has no name until it is
    /// whole, so that even a killed run leaves nothing behind.
    hidden_name: Option<TempPath>,
}

impl OutputFile {
    /// A file that is written directly.
    pub fn in_place(file: File) -> Self {
        Self { file: Arc::new(file), replacement: None }
    }

    /// Starts the file that will be at `path`.
    pub fn create(path: &Path) -> io::Result<Self> {
        let target = follow_links(path)?;
        let earlier = match fs::metadata(&target) {
            Ok(metadata) => {
                // Renaming would get round a file's protection, so ask for it to be written first.
                let file = File::options().append(true).open(&target)?;
                if !metadata.is_file() || is_descriptor(&target) {
                    return Ok(Self::in_place(file));
                }
                Some(metadata)
            }
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            Err(_) if path.to_string_lossy().ends_with(std::path::is_separator) => {
                return Err(ErrorKind::IsADirectory.into());
            }
            Err(_) => None,
        };
        let (file, hidden_name) = match unnamed::create(folder_of(&target)) {
            Ok(file) => (file, None),
            Err(_) => {
                let (file, name) =
                    hidden(folder_of(&target), |name| File::create_new(name))?.into_parts();
                (file, Some(name))
            }
        };
        if let Some(earlier) = earlier {
            copy_access(&earlier, &file)?;
        }
        Ok(Self { file: Arc::new(file), replacement: Some(Replacement { target, hidden_name }) })
    }

    /// Starts a file for a `path` that is not free yet. It has only the temporary name that comes
    /// with it, in the nearest folder that exists.
    pub(crate) fn create_waiting(path: &Path) -> io::Result<(Self, TempPath)> {
        let (file, name) = create_hidden_near(path)?.into_parts();
        if let Ok(earlier) = fs::metadata(path)
            && earlier.is_file()
        {
            copy_access(&earlier, &file)?;
        }
        Ok((Self::in_place(file), name))
    }

    /// Whether what is written cannot be taken back.
    pub fn is_in_place(&self) -> bool {
        self.replacement.is_none()
    }

    /// Makes the file durable, gives it its name, and makes that durable too.
    pub fn commit(self) -> io::Result<()> {
        let Some(replacement) = &self.replacement else { return Ok(()) };
        let folder = folder_of(&replacement.target).to_owned();
        sync_file(&self.file)?;
        self.put_in_place()?;
        sync_path(&folder)
    }

    /// The state of the finished file. A network file system may tell only on closing that it had
    /// no room, so this closes a copy of the descriptor.
    pub(crate) fn close(&self) -> io::Result<Metadata> {
        #[cfg(unix)]
        nix::unistd::close(self.file.try_clone()?)?;
        #[cfg(not(unix))]
        self.file.sync_all()?;
        self.file.metadata()
    }

    /// Gives the file its name. The caller must make it durable.
    pub(crate) fn put_in_place(self) -> io::Result<()> {
        let Some(Replacement { target, hidden_name }) = self.replacement else { return Ok(()) };
        let hidden_name = match hidden_name {
            Some(name) => name,
            // A link cannot replace a file, so an earlier one needs a rename.
            None if unnamed::link(&self.file, &target).is_ok() => return Ok(()),
            None => {
                hidden(folder_of(&target), |name| unnamed::link(&self.file, name))?.into_temp_path()
            }
        };
        hidden_name.persist(&target).map_err(|failure| failure.error)
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        loop {
            match self.file.write(bytes) {
                // Another program has left a pipe non-blocking, as Node.js and ssh do.
                #[cfg(unix)]
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => {
                    use rustix::event::{PollFd, PollFlags, poll};
                    poll(&mut [PollFd::new(&self.file, PollFlags::OUT)], None)?;
                }
                written => return written,
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Whether a path is `-`, which stands for standard input or output.
#[must_use]
pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

fn folder_of(target: &Path) -> &Path {
    target.parent().unwrap_or(target)
}

/// Whether a file has the name of one that is still being written, or that a kill has left.
pub(crate) fn is_temporary(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let letters =
        name.strip_prefix(HIDDEN_PREFIX).and_then(|rest| rest.strip_suffix(HIDDEN_SUFFIX));
    let letters = letters.unwrap_or_default();
    letters.len() == HIDDEN_LETTERS && letters.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// Makes a file with a temporary name, in the nearest folder above `path` that exists.
pub(super) fn create_hidden_near(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
    hidden(folder, |name| File::create_new(name))
}

/// Makes a file in `folder`, under a temporary name that is free.
fn hidden<F>(
    folder: &Path,
    make: impl FnMut(&Path) -> io::Result<F>,
) -> io::Result<NamedTempFile<F>> {
    Builder::new()
        .prefix(HIDDEN_PREFIX)
        .rand_bytes(HIDDEN_LETTERS)
        .suffix(HIDDEN_SUFFIX)
        .make_in(folder, make)
}

#[cfg(unix)]
fn copy_access(earlier: &Metadata, file: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    // Only root can give a file away, and only a member can give it to a group.
    _ = fchown(file, Some(earlier.uid()), None);
    let keeps_group = fchown(file, None, Some(earlier.gid())).is_ok();
    // Another group gets no more than everyone had.
    let mode = earlier.mode();
    let mode = if keeps_group { mode } else { mode & (!0o070 | (mode & 0o007) << 3) };
    file.set_permissions(fs::Permissions::from_mode(mode))
}

#[cfg(not(unix))]
fn copy_access(earlier: &Metadata, file: &File) -> io::Result<()> {
    file.set_permissions(earlier.permissions())
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::{File, Path, io};

    const DESCRIPTORS: &str = "/proc/self/fd";

    pub fn create(folder: &Path) -> io::Result<File> {
        static HAS_DESCRIPTORS: std::sync::LazyLock<bool> =
            std::sync::LazyLock::new(|| Path::new(DESCRIPTORS).exists());
        if !*HAS_DESCRIPTORS {
            return Err(io::ErrorKind::Unsupported.into());
        }
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        Ok(rustix::fs::open(folder, flags, Mode::from(0o666))?.into())
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        let descriptor = format!("{DESCRIPTORS}/{}", file.as_raw_fd());
        Ok(rustix::fs::linkat(CWD, descriptor, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::{ErrorKind, File, Path, io};

    pub fn create(_: &Path) -> io::Result<File> {
        Err(ErrorKind::Unsupported.into())
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }
}

/// Where `path` leads, even if nothing is there yet, with its folder spelt canonically.
pub(crate) fn follow_links(path: &Path) -> io::Result<PathBuf> {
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
