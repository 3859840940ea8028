//! `bounce explain`.

mod find;
mod story;
mod svg;
mod terminal;

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use ellys_bounce::support::printable;
use ellys_bounce::{Destination, Direction, Error, Input, ReadOptions, parse_board};

use crate::console::exit::Exit;
use crate::flags::InputFlags;
pub(crate) use story::Story;
pub(crate) use terminal::{Detail, is_board_cut, tell};

/// Show why one board scores what it does.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The tiles, separated by spaces or commas
    #[arg(id = "board", value_name = "TILE", required_unless_present = "file", conflicts_with_all = ["file", "record"], allow_negative_numbers = true)]
    board: Vec<String>,
    /// Take the board from this file
    #[arg(long)]
    file: Option<PathBuf>,
    /// The record's id, or its number if it has none; not needed if the file has only one record
    #[arg(long, value_name = "ID", requires = "file", allow_negative_numbers = true)]
    record: Option<String>,
    /// Show the play from this tile, counted from 0, instead of the best
    #[arg(long, value_name = "I", requires = "direction")]
    start: Option<usize>,
    /// The direction in which that play starts: left or right
    #[arg(long, requires = "start", ignore_case = true, hide_possible_values = true)]
    direction: Option<Direction>,
    /// Show every leg of a long game; a leg is a straight walk up to the next bounce
    #[arg(long, conflicts_with = "turns")]
    all: bool,
    /// Show every turn instead of legs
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

pub(crate) fn run(args: Args) -> Result<(), Exit> {
    let stdout = Path::new("-");
    // A picture on standard output takes the place of the text.
    let shows_text = args.svg.as_deref() != Some(stdout);
    let outputs = [("the text", shows_text.then_some(stdout)), ("--svg", args.svg.as_deref())];
    Destination::refuse_clashes(args.file.as_deref().as_slice(), &outputs)?;

    let options = args.input.into();
    let (source, tiles) = match args.file {
        Some(path) => {
            let input = if path == stdout { Input::stdin() } else { Input::pipe(path) };
            find::record(input, args.record.as_deref(), &options)?
        }
        None => ("Board".into(), typed_board(&args.board, &options)?),
    };
    let story = Story::new(source, tiles, args.start.zip(args.direction))
        .map_err(|error| Exit::Usage(error.to_string()))?;
    if let Some(path) = &args.svg {
        Destination::create(path)?.save(svg::draw(&story).as_bytes())?;
    }
    if shows_text {
        let mut out = BufWriter::new(Destination::create(stdout)?);
        let detail = match (args.turns, args.all) {
            (true, _) => Detail::EveryTurn,
            (_, true) => Detail::EveryLeg,
            _ => Detail::Outline,
        };
        tell(&story, detail, &mut out).and_then(|()| out.flush()).map_err(Error::Write)?;
    }
    Ok(())
}

/// The tiles in some `words` of the command line.
fn typed_board(words: &[String], options: &ReadOptions) -> Result<Vec<u32>, Exit> {
    parse_board(&words.join(" "), options).map_err(|error| match words {
        [word] if Path::new(word).exists() => {
            let name = printable(word);
            Exit::Usage(format!("{name} is a file and not a board; to read it, pass --file {name}"))
        }
        _ => error.into(),
    })
}
