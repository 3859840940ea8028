//! Results that the inputs no longer give.

use super::update::{NIGHTLY, SAME_AS_FRESH};
use crate::support::{Folder, repository};

const RESULTS: &str = "find scored -type f -size +0 | LC_ALL=C sort";

/// Two files have been scored, and then one of them has gone.
fn with_stale() -> Folder {
    let folder = Folder::with_files(&[
        ("lake/day=1/a.csv", "tiles\n2 4\n0\n"),
        ("lake/day=2/b.csv", "tiles\n2 8\n"),
    ]);
    folder.run(&format!("{NIGHTLY} --rejects bad/ && rm -r lake/day=1")).exits(0);
    folder
}

#[test]
fn by_default_they_stop_the_run_before_any_work() {
    let folder = with_stale();
    folder.write("lake/c.csv", "tiles\n2 2\n");
    folder.run(NIGHTLY).fails(3, "scored/day=1/a.csv").says("--stale");
    folder.run("ls scored").prints("day=1\nday=2\n");
}

#[test]
fn they_are_deleted_with_their_rejects_and_folders() {
    let folder = with_stale();
    folder.write("scored/notes.txt", "not ours");
    folder.run(&format!("{NIGHTLY} --rejects bad/ --stale delete")).exits(0);
    assert_eq!(folder.json("s")["stale"], 1);
    folder.run("ls scored; find bad -type f").prints("_SUCCESS\nday=2\nnotes.txt\n");
}

#[test]
fn none_is_deleted_after_a_failure_a_change_or_an_empty_input() {
    for change in ["echo x > lake/c.csv", "echo mine >> scored/day=1/a.csv", "rm -r lake/*"] {
        let folder = with_stale();
        folder.run(&format!("{change}; {NIGHTLY} --stale delete")).exits(3);
        folder.run(RESULTS).prints("scored/day=1/a.csv\nscored/day=2/b.csv\n");
    }
}

#[test]
fn they_are_kept_unless_they_would_lack_a_column() {
    let folder = Folder::with("lake/a.csv", "tiles\n2 4\n");
    let keep = format!("{NIGHTLY} --to csv --stale keep");
    folder
        .run(&format!("{keep} && mv lake/a.csv lake/b.csv && {keep}"))
        .exits(0)
        .says_no("warning");
    folder.run(RESULTS).prints("scored/a.csv\nscored/b.csv\n");
    folder.write("lake/c.csv", "tiles,weight\n2 4,1\n");
    folder.run(&keep).fails(3, "weight");
}

#[test]
fn another_format_or_another_input_makes_a_result_stale() {
    let folder = Folder::with_files(&[("lake/a.csv", "2,4\n"), ("other/a.csv", "2,8\n")]);
    folder.run(NIGHTLY).exits(0);
    folder.run("bounce score other -o scored/ --stale keep").fails(3, "scored/a.csv");
    folder.run(&format!("{NIGHTLY} --to jsonl")).fails(3, "scored/a.csv");
    folder
        .run(&format!("{NIGHTLY} --to jsonl --stale delete && {RESULTS}"))
        .prints("scored/a.jsonl\n");
}

#[test]
fn a_loop_may_score_one_file_at_a_time() {
    let folder = Folder::with_files(&[("lake/a.csv", "2,4\n"), ("lake/b.csv", "2,8\n")]);
    folder.run("for file in lake/*; do bounce score $file -o scored/ || exit; done").exits(0);
    folder.run(RESULTS).prints("scored/a.csv\nscored/b.csv\n");
}

#[test]
fn a_dry_run_tells_each_state_and_writes_nothing() {
    let folder = with_stale();
    folder.write("lake/c.csv", "tiles\n2 2\n");
    let list = "find . -printf '%p %T@\\n' | md5sum";
    let before = folder.run(list).out;
    let dry_run = format!("{NIGHTLY} --rejects bad/ --dry-run | cut -d: -f1");
    folder.run(&dry_run).prints(
        "new         lake/c.csv\nup to date  lake/day=2/b.csv\nstale       scored/day=1/a.csv\n",
    );
    folder.run(list).prints(&before);
}

/// `tests/saved/folder` was written by release 0.3.0, from `a.csv` and `gone.csv`.
#[test]
fn a_folder_with_the_first_form_of_the_record_is_taken_over() {
    let stored = repository().join("tests/saved/folder");
    let copy = format!("cp -r '{}' scored; touch scored/_bounce.jsonl", stored.display());
    let folder = Folder::with("lake/a.csv", "tiles\n2 4\n");
    folder.run(&format!("{copy}; {NIGHTLY}")).fails(3, "scored/gone.csv");
    folder.run(&format!("{NIGHTLY} --stale delete && {SAME_AS_FRESH}")).exits(0);
    assert_eq!(folder.json("s")["scored"], 1);

    let edit = "touch -t 200101010000 scored/_bounce.jsonl";
    folder.run(&format!("rm -r scored; {copy}; {edit}; {NIGHTLY} --stale delete")).exits(3);
    assert!(folder.path("scored/gone.csv").exists());
}
