//! Splits a workload into named files, such as those for training and for testing.

use std::path::{Path, PathBuf};

use ellys_bounce::{Amount, WriteOptions};

use super::leftovers::refuse_leftovers;
use crate::console::exit::Exit;
use crate::console::units::parse_count;

#[derive(Clone)]
pub(super) struct Split {
    name: String,
    pub sets: u64,
}

pub(super) fn parse_split(text: &str) -> Result<Split, &'static str> {
    let (name, sets) = text.split_once('=').ok_or("expected NAME=N, such as train=20k")?;
    if name.chars().all(|character| character == '.') || name.contains(std::path::is_separator) {
        return Err("expected a name that a file can have");
    }
    Ok(Split { name: name.into(), sets: parse_count(sets)? })
}

/// Each split's path, and the options that write its sets.
pub(super) fn files(
    splits: &[Split],
    path: &Path,
    whole: &WriteOptions,
) -> Result<Vec<(PathBuf, WriteOptions)>, Exit> {
    let Some(pattern) = path.to_str().filter(|pattern| pattern.contains("{}")) else {
        return Err(Exit::Usage(
            "--split needs -o with {} for the name, as in -o 'splits/{}.csv'".into(),
        ));
    };
    let mut files = Vec::new();
    let mut first = whole.first;
    for (place, Split { name, sets }) in splits.iter().enumerate() {
        // Some file systems take names that differ in case for one.
        if splits[..place].iter().any(|earlier| earlier.name.eq_ignore_ascii_case(name)) {
            return Err(Exit::Usage(format!("--split names `{}` twice", name.escape_debug())));
        }
        let mut options = whole.clone();
        options.first = first;
        options.amount = Amount::Sets(*sets);
        files.push((pattern.replace("{}", name).into(), options));
        first += sets;
    }
    refuse_leftovers(Path::new(""), pattern, |name| splits.iter().all(|split| split.name != name))?;
    Ok(files)
}
