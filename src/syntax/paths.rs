//! Dotted paths into JSON objects, such as `board.tiles`. The text may be cut short.

use super::json::members;
use super::names::matches;
use crate::wording::excerpt;

/// Where a value starts, and how many objects it is inside.
#[derive(Clone, Copy)]
pub(crate) struct Found {
    pub start: usize,
    pub depth: usize,
}

/// Every value that a normalised `path` names in the object at `start`. A key that is spelt with
/// its dots wins over one that leads further in.
pub(crate) fn find(text: &[u8], start: usize, path: &str) -> Vec<Found> {
    let mut here = Vec::new();
    let mut deeper = Vec::new();
    for (key, value) in members(text, start) {
        if matches(&key, path) {
            here.push(Found { start: value, depth: 1 });
        } else if let Some((dot, _)) =
            path.match_indices('.').find(|&(dot, _)| matches(&key, &path[..dot]))
        {
            let inner = find(text, value, &path[dot + 1..]);
            deeper.extend(inner.into_iter().map(|found| Found { depth: found.depth + 1, ..found }));
        }
    }
    if here.is_empty() { deeper } else { here }
}

/// A name as it would be typed after a flag.
pub(crate) fn shell_word(name: &str) -> String {
    if is_one_word(name) { excerpt(name) } else { format!("'{}'", excerpt(name)) }
}

/// Some names as they would be typed after a flag that takes several.
pub(crate) fn shell_list(names: &[&str]) -> String {
    let list = names.iter().map(excerpt).collect::<Vec<_>>().join(",");
    if names.iter().all(|name| is_one_word(name)) { list } else { format!("'{list}'") }
}

fn is_one_word(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || "._".contains(letter))
}
