//! What is known about one file that we wrote. It is the name of an empty file, because some
//! readers take any file with bytes in it for data. `docs/formats.md` has the format.

use std::fmt::Write;
use std::path::Path;

use super::contents::ContentsHash;
use super::state::{output_state, path_hash};

/// A name has 255 bytes, which leaves room for this many folders.
pub(crate) const MOST_FOLDERS: usize = 8;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum OutputKind {
    #[default]
    Results,
    Rejects,
}

/// One output, by the hash of its path below the folder for its kind.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct OutputKey {
    pub kind: OutputKind,
    path: u64,
}

impl OutputKey {
    pub fn new(kind: OutputKind, name: &Path) -> Self {
        Self { kind, path: path_hash(name) }
    }
}

/// Where an input lies, as seen from the output folder. Release 0.3.0 did not note it.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct InputPlace {
    pub path: u64,
    /// Short hashes of folders that it is in. The first is its own.
    pub folders: Vec<u32>,
}

impl InputPlace {
    pub fn is_known(&self) -> bool {
        !self.folders.is_empty()
    }
}

pub(crate) fn folder_hash(folder: &Path) -> u32 {
    let hash = path_hash(folder);
    (hash ^ hash >> 32) as u32
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Mark {
    pub output: OutputKey,
    /// Hash of the output's size and time when it was written.
    pub state: u64,
    /// Hash of the output's bytes. Version 2 of the format lacks it.
    pub contents: Option<u64>,
    /// The files of one group are made durable together.
    pub group: u64,
    /// A hash of all that the output was made from.
    pub work: u64,
    /// A hash of its columns and their types, if it shares those with other outputs.
    pub table: u64,
    pub scored: u64,
    pub rejected: u64,
    pub checked: u64,
    pub mismatched: u64,
    /// What the input's header, or its lack of one, says about the cells that are not tiles.
    pub other_cells: u64,
    /// A bit for each of the first names of `--keep` that no record had.
    pub lacking: u32,
    pub input: InputPlace,
}

impl Mark {
    /// Whether the file at `path` has the bytes that we wrote. A copy has them at another time.
    pub fn fits(&self, path: &Path) -> bool {
        path.metadata().is_ok_and(|file| output_state(&file) == self.state)
            || self.contents.is_some() && ContentsHash::of_file(path).ok() == self.contents
    }

    pub fn name(&self) -> String {
        let numbers = [
            self.output.kind as u64,
            self.output.path,
            self.state,
            self.group,
            self.work,
            self.table,
            self.scored,
            self.rejected,
            self.checked,
            self.mismatched,
            self.other_cells,
            self.lacking.into(),
            self.input.path,
        ];
        let mut name = self.contents.map_or("2".into(), |contents| format!("3-{contents:x}"));
        for number in
            numbers.into_iter().chain(self.input.folders.iter().map(|&folder| folder.into()))
        {
            _ = write!(name, "-{number:x}");
        }
        name
    }

    pub fn parse(name: &str) -> Option<Self> {
        let mut numbers = name.split('-').map(|number| u64::from_str_radix(number, 16).ok());
        let mut next = || numbers.next().flatten();
        let contents = match next()? {
            2 => None,
            3 => Some(next()?),
            _ => return None,
        };
        let kind =
            *[OutputKind::Results, OutputKind::Rejects].get(usize::try_from(next()?).ok()?)?;
        Some(Self {
            output: OutputKey { kind, path: next()? },
            contents,
            state: next()?,
            group: next()?,
            work: next()?,
            table: next()?,
            scored: next()?,
            rejected: next()?,
            checked: next()?,
            mismatched: next()?,
            other_cells: next()?,
            lacking: next()?.try_into().ok()?,
            input: InputPlace {
                path: next()?,
                folders: numbers.map(|folder| folder?.try_into().ok()).collect::<Option<_>>()?,
            },
        })
    }
}
