//! `bounce generate`.

use ellys_bounce::{Direction, play};

use crate::support::{Folder, run};

const PATTERNS: [&str; 5] = ["uniform", "log-uniform", "alternating", "heavy-end", "worst"];

fn generate(flags: &str) -> String {
    run(&format!("bounce generate {flags}")).exits(0).out.clone()
}

/// A seed is a promise: a change to any of these is a break.
#[test]
fn each_pattern_gives_the_sets_that_it_always_has() {
    let pinned = [
        ("", "1620680871 936269"),
        ("--odd-ratio 0.25 --seed 1", "551891235 1072757"),
        ("--pattern log-uniform", "2651429254 559156"),
        ("--pattern log-uniform --odd-ratio 0.9 --values 5..5000", "2804349832 346717"),
        ("--pattern alternating --to jsonl", "2597277556 937760"),
        ("--pattern heavy-end --with-expected", "1185312558 804063"),
        ("--pattern worst --first 1000", "2385230276 835859"),
    ];
    for (flags, checksum) in pinned {
        run(&format!("bounce generate -n 100 {flags} | cksum")).prints(&format!("{checksum}\n"));
    }
}

#[test]
fn threads_formats_and_parts_give_the_same_sets() {
    let folder = Folder::new();
    for pattern in PATTERNS {
        let shape = format!("--pattern {pattern} --seed 5 --length 1..300");
        let whole = generate(&format!("{shape} -n 900 -j 1 --to jsonl"));
        assert!(whole == generate(&format!("{shape} -n 900 -j 7 --to jsonl")));
        let part = |flags| generate(&format!("{shape} --to jsonl {flags}"));
        assert!(whole == part("-n 301") + &part("-n 599 --first 302"));

        let rows = whole.replace("{\"id\":", "").replace("\"tiles\":[", "\"").replace("]}", "\"");
        let csv = folder
            .run(&format!("bounce generate {shape} -n 900 -o sets.csv.gz && gzip -dc sets.csv.gz"))
            .out;
        assert!(csv == format!("id,tiles\n{rows}"));
        assert!(
            generate(&format!("{shape} -n 900 --to tsv"))[9..]
                == rows.replace(",\"", "\t").replace('"', "")
        );
    }
    assert_ne!(generate("-n 1 --seed 1"), generate("-n 1 --seed 2"));
}

#[test]
fn size_ends_with_the_set_that_reaches_it() {
    let endless = generate("-n 2000 --length 1..300");
    let boundary = endless[..700_000].rfind('\n').unwrap() + 1;
    for size in [1, 9, 10, boundary - 1, boundary, boundary + 1, 2_000_000] {
        let from = size.max("id,tiles\n".len() + 1) - 1;
        let end = from + endless[from..].find('\n').unwrap() + 1;
        assert!(
            generate(&format!("--size {size} --length 1..300 -j 3")) == endless[..end],
            "{size}"
        );
    }
}

#[test]
fn expected_scores_follow_the_rules() {
    for pattern in PATTERNS {
        let sets = run(&format!(
            "bounce generate -n 50 --length 1..30 --with-expected --pattern {pattern}"
        ));
        assert_eq!(sets.column("id").len(), 50);
        for (tiles, expected) in sets.column("tiles").iter().zip(sets.column("expected")) {
            let tiles: Vec<u32> = tiles.split(',').map(|tile| tile.parse().unwrap()).collect();
            let scores = |start| {
                [Direction::Left, Direction::Right].map(|way| play(&tiles, start, way).unwrap())
            };
            assert_eq!((0..tiles.len()).flat_map(scores).max().unwrap().to_string(), expected);
        }
    }
}

#[test]
fn the_defaults_and_the_extremes_work() {
    assert_eq!(generate("").lines().count(), 1001);
    assert_eq!(generate("-n 0"), "id,tiles\n");
    assert_eq!(
        generate("-n 1 --first 18446744073709551615 --length 2 --values 7"),
        "id,tiles\n18446744073709551615,\"7,7\"\n"
    );
}

#[test]
fn an_impossible_request_is_refused_before_anything_is_written() {
    let folder = Folder::new();
    let requests = [
        ("--values 2..2 --odd-ratio 1", "no odd"),
        ("--values 3 --odd-ratio 0.5", "no even"),
        ("--values 3 --pattern alternating", "no even"),
        ("--pattern worst --odd-ratio 0.5", "--odd-ratio"),
        ("--odd-ratio 1.5", "0 to 1"),
        ("--odd-ratio NaN", "0 to 1"),
        ("--values 0..5", "--values"),
        ("--values 1..99999999999", "--values"),
        ("--length 9..1", "--length"),
        ("--length 0", "--length"),
        ("--length 7000000", "--max-record-size"),
        ("-n 5 --size 1MB", "--size"),
        ("-n 2 --first 18446744073709551615", "--first"),
    ];
    for (flags, why) in requests {
        folder.run(&format!("bounce generate {flags} -o sets.csv")).fails(2, why);
        folder.run(&format!("bounce generate {flags}")).prints("");
        assert!(folder.names().is_empty());
    }
}

#[test]
fn parts_together_hold_the_sets_of_one_file() {
    for amount in ["-n 1e2", "-n 2", "--size 30k"] {
        let script = format!(
            "g='bounce generate -q {amount} --length 9 --first 5'; $g --parts 12 -o 'a/b/{{}}.jsonl.gz' && ls a/b | sed -n '1p;$p' && zcat a/b/* | cmp - <($g --to jsonl)"
        );
        run(&script).exits(0).prints("00000.jsonl.gz\n00011.jsonl.gz\n");
    }
    run("bounce generate --parts 2 -o sets.csv").fails(2, "{}");
    run("bounce generate -n 9 --parts 3 -o {}.csv && bounce generate -n 9 --parts 2 -o {}.csv")
        .says("00002.csv would be taken");
}

#[test]
fn wide_sets_end_in_empty_cells() {
    let wide = run("bounce generate -n 30 --length 1..3 --values 7 --wide").out;
    assert!(
        wide.starts_with("id,t0,t1,t2\n") && wide.contains(",7,,\n") && wide.contains(",7,7,7\n"),
        "{wide}"
    );
    run("bounce generate --wide --with-expected | bounce score --check")
        .exits(0)
        .says("1,000 checked");
    run("bounce generate --wide --to jsonl").fails(2, "--wide");
}

fn boards(text: &str) -> Vec<Vec<u32>> {
    let tiles = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["tiles"].take();
    text.lines().map(|line| serde_json::from_value(tiles(line)).unwrap()).collect()
}

fn generated(flags: &str) -> Vec<Vec<u32>> {
    boards(&run(&format!("bounce generate --to jsonl {flags}")).exits(0).out)
}

fn different(boards: &[Vec<u32>]) -> usize {
    boards.iter().collect::<std::collections::HashSet<_>>().len()
}

#[test]
fn any_forty_mixed_sets_hold_the_edge_cases() {
    let kinds: [fn(&Vec<u32>) -> bool; 6] = [
        |board| board.len() == 1,
        |board| board.len() == 2000,
        |board| board.len() > 2 && board.iter().all(|tile| tile % 2 == 0),
        |board| board.len() > 2 && board.iter().all(|tile| tile % 2 == 1),
        |board| ellys_bounce::solve(board).unwrap().score > 2 * 10u128.pow(15),
        |board| {
            board.len() > 1000 && ellys_bounce::solve(board).unwrap().start.abs_diff(1000) > 900
        },
    ];
    for first in [1, 23, 1000] {
        let made = generated(&format!("-n 40 --pattern mixed --seed {first} --first {first}"));
        assert_eq!(kinds.map(|holds| made.iter().any(holds)), [true; 6]);
    }
}

#[test]
fn mixed_sets_keep_to_the_flags_and_to_their_ids() {
    for (lowest, highest) in [(5, 50), (4, 4), (7, 7), (999_999_999, 1_000_000_000)] {
        let flags = format!("--pattern mixed --length 3..9 --values {lowest}..{highest}");
        let made = generated(&format!("-n 300 {flags}"));
        assert!(made.iter().all(|board| (3..=9).contains(&board.len())));
        assert!(made.iter().flatten().all(|tile| (lowest..=highest).contains(tile)));
        assert_eq!(generated(&format!("-n 100 --first 201 -j 3 {flags}")), made[200..]);
    }
}

#[test]
fn unique_sets_are_all_different_or_are_refused() {
    let flags = "--unique --length 2..3 --values 1..9";
    let all = generated(&format!("-n 810 {flags} -j 1"));
    assert_eq!(different(&all), 810);
    assert_eq!(generated(&format!("-n 810 {flags} -j 4")), all);
    assert!(all.starts_with(&generated(&format!("--size 15kB {flags}"))));
    run(&format!("bounce generate -n 811 {flags}")).fails(2, "at most 810");
    run(&format!("bounce generate -n 800 --pattern increasing {flags}"))
        .fails(2, "1,000,000 repeats");
    run(&format!("bounce generate --first 2 {flags}")).exits(2);
}

#[test]
fn splits_share_no_set_and_are_alike() {
    let folder = Folder::new();
    folder
        .run("bounce generate --split a=2k,b=1k --length 2..6 --values 1..6 -o 'out/{}.jsonl'")
        .exits(0);
    let splits = ["out/a.jsonl", "out/b.jsonl"].map(|name| boards(&folder.read(name)));
    assert_eq!((splits[1].len(), different(&splits.concat())), (1000, 3000));
    let share = |split: &[Vec<u32>]| {
        split.iter().filter(|board| board.len() <= 3).count() * 100 / split.len()
    };
    assert!(share(&splits[0]).abs_diff(share(&splits[1])) < 4);
    for wrong in ["a=1,A=1 -o '{}'", "a=1 -o x", "../a=1 -o '{}'", "a -o '{}'"] {
        folder.run(&format!("bounce generate --split {wrong}")).exits(2);
    }
}

#[test]
fn parts_that_would_be_left_over_are_refused() {
    for pattern in ["sets/{}.csv", "part={}/a.csv", "p{}7.csv"] {
        let folder = Folder::new();
        let generate =
            |parts| format!("bounce generate -n 9 --length 2 --parts {parts} -o '{pattern}'");
        folder.run(&format!("{0} && {0}", generate(4))).exits(0);
        let last = pattern.replace("{}", "00003");
        folder
            .run(&format!("rm {}; {}", pattern.replace("{}", "00002"), generate(2)))
            .fails(2, &last);
    }
}

#[test]
#[cfg(feature = "parquet")]
fn parquet_that_is_too_wide_or_too_long_is_refused() {
    run("bounce generate -n 1 --length 10001 --wide -o a.parquet").fails(2, "10,000");
    run("bounce generate -n 1 --length 17M --values 1..9 -o a.parquet").fails(2, "16,777,216");
}

#[test]
fn the_folder_of_the_output_is_made() {
    run("bounce generate -n 1 -o a/b/sets.csv && bounce score a -o c/d/scores.csv")
        .exits(0)
        .says_no("B/s");
}

#[test]
fn a_split_that_this_run_would_not_replace_is_refused() {
    let folder = Folder::with("splits/.keep.csv", "");
    let line = "bounce generate --length 2..9 -o 'splits/{}.csv' --split";
    folder.run(&format!("{line} train=8,val=1,test=1 && {line} train=8,val=1,test=1")).exits(0);
    folder.run(&format!("{line} train=9,test=1")).fails(2, "splits/val.csv");
}
