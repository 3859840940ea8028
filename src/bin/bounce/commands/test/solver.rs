//! Runs the user's solver on one board, and checks its answer.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use super::processes::Processes;
use crate::commands::judge;
use crate::console::exit::{Exit, shown};

/// More than this on standard output, or on standard error, counts as endless.
const MOST_OUTPUT: u64 = 1 << 20;
const MOST_ERRORS: u64 = 256 << 20;
/// How much of the start or of the end of standard error is kept.
const ERRORS_KEPT: u64 = 2000;

/// A way to fail.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FailureKind {
    WrongAnswer,
    NoInteger,
    Crash(ExitStatus),
    Timeout,
    EndlessOutput,
}

pub(super) struct Failure {
    pub tiles: Vec<u32>,
    pub kind: FailureKind,
    pub output: Vec<u8>,
    pub errors: Vec<u8>,
}

/// A right answer.
pub(super) struct Pass {
    pub time: Duration,
    /// The first line that the solver wrote to standard error, if it wrote any.
    pub complaint: Option<String>,
}

pub(super) enum Outcome {
    Passed(Pass),
    Failed(Failure),
}

impl Outcome {
    pub fn failure(self) -> Option<Failure> {
        match self {
            Self::Passed(_) => None,
            Self::Failed(failure) => Some(failure),
        }
    }
}

pub(super) struct UserSolver<'a> {
    /// The program and its arguments.
    pub command: &'a [OsString],
    pub timeout: Duration,
    pub processes: Processes,
}

impl UserSolver<'_> {
    /// Runs the solver on these valid `tiles`.
    pub fn try_board(&self, tiles: &[u32]) -> Result<Outcome, Exit> {
        let temporary = |cause| Exit::file("use a file in", &std::env::temp_dir(), &cause);
        let (mut command, mut output, errors) = self.prepare(tiles).map_err(temporary)?;
        let (kind, time) = self
            .run(&mut command, &mut output, &errors)
            .map_err(|cause| cannot_start(Path::new(&self.command[0]), &cause))?;
        let output = output.bytes;
        let score = ellys_bounce::solve(tiles).expect("only valid boards are tried").score;
        let Some(kind) = kind.or_else(|| check_answer(&output, score)) else {
            return Ok(Outcome::Passed(Pass {
                time,
                complaint: first_line(errors).map_err(temporary)?,
            }));
        };
        let errors = read_end(errors).map_err(temporary)?;
        Ok(Outcome::Failed(Failure { tiles: tiles.to_vec(), kind, output, errors }))
    }

    /// Files cannot block as pipes can, whatever the solver reads or leaves running.
    fn prepare(&self, tiles: &[u32]) -> io::Result<(Command, Printed, File)> {
        let mut input = tempfile::tempfile()?;
        let (output, solvers_end) = Printed::new()?;
        let errors = tempfile::tempfile()?;
        input.write_all(judge::input(tiles).as_bytes())?;
        input.rewind()?;
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]);
        command.stdin(input).stdout(solvers_end).stderr(errors.try_clone()?);
        Ok((command, output, errors))
    }

    /// Returns how the solver failed to end well, if it did, and how long it ran.
    fn run(
        &self,
        command: &mut Command,
        output: &mut Printed,
        errors: &File,
    ) -> io::Result<(Option<FailureKind>, Duration)> {
        let mut process = self.processes.start(command)?;
        let started = Instant::now();
        let kind = loop {
            let status = process.child.try_wait()?;
            output.take_more()?;
            if output.bytes.len() as u64 > MOST_OUTPUT || errors.metadata()?.len() > MOST_ERRORS {
                break Some(FailureKind::EndlessOutput);
            }
            match status {
                Some(status) if status.success() => break None,
                Some(status) => break Some(FailureKind::Crash(status)),
                None if started.elapsed() > self.timeout => break Some(FailureKind::Timeout),
                None => std::thread::sleep(
                    (started.elapsed() / 16)
                        .clamp(Duration::from_micros(100), Duration::from_millis(5)),
                ),
            }
        };
        Ok((kind, started.elapsed()))
    }
}

/// The system would call a script missing that is only not a command.
fn cannot_start(program: &Path, cause: &io::Error) -> Exit {
    if !program.is_file()
        || !matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied)
    {
        return Exit::file("start", program, cause);
    }
    let name = shown(program);
    Exit::File(format!(
        "cannot start {name}, which is a file but no command; put its interpreter first, as in \
         `bounce test -- python3 {name}`, or make it executable and give its path, starting with ./"
    ))
}

/// What a solver has printed.
struct Printed {
    /// Reading it never waits.
    source: File,
    bytes: Vec<u8>,
}

impl Printed {
    /// The output is a pipe, because a solver that opened `/dev/stdout` again would empty a file.
    #[cfg(unix)]
    fn new() -> io::Result<(Self, Stdio)> {
        let (reader, writer) = io::pipe()?;
        rustix::io::ioctl_fionbio(&reader, true)?;
        let source = std::os::fd::OwnedFd::from(reader).into();
        Ok((Self { source, bytes: Vec::new() }, writer.into()))
    }

    #[cfg(not(unix))]
    fn new() -> io::Result<(Self, Stdio)> {
        let file = tempfile::NamedTempFile::new()?;
        Ok((Self { source: file.reopen()?, bytes: Vec::new() }, file.into_file().into()))
    }

    fn take_more(&mut self) -> io::Result<()> {
        match (&self.source).take(MOST_OUTPUT + 1).read_to_end(&mut self.bytes) {
            Err(cause) if cause.kind() != ErrorKind::WouldBlock => Err(cause),
            _ => Ok(()),
        }
    }
}

fn first_line(mut errors: File) -> io::Result<Option<String>> {
    let mut bytes = Vec::new();
    errors.rewind()?;
    errors.take(ERRORS_KEPT).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).trim().lines().next().map(String::from))
}

fn read_end(mut errors: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    errors.seek(SeekFrom::Start(errors.metadata()?.len().saturating_sub(ERRORS_KEPT)))?;
    errors.take(ERRORS_KEPT).read_to_end(&mut bytes).map(|_| bytes)
}

/// The integer that the solver printed, if that is all that it printed.
pub(super) fn answer(output: &[u8]) -> Option<i128> {
    str::from_utf8(output).ok()?.trim().parse().ok()
}

fn check_answer(output: &[u8], score: u128) -> Option<FailureKind> {
    match answer(output) {
        Some(answer) if u128::try_from(answer) == Ok(score) => None,
        Some(_) => Some(FailureKind::WrongAnswer),
        None => Some(FailureKind::NoInteger),
    }
}
