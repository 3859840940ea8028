//! Files as real tools export them, and awkward ones. Each folder's `cases.tsv` says what each must give:
//! `read` (these scores) or `refuse` (an error that holds `says`). `139*3` is 139
//! three times.
//! `BOUNCE_RUNNER` may name an emulator.

use crate::support::{BOUNCE, Folder, repository, score};

fn expanded(words: &str) -> Vec<&str> {
    let repeats = words.split_whitespace().map(|word| word.split_once('*').unwrap_or((word, "1")));
    repeats.flat_map(|(value, times)| vec![value; times.parse().unwrap()]).collect()
}

#[test]
fn every_export_gives_its_outcome() {
    assert!(run_cases("tests/inputs") > 100);
}

#[test]
fn every_awkward_file_gives_its_outcome() {
    assert!(run_cases("tests/faults") > 20);
}

/// Returns the number of cases.
fn run_cases(path: &str) -> usize {
    let folder = Folder::new();
    let inputs = repository().join(path);
    std::os::unix::fs::symlink(&inputs, folder.path("inputs")).unwrap();
    let cases = std::fs::read_to_string(inputs.join("cases.tsv")).unwrap();

    for case in cases.lines().skip(1) {
        let fields: Vec<_> = case.split('\t').collect();
        let [file, flags, outcome, ids, scores, says, _writer] = fields[..] else {
            panic!("{case}")
        };
        let run = folder.run(&format!("$BOUNCE_RUNNER {BOUNCE:?} score inputs/{file} {flags}"));
        if outcome == "refuse" {
            run.fails(3, says);
        } else {
            assert_eq!(outcome, "read");
            assert!(run.exits(0).column("score") == expanded(scores), "{file}: {}", run.out);
            assert!(ids.is_empty() || run.column("id") == expanded(ids), "{file}: {}", run.out);
        }
    }
    cases.lines().count()
}

#[test]
fn pythons_nan_is_null_wherever_a_value_may_stand() {
    let record = r#"{"id": NaN, "tiles": [42, 13, NaN], "loss": NaN, "m": {"a": [NaN, "NaN"]}}"#;
    let wanted =
        r#"{"id":1,"score":97,"start":0,"direction":"right","loss":null,"m":{"a": [null, "NaN"]}}"#;
    for (input, flags) in [
        (record.to_owned(), ""),
        (format!("[\n{record}\n]"), ""),
        (record.replacen(", ", ",\n", 1), ""),
        (format!(r#"{{"a": NaN, "sets": [{record}], "b": NaN}}"#), "--records sets"),
    ] {
        score(input, &format!("--keep loss,m --to jsonl {flags}")).prints(&format!("{wanted}\n"));
    }
    score("[NaN, 7]", "").fails(3, "padding");
    score(r#"{"tiles": [7], "loss": -NaN}"#, "").fails(3, "invalid JSON");
}

#[test]
fn no_depth_of_an_unused_field_is_too_much() {
    let deep = r#"[{"a":"#.repeat(500_000) + "1" + &"}]".repeat(500_000);
    score(format!(r#"{{"deep":{deep},"tiles":[2,4]}}"#), "").scores("1=6");
}
