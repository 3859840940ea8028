//! Which of a header's columns hold the tiles.

use super::columns::{TileColumns, WideColumns};
use super::header::{Header, has_other_use};
use super::rows::{OpeningRow, OpeningRows};
use super::stems::Stem;
use crate::syntax::list::{list_separator, looks_like_list};
use crate::syntax::names::Wanted;
use crate::syntax::number::is_number;
use crate::syntax::paths::shell_word;
use crate::wording::{excerpt, some_of};

/// What a table's columns hold, as far as that decides which are the tiles.
pub(crate) trait ColumnContents {
    /// The separator of the first list in `column`, among rows that fill at most `width` cells.
    fn list_in(&self, column: usize, width: usize) -> Option<u8>;

    /// The first of `columns` that is seen to hold a list.
    fn first_with_list(&self, columns: &[usize]) -> Option<usize>;

    /// Whether a `column` is seen to hold a number, and no list.
    fn holds_numbers(&self, column: usize) -> bool;

    /// Whether the rows all have one width, as in a spreadsheet, or all end in an empty cell.
    fn may_be_padded(&self) -> bool;
}

impl ColumnContents for OpeningRows<'_> {
    fn list_in(&self, column: usize, width: usize) -> Option<u8> {
        let has_list = |row: &OpeningRow| looks_like_list(row.cell(column));
        let row = self.iter().find(|row| has_list(row) && row.filled_width() <= width)?;
        Some(list_separator(row.cell(column)))
    }

    fn first_with_list(&self, columns: &[usize]) -> Option<usize> {
        self.iter()
            .find_map(|row| columns.iter().copied().find(|&at| looks_like_list(row.cell(at))))
    }

    fn holds_numbers(&self, column: usize) -> bool {
        self.iter().any(|row| is_number(row.cell(column)))
            && self.first_with_list(&[column]).is_none()
    }

    fn may_be_padded(&self) -> bool {
        let widths: Vec<_> = self.iter().map(|row| (row.cells.len(), row.filled_width())).collect();
        widths.windows(2).all(|two| two[0].0 == two[1].0)
            || widths.iter().all(|(all, filled)| filled < all)
    }
}

/// What a column with a type holds.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "parquet"), expect(dead_code))]
pub(crate) enum ColumnKind {
    Lists,
    Numbers,
    Other,
}

impl ColumnContents for Vec<ColumnKind> {
    fn list_in(&self, column: usize, _: usize) -> Option<u8> {
        (self[column] == ColumnKind::Lists).then_some(b',')
    }

    fn first_with_list(&self, columns: &[usize]) -> Option<usize> {
        columns.iter().copied().find(|&column| self[column] == ColumnKind::Lists)
    }

    fn holds_numbers(&self, column: usize) -> bool {
        self[column] == ColumnKind::Numbers
    }

    fn may_be_padded(&self) -> bool {
        false
    }
}

impl Header {
    pub(super) fn tile_columns(
        &self,
        contents: &dyn ColumnContents,
        wanted: &Wanted,
    ) -> Result<TileColumns, String> {
        let mut stems = self.stems(wanted);
        let named = self.column(&wanted.tiles.text).map_err(|twice| twice + ", or pass --tiles")?;
        if let Some(tiles) = self.with_unnumbered(&stems, named, contents, wanted)? {
            return Ok(tiles);
        }
        if named.is_some() || stems.iter().any(|stem| stem.columns.len() > 1) {
            stems.retain(|stem| stem.columns.len() > 1);
        }
        let Some(column) = named else { return self.wide(&stems, contents, wanted) };

        let is_last = column + 1 == self.names.len();
        let may_run_on = is_last || self.is_supplied;
        // A list with tiles after it is a slip in a ragged row.
        let width = if may_run_on { self.names.len() } else { usize::MAX };
        if let Some(separator) = contents.list_in(column, width) {
            return Ok(TileColumns::List { column, separator });
        }
        if !wanted.tiles.chosen
            && let Some(stem) = stems.first()
        {
            return Err(format!(
                "the column `tiles` holds no list, and there are also {}; choose with --tiles tiles \
                 or {}",
                self.describe(stem),
                flag_for(stem.name)
            ));
        }
        if !may_run_on {
            return Ok(TileColumns::List { column, separator: b',' });
        }
        let may_be_padded = !is_last && contents.may_be_padded();
        Ok(TileColumns::Ragged { first: column, may_be_padded })
    }

    /// The tiles, if the user has named a column that stands before its numbered namesakes. It
    /// refuses such a column if nothing says whether that is the first tile.
    fn with_unnumbered(
        &self,
        stems: &[Stem],
        named: Option<usize>,
        contents: &dyn ColumnContents,
        wanted: &Wanted,
    ) -> Result<Option<TileColumns>, String> {
        let is_chosen = wanted.tiles.chosen;
        for stem in stems.iter().filter(|stem| stem.flaw.is_none()) {
            let Some(column) = stem.unnumbered(&self.names) else { continue };
            let name = &self.names[column];
            let is_candidate = if is_chosen {
                named == Some(column) && contents.first_with_list(&[column]).is_none()
            } else {
                named.is_none_or(|named| named == column) && contents.holds_numbers(column)
            };
            if !is_candidate || has_other_use(name, wanted) {
                continue;
            }
            if is_chosen {
                let columns = [&[column], &stem.columns[..]].concat();
                return Ok(Some(TileColumns::Wide(WideColumns::new(columns))));
            }
            return Err(format!(
                "the column `{}` stands right before {}, so it may hold the first tile; pass {} if \
                 it does, or {} if only the numbered columns hold tiles",
                excerpt(name),
                self.describe(stem),
                flag_for(name),
                flag_for(&format!("{}#", stem.name)),
            ));
        }
        Ok(None)
    }

    fn wide(
        &self,
        stems: &[Stem],
        contents: &dyn ColumnContents,
        wanted: &Wanted,
    ) -> Result<TileColumns, String> {
        let stem = match stems {
            [stem] => stem,
            [] => return Err(self.no_tiles(contents, wanted)),
            [one, other, ..] => return Err(self.either(one, &self.describe(other), other.name)),
        };
        if let Some(number) = stem.flaw {
            return Err(format!(
                "among {}, number {number} is missing or repeated; mend the header, or name another \
                 column with --tiles",
                self.describe(stem)
            ));
        }
        if !wanted.tiles.chosen
            && let Some(column) = self.other_list_column(stem, contents, wanted)
        {
            if stem.columns == [column] {
                return Err(self.no_tiles(contents, wanted));
            }
            let lists = format!("the lists in column {}", column + 1);
            return Err(self.either(stem, &lists, &self.names[column]));
        }
        Ok(TileColumns::Wide(WideColumns::new(stem.columns.clone())))
    }

    /// Says that no column is named as the tiles, and offers the first that holds lists.
    fn no_tiles(&self, contents: &dyn ColumnContents, wanted: &Wanted) -> String {
        let mut others: Vec<_> = (0..self.names.len()).collect();
        others.retain(|&column| !has_other_use(&self.names[column], wanted));
        let advice = match contents.first_with_list(&others).map(|column| &self.names[column]) {
            Some(name) => {
                format!(
                    "if the lists in `{}` are the tiles, pass {}",
                    excerpt(name),
                    flag_for(name)
                )
            }
            None => {
                "name the one that holds the tiles with --tiles, or drop a title with --skip-lines"
                    .into()
            }
        };
        format!(
            "no column is called `{}`, and none count up like t1,t2: the columns are {}; {advice}",
            excerpt(&wanted.tiles.text),
            some_of(&self.names)
        )
    }

    /// A named column that holds a list and is not the id, or one of several that share the stem.
    fn other_list_column(
        &self,
        stem: &Stem,
        contents: &dyn ColumnContents,
        wanted: &Wanted,
    ) -> Option<usize> {
        let mut is_other: Vec<_> =
            self.names.iter().map(|name| !has_other_use(name, wanted)).collect();
        stem.columns.iter().for_each(|&column| is_other[column] = stem.columns.len() == 1);
        let others: Vec<_> = (0..is_other.len()).filter(|&column| is_other[column]).collect();
        if others.is_empty() { None } else { contents.first_with_list(&others) }
    }

    /// Asks for a choice between a `stem` and some `other` columns, which have this `name`.
    fn either(&self, stem: &Stem, other: &str, name: &str) -> String {
        let flags = [stem.name, name].map(flag_for).join(" or ");
        format!("the tiles could be {} or {other}; choose with {flags}", self.describe(stem))
    }

    fn describe(&self, stem: &Stem) -> String {
        let name = |index: usize| excerpt(&self.names[stem.columns[index]]);
        match stem.columns.len() {
            1 => format!("the column `{}`", name(0)),
            count => format!("the columns `{}` to `{}`", name(0), name(count - 1)),
        }
    }
}

fn flag_for(name: &str) -> String {
    format!("--tiles {}", shell_word(name))
}
