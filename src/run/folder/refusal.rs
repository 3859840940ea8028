//! Says which files stop a run into a folder, and gives a way out that works.

use super::existing::{ExistingOutputs, StaleFile};
use super::options::Stale;
use super::stale::{Fate, StaleReason};
use crate::error::Error;
use crate::files::ledger::FOLDER_NAME;
use crate::wording::{counted, shown};

/// The files of one folder that a message names.
const MOST_NAMED: usize = 3;

/// Fails if any file is refused. `has_records` is asked only then.
pub(super) fn refuse_stale(
    results: &ExistingOutputs,
    rejects: Option<&ExistingOutputs>,
    choice: Option<Stale>,
    has_records: impl FnOnce() -> bool,
) -> Result<(), Error> {
    let stale = refused(results);
    let in_way = rejects.map(refused).unwrap_or_default();
    let all = || stale.iter().chain(&in_way);
    if all().next().is_none() {
        return Ok(());
    }
    let mut parts = Vec::new();
    let overwritten = if choice == Some(Stale::Keep) { " in the way of new results" } else { "" };
    for (folder, files, noun, place) in [
        ("output", &stale, "stale file", overwritten),
        ("rejects", &in_way, "file", " in the way of new rejects"),
    ] {
        if !files.is_empty() {
            let count = counted(files.len() as u64, noun);
            parts.push(format!("the {folder} folder has {count}{place}{}", some_of(files)));
        }
    }
    let can_delete = choice != Some(Stale::Delete)
        && all().all(|file| file.reason.allows_deleting())
        && has_records();
    let can_keep = in_way.is_empty() && results.stale.iter().all(|file| !file.is_in_way);
    let mut ways = vec![if can_delete {
        "pass --stale delete to remove such files"
    } else {
        "remove or move such files yourself, which --dry-run lists"
    }];
    ways.extend(can_keep.then_some("pass --stale keep to leave them"));
    parts.push(ways.join(", or "));
    let may_have_moved = all().any(|file| file.reason == StaleReason::InputIsElsewhere);
    if !in_way.is_empty() || may_have_moved {
        let folders = if rejects.is_some() {
            "folders of its own for results and rejects"
        } else {
            "a folder of its own"
        };
        parts.push(format!(
            "if they come from another input, such as another day's, give this run {folders}"
        ));
    }
    if may_have_moved {
        let with_rejects =
            rejects.map(|rejects| format!(" and {}", shown(&rejects.folder))).unwrap_or_default();
        parts.push(format!(
            "if the input has only moved, remove {}{with_rejects} if all the results can be made again, or else \
             remove {}{with_rejects} and pass --stale keep, after which results of the same name are overwritten",
            shown(&results.folder),
            shown(&results.folder.join(FOLDER_NAME)),
        ));
    }
    Err(Error::input(parts.join("; ")))
}

fn refused(existing: &ExistingOutputs) -> Vec<&StaleFile> {
    let mut files: Vec<_> =
        existing.stale.iter().filter(|file| matches!(file.fate, Fate::Refused(_))).collect();
    // Those that only the user can remove are named first.
    files.sort_by_key(|file| file.reason.allows_deleting());
    files
}

fn some_of(files: &[&StaleFile]) -> String {
    let name = |file: &&StaleFile| format!("{} ({})", shown(&file.path), file.reason);
    let names: Vec<_> = files.iter().take(MOST_NAMED).map(name).collect();
    format!("{} {}", if files.len() > MOST_NAMED { ", such as" } else { ":" }, names.join(", "))
}
