//! The command line: flags, progress, messages and exit codes.

mod commands;
mod console;
mod flags;
mod short_help;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use ellys_bounce::kernel_name;
use ellys_bounce::support::printable;

use commands::{bench, completions, explain, generate, manual, score, test};
use console::exit::Exit;

/// Score tile sets for TopCoder's EllysBounceGame, exactly and in bulk.
#[derive(Parser)]
#[command(name = "bounce", version = VERSION, propagate_version = true, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const VERSION: &str = if cfg!(feature = "parquet") {
    concat!(env!("CARGO_PKG_VERSION"), " (features: cli, parquet)")
} else {
    concat!(env!("CARGO_PKG_VERSION"), " (features: cli)")
};

const EXAMPLES: &str = "\
The exit code is 0 for success, 1 if a check failed, 2 for wrong usage,
3 for bad input, and 4 if a file could not be read or written.

Examples:
  echo 42,13,17,17 | bounce score
  bounce generate -n 5 | bounce score
  bounce explain 42 13 17 17";

#[derive(Subcommand)]
enum Command {
    Score(score::Args),
    Generate(generate::Args),
    Test(test::Args),
    Bench(bench::Args),
    Explain(explain::Args),
    Completions(completions::Args),
    Manual(manual::Args),
}

fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os().collect();
    run(&words).map_or_else(Exit::report, |()| ExitCode::SUCCESS)
}

fn run(words: &[OsString]) -> Result<(), Exit> {
    let wants_short_help = words.iter().any(|word| word == "-h");
    let command =
        || if wants_short_help { short_help::shortened(Cli::command()) } else { Cli::command() };
    let all_matches = command().try_get_matches_from(words).unwrap_or_else(|error| {
        // clap repeats a wrong argument as it is, so it words its error for printable ones.
        let printable = words.iter().map(|word| printable(&word.to_string_lossy()));
        command().try_get_matches_from(printable).err().unwrap_or(error).exit()
    });
    let cli = Cli::from_arg_matches(&all_matches).unwrap_or_else(|error| error.exit());
    let matches = all_matches.subcommand().map_or(&all_matches, |(_, matches)| matches);
    kernel_name()?;
    match cli.command {
        Command::Score(args) => score::run(args),
        Command::Generate(args) => generate::run(args, matches),
        Command::Test(args) => match args.with_source_last(words) {
            Some(words) => run(&words),
            None => test::run(args, words),
        },
        Command::Bench(args) => bench::run(args, matches),
        Command::Explain(args) => explain::run(args),
        Command::Completions(args) => completions::run(args, Cli::command()),
        Command::Manual(_) => manual::run(Cli::command()),
    }
}
