//! Says how to read a JSON object that has no tiles of its own. No advice may lose a record, so
//! where no flag would read them all, it says how to save the file instead.

use crate::syntax::json::{items, members, skip_space, value_end};
use crate::syntax::names::{Wanted, normalise};
use crate::syntax::paths::{find, shell_word};
use crate::text::layout::Header;
use crate::wording::excerpt;

/// These bound the search in a large or deeply nested record.
const DEEPEST: usize = 6;
const WIDEST: usize = 1000;

const SAVE_RECORDS: &str = "save one record for each set, as with orient=\"records\" in pandas";

/// The advice for an `object` whose `tiles`, or whose records, are further in. It may be cut short.
pub(super) fn further_in(object: &[u8], tiles: &str) -> Option<String> {
    let has_tiles = |at: usize| !find(object, at, tiles).is_empty();
    let has_records = |at: usize| {
        first_item(object, at)
            .is_some_and(|item| has_tiles(item) || first_item(object, item).is_some())
    };
    let mut level = vec![(String::new(), 0)];
    for _ in 0..DEEPEST {
        let mut values = Vec::new();
        for (path, start) in level {
            let members = members(object, start).take(WIDEST - values.len());
            values.extend(members.map(|(key, value)| (path.clone() + &normalise(&key), value)));
        }
        let mut with_tiles = values.iter().filter(|(_, value)| has_tiles(*value));
        if let Some((path, _)) = with_tiles.next() {
            return Some(match with_tiles.next() {
                None => format!("pass --tiles {}", shell_word(&format!("{path}.{tiles}"))),
                Some((other, _)) => format!(
                    "`{}` and `{}` each hold a set, so {SAVE_RECORDS}",
                    excerpt(path),
                    excerpt(other)
                ),
            });
        }
        let mut with_records = values.iter().filter(|(_, value)| has_records(*value));
        if let Some((path, rows)) = with_records.next() {
            let flag = format!("--records {}", shell_word(path));
            return Some(if values.iter().any(|(_, value)| names_cells(object, *value, *rows)) {
                format!("the rows in `{}` have their names apart, so {SAVE_RECORDS}", excerpt(path))
            } else if with_records.next().is_some() {
                format!("if several keys hold records, score each in turn, as with {flag}")
            } else {
                format!("if it holds the records, pass {flag}")
            });
        }
        level = values.into_iter().map(|(path, value)| (path + ".", value)).collect();
    }
    None
}

/// The advice for a sound `object` that has nothing further in.
pub(super) fn among_keys(object: &[u8]) -> String {
    let (keys, values): (Vec<_>, Vec<_>) = members(object, 0).take(WIDEST).unzip();
    let header = Header::supplied(keys.iter().map(|key| String::from_utf8_lossy(key)));
    if values.len() > 1 && values.iter().all(|&value| first_item(object, value).is_some()) {
        format!(
            "if each key is the id of a set, {SAVE_RECORDS}; if not, name the key of the tiles with --tiles"
        )
    } else if header.finds_tiles(&Wanted::default()) {
        "if the numbered keys hold the tiles, save those as one array, or save the table as CSV"
            .into()
    } else {
        "name the key of the tiles with --tiles".into()
    }
}

/// Where the first item starts, if the value at `start` is an array.
fn first_item(text: &[u8], start: usize) -> Option<usize> {
    (text.get(start) == Some(&b'[')).then(|| skip_space(text, start + 1))
}

/// Whether the value at `names` is an array with a string for each cell in the first of the `rows`.
fn names_cells(text: &[u8], names: usize, rows: usize) -> bool {
    let array = |start| first_item(text, start).and(Some(&text[start..value_end(text, start)?]));
    let (Some(names), Some(row)) = (array(names), first_item(text, rows).and_then(array)) else {
        return false;
    };
    items(names).any(|name| name.starts_with(b"\"")) && items(names).count() == items(row).count()
}
