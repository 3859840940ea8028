//! A scratch folder with `bounce` on the path.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ellys_bounce::{Shape, Workload};

pub const BOUNCE: &str = env!("CARGO_BIN_EXE_bounce");

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    /// Holds a copy of `data`, as a clone does.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::create_dir(folder.path("data")).unwrap();
        for entry in fs::read_dir(repository().join("data")).unwrap().map(Result::unwrap) {
            fs::copy(entry.path(), folder.path("data").join(entry.file_name())).unwrap();
        }
        folder
    }

    pub fn with(name: &str, contents: impl AsRef<[u8]>) -> Self {
        let folder = Self::new();
        folder.write(name, contents);
        folder
    }

    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let folder = Self::new();
        files.iter().for_each(|(name, contents)| folder.write(name, contents));
        folder
    }

    /// Leaves the folder on the disk, so that a failure can be looked into.
    pub fn keep(self) -> PathBuf {
        self.0.keep()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// The names in the folder, hidden ones too, but for `data`.
    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.retain(|name| name != "data");
        names.sort();
        names
    }

    /// Writes these columns as Parquet.
    #[cfg(feature = "parquet")]
    pub fn write_parquet(&self, name: &str, columns: &[(&str, arrow_array::ArrayRef)]) {
        let rows = columns.iter().map(|(name, column)| (name, column.clone(), true));
        let rows = arrow_array::RecordBatch::try_from_iter_with_nullable(rows).unwrap();
        let mut writer =
            parquet::arrow::ArrowWriter::try_new(Vec::new(), rows.schema(), None).unwrap();
        writer.write(&rows).unwrap();
        self.write(name, writer.into_inner().unwrap());
    }

    /// Scores a file that is refused, under each reading that the refusal offers. All must work.
    #[track_caller]
    pub fn offered_readings(&self, name: &str) -> Vec<Run> {
        let command = format!("bounce score {name} --skip-bad");
        let refusal = self.run(&command);
        let (_, message) = refusal.exits(3).err.split_once("error: ").unwrap();
        let runs =
            offered_flags(message).into_iter().map(|flags| self.run(&format!("{command} {flags}")));
        runs.inspect(|run| _ = run.exits(0).says_no("no records")).collect()
    }

    pub fn run(&self, script: &str) -> Run {
        let binaries = Path::new(BOUNCE).parent().unwrap().display();
        let output = Command::new("bash")
            .args(["-o", "pipefail", "-c", script])
            .env("PATH", format!("{binaries}:{}", std::env::var("PATH").unwrap()))
            .current_dir(self.0.path())
            .stdin(Stdio::null())
            .output()
            .unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { script: script.to_owned(), code: output.status.code(), out, err }
    }
}

/// Each series of flags in a `message`, with their values. A flag that lacks its value is left out.
fn offered_flags(message: &str) -> Vec<String> {
    let mut offers = vec![Vec::new()];
    let mut words = message.split_whitespace().peekable();
    while let Some(word) = words.next() {
        let bare = |word: &str| word.trim_end_matches([',', ';']).to_owned();
        let is_flag = word.starts_with("--") || word == "-d";
        let offer = offers.last_mut().unwrap();
        if is_flag && ["--as-is", "--single-line"].contains(&&*bare(word)) {
            offer.push(bare(word));
        } else if is_flag
            && bare(word) == word
            && let Some(value) = words.next_if(|next| !["if", "and", "or"].contains(next))
        {
            offer.extend([bare(word), bare(value)]);
        } else {
            offers.push(Vec::new());
        }
    }
    offers.iter().filter(|offer| !offer.is_empty()).map(|offer| offer.join(" ")).collect()
}

/// Runs `bounce score` on a file called `in`, under `BOUNCE_RUNNER` if that names an emulator.
pub fn score(input: impl AsRef<[u8]>, flags: &str) -> Run {
    Folder::with("in", input).run(&format!("$BOUNCE_RUNNER {BOUNCE:?} score in {flags}"))
}

pub fn run(script: &str) -> Run {
    Folder::new().run(script)
}

#[derive(Debug)]
pub struct Run {
    pub script: String,
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Run {
    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "`{}` said: {}", self.script, self.err);
        self
    }

    #[track_caller]
    pub fn prints(&self, out: &str) -> &Self {
        assert_eq!(self.out, out, "`{}` said: {}", self.script, self.err);
        self
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(
            self.err.contains(text),
            "`{}` did not say {text:?}, but: {}",
            self.script,
            self.err
        );
        self
    }

    #[track_caller]
    pub fn says_no(&self, text: &str) -> &Self {
        assert!(!self.err.contains(text), "`{}` said {text:?}: {}", self.script, self.err);
        self
    }

    /// Fails with this code, and an error that holds `text`.
    #[track_caller]
    pub fn fails(&self, code: i32, text: &str) -> &Self {
        self.exits(code).says("error: ").says(text)
    }

    /// Succeeds with these results, written as `id=score id=score`.
    #[track_caller]
    pub fn scores(&self, wanted: &str) -> &Self {
        let results = self.exits(0).column("id").into_iter().zip(self.column("score"));
        let results: Vec<_> = results.map(|(id, score)| format!("{id}={score}")).collect();
        assert_eq!(results.join(" "), wanted, "`{}` said: {}", self.script, self.err);
        self
    }

    /// A column of CSV output.
    pub fn column(&self, name: &str) -> Vec<String> {
        let mut rows = csv::Reader::from_reader(self.out.as_bytes());
        let column = rows.headers().unwrap().iter().position(|header| header == name).unwrap();
        rows.records().map(|row| row.unwrap()[column].to_owned()).collect()
    }
}

/// Seeded random choices, which are the tiles of a workload.
pub struct Dice {
    workload: Workload,
    thrown: u64,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        let mut shape = Shape::default();
        shape.length = 1..=1;
        Self { workload: Workload::new(seed, shape).unwrap(), thrown: 0 }
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        self.thrown += 1;
        self.workload.set(self.thrown)[0] % limit
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.below(100) < percent
    }

    /// Each of the `choices` has this chance in `percent` to be among them.
    pub fn some_of<T>(&mut self, choices: impl IntoIterator<Item = T>, percent: u32) -> Vec<T> {
        let mut chosen = Vec::new();
        for choice in choices {
            if self.chance(percent) {
                chosen.push(choice);
            }
        }
        chosen
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }
}
