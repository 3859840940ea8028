//! Every kept field gets a column.

use crate::support::{Folder, score};

#[test]
fn keep_all_carries_every_field_once() {
    let folder = Folder::with("in", "id,Score,expected,,tiles\na,\"x\"\"\",6,y,2,4\n");
    folder.run("bounce score in --keep-all --check").prints(
        "id,score,start,direction,expected,match,input_Score,column_4,tiles\na,6,0,right,6,true,\"x\"\"\",y,\"2,4\"\n",
    );
    folder.write(
        "in",
        "{\"N\": 1.50,\"id\":7,\"score\":1,\"input_score\":[2],\"tiles\":[2, 4]}\n[8]\n",
    );
    folder.run("bounce score in --keep-all --to jsonl").prints(concat!(
        r#"{"id":7,"score":6,"start":0,"direction":"right","N":1.50,"input_score":1,"input_input_score":[2],"tiles":[2, 4]}"#,
        "\n",
        r#"{"id":2,"score":8,"start":0,"direction":"right","tiles":[8]}"#,
        "\n"
    ));
}

#[test]
fn an_input_with_no_records_decides_no_columns() {
    let folder = Folder::with_files(&[
        ("d/0", "[]"),
        ("d/1", "tiles,x\n"),
        ("d/2", "{\"tiles\":[2],\"team\":\"red\"}"),
    ]);
    folder
        .run("bounce score d --keep-all")
        .prints("id,score,start,direction,tiles,team\n1,2,0,right,[2],red\n");
}

fn with_late(last: &str) -> Folder {
    Folder::with("in", "{\"tiles\":[2],\"n\":1}\n".repeat(100) + last)
}

#[test]
fn a_late_field_gets_a_column_in_a_file() {
    let folder = with_late("{\"tiles\":[2],\"n\":2,\"N\":3,\"late\":\"x\"}");
    folder.run("bounce score in --keep-all -o out.csv; sed -n '1p;2p;$p' out.csv").prints(
        "id,score,start,direction,tiles,n,N,late\n1,2,0,right,[2],1,,\n101,2,0,right,[2],2,3,x\n",
    );
}

#[test]
fn a_late_field_stops_a_run_that_cannot_start_again() {
    let folder = with_late("{\"tiles\":[2],\"late\":3}");
    for command in ["bounce score in --keep-all", "cat in | bounce score --keep-all -o out.csv"] {
        folder
            .run(command)
            .fails(3, ":101: the first records had no field `late`")
            .says("--to jsonl");
    }
    assert_eq!(folder.names(), ["in"]);
    folder.run("cat in | bounce score --keep-all --to jsonl | grep -c late").prints("1\n");
}

#[test]
fn a_bad_record_adds_no_column() {
    let run = with_late("{\"tiles\":[0],\"late\":3}").run("bounce score in --keep-all --skip-bad");
    assert!(!run.exits(0).out.contains("late"));
}

#[test]
fn a_column_of_a_later_file_is_kept() {
    let folder = Folder::with_files(&[
        ("d/0", ""),
        ("d/1", "[2]\n{\"a\":1,\"tiles\":[4]}"),
        ("d/2", "A,b,tiles\n5,6,8"),
    ]);
    folder
        .run("bounce score d --keep-all -o out.csv; cut -d, -f5- out.csv")
        .prints("tiles,a,A,b\n[2],,,\n[4],1,,\n8,,5,6\n");
    folder.run("bounce score d/0 --keep-all").prints("id,score,start,direction\n");
}

#[test]
fn a_long_first_record_keeps_its_fields() {
    let input = format!("{{\"tiles\":[2{}],\"team\":\"red\"}}\n", ",2".repeat(600_000));
    score(input, "--keep-all | sed 's/.*,//'").prints("team\nred\n");
}

#[test]
fn json_may_have_ten_thousand_columns_and_no_more() {
    let records = |count| (1..count).map(|key| format!("{{\"tiles\":[2],\"k{key}\":1}}\n"));
    let folder = Folder::with("in", records(10_001).collect::<String>());
    folder.run("bounce score in --keep-all -o out.csv").fails(3, "10,000");
}

#[test]
fn an_empty_cell_and_empty_text_stay_apart() {
    let rows = "2 4,,\"\"\n2 4,\"\",\n2 4,\"a\"\"\",\"\"\n";
    for tiles in ["2 4", "2.0 4e0"] {
        let input = format!("tiles,a,b\n{}", rows.replace("2 4", tiles).repeat(20));
        score(&input, "--keep a,b | cut -d, -f5- | LC_ALL=C sort -u")
            .prints("\"\",\n\"a\"\"\",\"\"\n,\"\"\na,b\n");
        score(&input, "--keep a,b --to jsonl | sed -n 1p | cut -d, -f5-")
            .prints("\"a\":\"\",\"b\":\"\"}\n");
    }
}

#[test]
fn a_name_that_no_field_can_be_renamed_to_stays() {
    let input = "id,input_id,name,tiles\na,b,c,2 4\n";
    score(input, "--keep-all")
        .prints("id,score,start,direction,input_id,name,tiles\na,6,0,right,b,c,2 4\n");
    let renamed = score(input, "--keep-all --id name");
    assert_eq!([renamed.column("input_id"), renamed.column("input_input_id")], [["a"], ["b"]]);
}

#[test]
fn a_name_that_every_header_lacks_fails_before_any_work() {
    let folder = Folder::with_files(&[("d/0.csv", "id,tiles\na,2 4\n"), ("d/1.csv", "2,4\n")]);
    folder.run("bounce score d --keep wieght").fails(3, "`id`, `tiles`").prints("");
    folder.run("bounce score d --keep wieght -o out/; ls out").says("`wieght`").prints("");
    folder.run("bounce score --keep wieght < <(cat d/1.csv)").fails(3, "--columns").prints("");
    assert_eq!(folder.run("bounce score d/1.csv --keep tiles").column("tiles"), ["2,4"]);
}

#[test]
fn bad_records_past_the_opening_settle_no_columns() {
    let folder =
        Folder::with("in", "{\"tiles\":[0]}\n".repeat(100_000) + "{\"tiles\":[2],\"n\":5}");
    assert_eq!(
        folder.run("cat in | bounce score --keep-all --skip-bad").exits(0).column("n"),
        ["5"]
    );
}
