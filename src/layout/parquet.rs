//! Which columns of a Parquet file hold what. Their names follow the rules of a CSV header.

use std::fmt;
use std::sync::Arc;

use arrow_schema::{DataType, FieldRef, Fields};

use super::csv::{TileColumns, layout_of_names};
use crate::record::Heading;
use crate::syntax::names::{Wanted, matches};
use crate::syntax::paths::shell_word;
use crate::text::{counted, excerpt};

/// A column, after the structs that it is in.
pub(crate) type Path = Vec<FieldRef>;

pub(crate) struct ParquetLayout {
    /// One column of whole sets, or one for each tile.
    pub tiles: Vec<Path>,
    pub id: Option<Path>,
    pub expected: Option<Path>,
    /// `None` is a field that comes from elsewhere.
    pub kept: Vec<Option<Path>>,
    pub headings: Arc<Vec<Heading>>,
}

impl ParquetLayout {
    /// The layout, or what is unclear about the columns.
    pub fn of(fields: &Fields, wanted: &Wanted) -> Result<Self, String> {
        let mut paths: Vec<Path> = fields.iter().map(|field| vec![field.clone()]).collect();
        for name in [&wanted.tiles.text, &wanted.id.text, &wanted.expected.text]
            .into_iter()
            .chain(&wanted.keep)
        {
            if !paths.iter().any(|path| matches(dotted(path).as_bytes(), name)) {
                paths.extend(find(fields, name));
            }
        }
        let holds_lists = |path: &Path| match path[path.len() - 1].data_type() {
            DataType::Struct(_) | DataType::Map(..) => false,
            kind => {
                kind.is_nested()
                    || !kind.is_numeric() && matches(dotted(path).as_bytes(), &wanted.tiles.text)
            }
        };
        let columns: Vec<_> = paths.iter().map(|path| (dotted(path), holds_lists(path))).collect();
        let named = layout_of_names(&columns, wanted)
            .map_err(|refusal| advice(fields, wanted).unwrap_or(refusal))?;
        let path = |column: usize| paths[column].clone();
        // A field inside a struct is carried with that struct.
        let count = named
            .kept
            .iter()
            .filter(|column| !wanted.keep_all || column.is_some_and(|column| column < fields.len()))
            .count();
        Ok(Self {
            tiles: match named.tiles {
                TileColumns::List { column, .. } | TileColumns::Ragged { first: column, .. } => {
                    vec![path(column)]
                }
                TileColumns::Wide(wide) => wide.columns.into_iter().map(path).collect(),
            },
            id: named.id.map(path),
            expected: named.expected.map(path),
            kept: named.kept[..count].iter().map(|column| column.map(path)).collect(),
            headings: Arc::new(named.headings.iter().take(count).cloned().collect()),
        })
    }

    pub fn paths_in_use(&self) -> impl Iterator<Item = &Path> {
        self.tiles.iter().chain(&self.id).chain(&self.expected).chain(self.kept.iter().flatten())
    }
}

fn dotted(path: &Path) -> String {
    path.iter().map(|field| field.name().as_str()).collect::<Vec<_>>().join(".")
}

/// The column that a normalised dotted name leads to. A name that is spelt with its dots wins.
fn find(fields: &Fields, name: &str) -> Option<Path> {
    let named =
        |name: &str| fields.iter().find(|field| matches(field.name().as_bytes(), name)).cloned();
    let further_in = |(dot, _)| {
        let outer = named(&name[..dot])?;
        let DataType::Struct(inner) = outer.data_type() else { return None };
        find(inner, &name[dot + 1..]).map(|rest| [vec![outer.clone()], rest].concat())
    };
    named(name).map(|field| vec![field]).or_else(|| name.match_indices('.').find_map(further_in))
}

fn advice(fields: &Fields, wanted: &Wanted) -> Option<String> {
    let tiles = &wanted.tiles.text;
    let inside = |outer: &FieldRef| match outer.data_type() {
        DataType::Struct(inner) => {
            Some(format!("{}.{}", outer.name(), dotted(&find(inner, tiles)?)))
        }
        _ => None,
    };
    let path = fields.iter().find_map(inside).filter(|_| find(fields, tiles).is_none())?;
    Some(format!(
        "no column is called `{}`, but a struct holds one; pass --tiles {}",
        excerpt(tiles),
        shell_word(&path)
    ))
}

impl fmt::Display for ParquetLayout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.tiles[..] {
            [one] => write!(f, "Parquet, tiles in the column `{}`", excerpt(dotted(one))),
            all => write!(f, "Parquet, tiles in {}", counted(all.len() as u64, "column")),
        }
    }
}
