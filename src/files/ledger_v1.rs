//! Reads version 1 of the ledger of finished work, which release 0.3.0 wrote.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::mark::{Mark, OutputKey, OutputKind};
use super::state::output_state;
use crate::error::Error;

pub(super) const FILE_NAME: &str = "_bounce.jsonl";

/// As much of a line as still matters.
#[derive(serde::Deserialize)]
struct Line {
    output: String,
    rejected: u64,
}

/// A mark for each file of the `ledger` that is still there. None says that its work is done. A
/// file that is newer than the ledger has been changed by someone, so its mark has no state.
pub(super) fn marks(
    mut ledger: &File,
    results: &Path,
    rejects: Option<&Path>,
) -> Result<Vec<Mark>, Error> {
    let mut bytes = Vec::new();
    let written = ledger.read_to_end(&mut bytes).and_then(|_| ledger.metadata()?.modified());
    let written = written.map_err(Error::file("read", &results.join(FILE_NAME)))?;
    let mark = |kind, folder: &Path, name: &Path| {
        let file = folder.join(name).metadata().ok()?;
        let is_unchanged = file.modified().is_ok_and(|time| time <= written);
        let state = if is_unchanged { output_state(&file) } else { 0 };
        Some(Mark { output: OutputKey::new(kind, name), state, ..Mark::default() })
    };
    let mut marks = Vec::new();
    let lines = bytes.split(|&byte| byte == b'\n');
    for line in lines.filter_map(|line| serde_json::from_slice::<Line>(line).ok()) {
        let name = Path::new(&line.output);
        marks.extend(mark(OutputKind::Results, results, name));
        if let Some(rejects) = rejects
            && line.rejected > 0
        {
            marks.extend(mark(OutputKind::Rejects, rejects, &name.with_added_extension("jsonl")));
        }
    }
    Ok(marks)
}
