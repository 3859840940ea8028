//! The files and standard streams that a command names. `-` stands for a standard stream.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use crate::console::exit::{Exit, shown};
use ellys_bounce::support::{Identity, Named, OutputFile, find_clash, is_control, same_file};
use ellys_bounce::{Error, Input};

pub(crate) fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

pub(crate) fn input(path: &Path, is_regular: bool) -> Input<'static> {
    match is_regular {
        _ if is_standard(path) => Input::stdin(),
        true => Input::file(path),
        false => Input::pipe(path),
    }
}

/// Refuses an output that is also an input or another output. Each output comes with its flag,
/// and has a path if it is in use.
pub(crate) fn refuse_clashes(
    inputs: &[&Path],
    outputs: &[(&str, Option<&Path>)],
) -> Result<(), Exit> {
    let outputs = outputs.iter().filter_map(|&(flag, path)| Some((flag, path?)));
    let named = |role: &str, path: &Path, stream: &str, device: &str| -> Named {
        if is_standard(path) {
            (stream.into(), Identity::of_stream(device))
        } else {
            (format!("{role} {}", shown(path)), Identity::of(path))
        }
    };
    if outputs.clone().filter(|(_, path)| is_standard(path)).count() > 1 {
        return Err(Exit::Usage("two outputs go to standard output; give one a file".into()));
    }
    let inputs = inputs.iter().map(|path| named("the input", path, "standard input", "/dev/stdin"));
    let outputs = outputs.map(|(flag, path)| named(flag, path, "standard output", "/dev/stdout"));
    match find_clash(&outputs.collect::<Vec<_>>(), &inputs.collect::<Vec<_>>()) {
        Some((output, other)) => Err(same_file(output, other).into()),
        None => Ok(()),
    }
}

/// An output that takes effect, if it is a file, only when it is committed.
pub(crate) struct Destination {
    path: PathBuf,
    file: OutputFile,
    is_terminal: bool,
}

impl Destination {
    pub fn create(path: &Path) -> Result<Self, Exit> {
        let file = if is_standard(path) { standard_output() } else { OutputFile::create(path) };
        let file = file.map_err(|cause| Exit::file("write", path, &cause))?;
        Ok(Self {
            path: path.to_owned(),
            is_terminal: file.is_in_place() && file.file.is_terminal(),
            file,
        })
    }

    /// The same for the file that `-o` names, whose folder is made if it is missing.
    pub fn create_with_folder(path: &Path) -> Result<Self, Exit> {
        if let Some(folder) = path.parent().filter(|folder| !folder.exists()) {
            std::fs::create_dir_all(folder)
                .map_err(|cause| Exit::file("create", folder, &cause))?;
        }
        Self::create(path)
    }

    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// Whether it is a pipe or a device, where what is written cannot be taken back.
    pub fn is_in_place(&self) -> bool {
        self.file.is_in_place()
    }

    /// Writes all of a small output, and commits it.
    pub fn save(mut self, bytes: &[u8]) -> Result<(), Exit> {
        self.write_all(bytes)
            .and_then(|()| self.flush())
            .map_err(|cause| self.failure(Error::Write(cause)))?;
        self.commit()
    }

    pub fn commit(self) -> Result<(), Exit> {
        let committed = self.file.commit();
        committed.map_err(|cause| Exit::file("write", &self.path, &cause))
    }

    /// Puts this file's name to an error in writing it.
    pub fn failure(&self, error: Error) -> Exit {
        match error {
            Error::Write(cause)
                if !is_standard(&self.path) && cause.kind() != ErrorKind::BrokenPipe =>
            {
                Exit::file("write", &self.path, &cause)
            }
            error => error.into(),
        }
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let inert = self.is_terminal.then(|| without_controls(bytes));
        let shown = inert.as_ref().map_or(bytes, String::as_bytes);
        self.file.write_all(shown).map(|()| bytes.len())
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
