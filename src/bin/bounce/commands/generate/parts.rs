//! Splits a workload into numbered files.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use ellys_bounce::{Amount, Compression, Workload, WriteOptions};

use super::leftovers::{is_number, refuse_leftovers};
use crate::console::exit::Exit;

const FEWEST_DIGITS: usize = 5;

pub(super) struct Parts<'a> {
    pattern: &'a str,
    count: u64,
    sets: u64,
    whole: &'a WriteOptions,
}

impl<'a> Parts<'a> {
    pub fn new(
        path: &'a Path,
        count: NonZeroU64,
        workload: &Workload,
        whole: &'a WriteOptions,
    ) -> Result<Self, Exit> {
        let Some(pattern) = path.to_str().filter(|pattern| pattern.contains("{}")) else {
            return Err(Exit::Usage(
                "--parts needs -o with {} for the number, as in -o 'sets/part-{}.csv'".into(),
            ));
        };
        // A trial finds wrong options before a folder is made, and how many sets reach a size.
        let mut trial = whole.clone();
        let sets = match whole.amount {
            Amount::Sets(sets) => {
                if let Some(last) = whole.first.checked_add(sets.saturating_sub(1)) {
                    trial.amount = Amount::Sets(1);
                    trial.first = last;
                }
                workload.write(std::io::sink(), &trial, |_| {}).map(|_| sets)?
            }
            _ => {
                trial.compression = Compression::None;
                workload.write(std::io::sink(), &trial, |_| {})?.sets
            }
        };
        Ok(Self { pattern, count: count.get(), sets, whole })
    }

    /// Each part's path, and the options that write its sets.
    pub fn iter(&self) -> impl Iterator<Item = (PathBuf, WriteOptions)> {
        let sets_before = |part: u64| {
            (u128::from(self.sets) * u128::from(part)).div_ceil(self.count.into()) as u64
        };
        (0..self.count).map(move |part| {
            let mut options = self.whole.clone();
            options.first = self.whole.first.saturating_add(sets_before(part));
            options.amount = Amount::Sets(sets_before(part + 1) - sets_before(part));
            (self.pattern.replace("{}", &self.number(part)).into(), options)
        })
    }

    /// Refuses a part that an earlier run has left.
    pub fn refuse_leftovers(&self) -> Result<(), Exit> {
        let is_ours = |digits: &str| {
            digits.parse().is_ok_and(|part| part < self.count && self.number(part) == digits)
        };
        refuse_leftovers(Path::new(""), self.pattern, |text| {
            is_number(text, FEWEST_DIGITS) && !is_ours(text)
        })
    }

    /// The numbers all have one width, so that the names sort in their order.
    fn number(&self, part: u64) -> String {
        let width = (self.count - 1).to_string().len().max(FEWEST_DIGITS);
        format!("{part:0width$}")
    }
}
