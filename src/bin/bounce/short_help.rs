//! `-h`, which fits one screen. `--help` has all the flags, and the examples.

use clap::{Arg, Command};

/// The flags of a command that most people need.
fn common_flags(command: &str) -> &'static str {
    match command {
        "score" => "output to threads quiet keep keep-all check skip-bad update",
        "generate" => "sets size length values pattern seed with-expected tests output",
        "test" => "sets length values seed boards timeout save",
        "bench" => "threads each length size json baseline against",
        _ => "file record turns svg",
    }
}

/// The command line with only its common flags on show, each with the first clause of its help.
pub(crate) fn shortened(command: Command) -> Command {
    command.mut_subcommands(|command| {
        let common: Vec<_> = common_flags(command.get_name()).split(' ').collect();
        let shortened = |flag: Arg| {
            let is_common = flag.get_long().is_none_or(|name| common.contains(&name));
            let help = flag.get_help().map(ToString::to_string).unwrap_or_default();
            let first_clause = help.split(';').next().unwrap_or_default().to_owned();
            flag.hide(!is_common).help_heading(None).help(first_clause)
        };
        command.mut_args(shortened).after_help("Pass --help for all the flags, and for examples.")
    })
}
