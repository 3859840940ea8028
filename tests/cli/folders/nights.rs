//! Seeded tests on random lakes.

use std::collections::BTreeMap;

use crate::support::{Dice, Folder};

const FIELDS: [&str; 3] = ["team", "weight", "note"];

/// A file of a few records, with some of the fields.
fn random_file(dice: &mut Dice) -> (String, String) {
    let fields = dice.some_of(FIELDS, 33);
    let is_csv = dice.below(2) == 0;
    let mut text = String::new();
    if is_csv {
        text = format!("{}\n", [&["id", "tiles"], &fields[..]].concat().join(","));
    }
    for row in 0..1 + dice.below(20) {
        let id = dice.below(1_000_000);
        // A tile of 0 makes the record bad.
        let tiles = [1 + dice.below(99), dice.below(30) + u32::from(row == 0)];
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

/// A file with no header, whose every cell is a tile.
fn headerless_file(dice: &mut Dice) -> (String, String) {
    let row =
        |_| format!("{},{},{}\n", 10 + dice.below(89), 1 + dice.below(99), 1 + dice.below(99));
    let text = (0..2).map(row).collect();
    (format!("d{}/{}bare.csv", dice.below(3), dice.below(3)), text)
}

fn files_in(folder: &Folder, name: &str) -> Vec<String> {
    let run =
        folder.run(&format!("cd {name} && find * -type f ! -name '.*' -size +0 | LC_ALL=C sort"));
    run.out.lines().map(String::from).collect()
}

/// The rows of each result, whatever the order of its columns.
fn rows_in(folder: &Folder, name: &str) -> BTreeMap<String, Vec<BTreeMap<String, String>>> {
    let mut files = BTreeMap::new();
    for file in files_in(folder, name) {
        #[cfg(feature = "parquet")]
        if file.ends_with(".parquet") {
            let bytes = std::fs::read(folder.path(&format!("{name}/{file}"))).unwrap();
            let spelt = |(name, value): (String, serde_json::Value)| (name, value.to_string());
            let rows = crate::model::parquet::rows(bytes).into_iter();
            files.insert(file, rows.map(|row| row.into_iter().map(spelt).collect()).collect());
            continue;
        }
        let text = folder.read(&format!("{name}/{file}"));
        let rows: Vec<BTreeMap<String, String>> = if file.ends_with(".csv") {
            csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
        } else {
            text.lines().map(|line| [(String::new(), line.to_owned())].into()).collect()
        };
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
        folder
            .run(&format!("bounce score lake {flags} --skip-bad -j {threads} -o scored/"))
            .exits(0);
        for file in files_in(&folder, "lake") {
            let (_, format) = file.split_once('.').unwrap();
            let alone =
                folder.run(&format!("bounce score lake/{file} {flags} --skip-bad --to {format}"));
            alone.exits(0).prints(&folder.read(&format!("scored/{file}")));
        }
    }
}

/// A lake, its results, and the command that is run on them every night.
struct Project {
    folder: Folder,
    dice: Dice,
    /// The path by which the lake is reached.
    lake: String,
    flags: &'static str,
    draw_file: fn(&mut Dice) -> (String, String),
}

impl Project {
    fn command(&self, output: &str) -> String {
        let Self { lake, flags, .. } = self;
        format!(
            "bounce score {lake} {flags} --update --stale delete --rejects {output}-bad/ -o {output}/"
        )
    }

    fn change_lake(&mut self) {
        let files = files_in(&self.folder, &self.lake);
        let old = &files[self.dice.below(files.len() as u32) as usize];
        let (name, text) = (self.draw_file)(&mut self.dice);
        let script = match self.dice.below(6) {
            0 if files.len() > 1 => format!("rm {old}"),
            1 => format!(
                "mv {old} moving; rm -rf {name}; mkdir -p $(dirname {name}); mv moving {name}"
            ),
            // A file becomes a folder of parts. A later file of that name takes its place again.
            2 => format!("mv {old} moving; mkdir {old}; mv moving {old}/part-$(basename {old})"),
            _ => format!(
                "rm -rf {name}; mkdir -p $(dirname {name}); cat > {name} << 'END'\n{text}END"
            ),
        };
        self.folder.run(&format!("cd {}; {script}", self.lake)).exits(0);
    }

    /// Does one of the things that people do to such folders.
    fn disturb(&mut self, night: u32) {
        let old = self.lake.clone();
        let script = match self.dice.below(7) {
            choice @ (0 | 1) => {
                self.lake = format!("lake-{night}");
                format!("{} {old} {}", ["mv", "ln -s"][choice as usize], self.lake)
            }
            2 => "cp -rL scored copy; rm -r scored; mv copy scored".into(),
            3 => format!("cp -rL scored far-{night}; rm -r scored; ln -s far-{night} scored"),
            4 => "rm -r scored/.bounce".into(),
            5 => format!("mkdir -p scored/d0; echo mine > scored/d0/mine-{night}.csv"),
            _ => "echo mine | tee -a $(find scored/* -type f -size +0 | head -n 1)".into(),
        };
        self.folder.run(&script);
    }

    /// The results and the rejects, with their contents.
    fn contents(&self) -> String {
        self.folder.run("find scored/ scored-bad/ -type f -size +0 ! -name '.*' | LC_ALL=C sort | xargs -r cksum").out
    }

    /// Takes a way out that the `error` gives.
    fn follow_advice(&mut self, error: &str) {
        let ways = error.lines().filter(|line| line.starts_with("  - ")).count();
        assert!((1..=3).contains(&ways), "{error}");
        if error.contains("only moved, remove scored/.bounce and scored-bad/ ")
            && self.dice.chance(50)
        {
            let keep = self.command("scored").replace("delete", "keep");
            let before = files_in(&self.folder, "scored");
            self.folder.run(&format!("rm -rf scored/.bounce scored-bad; {keep}"));
            let after = files_in(&self.folder, "scored");
            assert!(before.iter().all(|file| after.contains(file)), "{error}");
            self.folder.run("rm -rf scored scored-bad").exits(0);
        } else {
            assert!(error.contains("move those files away yourself; --dry-run lists"), "{error}");
            let stale = "sed -n 's/^stale *//p' | cut -d: -f1";
            self.folder
                .run(&format!("{} --dry-run | {stale} | xargs rm", self.command("scored")))
                .exits(0);
        }
    }
}

#[test]
fn each_night_gives_a_clean_runs_folder_or_takes_nothing_away() {
    run_nights(Dice::new(2), random_file, "bad.jsonl", "a,b");
}

#[test]
fn a_header_among_parts_that_have_none_takes_nothing_away() {
    run_nights(Dice::new(3), headerless_file, "new.csv", "id,tiles,team\n907,42 13,red");
}

/// On some nights the lake also has a file with this `bad_name` and `bad_text`, and the run fails.
fn run_nights(
    mut dice: Dice,
    draw_file: fn(&mut Dice) -> (String, String),
    bad_name: &str,
    bad_text: &str,
) {
    let (name, text) = draw_file(&mut dice);
    let folder = Folder::with(&format!("lake/{name}"), text);
    let mut project = Project { folder, dice, lake: "lake".into(), flags: "", draw_file };
    let mut refusals = 0;
    for night in 0..200 {
        (0..project.dice.below(4)).for_each(|_| project.change_lake());
        if project.dice.chance(15) {
            let mut flags = vec!["", "--keep-all", "--keep-all --to csv", "--to csv", "--to jsonl"];
            if cfg!(feature = "parquet") {
                flags.extend([
                    "--to parquet",
                    "--keep-all --to parquet",
                    "--keep-all --typed --to parquet",
                ]);
            }
            project.flags = project.dice.pick(&flags);
        }
        if project.dice.chance(25) {
            project.disturb(night);
        }
        let nightly = project.command("scored");
        let bad_file = format!("{}/{bad_name}", project.lake);
        let folder = &project.folder;
        match project.dice.below(10) {
            0 => {
                _ = folder
                    .run(&format!("timeout -s KILL 0.00{} {nightly}", 1 + project.dice.below(9)))
            }
            1 => _ = folder.run(&format!("ulimit -f 0; {nightly}")),
            2 => {
                let before = files_in(folder, "scored");
                folder
                    .run(&format!(
                        "echo '{bad_text}' > {bad_file}; {nightly}; code=$?; rm {bad_file}; exit $code"
                    ))
                    .exits(3);
                let after = files_in(folder, "scored");
                assert!(before.iter().all(|file| after.contains(file)), "night {night}");
            }
            _ => {
                let before = project.contents();
                let run = folder.run(&nightly);
                if run.code != Some(0) {
                    run.exits(3).says_no("--stale delete");
                    assert_eq!(project.contents(), before, "night {night}");
                    refusals += 1;
                    project.follow_advice(&run.err);
                    project.folder.run(&nightly).exits(0);
                }
                let fresh = project.command("fresh");
                let folder = &project.folder;
                folder.run(&format!("rm -rf fresh fresh-bad; {fresh}")).exits(0);
                assert_eq!(rows_in(folder, "scored"), rows_in(folder, "fresh"), "night {night}");
                // Rejects that the record no longer knows stay after their input has gone.
                let mut rejects = files_in(folder, "scored-bad");
                rejects.retain(|file| {
                    folder.path(&project.lake).join(file).with_extension("").is_file()
                });
                assert_eq!(rejects, files_in(folder, "fresh-bad"), "night {night}");
            }
        }
    }
    assert!((10..100).contains(&refusals), "{refusals} nights were refused");
}
