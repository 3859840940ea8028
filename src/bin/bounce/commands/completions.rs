//! `bounce completions`.

use std::path::Path;

use clap_complete::Shell;
use ellys_bounce::Destination;

use crate::console::exit::Exit;

/// Print a shell's completion script.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The shell to complete for
    shell: Shell,
}

const EXAMPLES: &str = "\
Examples:
  source <(bounce completions bash)
  bounce completions zsh > _bounce";

pub(crate) fn run(args: Args, mut command: clap::Command) -> Result<(), Exit> {
    // clap_complete panics if a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "bounce", &mut script);
    Ok(Destination::create(Path::new("-"))?.save(&script)?)
}
