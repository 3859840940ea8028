//! What would otherwise be misread or dropped without a word.

use crate::support::{Folder, run, score};

#[test]
fn a_few_lists_do_not_decide_the_layout() {
    score("\"3,5\",2\n4,6\n8,2\n", "").fails(3, "--columns");
    score("42,13\n2,\"4,6\"\n8,2\n", "").fails(3, "--columns");
    score("1,13\n2,\"4,6\"\n3,2\n", "").scores("1=13 2=10 3=2").says_no("warning");
}

/// Each input is refused before any result, even where bad records are allowed. Every reading
/// that the message offers works, and the one with these flags gives these results.
#[track_caller]
fn is_settled_by(cases: &[(&str, &str, &str)]) {
    for (input, flags, results) in cases {
        let folder = Folder::with("in", input);
        let run = folder.run("bounce score in --skip-bad");
        assert!(run.fails(3, flags).out.lines().count() <= 1, "{input}: {}", run.out);
        let readings = folder.offered_readings("in");
        let reading = readings.iter().find(|reading| reading.script.ends_with(flags));
        reading.unwrap_or_else(|| panic!("{}", run.err)).scores(results);
    }
}

#[test]
fn cells_that_may_be_no_tiles_refuse_a_file_without_a_header() {
    is_settled_by(&[
        ("7,42,13\n8,2,4\n9,2,4,8\n", "--columns id,tiles", "7=97 8=6 9=14"),
        ("11,2\n23,2\n24,2\n57,2\n90,2\n", "--columns id,tiles", "11=2 23=2 24=2 57=2 90=2"),
        ("42,13,17,17,139\n2,4,6\n", "--columns tiles,expected", "1=139 2=6"),
        ("a,97,42,13\nb,6,2,4\n", "--columns id,expected,tiles", "a=97 b=6"),
        ("4 42 13 17 17\n2 2 4\n", "--columns count,tiles", "1=139 2=6"),
        ("ann 42,13\nbob 2,4,8\n", "-d space", "ann=97 bob=14"),
        ("7 42,13,17,17\n3 2,4,8\n9 6\n", "-d space", "7=139 3=14 9=6"),
        ("name,2021,2022\nann,2,4\n", "--skip-lines 1 --columns id,tiles", "ann=6"),
        ("2\n42 13\n", "--from judge", "1=97"),
        ("2\n2\n4 6\n3\n2 2 2\n", "--from judge --skip-lines 1", "1=10 2=6"),
    ]);
}

#[test]
fn a_tile_that_would_be_left_out_refuses_the_file() {
    const BOTH: &str = "a=38 b=97";
    let table = |header: &str| format!("{header}\na,5,6,7\nb,42,13,17\n");
    is_settled_by(&[
        (&table("id,tile,tile.1,tile.2"), "--tiles tile", BOTH),
        (&table("id,tiles,tiles_1,tiles_2"), "--tiles 'tiles#'", "a=19 b=48"),
        (&table("id,n,n_duplicated_0,n_duplicated_1"), "--tiles n", BOTH),
        (&table("id,tiles,weight,size"), "--tiles tiles", "a=5 b=42"),
        (&table("id,first,second,phase1"), "--tiles phase1", "a=7 b=17"),
        ("{\"tiles\":5,\"x\":6}\n{\"tiles\":42,\"x\":13}\n", "--as-is", "1=5 2=42"),
        ("(1,3)\t5\t6\t7\n(2,7)\t42\t13\t17\n", "--columns id,tiles", "(1,3)=38 (2,7)=97"),
    ]);
}

#[cfg(feature = "parquet")]
#[test]
fn a_tile_is_left_out_of_no_parquet_file() {
    let column =
        |tiles: [i64; 2]| std::sync::Arc::new(arrow_array::Int64Array::from(tiles.to_vec())) as _;
    let folder = Folder::new();
    for (names, wanted) in
        [(["id", "t", "t.1"], "1=6 2=97"), (["id", "tiles", "weight"], "1=2 2=42")]
    {
        let columns = [[1, 2], [2, 42], [4, 13]].map(column);
        folder.write_parquet("in", &names.into_iter().zip(columns).collect::<Vec<_>>());
        folder.offered_readings("in")[0].scores(wanted);
    }
    // The first tile is kept as the number that it is.
    folder.write("in", "t,t.1\n2,4\n");
    let back = "bounce score in --tiles t --keep-all --typed -o out.parquet && bounce score out.parquet --tiles t --keep t";
    assert_eq!(folder.run(back).scores("1=6").column("t"), ["2"]);
}

#[test]
fn a_number_that_would_be_taken_for_a_tile_refuses_the_file() {
    let pivot = "user,1,2,3\n".to_owned() + &"71,2,4,8\n12,42,13,17\n".repeat(2);
    is_settled_by(&[
        ("3\n5 6 7\n42 13 17\n2 4\n", "--skip-lines 1", "1=38 2=97 3=6"),
        (&pivot, "--skip-lines 1 --columns id,tiles", "71=14 12=97 71=14 12=97"),
        ("a,1001,2,4\nb,1002,42,13\nc,1003,8\n", "--columns id,serial,tiles", "a=6 b=97 c=8"),
    ]);
    let long = "90000 17\n".to_owned() + &"5 6 7\n42 13 17\n2 4 8\n".repeat(30_000);
    score(&long, "").fails(3, "in:1: ").says("--skip-lines 1");
    score(long + "2 4\n", "").exits(0);
}

#[test]
fn a_bad_row_clears_no_doubt() {
    is_settled_by(&[
        ("3 5 6 7\n0\n3 42 13 17\n", "--columns count,tiles", "1=38 3=97"),
        ("7,2,4\n8,42,13\n2,x\n9,8,8\n", "--columns id,tiles", "7=6 8=97 9=16"),
        ("2\n2 4\n0\n2\n42 13\n", "--from judge", "1=6 3=97"),
        ("id,tiles\na,\"2,338\"\nb,x\nc,\"12,500\"\n", "--as-is", "a=340 c=512"),
    ]);
}

#[test]
fn a_last_wide_row_may_be_cut_short() {
    let rows = |count| "id,t1,t2,t3\n".to_owned() + &"a,5,6,7\n".repeat(count);
    for count in [5, 50_000] {
        score(rows(count) + "c,42,1", "").fails(3, "cut short");
        score(rows(count) + "c,42,1\n", "").exits(0);
        score(rows(count) + "c,42,1,", "").exits(0);
    }
    score(rows(4) + "c,42,1", "").exits(0);
    score(rows(5) + "b,2\nc,42,1", "").exits(0);
}

#[test]
fn advice_names_the_cause() {
    is_settled_by(&[
        ("input,output\nhi; there,\"[2, 4]\"\n", "--tiles output", "1=6"),
        (",0\n0,\"[2, 4]\"\n", "--tiles 0", "0=6"),
        (
            "\"V1\" \"V2\"\n\"1\" 2 4\n\"2\" 42 13\n",
            "--skip-lines 1 --columns id,tiles",
            "1=6 2=97",
        ),
    ]);
    score("version https://git-lfs.github.com/spec/v1\nsize 12\n", "--skip-bad").fails(3, "LFS");
}

#[test]
fn no_flag_is_offered_that_would_lose_a_record() {
    for input in [
        r#"{"0":{"tiles":[5,6,7]},"1":{"tiles":[42,13,17]}}"#,
        r#"{"columns":["id","t1","t2"],"index":[0],"data":[[101,5,6]]}"#,
        r#"{"id":"a","t1":5,"t2":6}"#,
    ] {
        score(input, "").fails(3, "save").says_no("--");
    }
}

#[test]
fn first_cells_that_are_nearly_in_order_are_in_doubt() {
    let rows =
        |firsts: &[u32]| firsts.iter().map(|first| format!("{first},42,13\n")).collect::<String>();
    let one_exception = [10, 11, 11, 12, 13, 14, 15, 16, 12, 17, 18, 19, 20, 21, 22];
    for firsts in [&[90, 80, 70, 60, 50, 40, 30, 20][..], &one_exception] {
        score(rows(firsts), "").fails(3, "--columns id,tiles");
        score(rows(&firsts[1..]), "").exits(0);
    }
}

#[test]
fn a_list_of_one_tile_is_never_in_doubt() {
    let long = format!("{{\"tiles\":[2],\"note\":\"{}\"}}\n[4]\n", "x".repeat(1_100_000));
    score(long, "").scores("1=2 2=4");
    score("id,tiles\n".to_owned() + &"a,0\n".repeat(200) + "a,[2]\na,[4]\n", "--skip-bad")
        .scores("a=2 a=4");
}

#[test]
fn a_repeated_header_is_skipped_under_any_id() {
    score("id,name,1,2\n7,a,42,13\nid,name,1,2\n8,b,2,4\n", "--id name").scores("a=97 b=6");
}

#[test]
fn rows_and_numbers_with_two_readings_refuse_a_file_in_any_format() {
    is_settled_by(&[
        ("42\n14\n", "--as-is", "1=42 2=14"),
        ("id,tiles\na,42\na,14\n", "--as-is", "a=42 a=14"),
        ("{\"tiles\":42}\n{\"tiles\":14}\n", "--as-is", "1=42 2=14"),
        ("id,tiles\na,\"2,338\"\nb,\"12,500\"\n", "--as-is", "a=340 b=512"),
        ("id;t1;t2\na;2.000;14\nb;2;24.000\n", "--as-is", "a=16 b=26"),
        ("[1.2e8,2]\n[3.4e8,2]\n", "--as-is", "1=120000002 2=340000002"),
        ("z,42,13\nid,t1,t2\na,2,4\n", "--skip-lines 1", "a=6"),
    ]);
}

#[test]
fn evidence_that_chance_could_give_refuses_nothing() {
    for (input, results) in [
        ("2,4,8\n", "1=14"),
        ("2,4,6\n2,2,4\n", "1=12 2=8"),
        ("[2,2,2]\n[2,4,4]\n", "1=6 2=10"),
        ("[42]\n[14]\n", "1=42 2=14"),
        ("Board 1,42,13\nBoard 2,2,4\n", "Board 1=97 Board 2=6"),
        ("Jan 2024,42,13\nFeb 2024,2,4\n", "Jan 2024=97 Feb 2024=6"),
        ("\"ann 7\",42,13\n\"bob 8\",2,4\n", "ann 7=97 bob 8=6"),
        ("ann 7\t42\t13\nbob 8\t2\t4\n", "ann 7=97 bob 8=6"),
        ("2 4 8,14\n42 13,97\n", "1=14 2=97"),
        ("a,2000,2001\nb,3000,3001\n", "a=6001 b=9001"),
        ("id,tiles\na,42\nb,14\n", "a=42 b=14"),
        ("id,t1,t2\na,42.000,13.000\nb,2.000,4.000\n", "a=97 b=6"),
        ("id,t1,t2\na,1e+05,2e+05\nb,1.23e+08,987654322\n", "a=300000 b=1110654322"),
        ("1,2,3\n2,4,8\n", "1=14 2=14"),
        ("id,tiles,expected,score\n1,5,5,5\n2,42,42,42\n", "1=5 2=42"),
        ("id,tile,tile1,tile2\na,red,2,4\n", "a=6"),
        ("id,tiles\nAllen,2 4\nSumner,42 13\n", "Allen=6 Sumner=97"),
        ("Boards,2024\nid,tiles\na,2 4\n", "a=6"),
    ] {
        score(input, "").scores(results).says_no("warning");
    }
    score("42\n14\n", "--columns tiles").scores("1=42 2=14");
}

#[test]
fn a_doubt_past_the_opening_still_refuses_the_file() {
    let rounded = "id,t1,t2\n".to_owned() + &"a,42,13\n".repeat(300) + "b,7.95756e+08,13\n";
    score(rounded, "--skip-bad").fails(3, "in:302: the tile `7.95756e+08`");
    let melted: String = (0..300).map(|row| format!("board{},42\n", row % 150)).collect();
    score("id,tiles\n".to_owned() + &melted, "--skip-bad").fails(3, "in:152: the rows hold one");
}

#[test]
fn only_a_last_row_of_totals_is_bad() {
    let input = "id,tiles\na,2 2\nTOTAL,4 4\n\n";
    score(input, "").fails(3, "in:3:").says("`TOTAL`");
    for name in ["Grand Total", "Totals:", "sum", " All"] {
        score(input.replace("TOTAL", name), "").fails(3, "add up");
        score(format!("[2]\n{{\"id\":\"{name}\",\"tiles\":[2]}}"), "").fails(3, "add up");
    }
    score(input, "--skip-bad").scores("a=4");
    score(input, "--as-is").scores("a=4 TOTAL=8");
    assert!(score(input, "-o /dev/null --rejects -").out.contains(r#""code":"total""#));
    score("id,tiles\ntotal,2 2\nb,4\n", "").scores("total=4 b=4");
    score(r#"[{"tiles":[2]},{"id":"Total","tiles":[2]}]"#, "").fails(3, "`Total`");
}

#[test]
fn a_judges_files_are_read_with_their_answers() {
    let folder = Folder::with_files(&[
        ("j/1.in", "4\n42 13\n17 17\n1 1337"),
        ("j/1.ans", "139\n1337\n"),
        ("cut.in", "4\n42 13 17\n"),
    ]);
    let run = folder.run("bounce score j --check");
    assert_eq!(run.scores("1=139 2=1337").says_no("warning").column("match"), ["true"; 2]);
    folder.run("bounce score j -o out/ && cut -d, -f2 out/1.csv").prints("score\n139\n1337\n");
    folder.run("bounce score cut.in --skip-bad").fails(3, "the file ends after 3 tiles");
    folder.run("echo 7 >> j/1.ans; bounce score j --check").fails(3, "more answers");
}

#[test]
fn a_kept_name_must_be_text() {
    score(b"id,tiles,caf\xE9\na,2 4,x\n", "--keep-all").fails(3, "--encoding");
    score(b"id,tiles,caf\xE9\na,2 4,x\n", "").scores("a=6");
    score(b"{\"tiles\":[2],\"caf\xE9\":1}", "--keep-all --skip-bad --to jsonl").fails(3, "UTF-8");
}

#[test]
fn an_id_holds_no_nul_and_a_required_one_is_not_empty() {
    score("{\"id\":\"a\\u0000\",\"tiles\":[7]}", "").fails(3, "NUL");
    score("{\"id\":\"\",\"tiles\":[7]}", "--require-ids").fails(3, "no id");
}

#[test]
fn an_empty_file_has_no_layout() {
    score("\n", "").exits(0).says("no records").says_no(" as CSV").says("0 records read");
}

#[test]
fn a_ragged_list_is_kept_whole() {
    let kept = score("id,tiles\na,2,4.0,,\nb,8\n", "--keep tiles").column("tiles");
    assert_eq!(kept, ["2,4", "8"]);
}

#[test]
fn records_with_nothing_to_check_fail_unless_they_are_allowed() {
    let folder = Folder::with("bare", "[2,2]");
    folder.run("bounce score --check=some bare data/examples.csv").exits(0).says_no("warning");
    folder.run("bounce score --check bare data/examples.csv --summary s").fails(1, "1 of 6 scored");
    assert_eq!(folder.json("s")["checked"], 5);
}

#[test]
fn a_kept_key_may_come_late() {
    let input = "[2,2]\n".repeat(150) + "{\"tiles\":[2],\"split\":1}";
    score(&input, "--keep split").exits(0).says_no("warning");
    score(&input, "--keep splat").fails(3, "no record has such a field");
}

#[test]
fn an_ending_that_we_do_not_write_is_refused() {
    for name in ["out.xz", "out.csv.bz2", "out.ZIP", "out.xlsx", "out.tar.gz"] {
        run(&format!("bounce score data/examples.csv -o {name}")).fails(2, "--to");
        run(&format!("bounce generate -n 1 -o {name} --to csv")).exits(0);
    }
}

#[test]
fn a_file_that_shrinks_or_an_output_that_cannot_be_written_exits_4() {
    let shrinks = "yes 42,13 | head -n 3000000 > in; bounce score in -j 1 | { read; : > in; cat > /dev/null; }";
    run(shrinks).fails(4, "shrank");
    run("bounce score data/examples.csv 1< /dev/null").fails(4, "cannot write");
}

#[test]
fn a_damaged_archive_gives_the_results_before_the_damage() {
    let script = "(printf '[2,2]\\n[8]\\n' | gzip; echo this is no gzip member) | bounce score";
    let run = run(script);
    assert_eq!(run.fails(3, "damaged").column("score"), ["4", "8"]);
}

#[test]
fn an_unknown_kernel_is_wrong_usage() {
    run("BOUNCE_KERNEL=avx3 bounce score data/examples.csv").fails(2, "BOUNCE_KERNEL");
}

#[test]
fn explain_says_when_a_bad_record_shares_the_id() {
    let folder = Folder::with("in", "id,tiles\na,7\na,x\n");
    folder
        .run("bounce explain --file in --record a")
        .exits(0)
        .says("in:3: this record has the same id");
}

#[test]
fn dotted_paths_reach_into_json() {
    let input = r#"{"a":{"id":"x","t":[2,4],"e":6,"k":1},"a.k":2}"#;
    let run = score(input, "--tiles a.t --id a.id --expected a.e --check --keep a.k");
    assert_eq!([run.scores("x=6").column("match"), run.column("a.k")], [["true"], ["2"]]);
    let wrapped = "{\"r\": {\"n\": [1],\n\"sets\": [\n[2,4],\n[8]], \"m\": {}}}";
    score(wrapped, "").fails(3, "--records r.sets");
    score(wrapped, "--max-record-size 35").fails(3, "--records r.sets");
    assert_eq!(
        score(wrapped, "--records r.sets --source").scores("1=6 2=8").column("line"),
        ["3", "4"]
    );
    score(&wrapped[..wrapped.len() - 1], "--records r.sets").fails(3, "invalid JSON");
    score(wrapped, "--records sets").fails(3, "--records names");
}

#[test]
fn a_header_past_the_column_limit_is_refused() {
    score("id,tiles".to_owned() + &",".repeat(1_000_000) + "\na,7\n", "")
        .fails(3, "1,000,000 columns");
}

#[test]
fn a_replaced_output_keeps_its_mode_and_a_bad_name_fails_first() {
    let script = "echo > out; chmod 640 out; bounce generate -q -n 1 -o out; stat -c %a out";
    run(script).prints("640\n");
    run(&format!("bounce generate -n 1 -o {}", "n".repeat(255))).exits(0);
    run(&format!("bounce generate --size 1TB -o {}", "n".repeat(256))).fails(4, "too long");
}

#[test]
fn a_failed_rename_leaves_no_hidden_file() {
    let folder = Folder::new();
    folder.run("(yes 42,13 | head -n 600000; mkdir out) | bounce score -o out").fails(4, "out");
    assert_eq!(folder.names(), ["out"]);
}

#[test]
fn text_stays_text_in_a_spreadsheet_and_a_terminal() {
    let run_ = score("id,tiles\n\"\n1\",7\n  =1,7\n＝1,7\n -5,7\n", "");
    assert_eq!(run_.column("id"), ["'\n1", "'  =1", "'＝1", " -5"]);
    score("id,tiles\n\u{200F}\u{2028},x\n", "").fails(3, r"\u{200f}\u{2028}");
    run("bounce score --to $'\\e[2J\u{200E}'").fails(2, r"\u{1b}[2J\u{200e}");
}
