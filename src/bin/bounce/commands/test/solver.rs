//! Runs the user's solver on one board, and judges its answer.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use super::processes::Processes;
use crate::commands::judge;
use crate::console::exit::Exit;

/// More than this on standard output, or on standard error, counts as endless.
const MOST_OUTPUT: u64 = 1 << 20;
const MOST_ERRORS: u64 = 256 << 20;
/// How much of the end of standard error is kept.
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

pub(super) struct UserSolver<'a> {
    /// The program and its arguments.
    pub command: &'a [OsString],
    pub timeout: Duration,
    pub processes: Processes,
}

impl UserSolver<'_> {
    /// `None` if the solver is right about these valid `tiles`.
    pub fn try_board(&self, tiles: &[u32]) -> Result<Option<Failure>, Exit> {
        let temporary = |cause| Exit::file("use a file in", &std::env::temp_dir(), &cause);
        // Files cannot block as pipes can, whatever the solver reads or leaves running.
        let (mut command, output, errors) = self.prepare(tiles).map_err(temporary)?;
        let kind = self
            .run(&mut command, &output, &errors)
            .map_err(|cause| Exit::file("start", Path::new(&self.command[0]), &cause))?;
        let output = read(output, |_| 0, MOST_OUTPUT).map_err(temporary)?;
        let score = ellys_bounce::solve(tiles).expect("only valid boards are tried").score;
        let Some(kind) = kind.or_else(|| judge_answer(&output, score)) else { return Ok(None) };
        let errors = read(errors, |length| length.saturating_sub(ERRORS_KEPT), ERRORS_KEPT)
            .map_err(temporary)?;
        Ok(Some(Failure { tiles: tiles.to_vec(), kind, output, errors }))
    }

    fn prepare(&self, tiles: &[u32]) -> io::Result<(Command, File, File)> {
        let mut input = tempfile::tempfile()?;
        let output = tempfile::tempfile()?;
        let errors = tempfile::tempfile()?;
        input.write_all(judge::input(tiles).as_bytes())?;
        input.rewind()?;
        let mut command = Command::new(&self.command[0]);
        command
            .args(&self.command[1..])
            .stdin(input)
            .stdout(output.try_clone()?)
            .stderr(errors.try_clone()?);
        Ok((command, output, errors))
    }

    fn run(
        &self,
        command: &mut Command,
        output: &File,
        errors: &File,
    ) -> io::Result<Option<FailureKind>> {
        let mut process = self.processes.start(command)?;
        let started = Instant::now();
        loop {
            let status = process.0.try_wait()?;
            if output.metadata()?.len() > MOST_OUTPUT || errors.metadata()?.len() > MOST_ERRORS {
                return Ok(Some(FailureKind::EndlessOutput));
            }
            match status {
                Some(status) => {
                    return Ok((!status.success()).then_some(FailureKind::Crash(status)));
                }
                None if started.elapsed() > self.timeout => return Ok(Some(FailureKind::Timeout)),
                None => std::thread::sleep(
                    (started.elapsed() / 16)
                        .clamp(Duration::from_micros(100), Duration::from_millis(5)),
                ),
            }
        }
    }
}

/// Up to `most` bytes of `file`, from the place that `start` gives for its length.
fn read(mut file: File, start: impl Fn(u64) -> u64, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(start(file.metadata()?.len())))?;
    file.take(most).read_to_end(&mut bytes).map(|_| bytes)
}

/// The integer that the solver printed, if that is all that it printed.
pub(super) fn answer(output: &[u8]) -> Option<i128> {
    str::from_utf8(output).ok()?.trim().parse().ok()
}

fn judge_answer(output: &[u8], score: u128) -> Option<FailureKind> {
    match answer(output) {
        Some(answer) if u128::try_from(answer) == Ok(score) => None,
        Some(_) => Some(FailureKind::WrongAnswer),
        None => Some(FailureKind::NoInteger),
    }
}
