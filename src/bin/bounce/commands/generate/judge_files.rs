//! Writes sets as a judge's files: each one's input, and its answer.

use std::path::Path;

use ellys_bounce::support::counted;
use ellys_bounce::{Destination, Workload, solve};

use super::leftovers::Numbering;
use crate::commands::judge;
use crate::console::exit::{Exit, shown};
use crate::console::{Console, Goal};

/// Writes `count` sets, and names each after its id. With a `first` id, it may add to a folder.
pub(super) fn write(
    workload: &Workload,
    first: Option<u64>,
    count: u64,
    folder: &Path,
    quiet: bool,
) -> Result<(), Exit> {
    let may_add = first.is_some();
    let first = first.unwrap_or(1);
    let Some(end) = first.checked_add(count) else {
        return Err(Exit::Usage(format!("ids from --first could pass {}", u64::MAX)));
    };

    let numbering = Numbering { numbers: first..end, fewest_digits: 4 };
    if !may_add {
        numbering.refuse_others(folder, "{}.in")?;
        numbering.refuse_others(folder, "{}.ans")?;
    }
    std::fs::create_dir_all(folder).map_err(|cause| Exit::file("create", folder, &cause))?;
    let path = |id, pattern| folder.join(numbering.name(pattern, id));
    let console = Console::new(Goal::Sets(count), quiet, false);
    for id in first..end {
        let tiles = workload.set(id);
        let score = solve(&tiles).expect("a workload's sets are valid").score;
        Destination::create(&path(id, "{}.in"))?.save(judge::input(&tiles).as_bytes())?;
        Destination::create(&path(id, "{}.ans"))?.save(format!("{score}\n").as_bytes())?;
        console.advance(0, id - first + 1);
    }
    console.clear_bar();
    console.note(format_args!("wrote {} to {}", counted(count, "test"), shown(folder)));
    Ok(())
}
