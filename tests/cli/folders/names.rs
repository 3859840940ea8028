//! Files that have several names, or none that can be reached.

use crate::support::Folder;

const NIGHTLY: &str = "bounce score lake -o scored/ --update --stale delete";
const GOOD: &str = "id,tiles\na,2 4\n";

#[test]
fn an_output_is_never_removed_under_another_name() {
    let folder = Folder::with("lake/old/a.csv", GOOD);
    let rename = "mv lake/old lake/new; mv scored/old scored/new; ln -s new scored/old";
    folder
        .run(&format!("{NIGHTLY} && {rename} && {NIGHTLY} && {NIGHTLY}"))
        .exits(0)
        .says("1 file already");
    assert!(folder.read("scored/new/a.csv").contains("a,6,"));
}

#[test]
fn an_input_that_a_link_leads_to_again_is_read_once() {
    let folder = Folder::with("lake/day=1/a.csv", GOOD);
    folder
        .run("ln -s day=1 lake/a-link; ln -s lake current; ln lake/day=1/a.csv hard.csv")
        .exits(0);
    for inputs in ["lake/*", "current/*", "lake current", "lake/*/a.csv"] {
        let run = folder.run(&format!("bounce score {inputs} --keep day"));
        assert_eq!(run.scores("a=6").column("day"), ["1"]);
    }
    for inputs in ["lake ./lake", "current current/day=1/a.csv", "lake hard.csv"] {
        folder.run(&format!("bounce score {inputs}")).scores("a=6 a=6");
    }
}

#[test]
fn a_partition_that_is_out_of_reach_has_not_gone() {
    let folder = Folder::with_files(&[("far/a.csv", GOOD), ("lake/b.csv", GOOD)]);
    folder.run(&format!("ln -s ../far lake/_day=1; {NIGHTLY} && mv far away")).exits(0);
    folder.run(NIGHTLY).fails(4, "lake/_day=1");
    assert!(folder.path("scored/_day=1/a.csv").exists());
}

#[test]
fn named_files_clash_if_they_differ_only_in_letter_case() {
    let folder = Folder::with("lake/a.csv", GOOD);
    for flags in [
        "lake -o out.jsonl --rejects OUT.jsonl",
        "lake -o out/ --summary Out",
        "lake/a.csv -o lake/A.csv",
        "lake/a.csv -o out/ --summary lake/a.CSV",
        "lake -o Lake/",
    ] {
        folder.run(&format!("bounce score {flags}")).exits(2).says("error: ");
    }
    assert_eq!(folder.names(), ["lake"]);
}

#[test]
fn both_kinds_of_run_protect_the_same_files() {
    let folder =
        Folder::with_files(&[("1.in", "2\n2 4\n"), ("1.ans", "6\n"), ("lake/a.csv", GOOD)]);
    for output in ["scored/", "scored.csv"] {
        folder
            .run(&format!("bounce score 1.in --check -o {output} --summary 1.ans"))
            .fails(2, "1.ans");
        folder.run(&format!("bounce score lake -o lake/new/{output}")).fails(2, "inside the input");
    }
    assert_eq!(folder.read("1.ans"), "6\n");
}

#[test]
fn a_file_of_no_bytes_is_truncated_if_its_ending_promises_some() {
    for name in ["a.csv.gz", "a.jsonl.zst", "a.parquet"] {
        Folder::with(name, "").run(&format!("bounce score {name}")).fails(3, "truncated");
    }
    // What we write for no records is never taken for such a file.
    let folder = Folder::new();
    for name in ["a.jsonl.gz", "a.jsonl.zst"] {
        folder.run(&format!("bounce generate -n 0 -o lake/{name}")).exits(0);
    }
    folder.run("bounce score lake -o scored/ && bounce score scored").exits(0);
}
