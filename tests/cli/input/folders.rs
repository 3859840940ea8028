//! Folders as inputs.

use crate::support::{Folder, run};

#[test]
fn a_folder_is_read_in_byte_order_of_its_paths() {
    let folder = Folder::with_files(&[
        ("d/a/z.csv", "c,2,2"),
        ("d/a.b/x.jsonl", "[4,4]"),
        ("d/B", "a,6,6"),
        ("d/_SUCCESS", ""),
        ("d/.git/x.csv", "oops"),
        ("d/README.md", "oops"),
    ]);
    let run = folder.run("bounce score d --summary s");
    run.scores("a=12 2=8 c=4")
        .says("note: skipped 2 names")
        .says("note: skipped 1 file")
        .says("d/README.md");
    assert_eq!(folder.json("s")["files"], 3);
}

#[test]
fn a_folder_that_cannot_be_used_is_refused() {
    let folder = Folder::with_files(&[("d/x.csv", "2,2"), ("empty/_SUCCESS", "")]);
    folder.run("bounce score empty").fails(3, "no file to read");
    folder
        .run("ln -s d link; bounce score link -o d/../d/out.md")
        .fails(2, "inside the input folder");
    folder.run("bounce score d > d/out.log").fails(2, "inside the input folder");
    folder.run("ln -s . d/again; bounce score d").fails(4, "loop");
}

#[test]
fn folder_names_are_fields() {
    let folder = Folder::with_files(&[
        ("d/k=a%2Fb/x.csv", "2,2"),
        ("d/k=b/x.jsonl", "{\"tiles\":[2],\"k\":\"own\"}\n[2,2]"),
        ("d/k=c/k=__HIVE_DEFAULT_PARTITION__/x.csv", "tiles\n7"),
    ]);
    for flag in ["--keep k", "--keep-all"] {
        assert_eq!(
            folder.run(&format!("bounce score d {flag}")).exits(0).column("k"),
            ["a/b", "own", "b", ""]
        );
    }
}

#[test]
fn many_files_need_few_handles_and_give_few_lines() {
    let run = run(
        "mkdir d; for n in {1..600}; do echo 1e3,2 > d/$n.csv; done; ulimit -n 64; bounce score d -j 8",
    );
    assert_eq!(run.exits(0).column("score").len(), 600);
    run.says("(and the same in 599 other files)").says("d/1.csv and 599 other files");
    assert!(run.err.lines().count() <= 5, "{}", run.err);
}

#[test]
fn a_part_that_has_lost_its_header_is_refused() {
    let folder = Folder::with_files(&[("d/xaa", "id,t1,t2\n907,42,13\n"), ("d/xab", "555,2,4\n")]);
    folder.run("bounce score d").fails(3, "d/xab has no header").says("--columns");
    folder.run("bounce score d --columns id,t1,t2").scores("907=97 555=6").says_no("warning");
}

#[test]
fn the_log_of_a_table_is_refused_and_a_linked_file_is_read_once() {
    let logs = [
        ("_delta_log/0.json", "Delta"),
        (".hoodie/x", "Hudi"),
        ("_spark_metadata/0", "Spark"),
        ("metadata/v1.metadata.json", "Iceberg"),
    ];
    for (log, format) in logs {
        Folder::with_files(&[("d/0.csv", "2,2"), (&format!("d/{log}"), "")])
            .run("bounce score -q d")
            .fails(3, format);
    }
    Folder::with("d/z/0.csv", "2,2")
        .run("ln -s z d/latest; ln d/z/0.csv d/hard.csv; bounce score d --source | cut -d, -f5")
        .prints("file\nd/hard.csv\nd/z/0.csv\n");
}

#[test]
fn a_partition_may_start_with_an_underscore_or_be_the_id_or_the_expected_score() {
    let folder = Folder::with_files(&[
        ("d/_day=1/id=a/expected=6/0.csv", "2,4"),
        ("d/_day=2/id=b/expected=8/0.jsonl", "[8]"),
    ]);
    folder.run("bounce score d --check --require-ids --keep-all").exits(0).prints(
        "id,score,start,direction,expected,match,tiles,_day\na,6,0,right,6,true,\"2,4\",1\nb,8,0,right,8,true,[8],2\n",
    );
    folder.run("bounce score d --id _day").scores("1=6 2=8");
}

#[test]
fn long_endings_of_compression_are_read_and_a_linked_folder_is_an_input_folder() {
    let folder = Folder::with("elsewhere/0.csv", "a,2,2");
    folder
        .run("mkdir d; ln -s ../elsewhere d/part; echo b,4 | gzip > d/z.csv.gzip; bounce score d")
        .scores("a=4 b=4");
    folder.run("bounce score d -o elsewhere/out.csv").fails(2, "inside the input folder");
}

#[test]
fn a_file_with_an_unknown_ending_is_refused_if_it_may_hold_sets() {
    let folder = Folder::with_files(&[("d/a.csv", "a,2,2"), ("d/old/b.2024", "id,tiles\nb,2 4")]);
    folder.run("bounce score d").fails(3, "--exclude '*.2024'");
    for glob in ["'*.2024'", "old", "'old/*'"] {
        folder.run(&format!("bounce score d --exclude {glob}")).scores("a=4");
    }
    folder.run("tar cf d/x.tar d/old; bounce score d --exclude old").fails(3, "d/x.tar");
}

#[test]
fn the_other_files_of_a_judges_test_are_skipped_and_its_answers_are_safe() {
    let folder = Folder::with_files(&[
        ("t/1.in", "2\n2 4\n"),
        ("t/1.ans", "6\n"),
        ("t/1.out", "7\n"),
        ("t/2.in", "2\n42 13\n"),
        ("t/2.out", "97\n"),
        ("t/2.hint", "42,13\n"),
    ]);
    assert_eq!(folder.run("bounce score t --check").exits(0).column("expected"), ["6", "97"]);
    folder.run("bounce score t/2.in --check -o t/2.out").fails(2, "same file");
}
