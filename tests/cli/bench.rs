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

    let run =
        folder.run("TMPDIR=$PWD bounce bench --runs 2 --baseline saved.json --json again.json");
    assert_eq!(folder.json("again.json")["workloads"][2]["timings"][1]["threads"], 3);
    assert!(
        run.exits(0)
            .says_no("different machine")
            .out
            .lines()
            .all(|line| line.chars().count() <= 80),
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
    assert_eq!(folder.names(), ["again.json", "saved.json"]);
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
    compare("").fails(2, "different workload");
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
        run.exits(0).out.contains("general path: 25.0% of the sets, first at in:3"),
        "{}",
        run.out
    );
}

#[test]
fn two_saved_benchmarks_are_compared_as_markdown() {
    let folder = every_run_took(1.0);
    folder.write("old.json", every_run_took(2.0).read("baseline.json"));
    let run = folder.run("bounce bench --load baseline.json --baseline old.json --markdown -");
    let lines: Vec<_> = run.exits(0).says("peak memory").out.lines().collect();
    assert!(lines[0].starts_with("| workload | threads |"), "{}", run.out);
    assert!(lines[3].contains("sample.csv | 2 | 1.000 | 20.0 |"), "{}", run.out);
    assert!(lines[3].ends_with("| 2.00x (2.00-2.00) faster |"), "{}", run.out);
    assert!(run.out.contains("- Measured with bounce 0.1.0 on "), "{}", run.out);

    let slower = "bounce bench --load old.json --baseline - --fail-below 0.9 < baseline.json";
    folder.run(slower).fails(1, "0.50x");
    let run = folder.run("bounce bench --load old.json --baseline baseline.json");
    assert!(run.exits(0).out.contains("2.00x (2.00-2.00) slower"), "{}", run.out);
    folder.run("bounce bench --load old.json --pad 0").fails(2, "--load");
    folder.run("bounce bench --load old.json --json - --markdown -").fails(2, "standard output");
    folder.run("bounce bench --load old.json --markdown old.json").fails(2, "same file");
    folder.run("bounce bench data/examples.csv --runs 1 --json other.json").exits(0);
    folder.run("bounce bench --load other.json --baseline old.json").fails(2, "different workload");
}

#[test]
fn a_saved_name_stays_text() {
    let folder = with_baseline(|saved| saved["workloads"][0]["name"] = json!("a|<b>\n\x1b[2J"));
    let run = folder.run("bounce bench --load baseline.json --markdown -");
    assert!(
        run.exits(0).says_no("\x1b").out.contains(r"| a\|\<b\>\\n\\u{1b}\[2J | 1 |"),
        "{}",
        run.out
    );
}

#[test]
fn json_on_standard_output_can_be_loaded_as_any_shell_saves_it() {
    let folder = Folder::new();
    folder.run(&format!("{BENCH} --json - > saved.json")).exits(0).says("tiles/s");
    let utf16 = format!("\u{FEFF}{}", folder.read("saved.json"));
    folder.write("utf16.json", utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let table = folder.run("bounce bench --load saved.json").out;
    folder.run("bounce bench --load utf16.json").exits(0).prints(&table);
}

#[test]
fn a_closed_pipe_changes_neither_the_files_nor_the_verdict() {
    let folder = every_run_took(1e-12);
    let closed = "exec 3> >(true); wait $!;";
    let gate = format!("{closed} {BENCH} --baseline baseline.json --fail-below 0.9");
    folder.run(&format!("{gate} --json a.json >&3")).fails(1, "below 0.9");
    folder.run(&format!("{gate} --json - --markdown b.md >&3 2>&3")).exits(1);
    assert_eq!(folder.names(), ["a.json", "b.md", "baseline.json"]);
}

#[test]
fn an_endless_baseline_is_refused() {
    for text in ["[1,", r#"{"format_version":1}"#] {
        Folder::new()
            .run(&format!("{BENCH} --baseline <(yes '{text}')"))
            .fails(3, "not a benchmark");
    }
}

#[test]
fn a_folder_with_bad_records_is_measured_as_it_is_scored() {
    let folder = Folder::new();
    folder
        .run("bounce generate -n 600 --length 2000 --parts 2 -o 'in/{}.csv'; echo [0] > in/bad")
        .exits(0);
    folder.run("bounce bench in --runs 1").fails(3, "in/bad:1");
    let run = folder.run("bounce bench in --runs 1 --skip-bad");
    assert!(run.exits(0).says("skips 1 bad record").says_no("too small").out.contains("600 sets"));
    folder.run("bounce bench in --json in/saved.json").fails(2, "inside the input folder");
    folder.run(BENCH).exits(0).says("warning: data/sample.csv is too small to time");
}

#[test]
fn the_flags_of_the_work_are_shown_saved_and_compared() {
    let folder = Folder::new();
    let bench = "bounce bench -q data/sample.csv data/examples.csv -j 1 --runs 1";
    let run = folder.run(&format!("{bench} --to jsonl --keep-all --json a.json"));
    assert!(
        run.exits(0).out.contains("flags: --keep-all --to=jsonl\n") && run.out.contains("25 sets"),
        "{}",
        run.out
    );
    assert_eq!(folder.json("a.json")["flags"], json!(["--keep-all", "--to=jsonl"]));
    folder.run(&format!("{bench} --keep-all --to JSONL --baseline a.json")).exits(0);
    folder
        .run(&format!("{bench} --check --baseline a.json --fail-below 0.1"))
        .fails(2, "measured with --keep-all --to=jsonl");
    with_baseline(|_| {})
        .run(&format!("{BENCH} --keep-all --baseline baseline.json"))
        .fails(2, "same flags");
    with_baseline(|_| {}).run(&format!("{BENCH} --skip-bad --baseline baseline.json")).exits(0);
}

#[test]
fn markdown_marks_the_rows_that_fail_the_gate() {
    let script = format!("{BENCH} --baseline baseline.json --fail-below 0.9 --markdown -");
    assert_eq!(every_run_took(1e-12).run(&script).exits(1).out.matches("FAILS |").count(), 2);
    assert!(!every_run_took(86_400.0).run(&script).exits(0).out.contains("FAILS"));
}

#[test]
fn more_cores_are_estimated_only_if_two_bear_it_out() {
    for (seconds, is_shown) in [(0.52, true), (0.93, false)] {
        let folder = with_baseline(|saved| {
            let workload = &mut saved["workloads"][0];
            workload["work"] = json!({"slow_sets": 0, "first_slow": null, "serial_share": 0.01});
            workload["timings"] =
                json!([{"threads": 1, "seconds": [1.0]}, {"threads": 2, "seconds": [seconds]}]);
        });
        assert_eq!(
            folder.run("bounce bench --load baseline.json").exits(0).out.contains("on 32"),
            is_shown
        );
    }
}

#[test]
fn another_build_gets_the_same_work_and_a_verdict_in_every_form() {
    let folder = Folder::with("other", "#!/bin/sh\necho \"$@\" >> calls; exec bounce \"$@\"\n");
    let bench = "chmod +x other; TMPDIR=$PWD bounce bench --size 10kB -j 2 --runs 1 --keep-all --pad 0 --against ./other";
    // No build is a million times as fast or as slow as itself.
    let run = folder.run(&format!("{bench} --fail-below 1e-6 --json a.json --markdown a.md"));
    assert_eq!(run.exits(0).out.matches(") passes\n").count(), 4);
    assert!(run.out.contains("other sets/s pairs") && !run.out.contains("time on"), "{}", run.out);
    assert!(run.out.lines().all(|line| line.chars().count() <= 80), "{}", run.out);
    assert_eq!(folder.read("a.md").matches(") passes |").count(), 4);
    let against = &folder.json("a.json")["workloads"][0]["timings"][0]["against"];
    assert!(against["verdict"] == "passes" && against["low"].as_f64() <= against["ratio"].as_f64());
    assert_eq!(
        folder.read("calls").matches("score -q -j 2 --keep-all --pad=0 -- ").count(),
        4 * 11
    );
    assert_eq!(folder.names(), ["a.json", "a.md", "calls", "other"]);
    assert!(folder.run("bounce bench --load a.json").exits(0).out.contains(") passes\n"));
    folder
        .run(&format!("{bench} --fail-below 1e6"))
        .fails(1, "below 1000000 of the other build's speed");
}

#[test]
fn another_build_must_start_succeed_and_agree() {
    let against = |other| Folder::new().run(&format!("{BENCH} --against {other}"));
    against("./absent").fails(4, "cannot start ./absent");
    against("false").fails(4, "false failed");
    against("echo").fails(1, "other results");
}

#[test]
fn lengths_share_one_table_and_a_baseline_supplies_them() {
    let folder = Folder::new();
    let first = "bounce bench --length 5,100..2000 --size 50kB -j 1,2 --runs 1 --json a.json";
    for command in [first, "bounce bench --runs 3 --baseline a.json --keep-all"] {
        let run = folder.run(command);
        let table = run.exits(0).out.lines().skip_while(|line| !line.starts_with("workload "));
        let names: Vec<_> = table.take(9).filter_map(|line| line.split(' ').next()).collect();
        let [csv, jsonl] = [["5.csv", "100..2000.csv"], ["5.jsonl", "100..2000.jsonl"]];
        assert_eq!(names[1..], [csv, csv, jsonl, jsonl].concat(), "{}", run.out);
        assert!(run.out.lines().all(|line| line.chars().count() <= 80), "{}", run.out);
    }
    let short = &folder.json("a.json")["workloads"][0];
    assert_eq!(short["tiles"].as_u64(), short["sets"].as_u64().map(|sets| 5 * sets));
    folder
        .run("bounce bench --length 6,100..2000 --baseline a.json")
        .fails(2, "different workload");
}

#[test]
fn the_same_sets_are_compared_in_any_form_but_never_gated() {
    let folder = Folder::new();
    let generate =
        "g='bounce generate -q -n 9'; $g -o a.csv; $g -o a.jsonl.gz; $g --seed 1 -o b.csv";
    folder.run(&format!("{generate}; bounce bench a.csv -j 1 --runs 1 --json a.json")).exits(0);
    let compare = |job: &str| folder.run(&format!("bounce bench {job} --runs 1 --baseline a.json"));
    for (job, difference) in
        [("a.csv --source", "the baseline's flags: none"), ("a.jsonl.gz", "as a.csv")]
    {
        let run = compare(job);
        assert!(
            run.exits(0).out.contains(difference) && !run.out.contains("general path"),
            "{}",
            run.out
        );
        compare(&format!("{job} --fail-below 0.1")).fails(2, "drop --fail-below");
    }
    compare("b.csv").fails(2, "use the same sets");
}

#[test]
fn a_busy_machine_is_named_in_every_form() {
    let folder = with_baseline(|saved| saved["workloads"][0]["busy"] = json!(true));
    let run = folder.run("bounce bench --load baseline.json --json a.json --markdown -");
    assert!(
        run.exits(0).says("warning: the machine was busy").out.contains("The machine was busy")
    );
    assert_eq!(folder.json("a.json")["workloads"][0]["busy"], true);
}

#[test]
fn each_path_is_a_row_with_a_ratio_if_its_sets_are_those_of_the_first() {
    let folder = Folder::new();
    let generate =
        "g='bounce generate -q -n 9'; $g -o a.csv; $g -o a.jsonl.gz; $g --seed 1 -o b.csv";
    folder.run(generate).exits(0);
    let bench = |rest: &str| folder.run(&format!("bounce bench -j 1 --runs 1 a.csv {rest}"));
    let run = bench("a.jsonl.gz b.csv --each --json each.json");
    let table = run.exits(0).out.lines().skip_while(|line| !line.starts_with("workload "));
    let rows = table.skip(1).take(3).map(|row| (row.split(' ').next().unwrap(), row.contains('(')));
    let wanted = [("a.csv", false), ("a.jsonl.gz", true), ("b.csv", false)];
    assert_eq!(rows.collect::<Vec<_>>(), wanted, "{}", run.out);
    assert!(run.out.contains("MB/s counts compressed bytes for a.jsonl.gz"), "{}", run.out);
    folder.run("bounce bench --load each.json").exits(0).prints(&run.out);
    bench("a.jsonl.gz").exits(0).says("pass --each");
    bench("b.csv").exits(0).says_no("--each");
}
