//! Inputs larger than the opening and than a block.

use std::fmt::Write;

use crate::support::{Folder, run, score};

#[test]
fn an_endless_record_is_refused_at_the_limit() {
    let endless = [
        ("yes 7, | tr -d '\\n'", ":1:"),
        ("cat /dev/zero", ":1:"),
        ("printf '[7]\\n['; yes 7, | tr -d '\\n'", ":2:"),
        ("printf '[[7],\\n['; yes 7,", ":2:"),
        ("printf '[[7]'; yes ' ' | tr -d '\\n'", ":1:"),
        (
            "printf 'id,tiles\\na,7\\nb,\"'; yes 7,",
            ":3: the record is longer than the limit of 3000000 bytes, inside a quote",
        ),
    ];
    for (input, place) in endless {
        run(&format!("bounce score <({input}) --skip-bad --max-record-size 3MB"))
            .fails(3, "--max-record-size")
            .says(place);
    }
    run("bounce score /dev/zero").fails(3, "67108864 bytes");
}

#[test]
fn the_limit_is_exact() {
    for input in ["2,2\r\n2,222\r\n", "[2]\r\n[2,2]\r\n"] {
        score(input, "--max-record-size 5").exits(0);
        score(input, "--max-record-size 4").fails(3, "in:2");
    }
}

#[test]
fn line_numbers_are_right_far_into_a_file() {
    let mut input = "Title\r\nid,tiles,note\r\n".to_owned();
    let mut lines = Vec::new();
    let mut line = 3;
    for record in 0..150_000 {
        let (note, blanks) =
            [("plain", 0), ("\"two\r\nlines\"", 0), ("\"a\nb\rc\"", 2)][record % 3];
        write!(input, "{record},\"42,13\",{note}\r\n{}", "\r\n".repeat(blanks)).unwrap();
        lines.push(line.to_string());
        line += 1 + record % 3 + blanks;
    }
    let run = score(input + "last,0,\r\n", "--source -j 3");
    assert!(run.fails(3, &format!("in:{line}: id \"last\"")).column("line") == lines);
}

#[test]
fn a_header_or_a_first_record_may_be_longer_than_the_opening() {
    let count = 200_000;
    let names: Vec<_> = (1..=count).map(|number| format!("t{number}")).collect();
    let tiles = vec!["123456"; count].join(",");
    let inputs = [
        format!("{},id\n{tiles},a\n", names.join(",")),
        format!("id,tiles,note\na,\"{tiles}\",x\n"),
        format!("id,tiles\na,{tiles}\n"),
        format!("a,\"[{tiles}]\"\n"),
        format!("a,\"[{tiles}]\",5\n"),
        format!("a,{tiles}"),
        format!("{{\"tiles\":[{tiles}],\"id\":\"a\"}}\n"),
        format!("[{{\"tiles\":[{tiles}],\"id\":\"a\"}}]"),
    ];
    for input in inputs {
        score(input, "").scores(&format!("a={}", 123_456 * count));
    }
}

#[test]
fn an_array_on_one_line_is_streamed_past_the_limit() {
    let input = format!("[{}]", vec!["{\"tiles\":[42,13]}"; 100_000].join(","));
    assert!(score(input, "--max-record-size 1kB").exits(0).column("score") == ["97"; 100_000]);
}

#[test]
fn skipped_lines_may_be_longer_than_the_opening() {
    let input = format!("{}42,13\r\n", "preamble\r\n".repeat(300_000));
    assert_eq!(
        score(&input, "--skip-lines 300000 --source").scores("1=97").column("line"),
        ["300001"]
    );
    score(&input, "--skip-lines 18446744073709551615").scores("");
}

#[test]
fn a_pipe_that_dribbles_is_read_as_a_file_is() {
    let folder = Folder::with("in", "\u{FEFF}Title\r\nid;tiles\r\na;42,13\r\n");
    folder.run("gzip -c in | dd bs=1 2> /dev/null | bounce score").scores("a=97");
}
