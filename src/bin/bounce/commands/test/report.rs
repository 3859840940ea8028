//! Tells the user how the solver has done.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use ellys_bounce::support::{counted, excerpt, printable, shown};
use ellys_bounce::{Direction, scores_facing, solve};

use super::boards::Boards;
use super::solver::{Failure, FailureKind, Pass, answer};
use crate::commands::explain::{Detail, Story, is_board_cut, tell};

const ERROR_LINES: usize = 10;

/// The slowest of some passes, and the earliest complaint among them with the index of its board.
#[derive(Default)]
pub(super) struct Passes {
    slowest: Duration,
    complaint: Option<(u64, String)>,
}

impl Passes {
    pub fn add(&mut self, index: u64, pass: Pass) {
        self.slowest = self.slowest.max(pass.time);
        if let Some(line) = pass.complaint
            && self.complaint.as_ref().is_none_or(|(earliest, _)| index < *earliest)
        {
            self.complaint = Some((index, line));
        }
    }

    /// The report on a solver that is right on all the `boards`.
    pub fn report(&self, boards: &dyn Boards) -> String {
        let mut text = format!("The solver is right on {}.\n", counted(boards.count(), "board"));
        text += &format!("The slowest board took {:.3} s.\n", self.slowest.as_secs_f64());
        if let Some((index, line)) = &self.complaint {
            let board = boards.name(*index);
            text +=
                &format!("It wrote to standard error, first on {board}:\n  {}\n", printable(line));
        }
        text
    }
}

/// The gist of a `failure`, for the last line. The report above it may have scrolled away.
pub(super) fn last_line(failure: &Failure, saved_to: Option<&Path>) -> String {
    let score = solve(&failure.tiles).expect("only valid boards are tried").score;
    let answer = match (failure.kind, failure.output.trim_ascii()) {
        (FailureKind::Crash(_), _) => "crashed".into(),
        (FailureKind::Timeout, _) => "ran out of time".into(),
        (FailureKind::EndlessOutput, _) => "kept printing".into(),
        (_, []) => "printed nothing".into(),
        (_, printed) => format!("printed {}", excerpt(printed)),
    };
    let line = format!("the solver failed: the score is {score}, but it {answer}");
    match saved_to {
        Some(path) => format!("{line}; its input is in {}", shown(path)),
        None if is_board_cut(&failure.tiles) => {
            format!("{line}; --save FILE gives the whole board")
        }
        None => line,
    }
}

pub(super) fn write(failure: &Failure, timeout: Duration, out: &mut impl Write) -> io::Result<()> {
    let Failure { tiles, kind, output, errors } = failure;
    let story = Story::new("The board".into(), tiles.clone(), None).map_err(io::Error::other)?;
    let what = match kind {
        FailureKind::WrongAnswer => "gave a wrong answer".into(),
        FailureKind::NoInteger => "printed something other than one integer".into(),
        FailureKind::Crash(status) => format!("crashed ({status})"),
        FailureKind::Timeout => format!("ran out of time after {} s", timeout.as_secs_f64()),
        FailureKind::EndlessOutput => "did not stop printing".into(),
    };
    writeln!(out, "The solver {what} on a board of {}.", counted(tiles.len() as u64, "tile"))?;
    writeln!(out, "  The right score: {}", story.best.score)?;
    match output.trim_ascii() {
        [] => writeln!(out, "  It printed nothing.")?,
        printed => writeln!(out, "  It printed:      {}", excerpt(printed))?,
    }
    if *kind == FailureKind::WrongAnswer
        && let Some(answer) = answer(output)
    {
        let hints = overflow(story.best.score, answer).map(String::from).into_iter();
        hints.chain(other_play(&story, answer)).try_for_each(|hint| writeln!(out, "  {hint}"))?;
    }
    let errors = String::from_utf8_lossy(errors);
    let lines: Vec<_> = errors.trim_end().lines().collect();
    if !lines.is_empty() {
        writeln!(out, "  Its standard error ended with:")?;
    }
    for line in &lines[lines.len().saturating_sub(ERROR_LINES)..] {
        writeln!(out, "    {}", printable(line))?;
    }
    writeln!(out)?;
    tell(&story, Detail::Outline, out)
}

/// A hint if the wrong `answer` may come from integers that are too narrow for the `score`.
fn overflow(score: u128, answer: i128) -> Option<&'static str> {
    if answer == (score as u32).into() || answer == (score as i32).into() {
        return Some("That is the right score wrapped to 32 bits, so use 64-bit integers.");
    }
    // A play whose sum has wrapped may also lose to another, whose score is then the answer.
    if i32::try_from(score).is_err() {
        return Some("The right score is too large for 32 bits, so a sum may have overflowed.");
    }
    None
}

/// A hint if the wrong `answer` is the score of a play that is not the best.
fn other_play(story: &Story, answer: i128) -> Option<String> {
    [Direction::Right, Direction::Left].into_iter().find_map(|direction| {
        let scores = scores_facing(direction, &story.tiles).ok()?;
        let start = scores.iter().position(|&score| u128::try_from(answer) == Ok(score))?;
        Some(format!(
            "The answer is the score of another play, from tile {start} facing {direction}."
        ))
    })
}
