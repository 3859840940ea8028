//! `bounce score`: its columns, messages and exit codes.

use serde_json::json;

use crate::support::{Folder, run, score};

const HEADER: &str = "id,score,start,direction\n";

#[test]
fn the_published_examples_match_under_every_kernel() {
    for kernel in ["portable", "avx2", "avx512"] {
        let run = run(&format!(
            "BOUNCE_KERNEL={kernel} bounce score --check data/examples.jsonl - < data/examples.csv"
        ));
        assert_eq!(run.exits(0).column("match"), ["true"; 10]);
        assert_eq!(run.column("score")[..5], ["139", "1337", "4094", "36", "4760067425204"]);
    }
}

#[test]
fn a_million_tiles_score_past_64_bits_in_every_format() {
    let folder = Folder::with("in", vec!["999999999"; 1_000_000].join(","));
    folder.run("bounce score in").scores("1=500000499999999000000");
    let run = folder.run("bounce score in --to jsonl --summary summary.json");
    assert!(run.out.contains("\"score\":500000499999999000000,"));
    assert!(folder.read("summary.json").contains("\"max_score\":500000499999999000000,"));
}

#[test]
fn ids_keep_their_spelling_and_type() {
    let ids = ["1.50", "9007199254740993", "\"\\u00e9\"", "\"a,\\\"b\\\"\"", "[1, 2]"];
    let input: String = ids.map(|id| format!("{{\"id\":{id},\"tiles\":[2]}}\n")).concat();
    let rows =
        ids.map(|id| format!("{{\"id\":{id},\"score\":2,\"start\":0,\"direction\":\"right\"}}\n"));
    score(&input, "--to jsonl").prints(&rows.concat());
    assert_eq!(
        score(&input, "").column("id"),
        ["1.50", "9007199254740993", "é", "a,\"b\"", "[1, 2]"]
    );
    score("id,tiles\n7,2", "--to jsonl").prints(&rows[0].replace("1.50", "\"7\""));
    score("id,tiles\n\"a\tb\",2", "--to tsv")
        .prints("id\tscore\tstart\tdirection\n\"a\tb\"\t2\t0\tright\n");
}

#[test]
fn numbers_run_across_files_and_count_rejected_records() {
    let folder = Folder::with("a", "2,2\n2,x\n");
    folder.write("b", "{\"id\":\"own\",\"tiles\":[6]}\n[8,8]\n");
    folder
        .run("bounce score a b --skip-bad")
        .scores("1=4 own=6 4=16")
        .says("read a as CSV")
        .says("read b as JSONL");
}

#[test]
fn flags_alone_choose_the_columns() {
    let input = "{\"tiles\":[2],\"Note\":{\"a\": 1},\"expected\":2}\n\n{\"tiles\":[4]}";
    score(input, "--keep note,tiles --source --check=some").exits(0).prints(
        "id,score,start,direction,expected,match,file,line,note,tiles\n\
         1,2,0,right,2,true,in,1,\"{\"\"a\"\": 1}\",[2]\n2,4,0,right,,,in,3,,[4]\n",
    );
    assert!(
        score(input, "--keep note --check --to jsonl")
            .out
            .ends_with("\"expected\":null,\"match\":null,\"note\":null}\n")
    );
    score(input, "--keep Score").fails(2, "already");
    score(input, "--keep note,note").fails(2, "already");
    score(input, "--keep colour").fails(3, "colour");
    score("tiles\n2", "--keep colour").fails(3, "colour");
}

#[test]
fn a_mismatch_exits_1_and_still_writes_its_output() {
    let folder = Folder::with("in", "tiles,expected\n\"2,2\",5\n");
    folder.run("bounce score in --check -o out.csv").fails(1, "1 of 1");
    assert!(folder.read("out.csv").ends_with("1,4,0,right,5,false\n"));
    for nothing in ["tiles\n2", "[2]", "tiles,expected\n2,", ""] {
        score(nothing, "--check").fails(3, "nothing to check");
    }
}

#[test]
fn the_first_bad_record_stops_the_run_after_all_before_it() {
    let input = format!(
        "id,tiles\n{}\"b\x1b[2J\",\"2,x\x07\"\n{}",
        "a,[2]\n".repeat(50_000),
        "c,0\n".repeat(50_000)
    );
    let run = score(input, "-j 4");
    run.fails(3, r#"in:50002: id "b\u{1b}[2J": tile 1 is `x\u{7}`"#).says_no("\x1b");
    run.prints(&format!("{HEADER}{}", "a,2,0,right\n".repeat(50_000)));
}

#[test]
fn strict_holds_sets_to_the_contests_length() {
    let input = |length| format!("{:?}", vec![2; length]);
    score(input(2000), "--strict").scores("1=4000");
    score(input(2001), "--strict").fails(3, "2001 tiles");
    score(input(2001), "").scores("1=4002");
}

#[test]
fn ids_can_be_required() {
    for input in ["id,tiles\na,7\n,7", "{\"id\":\"a\",\"tiles\":[7]}\n\n[7]"] {
        score(input, "--require-ids").fails(3, "in:3: the record has no id");
    }
}

#[test]
fn rejects_and_the_summary_account_for_every_record() {
    let folder =
        Folder::with("in", format!("id,tiles\na,\"42,13\"\n{}c,7\n", "b,\"1 \nx\"\n".repeat(9)));
    let run = folder.run("bounce score in --rejects bad.jsonl --summary summary.json");
    run.scores("a=97 c=7").says("9 bad records, 4 of them not shown");
    let rejects = folder.read("bad.jsonl");
    let reason = "tile 1 is `x`, not a number; a tile is a whole number from 1 to 1000000000";
    let second = format!(
        r#"{{"file":"in","line":5,"record":3,"id":"b","reason":"{reason}","text":"b,\"1 \nx\"","code":"not_a_number","header":"id,tiles"}}"#
    );
    assert_eq!((rejects.lines().count(), rejects.lines().nth(1)), (9, Some(&*second)));

    let mut summary = folder.json("summary.json");
    assert!(summary["seconds"].take().as_f64().unwrap() > 0.0);
    let counts = json!({"read": 11, "scored": 2, "rejected": 9, "mismatched": 0, "checked": 0, "files": 1, "reasons": {"not_a_number": 9}, "tiles": 3, "bytes": 104,
        "seconds": null, "min_score": 7, "mean_score": 52.0, "max_score": 97, "max_id": "a",
        "exit_code": 0, "error": null, "up_to_date": 0, "stale": 0,
        "total": {"scored": 2, "rejected": 9, "checked": 0, "mismatched": 0}});
    assert_eq!(summary, counts);
}

#[test]
fn bad_input_still_writes_the_rejects_and_the_summary() {
    let folder = Folder::with("in", "[0]\n[0]\n");
    folder
        .run("bounce score in -o out.csv --rejects bad.jsonl --summary summary.json")
        .fails(3, "every record is bad");
    assert_eq!(folder.names(), ["bad.jsonl", "in", "summary.json"]);
    assert_eq!(
        (folder.read("bad.jsonl").lines().count(), &folder.json("summary.json")["rejected"]),
        (2, &json!(2))
    );
}

#[test]
fn text_is_guarded_against_spreadsheets() {
    let input =
        "id,tiles\n=1+1,2\n@a,2\n+a,2\n-a,2\n\"\ta\",2\n\"\ra\",2\n-5,2\n+1.5e3,2\n-inf,2\na=b,2";
    let guarded = ["'=1+1", "'@a", "'+a", "'-a", "'\ta", "'\ra", "-5", "+1.5e3", "'-inf", "a=b"];
    assert_eq!(score(input, "-q").says("7 text fields").says("--verbatim").column("id"), guarded);
    assert_eq!(score(input, "--verbatim").says_no("--verbatim").column("id")[0], "=1+1");
    assert!(score(input, "--to jsonl").out.starts_with("{\"id\":\"=1+1\""));
    assert_eq!(score("tiles,=note\n2,=x", "--keep =note").column("'=note"), ["'=x"]);
}

#[test]
fn the_ending_of_the_output_chooses_format_and_compression() {
    let folder = Folder::new();
    folder.run("bounce generate -n 30000 --length 1..5 -o sets.csv").exits(0);
    let plain = |format| folder.run(&format!("bounce score sets.csv --to {format}")).out;
    folder.run("bounce score sets.csv -o out.TSV.gz && gzip -dc out.TSV.gz").prints(&plain("tsv"));
    folder.run("bounce score sets.csv -o one.jsonl.zst -j1 && bounce score sets.csv -o five.jsonl.zst -j5 && cmp one.* five.*").exits(0);
    let unpacked =
        zstd::decode_all(&*std::fs::read(folder.path("one.jsonl.zst")).unwrap()).unwrap();
    assert!(unpacked == plain("jsonl").as_bytes());
    folder
        .run("bounce score /dev/null -o none.jsonl.gz && gzip -dc none.jsonl.gz")
        .exits(0)
        .prints("");
}

#[test]
fn quiet_leaves_only_warnings_and_errors() {
    assert_eq!(run("bounce score -q data/examples.csv").exits(0).err, "");
    run("bounce score data/examples.csv").says("5 records read: 5 scored, 0 rejected");
}

#[test]
fn wrong_usage_exits_2() {
    for flags in [
        "-j 0",
        "-j 99999",
        "--to xml",
        "-d ab",
        "-d 7",
        "--from jsonl -d ,",
        "--max-record-size lots",
        "--tiles id",
    ] {
        score("7", flags).fails(2, "").prints("");
    }
}

#[test]
fn numbers_are_grouped_for_people_and_never_in_results() {
    let run = score("[1000]\n[2000001]\n", "");
    run.scores("1=1000 2=2000001").says("scores from 1,000 to 2,000,001 (id 2), mean 1,000,500.5");
}

#[test]
fn labels_are_coloured_only_where_colour_is_wanted() {
    let script = "echo [0] | bounce score --skip-bad";
    let with =
        |variables| Folder::new().run(&format!("unset NO_COLOR; export {variables}; {script}"));
    with("CLICOLOR_FORCE=1").says("\x1b[31merror:\x1b[0m").says("\x1b[33mwarning:\x1b[0m");
    with("CLICOLOR_FORCE=1 NO_COLOR=1").says("error: ").says_no("\x1b");
    with("CLICOLOR=1").says("error: ").says_no("\x1b");
}

#[test]
fn the_first_five_mismatches_are_shown() {
    let run = Folder::with("in", "id,tiles,expected\n".to_owned() + &"a,2 4,7\n".repeat(9))
        .run("bounce score in --check");
    run.exits(1)
        .says("in:2: id \"a\": the score is 6, but 7 was expected")
        .says("in:6:")
        .says_no("in:7:");
}

#[test]
fn a_reject_has_its_code_and_header() {
    let folder = Folder::with("in", "Title\r\nID;tiles\r\na;0\r\nb;7\r\n");
    folder.run("bounce score in --rejects bad").exits(0);
    assert_eq!(
        [&folder.json("bad")["code"], &folder.json("bad")["header"]],
        ["out_of_range", "ID;tiles"]
    );
}
