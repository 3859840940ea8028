//! Columns that share a stem and count up, such as `t1,t2`, `tiles[1],tiles[2]` or `0,1,2`.

use std::collections::HashMap;

#[derive(Debug)]
pub(super) struct Stem<'a> {
    /// What `--tiles` calls it: `t`, `tiles`, or nothing for bare numbers.
    pub name: &'a str,
    /// In the order of their numbers.
    pub columns: Vec<usize>,
    /// The first number that is missing or repeated, if the count is broken.
    pub flaw: Option<usize>,
}

impl Stem<'_> {
    /// The column right before its own, if that is named as the stem. A tool that numbers a
    /// repeated name leaves the first as it is, and may put a word of its own before the numbers.
    pub fn unnumbered(&self, names: &[String]) -> Option<usize> {
        let column = self.columns.iter().min()?.checked_sub(1)?;
        let rest = self.name.strip_prefix(&names[column])?;
        (!names[column].is_empty() && !rest.starts_with(char::is_alphanumeric)).then_some(column)
    }
}

/// Every stem whose numbers start at 0 or 1, in the order of their first columns.
pub(super) fn find<'a>(names: impl Iterator<Item = (usize, &'a str)>) -> Vec<Stem<'a>> {
    let mut groups: HashMap<&str, Vec<(usize, usize)>> = HashMap::new();
    for (column, name) in names {
        if let Some((stem, number)) = split(name) {
            groups.entry(stem).or_default().push((number, column));
        }
    }
    let stems = groups.into_iter().filter_map(|(stem, mut numbered)| {
        numbered.sort_unstable();
        let first = Some(numbered[0].0).filter(|&first| first <= 1)?;
        let mut counted = numbered.iter().zip(first..);
        let flaw = counted.find_map(|(&(number, _), due)| (number != due).then(|| number.min(due)));
        let columns = numbered.into_iter().map(|(_, column)| column).collect();
        Some(Stem { name: bare(stem), columns, flaw })
    });
    let mut stems: Vec<_> = stems.collect();
    stems.sort_unstable_by_key(|stem| stem.columns[0]);
    stems
}

/// A stem without the punctuation that joins it to its number.
pub(super) fn bare(stem: &str) -> &str {
    stem.trim_end_matches(|character: char| !character.is_alphanumeric())
}

fn split(name: &str) -> Option<(&str, usize)> {
    let name = name.strip_suffix([']', ')']).unwrap_or(name);
    let stem = name.trim_end_matches(|character: char| character.is_ascii_digit());
    // `1.000.000` is a badly written number, not a name.
    let is_name = stem.contains(char::is_alphabetic) || !stem.contains(char::is_numeric);
    if !is_name {
        return None;
    }
    Some((stem, name[stem.len()..].parse().ok()?))
}
