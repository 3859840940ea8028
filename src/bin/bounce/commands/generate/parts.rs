//! Splits a workload into numbered files.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use ellys_bounce::{Amount, Compression, Error, Workload, WriteOptions};

use super::leftovers::Numbering;
use crate::console::exit::Exit;

/// Each part's path, and the options that write its sets.
pub(super) fn files(
    path: &Path,
    count: NonZeroU64,
    workload: &Workload,
    whole: &WriteOptions,
) -> Result<impl Iterator<Item = (PathBuf, WriteOptions)>, Exit> {
    let Some(pattern) = path.to_str().filter(|pattern| pattern.contains("{}")) else {
        return Err(Exit::Usage(
            "--parts needs -o with {} for the number, as in -o 'sets/part-{}.csv'".into(),
        ));
    };
    let sets = count_sets(workload, whole)?;
    let numbering = Numbering { numbers: 0..count.get(), fewest_digits: 5 };
    numbering.refuse_others(Path::new(""), pattern)?;
    let sets_before =
        move |part: u64| (u128::from(sets) * u128::from(part)).div_ceil(count.get().into()) as u64;
    Ok((0..count.get()).map(move |part| {
        let mut options = whole.clone();
        options.first = whole.first.saturating_add(sets_before(part));
        options.amount = Amount::Sets(sets_before(part + 1) - sets_before(part));
        (numbering.name(pattern, part).into(), options)
    }))
}

/// A trial finds wrong options before a folder is made, and how many sets reach a size.
fn count_sets(workload: &Workload, whole: &WriteOptions) -> Result<u64, Error> {
    let mut trial = whole.clone();
    let Amount::Sets(sets) = whole.amount else {
        trial.compression = Compression::None;
        return Ok(workload.write(std::io::sink(), &trial, |_| {})?.sets);
    };
    if let Some(last) = whole.first.checked_add(sets.saturating_sub(1)) {
        trial.amount = Amount::Sets(1);
        trial.first = last;
    }
    workload.write(std::io::sink(), &trial, |_| {}).map(|_| sets)
}
