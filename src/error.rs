//! What can go wrong in a run.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::code::Code;
use crate::wording::{excerpt, printable};

/// Why a run stopped. An error of the system is its [`source`](std::error::Error::source), and is
/// not repeated in its message. [`Error::with_cause`] gives both in one line.
///
/// ```
/// use std::error::Error as _;
/// use ellys_bounce::{ScoreOptions, score_stream};
///
/// let no_room = &mut [][..];
/// let error = score_stream(&b"[7]"[..], no_room, &ScoreOptions::default()).unwrap_err();
/// assert!(error.source().is_some_and(|cause| cause.is::<std::io::Error>()));
/// assert_eq!(error.to_string(), "cannot write the results");
/// assert!(error.with_cause().starts_with("cannot write the results: "));
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The options contradict each other or cannot be met.
    #[error("{0}")]
    Usage(String),
    /// A bad record, an unknown layout or a damaged archive.
    #[error("{0}")]
    Input(Remark),
    /// A good record that the output's columns cannot hold, because they were settled from the
    /// first records. See [`Error::needs_survey`].
    #[error("{0}")]
    Misfit(Remark),
    /// An input could not be read.
    #[error("cannot read {}", printable(file))]
    Read {
        /// The input's name.
        file: String,
        /// What the reader reported.
        #[source]
        cause: io::Error,
    },
    /// A file or a folder could not be opened, made, written or removed.
    #[error("cannot {action} {}", printable(&path.to_string_lossy()))]
    File {
        /// A verb, such as `write`.
        action: &'static str,
        /// The file or the folder.
        path: PathBuf,
        /// What the system reported.
        #[source]
        cause: io::Error,
    },
    /// The results could not be written.
    #[error("cannot write the results")]
    Write(#[source] io::Error),
    /// The rejected records could not be written.
    #[error("cannot write the rejects")]
    WriteRejects(#[source] io::Error),
    /// The system refused to start the threads.
    #[error("cannot start the threads")]
    Threads(#[source] io::Error),
}

impl Error {
    /// What turns the system's error in acting on `path` into ours.
    pub(crate) fn file(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File { action, path: path.to_owned(), cause }
    }

    /// What turns the system's error in reading an input into ours.
    pub(crate) fn read(name: &str) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Read { file: name.to_owned(), cause }
    }

    /// Bad input that belongs to no one file.
    pub(crate) fn input(message: impl fmt::Display) -> Self {
        Self::Input(Remark::new("", None, message))
    }

    /// Bad input that is about a whole `file`.
    pub(crate) fn input_in(file: &str, message: impl fmt::Display) -> Self {
        Self::Input(Remark::new(file, None, message))
    }

    /// Whether a record had a field or a type that the output's columns lacked. A new run can hold
    /// it, if it starts with [`Scoring::survey`](crate::Scoring::survey).
    #[must_use]
    pub fn needs_survey(&self) -> bool {
        matches!(self, Self::Misfit(_))
    }

    /// The message, followed by what the system reported if that is the cause.
    #[must_use]
    pub fn with_cause(&self) -> String {
        match std::error::Error::source(self) {
            Some(cause) => format!("{self}: {cause}"),
            None => self.to_string(),
        }
    }

    /// Whether the data is the cause, and not the options or the system.
    pub(crate) fn is_about_data(&self) -> bool {
        matches!(self, Self::Input(_) | Self::Misfit(_))
    }
}

/// Something said about a place in an input. It displays as `FILE:LINE: id "a": message`, with
/// control characters escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remark {
    /// The input's name, or nothing if the remark is about the whole run.
    pub file: String,
    /// The physical line, from 1, unless the remark is about the whole input.
    pub line: Option<u64>,
    /// The record's own id, if it has one.
    pub id: Option<String>,
    /// What was seen, and what to do about it.
    pub message: String,
    /// The kind of fault, if the remark is about a bad record.
    pub code: Option<Code>,
    /// What warnings and notes of one kind share.
    pub(crate) topic: &'static str,
}

impl Remark {
    /// What warnings or notes of one kind share, so that repeats can be counted. It is not stable.
    #[must_use]
    pub fn topic(&self) -> &str {
        self.topic
    }

    pub(crate) fn new(file: &str, line: Option<u64>, message: impl fmt::Display) -> Self {
        let file = file.to_owned();
        let message = message.to_string();
        Self { file, line, id: None, message, code: None, topic: "" }
    }

    pub(crate) fn about(self, topic: &'static str) -> Self {
        Self { topic, ..self }
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.file.is_empty() {
            return f.write_str(&self.message);
        }
        f.write_str(&printable(&self.file))?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        if let Some(id) = &self.id {
            write!(f, ": id \"{}\"", excerpt(id))?;
        }
        write!(f, ": {}", printable(&self.message))
    }
}
