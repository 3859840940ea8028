//! What a header is, and the layout that one gives.

use csv::ByteRecord;

use super::cells::is_blank;
use super::layout::{CsvLayout, TileColumns};
use super::rows::{OpeningRow, Rows};
use super::stems::{self, Stem};
use crate::input::names::{self, normalise};
use crate::input::number::{Decimal, is_number};
use crate::input::options::{Name, Rules};
use crate::input::tiles::{list_separator, looks_like_list};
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
    is_supplied: bool,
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

    /// Whether it names the tiles. One numbered column does not count: titles look like that.
    pub fn finds_tiles(&self, rules: &Rules) -> bool {
        self.columns_named(&rules.tiles.text).next().is_some()
            || self.stems(rules).iter().any(|stem| stem.columns.len() > 1 || rules.tiles.chosen)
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

    fn tile_columns(&self, rows: Rows, rules: &Rules) -> Result<TileColumns, String> {
        let mut stems = self.stems(rules);
        let named = self.column(&rules.tiles.text).map_err(|twice| twice + ", or pass --tiles")?;
        if named.is_some() || stems.iter().any(|stem| stem.columns.len() > 1) {
            stems.retain(|stem| stem.columns.len() > 1);
        }
        let Some(column) = named else { return self.wide(&stems, rows, rules) };

        let is_last = column + 1 == self.names.len();
        let after = self.names.len() - column - 1;
        let may_run_on = is_last || self.is_supplied;
        let first_list = rows.iter().find(|row| {
            // A list with tiles after it is a slip in a ragged row.
            looks_like_list(row.cell(column))
                && (!may_run_on || row.filled_width() <= column + 1 + after)
        });
        if let Some(row) = first_list {
            return Ok(TileColumns::List { column, separator: list_separator(row.cell(column)) });
        }
        if let Some(stem) = stems.first().filter(|_| !rules.tiles.chosen) {
            return Err(format!(
                "the column `tiles` holds no list, and there are also {}; choose with --tiles tiles \
                 or {}",
                self.describe(stem),
                flag_for(stem.name)
            ));
        }
        Ok(if may_run_on {
            TileColumns::Ragged { first: column, may_be_padded: !is_last && may_be_padded(rows) }
        } else {
            TileColumns::List { column, separator: b',' }
        })
    }

    fn wide(&self, stems: &[Stem], rows: Rows, rules: &Rules) -> Result<TileColumns, String> {
        let stem = match stems {
            [stem] => stem,
            [] => {
                return Err(format!(
                    "no column is called `{}`, and none count up like t1,t2: the columns are {}; \
                     name the one that holds the tiles with --tiles, or drop a title with --skip-lines",
                    excerpt(&rules.tiles.text),
                    some_of(&self.names)
                ));
            }
            [one, other, ..] => {
                return Err(format!(
                    "the tiles could be {} or {}; choose with {} or {}",
                    self.describe(one),
                    self.describe(other),
                    flag_for(one.name),
                    flag_for(other.name)
                ));
            }
        };
        if let Some(number) = stem.flaw {
            return Err(format!(
                "among {}, number {number} is missing or repeated; mend the header, or name another \
                 column with --tiles",
                self.describe(stem)
            ));
        }
        if !rules.tiles.chosen
            && let Some(column) = self.other_list_column(stem, rows, rules)
        {
            return Err(format!(
                "the tiles could be {} or the lists in column {}; choose with {} or {}",
                self.describe(stem),
                column + 1,
                flag_for(stem.name),
                flag_for(&self.names[column])
            ));
        }
        Ok(TileColumns::Wide(stem.columns.clone()))
    }

    /// A named column that holds a list and is not the id, or one of several that share the stem.
    fn other_list_column(&self, stem: &Stem, rows: Rows, rules: &Rules) -> Option<usize> {
        let mut is_other: Vec<_> =
            self.names.iter().map(|name| !has_other_use(name, rules)).collect();
        stem.columns.iter().for_each(|&column| is_other[column] = stem.columns.len() == 1);
        let others: Vec<_> = (0..is_other.len()).filter(|&column| is_other[column]).collect();
        let list_in =
            |row: OpeningRow| others.iter().copied().find(|&at| looks_like_list(row.cell(at)));
        if others.is_empty() { None } else { rows.iter().find_map(list_in) }
    }

    fn stems(&self, rules: &Rules) -> Vec<Stem<'_>> {
        let names = self.names.iter().map(String::as_str).enumerate();
        let mut stems = stems::find(names.filter(|(_, name)| !has_other_use(name, rules)));
        if let Name { text, chosen: true } = &rules.tiles {
            stems.retain(|stem| stem.name == stems::bare(text));
        }
        stems
    }

    fn describe(&self, stem: &Stem) -> String {
        let name = |index: usize| excerpt(&self.names[stem.columns[index]]);
        match stem.columns.len() {
            1 => format!("the column `{}`", name(0)),
            count => format!("the columns `{}` to `{}`", name(0), name(count - 1)),
        }
    }

    fn columns_named(&self, name: &str) -> impl Iterator<Item = usize> {
        (0..self.names.len()).filter(move |&column| !name.is_empty() && self.names[column] == name)
    }

    fn column(&self, name: &str) -> Result<Option<usize>, String> {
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

fn has_other_use(name: &str, rules: &Rules) -> bool {
    name.is_empty() || name == rules.id.text || name == rules.expected.text
}

fn flag_for(name: &str) -> String {
    let is_one_word = !name.is_empty() && name.chars().all(char::is_alphanumeric);
    if is_one_word {
        format!("--tiles {}", excerpt(name))
    } else {
        format!("--tiles '{}'", excerpt(name))
    }
}

/// Whether the rows all have one width, as a spreadsheet saves them, or all end in an empty cell.
fn may_be_padded(rows: Rows) -> bool {
    let widths: Vec<_> = rows.iter().map(|row| (row.cells.len(), row.filled_width())).collect();
    widths.windows(2).all(|two| two[0].0 == two[1].0)
        || widths.iter().all(|(all, filled)| filled < all)
}
