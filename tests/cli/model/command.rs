//! Draws the flags that do not depend on how the data is written.

use super::data::{DataSet, FIELDS, Layout, Part};
use crate::support::Dice;

#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    Standard,
    File,
    Folder,
}

pub struct Command {
    pub output: Output,
    /// Only a folder can do without one.
    pub format: Option<&'static str>,
    pub reads_pipe: bool,
    /// `all` or `some`.
    pub check: Option<&'static str>,
    pub keep: Vec<&'static str>,
    pub keeps_all: bool,
    pub is_typed: bool,
    pub has_source: bool,
    pub is_strict: bool,
    pub requires_ids: bool,
    pub is_verbatim: bool,
    pub skips_bad: bool,
    pub has_rejects: bool,
    pub max_bad: Option<usize>,
    pub excludes_second: bool,
    pub updates: bool,
    pub tries_dry_run: bool,
    /// Each part is named, in place of their folder.
    names_parts: bool,
    /// `keep` or `delete`.
    pub stale: Option<&'static str>,
    /// The output folder holds the result of an input that has gone.
    pub has_stale_file: bool,
    /// The outputs are there already, from a run on the first part.
    pub has_earlier_results: bool,
    packing: &'static str,
    block_size: u32,
    /// Flags that change nothing that the reference looks at.
    others: String,
}

impl Command {
    pub fn draw(data: &DataSet, dice: &mut Dice) -> Self {
        let output = dice.pick(&[
            Output::Standard,
            Output::File,
            Output::File,
            Output::Folder,
            Output::Folder,
        ]);
        let is_folder = output == Output::Folder;
        let has_parquet =
            cfg!(feature = "parquet") && output != Output::Standard && dice.chance(40);
        let format =
            if has_parquet { "parquet" } else { dice.pick(&["csv", "tsv", "jsonl", "jsonl"]) };
        let can_be_piped =
            matches!(&data.parts[..], [only] if only.layout.is_csv() || only.layout.is_json());
        let has_source = dice.chance(30);
        let mut keep = Vec::new();
        if dice.chance(40) {
            let names = [&FIELDS[..], &["day", "zone", data.style.tiles]].concat();
            let is_had = |name: &str| {
                data.parts.iter().any(|part| part.columns.iter().any(|own| own == name))
            };
            keep.extend(
                names.into_iter().filter(|name| dice.chance(if is_had(name) { 60 } else { 3 })),
            );
            keep.retain(|&name| name != "score" && !(has_source && name == "line"));
        }
        let mut others = format!("--threads {}", 1 + dice.below(4));
        for flag in ["--quiet", "--decimal-scores"] {
            if dice.chance(30) {
                others += &format!(" {flag}");
            }
        }
        let stale = if is_folder { dice.pick(&[None, Some("keep"), Some("delete")]) } else { None };
        Self {
            output,
            format: (!is_folder || dice.chance(70)).then_some(format),
            reads_pipe: can_be_piped && !is_folder && dice.chance(30),
            check: dice.pick(&[None, None, Some("all"), Some("some")]),
            keeps_all: keep.is_empty() && dice.chance(70),
            keep,
            is_typed: dice.chance(30),
            has_source,
            is_strict: dice.chance(30),
            requires_ids: dice.chance(10),
            is_verbatim: dice.chance(20),
            skips_bad: dice.chance(50),
            has_rejects: dice.chance(60),
            max_bad: dice.chance(15).then(|| dice.pick(&[3, 200])),
            excludes_second: dice.chance(10),
            updates: is_folder && dice.chance(50),
            tries_dry_run: is_folder && dice.chance(10),
            names_parts: !is_folder && dice.chance(30),
            stale,
            has_stale_file: is_folder && dice.chance(if stale.is_some() { 50 } else { 5 }),
            has_earlier_results: output != Output::Standard && dice.chance(60),
            packing: if has_parquet { "" } else { dice.pick(&["", "", ".gz", ".zst"]) },
            block_size: dice.pick(&[64, 300, 2000, 40_000, 1 << 20]),
            others,
        }
    }

    pub fn output_file(&self) -> String {
        format!("out.{}{}", self.format.unwrap_or_default(), self.packing)
    }

    /// The format of the results of a part with this layout and delimiter.
    pub fn format_for(&self, layout: Layout, delimiter: char) -> &'static str {
        self.format.unwrap_or(match layout {
            Layout::Parquet => "parquet",
            _ if layout.is_json() => "jsonl",
            _ if layout.is_csv() && delimiter == '\t' => "tsv",
            _ => "csv",
        })
    }

    /// The parts that are not left out.
    pub fn read_parts<'d>(&self, data: &'d DataSet) -> impl Iterator<Item = &'d Part> {
        data.parts.iter().filter(|part| !(self.excludes_second && part.path.contains("part-1.")))
    }

    /// The command for a shell.
    pub fn line(&self, data: &DataSet) -> String {
        let start = format!("BOUNCE_BLOCK_SIZE={} bounce score", self.block_size);
        let mut words = vec![start];
        if self.reads_pipe {
            words.push(format!("< <(cat {})", data.parts[0].path));
        } else if self.names_parts {
            // `--exclude` leaves out only what is found in a folder.
            words.extend(self.read_parts(data).map(|part| part.path.clone()));
        } else {
            words.push("lake".into());
        }
        words.extend(self.stale.map(|choice| format!("--stale {choice}")));
        words.extend(data.style.flags.iter().cloned());
        words.extend(match self.output {
            Output::Standard => None,
            Output::File => Some(format!("--output {}", self.output_file())),
            Output::Folder => Some("--output out/".into()),
        });
        if let Some(format) = self.format
            && self.output != Output::File
        {
            words.push(format!("--to {format}"));
        }
        words.extend(self.check.map(|which| format!("--check={which}")));
        words.extend(self.max_bad.map(|most| format!("--max-bad {most}")));
        words.extend(self.keep.iter().map(|name| format!("--keep {name}")));
        let switches = [
            (self.keeps_all, "--keep-all"),
            (self.is_typed, "--typed"),
            (self.has_source, "--source"),
            (self.is_strict, "--strict"),
            (self.requires_ids, "--require-ids"),
            (self.is_verbatim, "--verbatim"),
            (self.skips_bad, "--skip-bad"),
            (self.has_rejects, "--rejects bad"),
            (self.excludes_second, "--exclude 'part-1.*'"),
            (self.updates, "--update"),
            (true, "--summary summary.json"),
            (true, &self.others),
        ];
        words.extend(
            switches.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag.to_string()),
        );
        words.join(" ")
    }
}
