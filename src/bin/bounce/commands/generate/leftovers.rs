//! Finds numbered files of an earlier run, which would be taken for part of this one.

use std::path::Path;

use crate::console::exit::{Exit, shown};

/// Refuses to go on if a file fits the `pattern`, with a number of at least `fewest_digits` for each
/// `{}`, unless that number `is_ours`.
pub(super) fn refuse_leftovers(
    folder: &Path,
    pattern: &str,
    fewest_digits: usize,
    is_ours: impl Fn(&str) -> bool,
) -> Result<(), Exit> {
    let (before, after) = pattern.split_once("{}").unwrap_or((pattern, ""));
    let (parent, prefix) =
        before.split_at(before.rfind(std::path::is_separator).map_or(0, |at| at + 1));
    let later_digits = after.bytes().take_while(u8::is_ascii_digit).count();
    let leftover = |entry: std::fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let rest = name.strip_prefix(prefix)?;
        let number = &rest
            [..rest.bytes().take_while(u8::is_ascii_digit).count().checked_sub(later_digits)?];
        let path = folder.join(pattern.replace("{}", number));
        (number.len() >= fewest_digits && !is_ours(number) && path.exists()).then_some(path)
    };
    // A folder that cannot be listed is not there yet, or will fail with a better message.
    let entries = std::fs::read_dir(Path::new(".").join(folder).join(parent)).into_iter().flatten();
    match entries.flatten().filter_map(leftover).min() {
        None => Ok(()),
        Some(path) => Err(Exit::Usage(format!(
            "{} is left from an earlier run, and this one would not replace it; remove such files, or choose another folder",
            shown(&path)
        ))),
    }
}
