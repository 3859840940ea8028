//! `bounce score`.

mod args;
mod into_file;
mod into_folder;
mod report;
mod summary_file;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use crate::console::exit::Exit;
use crate::flags::is_standard;
pub(crate) use args::Args;
use args::EXAMPLES;

pub(crate) fn run(args: Args) -> Result<(), Exit> {
    let paths = inputs(&args.files)?;
    let output = args.output.path();
    let is_folder = output.to_string_lossy().ends_with(std::path::is_separator)
        || !is_standard(output) && output.is_dir();
    if is_folder {
        return into_folder::run(&args, &paths);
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
    into_file::run(&args, &paths)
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
