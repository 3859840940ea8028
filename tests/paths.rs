//! Regular spellings take the fast path, and give the scores of the plain one.

use std::io::sink;

use ellys_bounce::support::{Probe, probe};
use ellys_bounce::{ScoreOptions, Scoring};

/// Scores 50 copies of a record of the tiles 42, 13, 17 and 17.
#[track_caller]
fn slow_records(header: &str, record: &str, options: &ScoreOptions) -> u64 {
    let (probe, scores) = run(&(header.to_owned() + &record.repeat(50)), options);
    assert_eq!(scores, (50, Some(139), Some(139)), "{record}");
    probe.slow_records
}

fn run(input: &str, options: &ScoreOptions) -> (Probe, (u64, Option<u128>, Option<u128>)) {
    let mut scoring = Scoring::new(sink(), options).unwrap();
    scoring.score("input", input.as_bytes(), |_| {}).unwrap();
    let summary = scoring.summary();
    (probe(&scoring), (summary.scored, summary.min_score, summary.max_score))
}

#[test]
fn regular_spellings_never_take_the_general_path() {
    let list = "id,tiles\n";
    let wide = "id,t1,t2,t3,t4,t5,t6\n";
    for (header, record) in [
        (list, "a,\"42,13,17,17\"\n"),
        (list, "a,42,13,17,17\r\n"),
        (list, "a,[42, 13, 17, 17]\n"),
        (list, "a,\"[  42.   13.   17.   17.]\"\n"),
        (list, "a,\"[\"\"42\"\", \"\"13\"\", \"\"17\"\", \"\"17\"\"]\"\n"),
        (list, "a,\"(np.int64(42), np.int64(13), np.int64(17), np.int64(17))\"\n"),
        (list, "a,0042;0013;0017;0017\n"),
        (wide, "a,42,13,17.0,17.0,,\n"),
        (wide, "\"a\",\"42\",\"13\",\"17\",\"17\",\"NA\",\"NA\"\n"),
        (wide, "a,42,1.3e1,'17',+17,NaN,\n"),
        ("t4,t3,t2,t1\n", "17,17,13,42\n"),
        (
            "",
            "4.200000000000000000e+01 1.300000000000000000e+01 1.700000000000000000e+01 1.700000000000000000e+01\n",
        ),
        ("", "   42   13   17   17\n"),
        (
            "id,meta,note,tiles\n",
            "\"a\"\"\",\"{\"\"by\"\": 1}\",\"one\ntwo, three\",\"[42, 13, 17, 17]\"\n",
        ),
        ("", "{\"id\":1,\"tiles\":[\"42\",\"13\",\"17\",\"17\",null]}\n"),
        ("", "{\"tiles\": \"42,13,17,17\"}\n"),
        (
            "",
            "{\n  \"id\": 1,\n  \"tiles\": [\n    42.0,\n    13.0,\n    17.0,\n    17.0\n  ]\n}\n",
        ),
    ] {
        assert_eq!(slow_records(header, record, &ScoreOptions::default()), 0, "{record}");
    }
}

#[test]
fn flags_keep_records_on_the_fast_path() {
    for padding in ["0", "-1", "999", "4294967295"] {
        let mut options = ScoreOptions::default();
        options.read.pad = Some(padding.into());
        let record = format!("[42, 13, 17, 17{}]\n", format!(", {padding}").repeat(30));
        assert_eq!(slow_records("", &record, &options), 0, "{record}");
    }
    let mut keeps_all = ScoreOptions::default();
    keeps_all.keep_all = true;
    for (header, record) in [
        ("id,tiles\n", "a,42,13,17,17\n"),
        ("t1,t2,t3,t4,t5\n", "42,13,17,17\n"),
        ("tiles,note\n", "\"42,13,17,17\",x\n"),
        ("", "{\"tiles\":[42,13,17,17],\"a\":{}}\n"),
    ] {
        assert_eq!(slow_records(header, record, &keeps_all), 0, "{record}");
    }
    let mut options = ScoreOptions::default();
    options.read.columns = Some(["id", "tiles", "expected"].map(String::from).into());
    assert_eq!(slow_records("", "a,42,13,17,17,139\n", &options), 0);
}

#[test]
fn one_record_teaches_the_fast_path_that_lists_wrap() {
    assert_eq!(
        slow_records("id,tiles\n", "a,\"[ 42  13\n  17  17]\"\n", &ScoreOptions::default()),
        1
    );
}

#[test]
fn only_the_record_that_earns_a_notice_about_prose_is_slow() {
    let record = "a,\"Well, in 2026 she said \"\"no\"\",\nand then, again, no\",42 13 17 17\n";
    assert_eq!(slow_records("id,note,tiles\n", record, &ScoreOptions::default()), 1);
}

#[test]
fn the_first_slow_record_is_found_by_its_line() {
    let (probe, _) =
        run("[7]\n[7]\n{\"tiles\": 7}\n[7]\n{\"tiles\": 7}\n", &ScoreOptions::default());
    assert_eq!((probe.slow_records, probe.first_slow.unwrap().line), (2, Some(3)));
}

#[test]
fn short_sets_are_read_many_at_a_time_under_every_flag() {
    let inputs = [
        ("id,tiles,expected,team\n", "a7,\"42,13\",97,red\n"),
        ("tiles\texpected\tteam\n", "42 13\t97\t\n"),
        ("", "{\"id\": 7, \"tiles\": [42, 13], \"expected\": 97, \"team\": \"red\"}\n"),
        ("id,t0,t1,expected,team\n", "a7,42,13,97,red\n"),
        ("", "42 13 17\n"),
        ("", "42,13,17\n"),
    ];
    let flags: [fn(&mut ScoreOptions); 4] = [
        |_| {},
        |options| options.keep_all = true,
        |options| options.keep = vec!["team".into()],
        |options| options.check = true,
    ];
    for (header, record) in inputs {
        let has_fields = record.contains("97");
        for (number, set_flag) in flags.iter().enumerate().take(if has_fields { 4 } else { 2 }) {
            let mut options = ScoreOptions::default();
            set_flag(&mut options);
            let input = header.to_owned() + &record.repeat(1000);
            let mut scoring = Scoring::new(std::io::sink(), &options).unwrap();
            scoring.score("in", input.as_bytes(), |_| {}).unwrap();
            let bulk_records = ellys_bounce::support::probe(&scoring).bulk_records;
            assert!(bulk_records > 900, "{bulk_records} of {record:?} under flag {number}");
        }
    }
}

#[test]
fn short_sets_before_named_cells_are_read_many_at_a_time() {
    let mut options = ScoreOptions::default();
    options.read.columns = Some(["id", "tiles", "expected", "team"].map(String::from).into());
    let (probe, scores) = run(&"a,42,13,17,17,139,red\nb,2,4,6,9\n".repeat(500), &options);
    assert_eq!(scores, (1000, Some(6), Some(139)));
    assert!(probe.bulk_records > 900, "{probe:?}");
}

#[test]
fn a_judges_set_takes_the_general_path_only_if_it_is_odd() {
    let mut options = ScoreOptions::default();
    options.read.format = Some(ellys_bounce::Format::Judge);
    for (record, slow) in
        [("4\n42 13 17 17\n", 0), ("4 42\r\n13\t17  17.0 ", 0), ("5\n42 13 17 17 NA\n", 50)]
    {
        assert_eq!(slow_records("", record, &options), slow, "{record}");
    }
}

#[test]
fn a_padded_cell_among_short_sets_is_trimmed() {
    let mut options = ScoreOptions::default();
    options.read.columns = Some(["id", "tiles"].map(String::from).into());
    let input = "a,2,4\n".repeat(300) + " b ,2,4\n";
    let mut results = Vec::new();
    ellys_bounce::score_stream(input.as_bytes(), &mut results, &options).unwrap();
    assert!(results.ends_with(b"a,6,0,right\nb,6,0,right\n"));
}
