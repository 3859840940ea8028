//! `bounce completions`.

use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use super::failure::Failure;
use super::files::Destination;

/// Print a shell's completion script.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The shell to complete for
    shell: Shell,
}

const EXAMPLES: &str = "\
Examples:
  source <(bounce completions bash)
  bounce completions zsh > _bounce";

pub(super) fn run(args: Args) -> Result<(), Failure> {
    // clap_complete panics if a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "bounce", &mut script);
    Destination::create(Path::new("-"))?.save(&script)
}
