//! An output that the user has named: a file, a pipe, a device, or `-` for standard output.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use super::taken_paths::TakenPaths;
use super::whole_file::{OutputFile, is_standard};
use crate::error::Error;
use crate::wording::is_control;

/// An output that is safe to write. A file appears, whole, only when it is committed, and a
/// terminal is shown control characters instead of being sent them.
#[derive(Debug)]
pub struct Destination {
    path: PathBuf,
    file: OutputFile,
    is_terminal: bool,
}

impl Destination {
    /// Refuses an output that is also an input or another output. Each output comes with its name
    /// for the message, and has a path if it is in use.
    ///
    /// # Errors
    ///
    /// A clash is wrong usage.
    pub fn refuse_clashes(
        inputs: &[&Path],
        outputs: &[(&str, Option<&Path>)],
    ) -> Result<(), Error> {
        TakenPaths::new(inputs.iter().map(|&path| (path.into(), None)), &[]).check_named(outputs)
    }

    /// Starts the output at `path`, where `-` is standard output.
    ///
    /// # Errors
    ///
    /// It fails if no file can be written there.
    pub fn create(path: &Path) -> Result<Self, Error> {
        let file = if is_standard(path) { standard_output() } else { OutputFile::create(path) };
        let file = file.map_err(Error::file("write", path))?;
        let is_terminal = file.is_in_place() && file.file.is_terminal();
        Ok(Self { path: path.to_owned(), file, is_terminal })
    }

    /// As [`Self::create`] does, but makes the file's folder if that is missing.
    ///
    /// # Errors
    ///
    /// It fails if the folder cannot be made, or no file can be written there.
    pub fn create_with_folder(path: &Path) -> Result<Self, Error> {
        if let Some(folder) = path.parent()
            && !folder.exists()
        {
            std::fs::create_dir_all(folder).map_err(Error::file("create", folder))?;
        }
        Self::create(path)
    }

    /// Whether it is a terminal.
    #[must_use]
    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// Whether it is a pipe, so that another program may be showing its own progress.
    #[must_use]
    pub fn is_pipe(&self) -> bool {
        #[cfg(unix)]
        use std::os::unix::fs::FileTypeExt;
        let Ok(kind) = self.file.file.metadata().map(|file| file.file_type()) else { return false };
        #[cfg(unix)]
        return kind.is_fifo() || kind.is_socket();
        #[cfg(not(unix))]
        return !kind.is_file() && !self.is_terminal;
    }

    /// Whether it is a pipe or a device, where what is written cannot be taken back.
    #[must_use]
    pub fn is_in_place(&self) -> bool {
        self.file.is_in_place()
    }

    /// Writes all of a small output, and commits it.
    ///
    /// # Errors
    ///
    /// It fails if the bytes cannot be written or committed.
    pub fn save(mut self, bytes: &[u8]) -> Result<(), Error> {
        self.write_all(bytes).map_err(|cause| self.failure(Error::Write(cause)))?;
        self.commit()
    }

    /// Makes a file durable, and puts it in the place of any earlier one.
    ///
    /// # Errors
    ///
    /// It fails if the file cannot be synced or renamed.
    pub fn commit(self) -> Result<(), Error> {
        self.file.commit().map_err(Error::file("write", &self.path))
    }

    /// Puts this file's name to an error in writing it.
    #[must_use]
    pub fn failure(&self, error: Error) -> Error {
        match error {
            Error::Write(cause)
                if !is_standard(&self.path) && cause.kind() != ErrorKind::BrokenPipe =>
            {
                Error::file("write", &self.path)(cause)
            }
            error => error,
        }
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.is_terminal {
            self.file.write_all(without_controls(bytes).as_bytes())?;
        } else {
            self.file.write_all(bytes)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// `io::stdout` would report success if the descriptor is not open for writing.
fn standard_output() -> io::Result<OutputFile> {
    #[cfg(unix)]
    let copy = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
    #[cfg(windows)]
    let copy = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned();
    Ok(OutputFile::in_place(copy?.into()))
}

/// Rows for a terminal, which would obey an escape sequence in an id. The escapes are valid JSON.
fn without_controls(bytes: &[u8]) -> String {
    let mut shown = String::new();
    for character in String::from_utf8_lossy(bytes).chars() {
        if is_control(character) && character != '\n' && character != '\t' {
            shown += &format!("\\u{:04x}", u32::from(character));
        } else {
            shown.push(character);
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_terminal_is_shown_controls_not_sent_them() {
        let shown = super::without_controls("a\x1b[2J\u{9b}\r\té\n".as_bytes());
        assert_eq!(shown, "a\\u001b[2J\\u009b\\u000d\té\n");
    }
}
