//! What would otherwise be misread or dropped without a word.

use crate::support::{Folder, run, score};

#[test]
fn a_few_lists_do_not_decide_the_layout() {
    score("\"3,5\",2\n4,6\n8,2\n", "").fails(3, "--columns");
    score("42,13\n2,\"4,6\"\n8,2\n", "").exits(0).says("warning: ").says("--columns");
    score("1,13\n2,\"4,6\"\n3,2\n", "").scores("1=13 2=10 3=2").says_no("warning");
}

#[test]
fn counts_and_totals_earn_a_warning() {
    for input in ["2,4,6\n3,2,2,2\n", "2\n2\n4 6\n3\n2 2 2\n", "[3]\n[2,2,2]\n[1]\n[8]\n"] {
        score(input, "").exits(0).says("count of its tiles");
    }
    score("2,4,6\n3,2,2\n", "").exits(0).says_no("warning");
    score("id,tiles\na,2 2\nTOTAL,4\n", "").exits(0).says("in:3:").says("a total");
    score("id,tiles\ntotal,2 2\nb,4\n", "").exits(0).says_no("warning");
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
fn a_file_with_nothing_to_check_is_named() {
    let folder = Folder::with("bare", "[2,2]");
    folder
        .run("bounce score --check bare data/examples.csv --summary s")
        .exits(0)
        .says("warning: bare: no record");
    assert_eq!(folder.json("s")["checked"], 5);
}

#[test]
fn a_kept_key_may_come_late() {
    let input = "[2,2]\n".repeat(150) + "{\"tiles\":[2],\"split\":1}";
    score(&input, "--keep split").exits(0).says("warning: in:1: --keep names `split`");
    score(&input, "--keep splat").fails(3, "no record has such a key");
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
    folder.run("(yes 7,7 | head -n 600000; mkdir out) | bounce score -o out").fails(4, "out");
    assert_eq!(folder.names(), ["out"]);
}

#[test]
fn text_stays_text_in_a_spreadsheet_and_a_terminal() {
    let run_ = score("id,tiles\n\"\n1\",7\n  =1,7\n＝1,7\n -5,7\n", "");
    assert_eq!(run_.column("id"), ["'\n1", "'  =1", "'＝1", " -5"]);
    score("id,tiles\n\u{200F}\u{2028},x\n", "").fails(3, r"\u{200f}\u{2028}");
    run("bounce score --to $'\\e[2J\u{200E}'").fails(2, r"\u{1b}[2J\u{200e}");
}
