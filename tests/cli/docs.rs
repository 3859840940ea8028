//! The examples in the docs and in `--help` work as written.

use std::fs;

use crate::support::{Folder, repository, run};

/// Runs every `$ ` line of a page's `console` blocks in one folder, and compares what it prints,
/// messages included, with the lines under it. Returns the folder and the number of commands.
fn run_examples(page: &str) -> (Folder, usize) {
    let (folder, text) = (Folder::new(), fs::read_to_string(repository().join(page)).unwrap());
    let blocks = text.split("```console").skip(1).map(|block| block.split_once("\n```").unwrap().0);
    let examples: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    for example in &examples {
        let (command, printed) = example.split_once('\n').unwrap_or((example, ""));
        let run = folder.run(&format!("exec 2>&1; {command}"));
        assert_eq!(run.out.trim_end(), printed.trim_end(), "{page}: {command}");
        assert_eq!(run.code != Some(0), printed.contains("error: "), "{page}: {command}");
    }
    (folder, examples.len())
}

#[test]
fn the_readme_prints_what_it_shows() {
    let (folder, count) = run_examples("README.md");
    assert!(count >= 5);
    assert_eq!(
        folder.read("explain.svg"),
        fs::read_to_string(repository().join("docs/explain.svg")).unwrap()
    );
}

#[test]
fn the_other_pages_print_what_they_show() {
    for page in ["input", "output", "generate", "explain", "cluster"] {
        assert!(run_examples(&format!("docs/{page}.md")).1 > 0, "{page}");
    }
}

#[test]
fn the_sample_is_what_its_command_makes() {
    let (folder, count) = run_examples("data/README.md");
    assert_eq!((count, folder.read("data/sample.csv")), (1, Folder::new().read("data/sample.csv")));
}

#[test]
fn every_help_ends_with_examples_that_work() {
    for command in ["", "score", "generate", "bench", "explain", "completions"] {
        let help = run(&format!("bounce {command} --help")).out;
        let (_, examples) = help.split_once("\nExamples:\n").unwrap();
        run(&format!("set -e\n{examples}")).exits(0).says_no("error");
    }
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        assert!(run(&format!("bounce completions {shell}")).exits(0).out.contains("skip-bad"));
    }
}
