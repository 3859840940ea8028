//! A play as text, in 80 columns.

use std::io::{self, Write};

use ellys_bounce::support::{counted, grouped};
use ellys_bounce::{Direction, Leg, turns};

use super::story::Story;

const WIDTH: usize = 80;
/// A long game shows this many legs from each end.
const LEGS_AT_EACH_END: usize = 6;
const LEGS_DRAWN: usize = 2 * LEGS_AT_EACH_END + 1;
/// A long board shows this many lines.
const BOARD_LINES: usize = 8;
const STEPS_HEADING: &str = "stepping on";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Detail {
    /// As many legs as fit on a screen.
    Outline,
    EveryLeg,
    EveryTurn,
}

pub(crate) fn tell(story: &Story, detail: Detail, out: &mut impl Write) -> io::Result<()> {
    let most_legs = if detail == Detail::EveryLeg { story.legs.len() } else { LEGS_DRAWN };
    writeln!(out, "{}", story.title())?;
    board(&story.tiles, if detail == Detail::Outline { BOARD_LINES } else { usize::MAX }, out)?;
    writeln!(out, "{}\n", story.plays().join("\n"))?;
    if detail == Detail::EveryTurn {
        turn_table(story, out)?
    } else {
        leg_table(story, most_legs, out)?
    }
    let exit = story.exit();
    writeln!(out, "\nAn odd tile (*) turns the hero round and grows by 1. The hero exits {exit}.")?;
    drawing(story, most_legs, out)
}

/// Whether an outline leaves out some of these `tiles`.
pub(crate) fn is_board_cut(tiles: &[u32]) -> bool {
    board_lines(tiles).nth(BOARD_LINES).is_some()
}

/// Each line of a board, and the number of tiles after it.
fn board_lines(tiles: &[u32]) -> impl Iterator<Item = (String, usize)> {
    let mut rest = tiles.iter().peekable();
    std::iter::from_fn(move || {
        rest.peek()?;
        let mut line = String::from(" ");
        while let Some(tile) = rest.next_if(|tile| line.len() + 1 + digits(tile) <= WIDTH) {
            line += &format!(" {tile}");
        }
        Some((line, rest.len()))
    })
}

fn board(tiles: &[u32], most_lines: usize, out: &mut impl Write) -> io::Result<()> {
    let mut left_out = 0;
    for (line, after) in board_lines(tiles).take(most_lines) {
        writeln!(out, "{line}")?;
        left_out = after;
    }
    if left_out > 0 {
        writeln!(out, "  … and {}", counted(left_out as u64, "more tile"))?;
    }
    Ok(())
}

fn digits(number: impl ToString) -> usize {
    number.to_string().len()
}

/// As many of `items` as fit in `width`, joined, and an ellipsis for the rest.
fn fitted(items: impl Iterator<Item = impl ToString>, joint: &str, width: usize) -> String {
    let mut items: Vec<String> = items.take(width.max(2)).map(|item| item.to_string()).collect();
    if items.join(joint).len() > width {
        while items.pop().is_some() && items.join(joint).len() + joint.len() + 1 > width {}
        items.push("…".into());
    }
    items.join(joint)
}

fn turn_table(story: &Story, out: &mut impl Write) -> io::Result<()> {
    let count: usize = story.legs.iter().map(|leg| leg.from.abs_diff(leg.to) + 1).sum();
    let highest = story.tiles.iter().max().map_or(0, |tile| tile.next_multiple_of(2));
    let a = digits(count).max(4);
    let b = digits(story.tiles.len()).max(4);
    let c = grouped(highest).len().max(6);
    let d = grouped(story.play.score).len().max(5);
    writeln!(out, "{:>a$}  {:>b$}  {:>c$}   {:>d$}", "turn", "tile", "points", "score")?;
    let game =
        turns(&story.tiles, story.play.start, story.play.direction).map_err(io::Error::other)?;
    for (turn, number) in game.zip(1usize..) {
        let mark = if turn.points % 2 == 1 { '*' } else { ' ' };
        let [points, score] = [turn.points.into(), turn.score].map(grouped);
        writeln!(out, "{number:>a$}  {:>b$}  {points:>c$}{mark}  {score:>d$}", turn.position)?;
    }
    Ok(())
}

fn leg_table(story: &Story, most_legs: usize, out: &mut impl Write) -> io::Result<()> {
    let legs = &story.legs;
    let longest = legs.iter().map(|leg| leg.points).max().unwrap_or(0);
    let a = digits(legs.len()).max(3);
    let b = digits(story.tiles.len()).max(4);
    let c = grouped(longest).len().max(6);
    let d = grouped(story.play.score).len().max(5);
    let room = WIDTH.saturating_sub(a + 2 * b + c + d + 10);
    // The steps are left out where the numbers take all the room.
    let row = |[leg, from, to, points, score, steps]: [&str; 6]| {
        let steps = if room < STEPS_HEADING.len() { "" } else { steps };
        let row = format!("{leg:>a$}  {from:>b$}  {to:>b$}  {points:>c$}  {score:>d$}  {steps}");
        row.trim_end().to_owned()
    };
    writeln!(out, "{}", row(["leg", "from", "to", "points", "score", STEPS_HEADING]))?;
    let hidden =
        if legs.len() > most_legs { LEGS_AT_EACH_END..legs.len() - LEGS_AT_EACH_END } else { 0..0 };
    for index in (0..hidden.start).chain(hidden.end..legs.len()) {
        if index == hidden.end && !hidden.is_empty() {
            let points = grouped(legs[index - 1].score - legs[hidden.start - 1].score);
            let more = counted(hidden.len() as u64, "more leg");
            writeln!(out, "{:>a$}  {more}, worth {points}", "…")?;
        }
        let Leg { from, to, points, score, .. } = legs[index];
        let [leg, from, to] = [index + 1, from, to].map(|number| number.to_string());
        let sum = fitted(steps(&story.tiles, legs[index]), " + ", room);
        writeln!(out, "{}", row([&leg, &from, &to, &grouped(points), &grouped(score), &sum]))?;
    }
    Ok(())
}

/// What each tile of a leg pays. Only the last can still be odd.
fn steps(tiles: &[u32], leg: Leg) -> impl Iterator<Item = String> {
    (0..=leg.from.abs_diff(leg.to)).map(move |step| {
        let position =
            if leg.direction == Direction::Left { leg.from - step } else { leg.from + step };
        if position == leg.to && leg.bounces {
            format!("{}*", tiles[position])
        } else {
            tiles[position].next_multiple_of(2).to_string()
        }
    })
}

/// The zigzag: a row for each leg, from where the hero last turned to where it next does.
fn drawing(story: &Story, most_legs: usize, out: &mut impl Write) -> io::Result<()> {
    let (legs, stride) = story.sampled_legs(most_legs);
    let count = story.tiles.len();
    let a = digits(story.legs.len()).max(3);
    let width = (6 * count).min(60) + 1;
    let centre = |position: usize| ((2 * position + 1) * (width - 1) / (2 * count)).max(1);
    let end = |direction| if direction == Direction::Left { 0 } else { width - 1 };

    let mut ruler = vec![b' '; width + digits(count)];
    let labelled = if count <= 10 { (0..count).collect() } else { vec![0, count / 2, count - 1] };
    for position in labelled {
        let label = position.to_string();
        let at = centre(position) - digits(position) / 2;
        ruler[at..at + label.len()].copy_from_slice(label.as_bytes());
    }
    let note =
        if stride > 1 { format!("\nOne leg in every {}:", grouped(stride)) } else { String::new() };
    writeln!(out, "{note}\n{:>a$}  {}", "leg", String::from_utf8_lossy(&ruler).trim_end())?;
    for (index, leg) in legs {
        let from = centre(index.checked_sub(1).map_or(leg.from, |before| story.legs[before].to));
        let to = if leg.bounces { centre(leg.to) } else { end(leg.direction) };
        let mut track = vec![b' '; width];
        track[from.min(to)..=from.max(to)].fill(b'-');
        let (arrow, behind) = match leg.direction {
            Direction::Left => (b'<', to + 1),
            Direction::Right => (b'>', to - 1),
        };
        track[behind] = if leg.bounces { arrow } else { b'-' };
        track[to] = if leg.bounces { b'*' } else { arrow };
        writeln!(out, "{:>a$}  {}", index + 1, String::from_utf8_lossy(&track).trim_end())?;
    }
    Ok(())
}
