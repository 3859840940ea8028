//! An input's bytes as they are stored or sent.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use crate::error::Error;

const SHRANK: &str = "the file changed while it was read: it shrank";

pub(crate) enum Raw<'a> {
    Stored(StoredFile),
    /// A pipe, a socket or a terminal.
    Live(Box<dyn Read + Send>),
    Reader(Box<dyn Read + Send + 'a>),
}

impl Raw<'_> {
    pub fn open(path: &Path) -> io::Result<Self> {
        Self::of(File::open(path)?, 0)
    }

    /// Reads on from where `file` stands, and leaves it at its end as an ordinary reader would.
    pub fn resume(mut file: File) -> io::Result<Self> {
        let at = file.stream_position().unwrap_or_default();
        let raw = Self::of(file, at)?;
        if let Self::Stored(stored) = &raw {
            (&*stored.file).seek(SeekFrom::Start(stored.length))?;
        }
        Ok(raw)
    }

    /// A regular `file` from where it stands, which stays there.
    pub fn look_at(mut file: &File) -> Option<Self> {
        let at = file.stream_position().ok()?;
        file.try_clone().and_then(|file| Self::of(file, at)).ok()
    }

    pub fn of(file: File, at: u64) -> io::Result<Self> {
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Ok(Self::Live(Box::new(Pipe::new(file))));
        }
        let mut start = [0; 4];
        let mut stored = StoredFile {
            file: Arc::new(file),
            length: metadata.len(),
            modified: metadata.modified().ok(),
            at,
            start,
        };
        _ = stored.read(&mut start)?;
        Ok(Self::Stored(StoredFile { at, start, ..stored }))
    }
}

/// A regular file. Each clone reads at its own offset, so threads can read side by side.
#[derive(Clone)]
pub(crate) struct StoredFile {
    file: Arc<File>,
    /// The file's size and time when it was opened.
    pub length: u64,
    modified: Option<SystemTime>,
    pub at: u64,
    /// The first bytes from where reading began, which tell its format.
    start: [u8; 4],
}

impl StoredFile {
    pub fn start(&self) -> &[u8] {
        &self.start
    }

    /// Fails if it has been written to since it was opened. Messages call it `name`.
    pub fn check_unchanged(&self, name: &str) -> Result<(), Error> {
        let message = match self.file.metadata() {
            Ok(now) if now.len() < self.length => SHRANK,
            Ok(now) if now.len() > self.length || now.modified().ok() != self.modified => {
                "the file changed while it was read; score it once it is complete, or pipe it in"
            }
            _ => return Ok(()),
        };
        Err(Error::Read { file: name.to_owned(), cause: io::Error::other(message) })
    }

    pub fn from(&self, at: u64) -> Self {
        Self { at, ..self.clone() }
    }

    /// The next `length` bytes. Where the system allows, their buffer is not cleared first.
    pub fn read_bytes(&self, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(length.max(1));
        #[cfg(unix)]
        rustix::io::pread(&*self.file, rustix::buffer::spare_capacity(&mut bytes), self.at)?;
        let read = bytes.len().min(length);
        bytes.resize(length, 0);
        self.from(self.at + read as u64).read_exact(&mut bytes[read..])?;
        Ok(bytes)
    }
}

impl Read for StoredFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        #[cfg(unix)]
        let count = std::os::unix::fs::FileExt::read_at(&*self.file, buffer, self.at)?;
        #[cfg(windows)]
        let count = std::os::windows::fs::FileExt::seek_read(&*self.file, buffer, self.at)?;
        let ends_early = count == 0 && !buffer.is_empty() && self.at != self.length;
        if ends_early && self.file.metadata()?.len() < self.length {
            return Err(io::Error::other(SHRANK));
        }
        self.at += count as u64;
        Ok(count)
    }
}

/// A reader that waits for its bytes, even if another program has left it non-blocking.
struct Pipe(File);

impl Pipe {
    fn new(file: File) -> Self {
        // A larger buffer means fewer switches between its writer and us. It is only a wish.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(&file, 1 << 20);
        Self(file)
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.0.read(buffer) {
                #[cfg(unix)]
                Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => {
                    use rustix::event::{PollFd, PollFlags, poll};
                    poll(&mut [PollFd::new(&self.0, PollFlags::IN)], None)?;
                }
                read => return read,
            }
        }
    }
}
