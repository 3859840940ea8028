//! The rules of `docs/input.md`, in its order.

use crate::support::{Folder, score};

/// Each input and its flags gives these results, and no warning.
#[track_caller]
fn reads(cases: &[(&str, &str, &str)]) {
    for (input, flags, results) in cases {
        println!("{input:?}");
        score(input, flags).scores(results).says_no("warning:");
    }
}

/// Each input and its flags is bad input, with this in the error.
#[track_caller]
fn refuses(cases: &[(&str, &str, &str)]) {
    for (input, flags, message) in cases {
        println!("{input:?}");
        score(input, flags).fails(3, message);
    }
}

#[test]
fn archives_are_told_by_content_and_may_have_many_members() {
    let member = |text: &str| zstd::encode_all(text.as_bytes(), 1).unwrap();
    let skippable = b"\x50\x2A\x4D\x18\x02\0\0\0ab".to_vec();
    let archive = [skippable, member("[1337]\n[4"), member("2]\n")].concat();
    score(&archive, "").scores("1=1337 2=42").says("zstd");
    score(&archive[..archive.len() - 2], "--skip-bad").fails(3, "truncated");
}

#[test]
fn a_truncated_archive_never_scores_half_a_record() {
    let run = Folder::new().run(
        "bounce generate -q -n 500 --with-expected -o whole.csv.gz && bounce score -q whole.csv.gz -o whole.csv &&
         head -c 1500000 whole.csv.gz | bounce score --skip-bad > part.csv; echo $?; wc -l < part.csv;
         head -n $(wc -l < part.csv) whole.csv | cmp - part.csv",
    );
    let figures: Vec<u32> =
        run.exits(0).out.lines().map(|line| line.trim().parse().unwrap()).collect();
    assert!(figures[0] == 3 && figures[1] > 100, "{figures:?}");
    run.says("truncated").says("0 rejected");
}

#[test]
fn text_is_utf8_unless_a_mark_or_a_flag_says_otherwise() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>();
    score(utf16("\u{FEFF}id,tiles\n語,7"), "").scores("語=7");
    score(utf16("id,tiles\n語,7"), "--encoding utf-16be").scores("語=7");
    score(utf16("id,tiles\n語,7"), "").fails(3, "--encoding");
    score("\u{FEFF}id,tiles\né,7", "--encoding latin1").scores("é=7");
    score("id,tiles\na,7\n\u{FEFF}id,tiles\nb,7", "").exits(0).says("2 scored");
    score("7", "--encoding klingon").fails(2, "klingon");
}

#[test]
fn invalid_text_is_bad_only_where_it_would_reach_the_output() {
    for input in
        [&b"id,tiles,note\na,7,\xE9"[..], b"{\"id\":\"a\",\"tiles\":[7],\"note\":\"\xE9\"}"]
    {
        score(input, "").scores("a=7");
        score(input, "--keep note").fails(3, "--encoding");
    }
    score(b"\xEF\xBB\xBFid,tiles\n\xE9,7", "--encoding utf-8").fails(3, "--encoding");
    score(b"id,tiles\n\x81,7", "--encoding shift_jis").fails(3, "--encoding");
}

#[test]
fn any_line_ends_do_and_empty_rows_are_counted() {
    let run = score("id,tiles\ra,\"1,2\"\r\n\n , \n,\nb,4", "");
    run.scores("a=5 b=4").says("2 empty rows");
    score("[1,2]\r \r\n[4]", "").scores("1=5 2=4");
    for empty in ["", "\n\n", "id,tiles\n", "[]", "[\n]\n"] {
        score(empty, "").scores("").says("warning: in: there are no records");
    }
}

#[test]
fn the_format_comes_from_the_content_or_from_a_flag() {
    reads(&[
        ("{42, 13}", "", "1=97"),
        ("[42 13]", "--from csv", "1=97"),
        ("1,2\t3", "--from tsv --columns tiles,x", "1=5"),
    ]);
    refuses(&[("[42 13]", "", "--from csv"), ("42,13", "--from jsonl", "in:1")]);
}

#[test]
fn a_tile_is_exact_however_it_is_spelt() {
    let spellings = [
        "42",
        " 42 ",
        "42.0",
        "42.",
        "4.2e+01",
        "'42'",
        "\"42\"",
        "+42",
        "042",
        "4200E-2",
        "\u{A0}42",
        "np.int64(42)",
    ];
    for tile in spellings.map(|tile| tile.replace('"', "\"\"")) {
        score(format!("id,t1,t2\na,\"{tile}\",2"), "").scores("a=44").says_no("warning:");
    }
    reads(&[
        ("[999999999.000000000000000000]", "", "1=999999999"),
        ("[1.000000000e9]", "", "1=1000000000"),
    ]);
    for tile in [
        "0",
        "-3",
        "4.5",
        "0x10",
        "...",
        "1e10",
        "1e-1",
        "1e",
        "inf",
        "42.00000000000000000001",
        "1e99999999999999999999",
        "４２",
    ] {
        score(format!("id,tiles\na,\"2,{tile},2\""), "")
            .fails(3, &format!("in:2: id \"a\": tile 1 is `{tile}`"));
    }
}

#[test]
fn expected_has_no_upper_bound_and_is_read_only_under_check() {
    let big = "9".repeat(50);
    let run = score(format!("tiles,expected\n\"2,2\",4.0e0\n\"2,2\",NA\n\"2,2\",{big}"), "--check");
    assert_eq!(run.exits(1).column("expected"), ["4", "", &big]);
    assert_eq!(run.column("match"), ["true", "", "false"]);
    reads(&[("tiles,expected\n7,oops", "", "1=7")]);
    refuses(&[
        ("tiles,expected\n7,oops", "--check", "oops"),
        ("tiles,expected\n7,6.5", "--check", "6.5"),
    ]);
}

#[test]
fn a_list_has_one_kind_of_separator() {
    for list in
        ["42,13", "42; 13", "42|13", "42 \n\t13", "[42,13,]", "{42 13}", "(42, 13)", "c(42, 13)"]
    {
        score(format!("id,tiles\na,\"{list}\""), "").scores("a=97");
    }
    for (list, why) in [
        ("1,2;3", "mixes"),
        ("1,2 3", "mixes"),
        ("[]", "no tiles"),
        ("", "no tiles"),
        ("range(1, 10)", "range"),
        ("[1,2)", "[1"),
        ("[[1,2]]", "[1"),
    ] {
        score(format!("id,tiles\na,\"{list}\""), "").fails(3, why);
    }
}

#[test]
fn padding_may_only_follow_the_last_tile() {
    reads(&[
        ("42,13,,NA,nan,NULL,\\N", "", "1=97"),
        ("[42,13,null]", "", "1=97"),
        ("42,13,0,0.0", "--pad 0", "1=97"),
        ("42,13,-1,-1.0", "--pad -1", "1=97"),
        ("[42,13,999]", "--pad 999", "1=97"),
        ("42,13,X", "--pad x", "1=97"),
    ]);
    refuses(&[
        ("42,NA,13", "", "padding"),
        ("42,0,13", "--pad 0", "padding"),
        ("42,13,0", "", "--pad"),
        ("0,42,13", "", "--columns"),
        ("id,tiles\na,[1 2 ... 9]", "", "truncated"),
    ]);
}

#[test]
fn the_delimiter_is_declared_or_found() {
    reads(&[
        ("sep=|\na|42,13", "", "a=97"),
        ("a:42:13", "-d :", "a=97"),
        ("a;42,13", "-d ';'", "a=97"),
        ("id|tiles\na|42;13", "", "a=97"),
        ("tiles\n42;13", "", "1=97"),
        ("a\t42;13", "", "a=97"),
        ("a;[42,13]", "", "a=97"),
        ("a b,42,13", "", "a b=97"),
        ("42,\t13\t", "", "1=97"),
        ("  42   13", "", "1=97"),
        ("id  t1  t2\n\"\"  42  13", "", "1=97"),
        ("# t1 t2\n42 13", "", "1=97"),
        ("id tiles\na [42, 13]", "", "a=97"),
    ]);
    refuses(&[
        ("a;42,13", "", "-d"),
        ("a|42,13", "", "-d"),
        ("Tiles export\n42,13", "", "--tiles"),
    ]);
}

#[test]
fn names_match_loosely_and_a_nameless_first_column_is_the_id() {
    reads(&[
        ("# ID , TILES\na, 7", "", "a=7"),
        ("tiles, id\n7, \"a\"", "", "a=7"),
        ("id,tiles\n a,7", "", " a=7"),
        ("Unnamed: 0,tiles\nx,7", "", "x=7"),
        ("...1,id,tiles\nx,a,7", "", "a=7"),
        ("id,tiles\n,7", "", "1=7"),
        ("Имя,Плитки\na,7", "--id имя --tiles ПЛИТКИ", "a=7"),
        ("{\"Name\":\"a\",\" Board\":[7]}", "--id name --tiles board", "a=7"),
    ]);
    refuses(&[
        ("tiles\n7", "--id name", "--id"),
        ("{\"tiles\":7}", "--id name", "--id"),
        ("id,id,tiles\na,b,7", "", "two columns"),
    ]);
}

#[test]
fn each_layout_is_recognised() {
    reads(&[
        ("note,tiles,id\nx,\"42,13\",a", "", "a=97"),
        ("id,tiles\na,42,13\nb,7", "", "a=97 b=7"),
        ("t3,id,t1,t2\n17,a,42,13", "", "a=97"),
        ("tiles[0],tiles[1],y2023,y2024\n42,13,5,5", "", "1=97"),
        ("0,1\n42,13", "", "1=97"),
        ("id,t1\na,7", "", "a=7"),
        ("a,42,13\nb,7", "", "a=97 b=7"),
        ("5,\"[42, 13]\",97\n6,7,7", "", "5=97 6=7"),
        ("a,42,13,97\nb,7,7", "--columns id,tiles,expected --check", "a=97 b=7"),
        ("x\ny,1\n42,13", "--skip-lines 2", "1=97"),
    ]);
    score("a,42,13,97\nb,7,", "--columns id,tiles,expected --check=some").scores("a=97 b=7");
    let single_tiles: String = (0..200).map(|id| format!("{id},7\n")).collect();
    let late_list = format!("id,tiles\n{single_tiles}b,\"42,13\"");
    assert_eq!(score(late_list, "").exits(0).column("score")[200], "97");
}

#[test]
fn only_titles_and_opening_comments_are_skipped() {
    score("Tiles, batch 1\nSheet1\n\nid;tiles\na;7", "")
        .scores("a=7")
        .says("note: in:1: skipped 2 title lines");
    score("Year,2024\nid,tiles\na,7", "").scores("a=7").says("note: in:1");
    score("# batch 1\n#\n42,13", "").scores("1=97").says("note: in:1");
    refuses(&[
        ("42,l3\n7", "", "in:1"),
        ("42,13\n# late\n", "--columns tiles", "in:2"),
        ("42,13\n0,1", "", "in:2"),
    ]);
}

#[test]
fn what_only_resembles_a_header_or_a_comment_is_not_one() {
    reads(&[("#1,42,13\n#2,7", "--columns id,tiles", "#1=97 #2=7")]);
    refuses(&[
        ("42,13\n1.000.000,1.000.001", "--columns tiles", "in:2: tile 0"),
        ("42,13\n1.000.000,1.000.001", "", "both text"),
        ("// exported\n{\"tiles\":[7]}", "", "--skip-lines 1"),
    ]);
}

#[test]
fn a_repeated_header_is_skipped_and_another_ends_the_run() {
    reads(&[
        ("id,1,2\na,42,13\nID,1,2\nb,7", "", "a=97 b=7"),
        ("id,tiles\nid,\"1,2\"", "", "id=5"),
    ]);
    for header in ["tiles,id", "id,1,2", "id,board", ",0,1"] {
        score(format!("id,tiles\na,7\n{header}\nb,7"), "--skip-bad")
            .fails(3, "in:3: a different header");
    }
    score("id,tiles,x\na,7,\nb,oops,\nc,0,1", "--skip-bad").scores("a=7").says("2 rejected");
}

#[test]
fn a_row_that_does_not_fit_is_rejoined_once_or_is_bad() {
    let header = "id,tiles,expected\n";
    for row in ["a,{42,13},97", "a, \"42,13\", 97", "a,\"42,13\" ,97", "a,c(42, 13),97,,"] {
        score(format!("{header}{row}"), "--check").scores("a=97");
    }
    for (row, why) in [
        ("a,42,13,97", "past the last"),
        ("a,7", "2 of its 3"),
        ("a,\"42,13", "never closed"),
        ("a,\"1\"2,3", "closing quote"),
    ] {
        score(format!("{header}{row}"), "").fails(3, why);
    }
    reads(&[("id,t1,t2,t3\na,7", "", "a=7")]);
    refuses(&[("t1,t2\n\"1,337\",2", "", "thousands"), ("t1;t2\n13,0;2", "", "decimal comma")]);
}

#[test]
fn an_opening_with_two_readings_is_refused_with_the_flag_that_settles_it() {
    refuses(&[
        ("name,board\na,7", "", "--tiles"),
        ("a1,a2,b1,b2\n1,2,3,4", "", "--tiles a or --tiles b"),
        ("tiles,t1,t2\n2,42,13", "", "--tiles tiles or --tiles t"),
        ("board,p1,p2\n\"42,13\",1,2", "", "--tiles p or --tiles board"),
        ("t1,t2,t4\n1,2,3", "", "number 3 is missing"),
        ("a,42\n7,13", "", "--columns"),
        ("\"1,2\",\"3,4\"", "", "--columns"),
        ("1,2,3\n4,5 6,7\n8,9,10", "", "--columns"),
        ("a,42,13,97\nb,7,7,", "--columns id,tiles,expected", "may be padding"),
    ]);
    reads(&[
        ("a1,a2,b1,b2\n1,2,42,13", "--tiles b", "1=97"),
        ("board,p1,p2\n\"42,13\",1,2", "--tiles board", "1=97"),
    ]);
}

#[test]
fn a_json_record_is_an_object_or_an_array() {
    reads(&[
        ("{\"TILES\":[\"42\",13.0],\"Id\":\"a\"}", "", "a=97"),
        ("{\"id\":null,\"tiles\":7}", "", "1=7"),
        ("{\"tiles\":\"42 13\"}", "", "1=97"),
        ("[[42,13],{\"tiles\":[7]}]", "", "1=97 2=7"),
        ("[\n[42,13]\n]", "", "1=97"),
        ("[\n42,\n13\n]\n{\n\"tiles\":7}{\"tiles\":[2,2]}", "", "1=97 2=7 3=4"),
    ]);
    refuses(&[
        ("{\"tiles\":[1],\"Tiles\":[2]}", "", "twice"),
        ("{\"board\":[1]}", "", "--tiles"),
        ("{\"tiles\":[1,Infinity]}", "", "no infinity"),
        ("{\"tiles\":{\"0\":[42,13],\"1\":[7]}}", "", "orient=\"records\""),
        ("{\"id\":[1,2],\"tiles\":[[42,13],[7]]}", "", "`[42,13]`, so they are not a flat list"),
        ("[1]\n7", "", "in:2: `7` is not a record"),
        ("[[1,2],[3]", "", "truncated"),
        ("[[1,2]] [[3]]", "", "after the array"),
    ]);
}

#[test]
fn broken_json_spoils_one_line_but_a_whole_stream() {
    score("{\"tiles\":[1,\n[42,13]", "--skip-bad").scores("2=97");
    score("[\n[0],\n[42,13]\n]", "--skip-bad").scores("2=97");
    score("[\n[7],\n[4 2],\n[7]\n]", "--skip-bad").fails(3, "in:3: invalid JSON");
}

#[test]
fn a_final_ctrl_z_is_not_data() {
    score("id,tiles\r\na,\"42,13\"\r\n\x1a", "").scores("a=97");
    score("42,13\r\n2,4\x1a", "").scores("1=97 2=6");
    score("[[42,13]]\n\x1a", "").scores("1=97");
}

#[test]
fn a_backslash_before_a_delimiter_does_not_silently_split_a_cell() {
    let input = "id,tiles\nlot\\,7,42,13\ndir\\\\,2,4\n";
    score(input, r"--escape '\' --skip-bad").scores(r"dir\\=6").says("ends in a backslash");
}

#[test]
fn without_a_header_a_row_that_counts_from_zero_is_a_bad_record() {
    score("42,13\n0,1\n2,4,8\n", "--skip-bad").scores("1=97 3=14");
}
