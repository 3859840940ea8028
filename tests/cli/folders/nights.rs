//! Seeded tests on random lakes.

use std::collections::BTreeMap;

use crate::support::{Dice, Folder};

const FIELDS: [&str; 3] = ["team", "weight", "note"];

/// A file of a few records, with some of the fields.
fn random_file(dice: &mut Dice) -> (String, String) {
    let fields: Vec<_> = FIELDS.into_iter().filter(|_| dice.below(3) == 0).collect();
    let is_csv = dice.below(2) == 0;
    let mut text = String::new();
    if is_csv {
        text = format!("{}\n", [&["id", "tiles"], &fields[..]].concat().join(","));
    }
    for _ in 0..1 + dice.below(20) {
        let id = dice.below(1_000_000);
        let tiles = [1 + dice.below(99), 1 + dice.below(99)];
        let values = fields.iter().map(|field| (field, dice.below(9)));
        text += &if is_csv {
            let cells: String = values.map(|(_, value)| format!(",{value}")).collect();
            format!("{id},\"{tiles:?}\"{cells}\n")
        } else {
            let members: String =
                values.map(|(key, value)| format!(",\"{key}\":{value}")).collect();
            format!("{{\"id\":{id},\"tiles\":{tiles:?}{members}}}\n")
        };
    }
    let name = if is_csv { "c.csv" } else { "j.jsonl" };
    (format!("d{}/{}{name}", dice.below(3), dice.below(3)), text)
}

fn files_in(folder: &Folder, name: &str) -> Vec<String> {
    let run = folder.run(&format!("cd {name} && find * -type f -size +0 | LC_ALL=C sort"));
    run.out.lines().map(String::from).collect()
}

/// The rows of each result. Empty cells are left out, because a column may outlive its files.
fn rows_in(folder: &Folder, name: &str) -> BTreeMap<String, Vec<BTreeMap<String, String>>> {
    let mut files = BTreeMap::new();
    for file in files_in(folder, name) {
        let text = folder.read(&format!("{name}/{file}"));
        let mut rows: Vec<BTreeMap<String, String>> = if file.ends_with(".csv") {
            csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
        } else {
            text.lines().map(|line| [(String::new(), line.to_owned())].into()).collect()
        };
        rows.iter_mut().for_each(|row| row.retain(|_, cell| !cell.is_empty()));
        files.insert(file, rows);
    }
    files
}

#[test]
fn each_output_is_what_its_input_gives_alone() {
    let mut dice = Dice::new(1);
    for _ in 0..10 {
        let folder = Folder::new();
        for _ in 0..6 {
            let (name, text) = random_file(&mut dice);
            folder.write(&format!("lake/{name}"), text);
        }
        let flags = dice.pick(&["", "--keep-all", "--source", "--keep tiles"]);
        let threads = 1 + dice.below(4);
        folder.run(&format!("bounce score lake {flags} -j {threads} -o scored/")).exits(0);
        for file in files_in(&folder, "lake") {
            let (_, format) = file.split_once('.').unwrap();
            let alone = folder.run(&format!("bounce score lake/{file} {flags} --to {format}"));
            alone.exits(0).prints(&folder.read(&format!("scored/{file}")));
        }
    }
}

fn change_lake(folder: &Folder, dice: &mut Dice) {
    let files = files_in(folder, "lake");
    let old = format!("lake/{}", files[dice.below(files.len() as u32) as usize]);
    let (name, text) = random_file(dice);
    match dice.below(4) {
        0 if files.len() > 1 => std::fs::remove_file(folder.path(&old)).unwrap(),
        1 => {
            let (_, name) = old.rsplit_once('/').unwrap();
            let new = format!("lake/d{}/{name}", dice.below(3));
            std::fs::create_dir_all(folder.path(&new).parent().unwrap()).unwrap();
            std::fs::rename(folder.path(&old), folder.path(&new)).unwrap();
        }
        _ => folder.write(&format!("lake/{name}"), text),
    }
}

#[test]
fn after_any_night_that_succeeds_the_folder_has_the_rows_of_a_clean_run() {
    let mut dice = Dice::new(2);
    let (name, text) = random_file(&mut dice);
    let folder = Folder::with(&format!("lake/{name}"), text);
    let mut flags = "";
    for night in 0..120 {
        (0..dice.below(4)).for_each(|_| change_lake(&folder, &mut dice));
        if dice.below(6) == 0 {
            flags = dice.pick(&["", "--keep-all", "--keep-all --to csv", "--to csv", "--to jsonl"]);
        }
        let nightly = format!("bounce score lake {flags} --update --stale delete -o scored/");
        match dice.below(8) {
            0 => _ = folder.run(&format!("timeout -s KILL 0.00{} {nightly}", 1 + dice.below(9))),
            1 => _ = folder.run(&format!("ulimit -f 0; {nightly}")),
            2 => {
                folder.write("lake/bad.jsonl", "[0]");
                folder.run(&nightly).exits(3);
                std::fs::remove_file(folder.path("lake/bad.jsonl")).unwrap();
            }
            _ => {
                folder.run(&nightly).exits(0);
                folder.run(&format!("rm -rf fresh; bounce score lake {flags} -o fresh/")).exits(0);
                assert_eq!(rows_in(&folder, "scored"), rows_in(&folder, "fresh"), "night {night}");
            }
        }
    }
}
