//! Which columns of a Parquet file hold what. Their names follow the rules of a CSV header.

use std::fmt;

use arrow_schema::{DataType, FieldRef, Fields};

use crate::batch::Heading;
use crate::syntax::names::{Wanted, matches};
use crate::syntax::paths::shell_word;
use crate::text::layout::csv::named::{NamedColumns, all_columns};
use crate::text::layout::csv::{ColumnKind, Header};
use crate::text::layout::may_be_stray_tile;
use crate::wording::{counted, excerpt};

/// A column, or a field inside one.
#[derive(Clone)]
pub(crate) struct Path {
    /// The place of the outermost column among those of the file.
    pub root: usize,
    /// The structs on the way, and lastly the field itself.
    pub fields: Vec<FieldRef>,
}

impl Path {
    fn of_root(fields: &Fields, root: usize) -> Self {
        Self { root, fields: vec![fields[root].clone()] }
    }

    pub fn field(&self) -> &FieldRef {
        &self.fields[self.fields.len() - 1]
    }

    pub fn dotted(&self) -> String {
        self.fields.iter().map(|field| field.name().as_str()).collect::<Vec<_>>().join(".")
    }
}

pub(crate) struct ParquetLayout {
    /// One column of whole sets, or one for each tile.
    pub tiles: Vec<Path>,
    pub id: Option<Path>,
    pub expected: Option<Path>,
    /// The kept columns, and their names.
    pub kept: Vec<Path>,
    pub headings: Vec<Heading>,
    /// The name of another column of numbers, which might hold a tile.
    pub stray_number: Option<String>,
}

impl ParquetLayout {
    /// The columns that the results are made from.
    pub fn results(&self) -> impl Iterator<Item = &Path> {
        self.tiles.iter().chain(&self.id).chain(&self.expected)
    }

    /// The layout, or what is unclear about the columns.
    pub fn of(fields: &Fields, wanted: &Wanted) -> Result<Self, String> {
        let mut paths: Vec<_> = (0..fields.len()).map(|root| Path::of_root(fields, root)).collect();
        let names = [&wanted.tiles.text, &wanted.id.text, &wanted.expected.text];
        for name in names.into_iter().chain(&wanted.keep) {
            if !paths.iter().any(|path| matches(path.dotted().as_bytes(), name)) {
                paths.extend(find(fields, name));
            }
        }
        let is_tiles = |path: &Path| matches(path.dotted().as_bytes(), &wanted.tiles.text);
        let kind = |path: &Path| match path.field().data_type() {
            DataType::Struct(_) | DataType::Map(..) => ColumnKind::Other,
            kind if kind.is_numeric() => ColumnKind::Numbers,
            kind if kind.is_nested() || is_tiles(path) => ColumnKind::Lists,
            _ => ColumnKind::Other,
        };
        let (names, kinds): (Vec<_>, Vec<_>) =
            paths.iter().map(|path| (path.dotted(), kind(path))).unzip();
        let header = Header { is_supplied: false, ..Header::supplied(&names) };
        let named = NamedColumns::of(&header, &kinds, wanted)
            .map_err(|refusal| advice(fields, wanted).unwrap_or(refusal))?;
        let path = |column: usize| paths[column].clone();
        let (kept, headings) = if wanted.keep_all {
            // A field inside a struct is carried with that struct.
            let in_results = [named.id, named.expected];
            all_columns(fields.len(), in_results, &named.tiles, &wanted.tiles.text, &names)
        } else {
            named.kept.into_iter().unzip()
        };
        let is_stray = |&column: &usize| {
            kinds[column] == ColumnKind::Numbers
                && ![named.id, named.tiles.columns().first().copied()].contains(&Some(column))
                && may_be_stray_tile(&Heading::new(&names[column]), wanted)
        };
        Ok(Self {
            stray_number: (0..names.len()).find(is_stray).map(|column| names[column].clone()),
            tiles: named.tiles.columns().iter().copied().map(path).collect(),
            id: named.id.map(path),
            expected: named.expected.map(path),
            kept: kept.into_iter().map(path).collect(),
            headings,
        })
    }
}

/// The column that a normalised dotted name leads to. A name that is spelt with its dots wins.
fn find(fields: &Fields, name: &str) -> Option<Path> {
    let named = |name: &str| fields.iter().position(|field| matches(field.name().as_bytes(), name));
    let further_in = |(dot, _)| {
        let root = named(&name[..dot])?;
        let DataType::Struct(inner) = fields[root].data_type() else { return None };
        let rest = find(inner, &name[dot + 1..])?;
        Some(Path { root, fields: [vec![fields[root].clone()], rest.fields].concat() })
    };
    let whole = named(name).map(|root| Path::of_root(fields, root));
    whole.or_else(|| name.match_indices('.').find_map(further_in))
}

fn advice(fields: &Fields, wanted: &Wanted) -> Option<String> {
    let tiles = &wanted.tiles.text;
    let inside = |outer: &FieldRef| match outer.data_type() {
        DataType::Struct(inner) => {
            Some(format!("{}.{}", outer.name(), find(inner, tiles)?.dotted()))
        }
        _ => None,
    };
    if find(fields, tiles).is_some() {
        return None;
    }
    let path = fields.iter().find_map(inside)?;
    Some(format!(
        "no column is called `{}`, but a struct holds one; pass --tiles {}",
        excerpt(tiles),
        shell_word(&path)
    ))
}

impl fmt::Display for ParquetLayout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.tiles[..] {
            [one] => write!(f, "Parquet, tiles in the column `{}`", excerpt(one.dotted())),
            all => write!(f, "Parquet, tiles in {}", counted(all.len() as u64, "column")),
        }
    }
}
