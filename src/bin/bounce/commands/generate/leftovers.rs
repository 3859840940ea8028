//! Finds files of an earlier run, which would be taken for part of this one.

use std::ops::Range;
use std::path::{Path, is_separator};

use crate::console::exit::{Exit, shown};

/// Refuses to go on if a file fits the `pattern`, with a text for each `{}` that `is_left_over`.
pub(super) fn refuse_leftovers(
    folder: &Path,
    pattern: &str,
    is_left_over: impl Fn(&str) -> bool,
) -> Result<(), Exit> {
    let (before, _) = pattern.split_once("{}").unwrap_or((pattern, ""));
    let (parent, prefix) = before.split_at(before.rfind(is_separator).map_or(0, |at| at + 1));
    let name_pattern = pattern[parent.len()..].split(is_separator).next().unwrap_or_default();
    let holes = name_pattern.matches("{}").count();
    let fixed = name_pattern.len() - 2 * holes;
    let leftover = |entry: std::fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let text =
            name.strip_prefix(prefix)?.get(..name.len().checked_sub(fixed)?.checked_div(holes)?)?;
        let path = folder.join(pattern.replace("{}", text));
        // As in a shell, a pattern finds no hidden file unless it starts with a dot itself.
        let is_hidden = prefix.is_empty() && name.starts_with('.');
        (name_pattern.replace("{}", text) == name
            && !is_hidden
            && is_left_over(text)
            && path.is_file())
        .then_some(path)
    };
    // A folder that cannot be listed is not there yet, or will fail with a better message.
    let entries = std::fs::read_dir(Path::new(".").join(folder).join(parent)).into_iter().flatten();
    match entries.flatten().filter_map(leftover).min() {
        None => Ok(()),
        Some(path) => Err(Exit::Usage(format!(
            "{} would be taken for a file of this run, which would not replace it; remove such files, or choose another folder",
            shown(&path)
        ))),
    }
}

/// The numbers of some files. They all have one width, so that the names sort in their order.
pub(super) struct Numbering {
    pub numbers: Range<u64>,
    pub fewest_digits: usize,
}

impl Numbering {
    /// The name that a `pattern` gives the file with this `number`.
    pub fn name(&self, pattern: &str, number: u64) -> String {
        let width = self.numbers.end.saturating_sub(1).to_string().len().max(self.fewest_digits);
        pattern.replace("{}", &format!("{number:0width$}"))
    }

    /// Refuses a file that fits the `pattern` with any other number.
    pub fn refuse_others(&self, folder: &Path, pattern: &str) -> Result<(), Exit> {
        refuse_leftovers(folder, pattern, |text| {
            let is_ours =
                |number| self.numbers.contains(&number) && self.name("{}", number) == text;
            let is_number =
                text.len() >= self.fewest_digits && text.bytes().all(|byte| byte.is_ascii_digit());
            is_number && !text.parse().is_ok_and(is_ours)
        })
    }
}
