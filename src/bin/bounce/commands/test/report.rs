//! Tells the user about a failure.

use std::io::{self, Write};
use std::time::Duration;

use ellys_bounce::support::{counted, excerpt, printable};
use ellys_bounce::{Direction, scores_facing};

use super::solver::{Failure, FailureKind, answer};
use crate::commands::explain::{Detail, Story, tell};

const ERROR_LINES: usize = 10;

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
    if let Some(answer) = answer(output).filter(|_| *kind == FailureKind::WrongAnswer) {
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
    (i32::try_from(score).is_err() && answer <= i32::MAX.into())
        .then_some("The right score is too large for 32 bits, so use 64-bit integers.")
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
