//! `-h`, which fits one screen. `--help` has all the flags, and the examples.

use clap::{Arg, Command};

/// The flags that most people need, in whichever commands have them.
const COMMON: &str = "output to threads quiet keep keep-all check skip-bad update sets size length \
    values seed with-expected tests timeout save json baseline file record svg";

/// The command line with only its common flags on show.
pub(crate) fn shortened(command: Command) -> Command {
    command.mut_subcommands(|command| {
        command
            .mut_args(shortened_flag)
            .after_help("Pass --help for all the flags, and for examples.")
    })
}

fn shortened_flag(flag: Arg) -> Arg {
    let is_common = flag.get_long().is_none_or(|name| COMMON.split(' ').any(|known| known == name));
    let help = flag.get_help().map(ToString::to_string).unwrap_or_default();
    let first_clause = help.split(';').next().unwrap_or_default().to_owned();
    flag.hide(!is_common).help_heading(None).help(first_clause)
}
