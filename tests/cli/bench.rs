//! `bounce bench`. No test depends on how long anything really takes.

use serde_json::{Value, json};

use crate::support::{Folder, repository};

const BENCH: &str = "bounce bench data/sample.csv -j 1,2 --runs 3";

/// A folder whose `baseline.json` was saved in format version 1, and then changed by `edit`.
fn with_baseline(edit: impl FnOnce(&mut Value)) -> Folder {
    let saved = std::fs::read(repository().join("tests/saved/bench-version-1.json")).unwrap();
    let mut baseline = serde_json::from_slice(&saved).unwrap();
    edit(&mut baseline);
    Folder::with("baseline.json", baseline.to_string())
}

fn every_run_took(seconds: f64) -> Folder {
    with_baseline(|baseline| {
        for timing in baseline["workloads"][0]["timings"].as_array_mut().unwrap() {
            timing["seconds"] = json!([seconds, seconds, seconds]);
        }
    })
}

#[test]
fn fail_below_passes_and_fails_on_the_ratio() {
    let script = format!("{BENCH} --baseline baseline.json --fail-below 0.9");
    // No machine needs a day for 20 sets, and none manages them in a picosecond.
    every_run_took(86_400.0).run(&script).exits(0);
    every_run_took(1e-12).run(&script).fails(1, "below 0.9");
    every_run_took(1e-12).run(&format!("{BENCH} --baseline baseline.json")).exits(0);
    Folder::new().run("bounce bench --fail-below 0.9").fails(2, "--baseline");
}

#[test]
fn built_in_workloads_are_saved_compared_and_removed() {
    let folder = Folder::new();
    let bench = "TMPDIR=$PWD bounce bench --size 100kB --runs 2 -j 3,1";
    folder.run(&format!("{bench} --json saved.json")).exits(0);
    let saved = folder.json("saved.json");
    assert_eq!(saved["format_version"], 1);
    assert_eq!(saved["workloads"][3]["timings"][1]["seconds"].as_array().unwrap().len(), 2);
    // Saved benchmarks of the built-in workloads stay comparable only while these hold.
    let checksums = [0, 1, 2, 3].map(|index| &saved["workloads"][index]["checksum"]);
    assert_eq!(
        checksums,
        ["5454fcff9a02df56", "5454fcff9a02df56", "64e4d2b13bb7510b", "790292adbb60804f",]
    );

    let run = folder.run(&format!("{bench} --baseline saved.json"));
    assert!(
        run.exits(0).says_no("warning").out.lines().all(|line| line.chars().count() <= 80),
        "{}",
        run.out
    );
    for word in [
        "long.csv",
        "short.jsonl",
        "kernel",
        "tiles/s",
        "solve",
        "peak memory",
        "over the baseline",
    ] {
        assert!(run.out.contains(word), "{word}: {}", run.out);
    }
    assert_eq!(folder.names(), ["saved.json"]);
}

#[test]
fn a_baseline_must_be_of_the_same_workload() {
    let folder = with_baseline(|baseline| baseline["machine"]["processor"] = json!("another"));
    let compare = |arguments| {
        folder.run(&format!("bounce bench {arguments} --runs 1 --baseline baseline.json"))
    };
    compare("data/sample.csv -j 1")
        .exits(0)
        .says("warning: the baseline is from a different machine");
    compare("data/examples.csv -j 1").fails(2, "different workload");
    compare("--size 1kB -j 1").fails(2, "different workload");
    compare("data/sample.csv -j 5").fails(2, "thread counts");
}

#[test]
fn a_damaged_or_newer_baseline_is_bad_input() {
    let script = format!("{BENCH} --baseline baseline.json");
    with_baseline(|baseline| baseline["format_version"] = json!(2))
        .run(&script)
        .fails(3, "version");
    with_baseline(|baseline| baseline["workloads"][0]["timings"] = json!([]))
        .run(&script)
        .fails(3, "times");
    Folder::with("baseline.json", "{").run(&script).fails(3, "--json");
}

#[test]
fn the_file_must_be_one_that_score_can_read_again() {
    let folder = Folder::with("bad", "[0]");
    folder.run("bounce bench bad").fails(3, "bad:1");
    folder.run("bounce bench <(echo 7)").fails(2, "regular file");
    folder.run("bounce bench absent").fails(4, "absent");
}

#[test]
fn the_share_of_slow_records_comes_with_the_first_ones_line() {
    let run = Folder::with("in", "[7]\n[7]\n{\"tiles\":7}\n[7]\n").run("bounce bench in --runs 1");
    assert!(
        run.exits(0).out.contains("slow path: 25.0% of the sets, first at in:3"),
        "{}",
        run.out
    );
}
