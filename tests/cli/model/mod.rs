//! The features of `score` together. Each seed draws a data set and a command, and a slow reference
//! says what must come out. `MODEL_SEEDS=20000` tries more seeds, and `MODEL_SEEDS=7..8` only one.

mod command;
mod compare;
mod data;
mod earlier;
#[cfg(feature = "parquet")]
pub mod parquet;
mod reference;
mod write;

use std::collections::HashSet;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rayon::prelude::*;

use crate::support::{Dice, Folder, run};
use command::Command;
use data::DataSet;

const USUAL_SEEDS: Range<u64> = 0..600;

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("MODEL_SEEDS") else { return USUAL_SEEDS };
    let (first, end) = text.split_once("..").unwrap_or(("0", &text));
    first.parse().unwrap()..end.parse().unwrap()
}

fn draw(seed: u64) -> (DataSet, Command) {
    let dice = &mut Dice::new(seed);
    let data = DataSet::draw(dice);
    let command = Command::draw(&data, dice);
    (data, command)
}

fn check(data: &mut DataSet, command: &Command, folder: &Folder) {
    let line = command.line(data);
    if command.has_stale_file {
        earlier::leave_stale_file(command, folder);
    }
    for (number, part) in data.parts.iter_mut().enumerate() {
        write::write_part(part, &data.style, folder);
        if number == 0 && command.has_earlier_results {
            earlier::leave_results(&line, command, folder);
        }
    }
    let earlier = earlier::results(folder);
    if command.tries_dry_run {
        let list = "find . -type f -printf '%p %s %T@\n'";
        let before = folder.run(list).out;
        folder.run(&format!("{line} --dry-run")).says_no("panicked");
        folder.run(list).prints(&before);
    }
    let run = folder.run(&line);
    earlier::compare(&earlier, &run, command, folder);
    compare::compare(&run, &reference::outcome(data, command), command, folder);
}

#[test]
fn every_seed_gives_what_the_reference_says() {
    let fails = |&seed: &u64| {
        let (mut data, command) = draw(seed);
        let folder = Folder::new();
        let failed =
            catch_unwind(AssertUnwindSafe(|| check(&mut data, &command, &folder))).is_err();
        if failed {
            eprintln!("seed {seed}: cd {}; {}\n", folder.keep().display(), command.line(&data));
        }
        failed
    };
    let failed: Vec<_> = seeds().into_par_iter().filter(fails).take_any(10).collect();
    assert!(failed.is_empty(), "these seeds fail: {failed:?}");
}

#[test]
fn every_flag_of_score_is_drawn() {
    let mut drawn = HashSet::from(["--help", "--version"].map(String::from));
    for (data, command) in USUAL_SEEDS.map(draw) {
        drawn.extend(command.line(&data).split([' ', '=']).map(String::from));
        drawn.extend(command.tries_dry_run.then(|| "--dry-run".into()));
    }
    let help = run("bounce score --help").out;
    let flag_lines = help.lines().filter(|line| line.trim_start().starts_with('-'));
    for flag in
        flag_lines.filter_map(|line| line.split([' ', '[']).find(|word| word.starts_with("--")))
    {
        assert!(drawn.contains(flag.trim_end_matches([',', ';'])), "the model never passes {flag}");
    }
}
