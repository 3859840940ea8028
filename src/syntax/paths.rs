//! Dotted paths into JSON objects, such as `board.tiles`. The text may be cut short.

use super::json::{members, skip_space};
use super::names::{matches, normalise};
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

/// The flag that would read an object whose `tiles`, or whose records, are further in.
pub(crate) fn advice(object: &[u8], tiles: &str) -> Option<String> {
    /// Bounds the search in a deeply nested record.
    const DEEPEST: usize = 6;
    let has_tiles = |at: usize| !find(object, at, tiles).is_empty();
    let first_item =
        |at: usize| (object.get(at) == Some(&b'[')).then(|| skip_space(object, at + 1));
    let mut level = vec![(String::new(), 0)];
    for _ in 0..DEEPEST {
        let mut next_level = Vec::new();
        for (path, start) in level {
            for (key, value) in members(object, start).take(1000) {
                let path = path.clone() + &normalise(&key);
                if has_tiles(value) {
                    return Some(format!(
                        "pass --tiles {}",
                        shell_word(&format!("{path}.{tiles}"))
                    ));
                }
                if first_item(value)
                    .is_some_and(|item| has_tiles(item) || first_item(item).is_some())
                {
                    return Some(format!(
                        "if it holds the records, pass --records {}",
                        shell_word(&path)
                    ));
                }
                next_level.extend((next_level.len() < 1000).then(|| (path + ".", value)));
            }
        }
        level = next_level;
    }
    None
}

/// A name as it would be typed after a flag.
pub(crate) fn shell_word(name: &str) -> String {
    let is_one_word = !name.is_empty()
        && name.chars().all(|letter| letter.is_alphanumeric() || "._".contains(letter));
    if is_one_word { excerpt(name) } else { format!("'{}'", excerpt(name)) }
}
