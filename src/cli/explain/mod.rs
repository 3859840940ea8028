//! `bounce explain`.

mod svg;
mod terminal;

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use super::console::warn;
use super::failure::Failure;
use super::files::{self, Destination};
use super::flags::InputFlags;
use crate::game::legs::{Leg, legs};
use crate::input::Rules;
use crate::input::find::{find_record, typed_board};
use crate::text::{counted, excerpt, grouped};
use crate::{BoardError, Direction, Error, Play, solve};

/// Show why one board scores what it does.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The tiles, parted by spaces or commas
    #[arg(id = "board", value_name = "TILE", required_unless_present = "file", conflicts_with_all = ["file", "record"], allow_negative_numbers = true)]
    board: Vec<String>,
    /// Take the board from this data set
    #[arg(long, requires = "record")]
    file: Option<PathBuf>,
    /// The record's id, or its number if it has none
    #[arg(long, value_name = "ID", requires = "file", allow_negative_numbers = true)]
    record: Option<String>,
    /// Show the play from this tile, counted from 0, instead of the best
    #[arg(long, value_name = "I", requires = "direction")]
    start: Option<usize>,
    /// The way that play faces: left or right
    #[arg(long, requires = "start", ignore_case = true, hide_possible_values = true)]
    direction: Option<Direction>,
    /// Show every turn, not legs
    #[arg(long)]
    turns: bool,
    /// Also draw the hero's path, and the score from every start, in this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    input: InputFlags,
}

const EXAMPLES: &str = "\
Examples:
  bounce explain 42 13 17 17
  bounce explain 42 13 17 17 --start 0 --direction right --turns
  bounce generate -o sets.csv && bounce explain --file sets.csv --record 7 --svg 7.svg";

/// One play of one board.
struct Story {
    /// Where the board came from, printable.
    source: String,
    tiles: Vec<u32>,
    play: Play,
    best: Play,
    legs: Vec<Leg>,
}

pub(super) fn run(args: Args) -> Result<(), Failure> {
    let stdout = Path::new("-");
    // A picture on standard output takes the place of the text.
    let shows_text = args.svg.as_deref() != Some(stdout);
    let outputs = [("the text", shows_text.then_some(stdout)), ("--svg", args.svg.as_deref())];
    files::refuse_clashes(args.file.as_deref().as_slice(), &outputs)?;

    let rules = Rules::new(&args.input.into())?;
    let (source, tiles) = match args.file.zip(args.record) {
        Some((path, id)) => from_file(&path, &id, &rules)?,
        None => ("Board".into(), typed_board(&args.board.join(" "), &rules)?),
    };
    let story = Story::new(source, tiles, args.start.zip(args.direction))
        .map_err(|error| Failure::Usage(error.to_string()))?;
    if let Some(path) = &args.svg {
        Destination::create(path)?.save(svg::draw(&story).as_bytes())?;
    }
    if shows_text {
        let mut out = BufWriter::new(Destination::create(stdout)?);
        terminal::tell(&story, args.turns, &mut out)
            .and_then(|()| out.flush())
            .map_err(Error::Write)?;
    }
    Ok(())
}

fn from_file(path: &Path, id: &str, rules: &Rules) -> Result<(String, Vec<u32>), Error> {
    let name = files::input_name(path);
    let found = find_record(&name, files::open_input(path)?, rules, id)?;
    found.warnings.iter().for_each(warn);
    Ok((format!("Record {} (line {})", excerpt(id), found.line), found.tiles))
}

impl Story {
    fn new(
        source: String,
        tiles: Vec<u32>,
        chosen: Option<(usize, Direction)>,
    ) -> Result<Self, BoardError> {
        let best = solve(&tiles)?;
        let (start, direction) = chosen.unwrap_or((best.start, best.direction));
        let legs = legs(&tiles, start, direction);
        let last = legs.last().ok_or(BoardError::StartOutOfRange { start, length: tiles.len() })?;
        Ok(Self { source, play: Play { score: last.score, start, direction }, best, legs, tiles })
    }

    fn title(&self) -> String {
        let odd = self.tiles.iter().filter(|&tile| tile % 2 == 1).count();
        format!(
            "{}: {}, {} odd",
            self.source,
            counted(self.tiles.len() as u64, "tile"),
            grouped(odd)
        )
    }

    /// The play that is shown, and then the best if that is another.
    fn plays(&self) -> Vec<String> {
        let line = |name, Play { score, start, direction }| {
            format!("{name} play scores {score}, from tile {start} facing {direction}.")
        };
        let chosen = (self.play != self.best).then(|| line("This", self.play));
        chosen.into_iter().chain([line("The best", self.best)]).collect()
    }

    /// At most `most` legs and their indices, evenly spaced, with the last among them. The stride,
    /// which is returned too, is odd so that they still alternate in direction.
    fn sampled_legs(&self, most: usize) -> (Vec<(usize, Leg)>, usize) {
        let stride = self.legs.len().div_ceil(most) | 1;
        let first = (self.legs.len() - 1) % stride;
        (self.legs.iter().copied().enumerate().skip(first).step_by(stride).collect(), stride)
    }

    /// The end of the board that the hero leaves by.
    fn exit(&self) -> Direction {
        let last = self.legs[self.legs.len() - 1];
        if last.bounces { last.direction.reversed() } else { last.direction }
    }
}
