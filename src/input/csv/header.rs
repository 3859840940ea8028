//! What a header is, and the layout that one gives.

use csv::ByteRecord;

use super::cells::is_blank;
use super::layout::{CsvLayout, TileColumns};
use super::rows::Rows;
use crate::input::names::{self, normalise};
use crate::input::number::{Decimal, is_number};
use crate::input::options::Rules;
use crate::input::tiles::looks_like_list;
use crate::text::{excerpt, some_of};

/// A row is a header if it holds no number, if its first cell is `id`, or, where `may_count`, if
/// its numbers count 0, 1, 2 and so on.
pub(super) fn is_header(cells: &ByteRecord, rules: &Rules, may_count: bool) -> bool {
    let numbers = cells.iter().filter(|cell| is_number(cell) || looks_like_list(cell));
    let value = |cell| Decimal::parse(cell).and_then(|number| number.whole_magnitude());
    starts_with_id(cells, rules)
        || numbers.zip(0..).all(|(cell, due)| may_count && value(cell) == Some(due))
}

fn starts_with_id(cells: &ByteRecord, rules: &Rules) -> bool {
    cells
        .get(0)
        .is_some_and(|first| names::matches(first, "id") || names::matches(first, &rules.id.text))
}

/// Whether a row among the records is a header, rather than a bad record that holds no number.
pub(super) fn starts_new_part(cells: &ByteRecord, rules: &Rules, fits_as_record: bool) -> bool {
    // `b,0,1` is likelier a record with a bad tile than a header.
    let may_count = is_blank(&cells[0]) || is_number(&cells[0]);
    is_header(cells, rules, may_count)
        && (Header::new(cells).finds_tiles(rules)
            || !fits_as_record
                && starts_with_id(cells, rules)
                && !cells.iter().any(looks_like_list))
}

pub(super) struct Header {
    /// Normalised, and empty for no name. The last is not empty.
    pub names: Vec<String>,
    is_spaced: bool,
    /// The names come from `--columns`.
    pub is_supplied: bool,
}

impl Header {
    pub fn new(cells: &ByteRecord) -> Self {
        let is_spaced = cells.iter().any(|cell| cell.trim_ascii() != cell);
        Self {
            is_spaced,
            is_supplied: false,
            ..Self::supplied(cells.iter().map(normalise).collect())
        }
    }

    pub fn supplied(mut names: Vec<String>) -> Self {
        names.iter_mut().filter(|name| is_placeholder(name)).for_each(String::clear);
        while names.pop_if(|name| name.is_empty()).is_some() {}
        Self { names, is_spaced: true, is_supplied: true }
    }

    /// The layout of the `rows` below this header, or what is unclear about it.
    pub fn layout(self, rows: Rows, rules: &Rules) -> Result<CsvLayout, String> {
        let named_id = self.column(&rules.id.text)?;
        let id = named_id.or(self.names.first().is_some_and(String::is_empty).then_some(0));
        let expected = if rules.check { self.column(&rules.expected.text)? } else { None };
        let tiles = self.tile_columns(rows, rules)?;
        for (name, flag) in rules.required_names() {
            if self.column(name)?.is_none() {
                let found = some_of(&self.names);
                return Err(format!("{flag} names `{name}`, but the columns are {found}"));
            }
        }
        let kept = rules.keep.iter().filter_map(|name| self.columns_named(name).next()).collect();
        let required = match &tiles {
            TileColumns::Wide(columns) => {
                let mut is_other: Vec<_> = self.names.iter().map(|name| !name.is_empty()).collect();
                columns.iter().for_each(|&column| is_other[column] = false);
                is_other.iter().rposition(|&other| other).map_or(0, |last| last + 1)
            }
            _ => self.names.len(),
        };
        let (width, is_spaced, names) = (self.names.len(), self.is_spaced, Some(self.names));
        let delimiter = rows.delimiter;
        Ok(CsvLayout { delimiter, names, tiles, id, expected, kept, width, required, is_spaced })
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

/// What pandas and R call a column that had no name.
fn is_placeholder(name: &str) -> bool {
    let number = name.strip_prefix("unnamed: ").or(name.strip_prefix("..."));
    number.is_some_and(|number| is_number(number.as_bytes()))
}
