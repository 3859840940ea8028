//! An input's bytes as they are stored or sent.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) enum Raw<'a> {
    Stored(StoredFile),
    /// A pipe, a socket or a terminal.
    Live(Live),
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

    fn of(file: File, at: u64) -> io::Result<Self> {
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Ok(Self::Live(Live { file, last_pause: Instant::now() }));
        }
        let mut start = [0; 4];
        let mut stored = StoredFile { file: Arc::new(file), length: metadata.len(), at, start };
        _ = stored.read(&mut start)?;
        Ok(Self::Stored(StoredFile { at, start, ..stored }))
    }
}

/// A regular file. Each clone reads at its own offset, so threads can read side by side.
#[derive(Clone)]
pub(crate) struct StoredFile {
    file: Arc<File>,
    /// When it was opened.
    pub length: u64,
    pub at: u64,
    /// The first bytes from where reading began, which tell its format.
    start: [u8; 4],
}

impl StoredFile {
    pub fn start(&self) -> &[u8] {
        &self.start
    }

    pub fn from(&self, at: u64) -> Self {
        Self { at, ..self.clone() }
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
            return Err(io::Error::other("the file shrank while it was read"));
        }
        self.at += count as u64;
        Ok(count)
    }
}

/// A reader that reports [`ErrorKind::WouldBlock`] now and then instead of waiting, so that the
/// run can deliver what it has, and can end while the writer is silent.
pub(crate) struct Live {
    file: File,
    last_pause: Instant,
}

impl Live {
    const PATIENCE: Duration = Duration::from_millis(50);

    #[cfg(unix)]
    fn has_bytes_within(&self, time: Duration) -> io::Result<bool> {
        use rustix::event::{PollFd, PollFlags, poll};
        let timeout = time.try_into().map_err(io::Error::other)?;
        Ok(poll(&mut [PollFd::new(&self.file, PollFlags::IN)], Some(&timeout))? > 0)
    }

    #[cfg(not(unix))]
    fn has_bytes_within(&self, _: Duration) -> io::Result<bool> {
        Ok(true)
    }
}

impl Read for Live {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.has_bytes_within(Self::PATIENCE.saturating_sub(self.last_pause.elapsed()))? {
            return self.file.read(buffer);
        }
        self.last_pause = Instant::now();
        Err(ErrorKind::WouldBlock.into())
    }
}
