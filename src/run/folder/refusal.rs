//! Says which files stop a run into a folder, and gives ways out that are safe to take.

use super::existing::{ExistingOutputs, StaleFile};
use super::options::Stale;
use super::stale::{Fate, StaleReason};
use crate::error::Error;
use crate::files::ledger::FOLDER_NAME;
use crate::wording::{counted, shown};

/// The files of one folder that a message names.
const MOST_NAMED: usize = 3;

/// What a dry run says of a stale file that cannot be kept.
pub(super) const IN_WAY: &str = "in the way";

/// Fails if any file is refused. `has_records` is asked only then.
pub(super) fn refuse_stale(
    results: &ExistingOutputs,
    rejects: Option<&ExistingOutputs>,
    choice: Option<Stale>,
    has_records: impl FnOnce() -> bool,
) -> Result<(), Error> {
    let stale = refused(results);
    let among_rejects = rejects.map(refused).unwrap_or_default();
    let all = || stale.iter().chain(&among_rejects);
    if all().next().is_none() {
        return Ok(());
    }
    let keeps = choice == Some(Stale::Keep);
    let mut lines = Vec::new();
    let place = if keeps { " in the way of new results" } else { "" };
    lines.extend(findings("output", &stale, "stale file", place));
    lines.extend(findings("rejects", &among_rejects, "file", " in the way of new rejects"));

    let can_keep = among_rejects.is_empty() && results.stale.iter().all(|file| !file.is_in_way);
    let can_delete =
        choice.is_none() && all().all(|file| file.reason.allows_deleting()) && has_records();
    let has_other_inputs = all().any(|file| file.reason == StaleReason::InputIsElsewhere);
    let has_repeats = results.stale.iter().any(|file| file.is_repeated);

    // The ways out, with the safest first. No more than three apply at once.
    let mut ways = Vec::new();
    if can_keep {
        ways.push("pass --stale keep to leave them".into());
    }
    if has_other_inputs || has_repeats || !among_rejects.is_empty() {
        let of_what = if rejects.is_some() {
            "folders of its own for results and rejects"
        } else {
            "a folder of its own"
        };
        ways.push(format!("if they come from another command, give this one {of_what}"));
    }
    ways.push(if keeps {
        format!("move away those files and no others; --dry-run marks each as `{IN_WAY}`")
    } else {
        "move those files away yourself; --dry-run lists them".into()
    });
    if can_delete {
        ways.push("pass --stale delete to remove them".into());
    }
    if has_other_inputs && !can_keep && !has_repeats {
        let and_rejects = rejects.map(|rejects| format!(" and {}", shown(&rejects.folder)));
        ways.push(format!(
            "if the input has only moved, remove {}{} and pass --stale keep, which overwrites results of the same name",
            shown(&results.folder.join(FOLDER_NAME)),
            and_rejects.unwrap_or_default(),
        ));
    }
    lines.push(if ways.len() == 1 { "To go on:" } else { "To go on, do one of these:" }.into());
    lines.extend(ways.iter().map(|way| format!("  - {way}")));
    Err(Error::input(lines.join("\n")))
}

fn refused(existing: &ExistingOutputs) -> Vec<&StaleFile> {
    let mut files: Vec<_> =
        existing.stale.iter().filter(|file| matches!(file.fate, Fate::Refused(_))).collect();
    // Those that only the user can remove are named first.
    files.sort_by_key(|file| file.reason.allows_deleting());
    files
}

/// The lines that count the `files` of one folder, and name some.
fn findings(folder: &str, files: &[&StaleFile], noun: &str, place: &str) -> Vec<String> {
    if files.is_empty() {
        return Vec::new();
    }
    let count = counted(files.len() as u64, noun);
    let such_as = if files.len() > MOST_NAMED { ", such as" } else { "" };
    let mut lines = vec![format!("the {folder} folder has {count}{place}{such_as}:")];
    for file in files.iter().take(MOST_NAMED) {
        let twice = if file.is_repeated { ", so its rows would count twice" } else { "" };
        lines.push(format!("  {} ({}{twice})", shown(&file.path), file.reason));
    }
    lines
}
