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
    folder.run(&keep).fails(3, "weight").says("--keep");
}

#[test]
fn advice_under_keep_spares_the_results_of_expired_days() {
    let folder = with_stale();
    let keep = format!("{NIGHTLY} --stale keep");
    folder.run("mv lake/day=2/b.csv lake/day=2/b.txt").exits(0);
    let keep = keep + " --to csv";
    folder.run(&keep).fails(3, "scored/day=2/b.csv").says_no("--stale delete").says_no("day=1");
    let in_way = "grep 'in the way' | cut -d: -f1 | cut -c13-";
    folder.run(&format!("rm $({keep} --dry-run | {in_way}) && {keep}")).exits(0);
    folder.run(RESULTS).prints("scored/day=1/a.csv\nscored/day=2/b.csv\n");
}

#[test]
fn one_day_scored_into_the_whole_lakes_folder_never_counts_twice() {
    let folder = with_stale();
    for flag in ["", "--stale keep", "--stale delete"] {
        let run = folder.run(&format!("bounce score lake/day=2 -o scored/ {flag}"));
        run.fails(3, "a folder of its own").says_no("pass --stale");
    }
}

#[test]
fn one_that_is_in_the_way_is_replaced_and_never_removed() {
    let folder = Folder::with("lake/a.jsonl", "[2,4]\n");
    let night = format!("{NIGHTLY} --to csv --stale delete");
    folder
        .run(&format!("{night} && chmod 600 scored/a.csv && mv lake/a.jsonl lake/a.json"))
        .exits(0);
    // A file that had been removed could not hand on its mode.
    folder.run(&format!("{night} && find scored/a.csv -perm 600")).prints("scored/a.csv\n");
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
fn a_loop_that_scores_one_file_at_a_time_keeps_the_others() {
    let folder = Folder::with_files(&[("lake/a.csv", "2,4\n"), ("lake/b.csv", "2,8\n")]);
    let each =
        |flag| format!("for file in lake/*; do bounce score $file -o scored/ {flag} || exit; done");
    folder.run(&each("")).fails(3, "--stale keep").says_no("--stale delete");
    folder.run(&each("--stale delete")).fails(3, "scored/a.csv");
    folder.run(&each("--stale keep")).exits(0);
    folder.run(RESULTS).prints("scored/a.csv\nscored/b.csv\n");
}

#[test]
fn two_projects_behind_links_do_not_delete_each_others_results() {
    let folder = Folder::with_files(&[("one/lake/a.csv", "2,4\n"), ("two/lake/b.csv", "2,8\n")]);
    folder.run("mkdir both; ln -s ../both one/scored; ln -s ../both two/scored").exits(0);
    folder.run(&format!("cd one; {NIGHTLY} --stale delete")).exits(0);
    folder.run(&format!("cd two; {NIGHTLY} --stale delete")).fails(3, "scored/a.csv");
}

#[test]
fn a_link_may_be_pointed_at_a_new_version_of_the_input() {
    let folder = Folder::with_files(&[("v1/a.csv", "2,4\n"), ("v2/b.csv", "2,8\n")]);
    let night = format!("{NIGHTLY} --stale delete && {RESULTS}");
    folder.run(&format!("ln -s v1 lake; {night}")).prints("scored/a.csv\n");
    folder.run(&format!("ln -sfn v2 lake; {night}")).prints("scored/b.csv\n");
}

#[test]
fn rejects_that_are_not_ours_are_never_replaced() {
    let folder = with_stale();
    folder.write("bad/day=2/b.csv.jsonl", "mine");
    folder
        .run(&format!("{NIGHTLY} --rejects bad/ --stale delete"))
        .fails(3, "bad/day=2/b.csv.jsonl");
    assert_eq!(folder.read("bad/day=2/b.csv.jsonl"), "mine");
}

#[test]
fn only_our_own_temporary_files_are_removed() {
    let folder = Folder::with_files(&[
        ("lake/a.csv", "2,4\n"),
        ("scored/.bounce-config", "mine"),
        ("scored/.bounce-0123456789ab.tmp", "cut"),
    ]);
    folder.run(&format!("{NIGHTLY} && {RESULTS}")).prints("scored/.bounce-config\nscored/a.csv\n");
}

#[test]
fn a_failure_says_that_they_are_still_there() {
    let folder = with_stale();
    folder.write("lake/c.csv", "tiles\n2 x\n");
    folder.run(&format!("{NIGHTLY} --stale delete")).fails(3, "still has 1 stale result");
}

#[test]
fn deleting_is_not_advised_for_inputs_with_no_records() {
    let folder = with_stale();
    folder.write("lake/day=2/b.csv", "tiles\n");
    folder.run(NIGHTLY).fails(3, "--stale keep").says_no("--stale delete");
}

#[test]
fn kept_results_bind_the_columns_without_a_record() {
    let folder =
        Folder::with_files(&[("lake/a.csv", "tiles,x\n2 4,1\n"), ("scored/mine.csv", "a,b\n")]);
    let keep = format!("{NIGHTLY} --to csv --stale keep");
    folder
        .run(&format!("{keep} && rm -r scored/.bounce lake/a.csv; echo 2,4 > lake/b.csv; {keep}"))
        .exits(0);
    folder.run("head -qn1 scored/[ab].csv | uniq").prints("id,score,start,direction,tiles,x\n");
}

#[test]
fn a_dry_run_knows_of_new_columns_and_needs_no_update() {
    let folder = Folder::with("lake/a.csv", "tiles\n2 4\n");
    let line = "bounce score lake --keep-all --to csv -o scored/";
    let dry_run = format!("{line} --dry-run | cut -d: -f1");
    folder.run(&format!("{line} && {dry_run}")).prints("up to date  lake/a.csv\n");
    folder.write("lake/b.jsonl", "[2]\n".repeat(500) + r#"{"tiles":[2],"late":1}"#);
    folder.run(&dry_run).prints("changed     lake/a.csv\nnew         lake/b.jsonl\n");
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
    folder.run(&format!("{NIGHTLY} --stale delete")).fails(3, "scored/gone.csv");
    folder.run(&format!("rm scored/gone.csv; {NIGHTLY} && {SAME_AS_FRESH}")).exits(0);
    assert_eq!(folder.json("s")["scored"], 1);
}

/// Release 0.4.0 wrote this archive from the same inputs, of which `a.csv` had a bad record.
#[test]
fn a_folder_with_the_second_form_of_the_record_is_taken_over() {
    let stored = repository().join("tests/saved/folder-0.4.0.tar.gz");
    let night = format!("{NIGHTLY} --rejects bad/ --stale delete");
    let unpacked = |then: &str| {
        let folder = Folder::with("lake/a.csv", "tiles\n2 4\n");
        folder.run(&format!("tar -xzf '{}' && {then}", stored.display())).exits(0);
        folder
    };
    let left = "find scored bad -type f -size +0";
    unpacked("true").run(&format!("{night} && {left}")).exits(0).prints("scored/a.csv\n");
    unpacked("touch scored/gone.csv").run(&night).fails(3, "changed");
    let linked = unpacked("mkdir far; mv scored far; ln -s far/scored scored");
    linked.run(&night).fails(3, "scored/gone.csv").says_no("a.csv");
    linked.run(&format!("rm scored/gone.csv; {night}")).exits(0);
}
