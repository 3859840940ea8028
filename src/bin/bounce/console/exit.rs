//! Why a command did not succeed, and the exit code that says so.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::ExitCode;

use ellys_bounce::Error;

use crate::console;
pub(crate) use ellys_bounce::support::shown;

#[derive(Clone, Debug)]
pub(crate) enum Exit {
    /// Whoever was reading the results has stopped, which is no fault.
    ClosedPipe,
    Check(String),
    Usage(String),
    Input(String),
    File(String),
}

impl Exit {
    /// How a run ends whose check of the scores has had this `failure`, if any.
    pub fn of_check(failure: Option<String>) -> Result<(), Self> {
        match failure {
            Some(why) => Err(Self::Check(why)),
            None => Ok(()),
        }
    }

    /// `action` is a verb, such as "open".
    pub fn file(action: &str, path: &Path, cause: &io::Error) -> Self {
        Self::File(format!("cannot {action} {}: {cause}", shown(path)))
    }

    pub fn code(&self) -> u8 {
        match self {
            Self::ClosedPipe => 0,
            Self::Check(_) => 1,
            Self::Usage(_) => 2,
            Self::Input(_) => 3,
            Self::File(_) => 4,
        }
    }

    pub fn message(&self) -> &str {
        match self {
            Self::ClosedPipe => "",
            Self::Check(message)
            | Self::Usage(message)
            | Self::Input(message)
            | Self::File(message) => message,
        }
    }

    pub fn followed_by(mut self, more: String) -> Self {
        if let Self::Check(message)
        | Self::Usage(message)
        | Self::Input(message)
        | Self::File(message) = &mut self
        {
            *message += &more;
        }
        self
    }

    pub fn report(self) -> ExitCode {
        if !self.message().is_empty() {
            console::error(self.message());
        }
        ExitCode::from(self.code())
    }
}

impl From<Error> for Exit {
    fn from(error: Error) -> Self {
        match &error {
            Error::Write(cause) if cause.kind() == ErrorKind::BrokenPipe => Self::ClosedPipe,
            Error::Usage(_) => Self::Usage(error.to_string()),
            Error::Input(_) | Error::Misfit(_) => Self::Input(error.to_string()),
            _ => Self::File(error.with_cause()),
        }
    }
}

/// A reader that has seen enough must change neither what is saved nor a verdict.
pub(crate) fn ignoring_closed_pipe(outcome: Result<(), Error>) -> Result<(), Exit> {
    match outcome.map_err(Exit::from) {
        Err(Exit::ClosedPipe) => Ok(()),
        outcome => outcome,
    }
}
