//! The examples in the docs and in `--help` work as written.

use std::fs;

use crate::support::{Folder, Run, repository, run};

/// A section that mentions one of these needs more than bash and a plain build.
const EXTRAS: [&str; 5] = ["--to parquet -o", "```python", "| jq ", "| xz ", "-o sets.parquet"];

fn read(page: &str) -> String {
    fs::read_to_string(repository().join(page)).unwrap()
}

fn pages() -> Vec<String> {
    let docs = fs::read_dir(repository().join("docs")).unwrap();
    let docs = docs.map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    docs.filter(|page| page.ends_with(".md"))
        .chain(["README.md", "CONTRIBUTING.md"].map(String::from))
        .collect()
}

/// Each fenced block's kind, such as `console`, and its text.
fn blocks(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// Runs the `console` and `python` blocks of a text in one folder, and returns the folder and the
/// number of examples. A `$ ` line must print the lines under it, messages included. In a block
/// marked `timed` the figures vary, and so may the verdict of a check on them, and the machine
/// may be busy.
fn run_examples(text: &str) -> (Folder, usize) {
    let folder = Folder::new();
    let mut count = 0;
    for (kind, block) in blocks(text) {
        if kind == "python" {
            folder.run(&format!("python3 - <<'END'\n{block}END")).exits(0);
            count += 1;
        }
        if !kind.starts_with("console") {
            continue;
        }
        let block = format!("\n{block}");
        for example in block.split("\n$ ").skip(1) {
            let (command, printed) = example.split_once('\n').unwrap_or((example, ""));
            let Run { code, out, .. } = folder.run(&format!("exec 2>&1; {command}"));
            if kind == "console timed" {
                let is_verdict = |line: &str| line.starts_with("error: below ");
                let log = command.split_once(" 2> ").map(|(_, file)| folder.read(file));
                let has_failed = log.as_ref().unwrap_or(&out).lines().any(is_verdict);
                assert_eq!(code, Some(i32::from(has_failed)), "{command}: {out}");
                let may_vary = |line: &str| is_verdict(line) || line.contains("machine was busy");
                assert_eq!(out.lines().all(may_vary), printed.is_empty(), "{command}: {out}");
            } else {
                assert_eq!(out.trim_end(), printed.trim_end(), "{command}");
                assert_eq!(code != Some(0), printed.contains("error: "), "{command}");
            }
            count += 1;
        }
    }
    (folder, count)
}

#[test]
fn the_pages_print_what_they_show() {
    let count_on = |page: &String| {
        let text = read(page);
        let plain =
            text.split("\n## ").filter(|part| !EXTRAS.iter().any(|extra| part.contains(extra)));
        run_examples(&plain.collect::<Vec<_>>().join("\n")).1
    };
    assert!(pages().iter().map(count_on).sum::<usize>() > 30);
}

#[test]
#[ignore = "needs the parquet feature, jq, xz, and the Python packages of .ci/requirements.txt"]
fn the_recipes_for_other_tools_work() {
    let pages = pages().into_iter().map(|page| read(&page));
    let pages = pages.filter(|text| EXTRAS.iter().any(|extra| text.contains(extra)));
    assert!(pages.map(|text| run_examples(&text).1).sum::<usize>() > 10);
}

#[test]
#[ignore = "builds, installs and fuzzes the project, and starts Spark; .ci/run prepares for it"]
fn the_commands_for_a_clone_work() {
    for page in pages() {
        for (_, script) in blocks(&read(&page)).filter(|(kind, _)| *kind == "sh") {
            run(&format!("set -e; cd {:?}\n{script}", repository())).exits(0);
        }
    }
}

#[test]
fn the_picture_is_what_its_command_draws() {
    let (folder, _) = run_examples(&read("docs/explain.md"));
    assert_eq!(folder.read("explain.svg"), read("docs/explain.svg"));
}

#[test]
fn the_sample_is_what_its_command_makes() {
    let (folder, count) = run_examples(&read("data/README.md"));
    assert_eq!((count, folder.read("data/sample.csv")), (1, Folder::new().read("data/sample.csv")));
}

#[test]
fn every_help_ends_with_examples_that_work() {
    for command in ["", "score", "generate", "test", "bench", "explain", "completions", "manual"] {
        let help = run(&format!("bounce {command} --help")).out;
        let (_, examples) = help.split_once("\nExamples:\n").unwrap();
        // The examples of `test` need a solver in each of two languages, so they have a test of their own.
        if command != "test" {
            run(&format!("set -e\n{examples}")).exits(0).says_no("error");
        }
    }
}

#[test]
#[ignore = "needs a C++ compiler and Python"]
fn the_recipes_in_the_help_of_test_find_a_wrong_solver() {
    let class = "#include <vector>\nstruct EllysBounceGame { int getScore(std::vector<int>) { return 0; } };";
    let folder = Folder::with_files(&[("solution.cpp", class), ("solver.py", "print(0)")]);
    folder.run("bounce generate -n 3 --length 1..5 --tests judge").exits(0);
    let help = run("bounce test --help").out;
    for example in help.split_once("\nExamples:\n").unwrap().1.lines() {
        folder.run(example).fails(1, "the solver failed");
    }
}

#[test]
fn the_short_help_fits_one_screen_and_the_long_one_has_more() {
    for command in ["score", "generate", "test", "bench", "explain"] {
        let [short, long] =
            ["-h", "--help"].map(|flag| run(&format!("bounce {command} {flag}")).out);
        assert!(short.lines().count() <= 24 && short.contains("Pass --help"), "{short}");
        assert!(long.matches("--").count() > short.matches("--").count(), "{long}");
    }
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        assert!(run(&format!("bounce completions {shell}")).exits(0).out.contains("skip-bad"));
    }
}

#[test]
fn the_man_page_has_every_command_with_its_flags() {
    let page = run("bounce manual").exits(0).out.replace(r"\-", "-");
    for text in [".TH bounce 1", "BOUNCE SCORE", "--keep-all", "BOUNCE BENCH", "--fail-below"] {
        assert!(page.contains(text), "{text}");
    }
}
