//! What a header is, and what it names.

use csv::ByteRecord;

use super::rows::MOST_COLUMNS;
use super::stems::{self, Stem};
use crate::syntax::cells::is_blank;
use crate::syntax::list::looks_like_list;
use crate::syntax::names::{self, Name, Wanted, normalise};
use crate::syntax::number::{Decimal, is_number};
use crate::wording::excerpt;

/// Whether a row whose numbers count 0, 1, 2 and so on may be a header, as pandas writes one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Counting {
    MayBeHeader,
    IsRecord,
}

/// A row is a header if it holds no number, if its first cell is `id`, or perhaps if it counts.
pub(super) fn is_header(cells: &ByteRecord, wanted: &Wanted, counting: Counting) -> bool {
    let numbers = cells.iter().filter(|cell| is_number(cell) || looks_like_list(cell));
    let value = |cell| Decimal::parse(cell).and_then(|number| number.whole_magnitude());
    let counts = |(cell, due)| counting == Counting::MayBeHeader && value(cell) == Some(due);
    starts_with_id(cells, wanted) || numbers.zip(0..).all(counts)
}

fn starts_with_id(cells: &ByteRecord, wanted: &Wanted) -> bool {
    cells.get(0).is_some_and(|first| is_id_name(first, wanted))
}

#[inline(always)]
fn is_id_name(cell: &[u8], wanted: &Wanted) -> bool {
    names::matches(cell, "id") || names::matches(cell, &wanted.id.text)
}

/// A header such as `id,1,2,3` fits a layout as well as a record does.
#[inline(always)]
pub(crate) fn may_be_header(first_cell: &[u8], first_tile: u32, wanted: &Wanted) -> bool {
    first_tile == 1 && is_id_name(first_cell, wanted)
}

/// Whether a row among the records is a header that names the tiles.
pub(crate) fn is_later_header(cells: &ByteRecord, wanted: &Wanted, file_has_header: bool) -> bool {
    // `b,0,1` is likelier a record with a bad tile, and so is `0,1` in a file with no header.
    let has_text_id = !is_blank(&cells[0]) && !is_number(&cells[0]);
    let counting =
        if has_text_id || !file_has_header { Counting::IsRecord } else { Counting::MayBeHeader };
    is_header(cells, wanted, counting) && Header::new(cells).finds_tiles(wanted)
}

/// Whether a row that is no good record is a header, though it does not name the tiles.
pub(crate) fn is_unknown_header(cells: &ByteRecord, wanted: &Wanted) -> bool {
    starts_with_id(cells, wanted) && !cells.iter().any(looks_like_list)
}

pub(crate) struct Header {
    /// Normalised, and empty for no name. The last is not empty.
    pub names: Vec<String>,
    /// The names as they were written, without surrounding spaces.
    pub spelt: Vec<String>,
    pub is_spaced: bool,
    /// The names come from `--columns`.
    pub is_supplied: bool,
    /// The row has more cells than the limit, and those past it are dropped.
    pub is_too_wide: bool,
}

impl Header {
    pub fn new(cells: &ByteRecord) -> Self {
        let is_spaced = cells.iter().any(|cell| cell.trim_ascii() != cell);
        let header = Self::supplied(cells.iter().take(MOST_COLUMNS).map(String::from_utf8_lossy));
        Self { is_spaced, is_supplied: false, is_too_wide: cells.len() > MOST_COLUMNS, ..header }
    }

    pub fn supplied(names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let spelt: Vec<_> = names.into_iter().map(|name| name.as_ref().trim().to_owned()).collect();
        let mut names: Vec<_> = spelt.iter().map(normalise).collect();
        names.iter_mut().filter(|name| is_placeholder(name)).for_each(String::clear);
        while names.pop_if(|name| name.is_empty()).is_some() {}
        Self { names, spelt, is_spaced: true, is_supplied: true, is_too_wide: false }
    }

    /// Whether it names the tiles. One numbered column does not count: titles look like that.
    pub fn finds_tiles(&self, wanted: &Wanted) -> bool {
        self.columns_named(&wanted.tiles.text).next().is_some()
            || self.stems(wanted).iter().any(|stem| stem.columns.len() > 1 || wanted.tiles.chosen)
    }

    pub(super) fn stems(&self, wanted: &Wanted) -> Vec<Stem<'_>> {
        let names = self.names.iter().map(String::as_str).enumerate();
        let mut stems = stems::find(names.filter(|(_, name)| !has_other_use(name, wanted)));
        if let Name { text, chosen: true } = &wanted.tiles {
            stems.retain(|stem| {
                stem.name == stems::bare(text)
                    || stem.unnumbered(&self.names).is_some_and(|at| self.names[at] == *text)
            });
        }
        stems
    }

    pub fn columns_named(&self, name: &str) -> impl Iterator<Item = usize> {
        (0..self.names.len()).filter(move |&column| !name.is_empty() && self.names[column] == name)
    }

    pub fn column(&self, name: &str) -> Result<Option<usize>, String> {
        let mut columns = self.columns_named(name);
        match (columns.next(), columns.next()) {
            (column, None) => Ok(column),
            _ => Err(format!(
                "two columns are called `{}`; rename one, or name them afresh with --skip-lines \
                 and --columns",
                excerpt(name)
            )),
        }
    }
}

pub(super) fn has_other_use(name: &str, wanted: &Wanted) -> bool {
    name.is_empty() || name == wanted.id.text || name == wanted.expected.text
}

/// What pandas and R call a column that had no name.
fn is_placeholder(name: &str) -> bool {
    let number = name.strip_prefix("unnamed: ").or(name.strip_prefix("..."));
    number.is_some_and(|number| is_number(number.as_bytes()))
}
