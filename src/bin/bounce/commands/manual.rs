//! `bounce manual`.

use std::io::{self, Write};
use std::path::Path;

use clap::Command;
use clap_mangen::Man;
use ellys_bounce::{Destination, Error};

use crate::console::exit::Exit;

/// Print the manual as a man page.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {}

const EXAMPLES: &str = "\
Examples:
  bounce manual > bounce.1";

pub(crate) fn run(command: Command) -> Result<(), Exit> {
    let page = page(command).map_err(Error::Write)?;
    Ok(Destination::create(Path::new("-"))?.save(&page)?)
}

/// One page for all the commands, where clap_mangen alone would refer to a page for each.
fn page(command: Command) -> io::Result<Vec<u8>> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let mut page = Vec::new();
    let top = Man::new(command.clone()).source("bounce");
    top.render_title(&mut page)?;
    top.render_name_section(&mut page)?;
    write_sections(&command, &mut page)?;
    for subcommand in command.get_subcommands() {
        let mut sections = Vec::new();
        write_sections(subcommand, &mut sections)?;
        let subsections = String::from_utf8_lossy(&sections).replace("\n.SH ", "\n.SS ");
        write!(page, ".SH \"BOUNCE {}\"\n{subsections}", subcommand.get_name().to_uppercase())?;
    }
    top.render_version_section(&mut page)?;
    Ok(page)
}

fn write_sections(command: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    let man = Man::new(command.clone());
    man.render_synopsis_section(page)?;
    man.render_description_section(page)?;
    man.render_options_section(page)?;
    let examples = command.get_after_help().unwrap_or_default().to_string();
    // Each line stands as it is, and a command's hyphens must survive being pasted.
    writeln!(page, ".PP\n.nf\n{}\n.fi", examples.replace('\\', r"\e").replace('-', r"\-"))
}
