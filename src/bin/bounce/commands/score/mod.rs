//! `bounce score`.

mod args;
mod into_file;
mod into_folder;
mod report;
mod summary_file;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use ellys_bounce::parse_board;

use crate::console::exit::Exit;
use crate::console::warn;
use crate::flags::is_standard;
pub(crate) use args::Args;
use args::EXAMPLES;

pub(crate) fn run(args: Args) -> Result<(), Exit> {
    if args.input.expected.is_some() && args.work.check.is_none() {
        warn("nothing is checked, because --expected only names the field; add --check");
    }
    score(&args).map_err(|exit| match exit {
        Exit::File(_) => exit.followed_by(hint_for_tiles(&args.files).unwrap_or_default()),
        _ => exit,
    })
}

/// What to do instead, if the names of the `files` are the tiles of a board.
fn hint_for_tiles(files: &[PathBuf]) -> Option<String> {
    if files.iter().any(|file| file.exists()) {
        return None;
    }
    let words = files.iter().map(|file| file.to_str());
    let tiles =
        parse_board(&words.collect::<Option<Vec<_>>>()?.join(" "), &Default::default()).ok()?;
    let tiles: Vec<_> = tiles.iter().map(u32::to_string).collect();
    Some(format!(
        "; if those are tiles, run `bounce explain {}`, or pipe them in with `echo {} | bounce score`",
        tiles.join(" "),
        tiles.join(",")
    ))
}

fn score(args: &Args) -> Result<(), Exit> {
    let paths = inputs(&args.files)?;
    let output = args.output.path();
    let is_folder = output.to_string_lossy().ends_with(std::path::is_separator)
        || !is_standard(output) && output.is_dir();
    if is_folder {
        return into_folder::run(args, &paths);
    }
    for (flag, is_given) in
        [("--update", args.update), ("--stale", args.stale.is_some()), ("--dry-run", args.dry_run)]
    {
        if is_given {
            return Err(Exit::Usage(format!(
                "{flag} needs a folder as the output, as in -o scored/"
            )));
        }
    }
    into_file::run(args, &paths)
}

fn inputs(files: &[PathBuf]) -> Result<Vec<&Path>, Exit> {
    match files {
        [] if io::stdin().is_terminal() => Err(Exit::Usage(format!(
            "name a file to score, or pipe sets in\n\nUsage: bounce score [OPTIONS] [FILE]...\n\n{EXAMPLES}"
        ))),
        [] => Ok(vec![Path::new("-")]),
        files => Ok(files.iter().map(PathBuf::as_path).collect()),
    }
}
