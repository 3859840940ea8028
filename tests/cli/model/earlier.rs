//! What is there before the run, and what may become of it.

use std::collections::BTreeMap;

use super::command::{Command, Output};
use crate::support::{Folder, Run};

/// The stale result is in a format that the run does not write, so it fixes no columns.
fn stale_path(command: &Command) -> &'static str {
    if command.format == Some("jsonl") { "out/gone.csv" } else { "out/gone.jsonl" }
}

/// Scores an input, and then removes it.
pub fn leave_stale_file(command: &Command, folder: &Folder) {
    let (_, format) = stale_path(command).split_once('.').unwrap();
    folder.write("lake/gone.jsonl", "[2,4]\n");
    folder.run(&format!("bounce score lake --to {format} -o out/ && rm lake/gone.jsonl")).exits(0);
}

/// Runs the command `line` while only the first part is there. It may end in any way but a panic.
pub fn leave_results(line: &str, command: &Command, folder: &Folder) {
    if command.output == Output::File {
        folder.write(&command.output_file(), "earlier results");
    } else {
        folder.run(&line.replace("--stale delete", "--stale keep")).says_no("panicked");
    }
}

/// The bytes of each result.
pub fn results(folder: &Folder) -> BTreeMap<String, Vec<u8>> {
    let paths = folder.run("find out* -type f ! -path '*/.bounce*' ! -name _SUCCESS").out;
    let with_bytes = |path: &str| (path.to_owned(), std::fs::read(folder.path(path)).unwrap());
    paths.lines().map(with_bytes).collect()
}

/// Every name that held a result holds one, unless a run that has succeeded has removed it as stale.
pub fn compare(before: &BTreeMap<String, Vec<u8>>, run: &Run, command: &Command, folder: &Folder) {
    let after = results(folder);
    let deletes = run.code == Some(0) && command.stale == Some("delete");
    for (path, bytes) in before {
        if path == stale_path(command) {
            assert_eq!(after.get(path), if deletes { None } else { Some(bytes) }, "{path}");
        } else {
            assert!(after.contains_key(path), "{path} has gone");
        }
    }
    if command.output == Output::File && run.code == Some(3) {
        assert_eq!(*before, after);
    }
}
