//! The columns of the results.

use super::carried::write_members;
use super::table::{Cell, Columns, Kind, Table, names};
use crate::error::Error;
use crate::game::Play;
use crate::record::{NumberedBatch, Set, Typed, Value};
use crate::syntax::names::normalise;
use crate::text::printable;

/// A batch with the best play of each record.
#[derive(Clone, Copy)]
pub(crate) struct Scored<'a> {
    pub numbered: NumberedBatch<'a>,
    pub plays: &'a [Play],
}

pub(crate) type ResultRow<'a> = (Set<'a>, &'a Play);

impl<'a> Scored<'a> {
    #[inline]
    pub fn rows(self) -> impl ExactSizeIterator<Item = ResultRow<'a>> + Clone {
        self.numbered.sets().zip(self.plays)
    }
}

#[derive(Clone, Default)]
pub(crate) struct ResultColumns {
    pub check: bool,
    pub source: bool,
    pub kept: Vec<String>,
    #[cfg_attr(not(feature = "parquet"), expect(dead_code))]
    pub types: Typed,
    /// If each row goes on with its record's own fields, the names that those may not take.
    pub taken: Option<Vec<String>>,
}

impl<'a> Table<ResultRow<'a>> for ResultColumns {
    #[inline(always)]
    fn describe(&self, columns: &mut impl Columns<ResultRow<'a>>) {
        columns.add("id", Kind::Id, |(set, _)| match set.own_id() {
            Value::Missing => Cell::Number(set.number().into()),
            id => Cell::Value(id),
        });
        columns.add("score", Kind::Score, |(_, play)| Cell::Number(play.score));
        columns.add("start", Kind::Integer, |(_, play)| Cell::Number(play.start as u128));
        columns.add("direction", Kind::Text, |(_, play)| Cell::Word(play.direction.as_str()));
        if self.check {
            columns.add("expected", Kind::Score, |(set, _)| json(set.expected_digits()));
            columns.add("match", Kind::Boolean, |(set, play)| {
                json(
                    set.matches(play.score)
                        .map(|matches| if matches { &b"true"[..] } else { b"false" }),
                )
            });
        }
        if self.source {
            columns.add("file", Kind::Text, |(set, _)| {
                Cell::Value(Value::Text(set.file().as_bytes()))
            });
            columns.add("line", Kind::Integer, |(set, _)| Cell::Number(set.line().into()));
        }
        for (index, name) in self.kept.iter().enumerate() {
            columns.add(name, Kind::Kept(index), |(set, _)| Cell::Value(set.kept_value(index)));
        }
    }

    #[cfg(feature = "parquet")]
    fn types(&self) -> Option<&Typed> {
        Some(&self.types)
    }

    #[inline(always)]
    fn write_members(&self, (set, _): &ResultRow<'a>, out: &mut Vec<u8>) {
        if let Some(taken) = &self.taken {
            write_members(set, taken, out);
        }
    }
}

fn json(spelt: Option<&[u8]>) -> Cell<'_> {
    Cell::Value(spelt.map_or(Value::Missing, Value::Json))
}

impl ResultColumns {
    pub fn names(&self) -> Vec<String> {
        names(self)
    }

    /// Makes each row go on with its record's own fields, which only JSON allows.
    pub fn add_own_fields(&mut self) {
        self.taken = Some(self.names());
    }

    /// Adds a column for an input field.
    pub fn keep(&mut self, name: &str) -> Result<(), Error> {
        if normalise(name).is_empty() {
            return Err(Error::Usage("--keep has an empty name".into()));
        }
        if names(self).iter().any(|taken| normalise(taken) == normalise(name)) {
            let name = printable(name);
            return Err(Error::Usage(format!("--keep {name}: the output has that column already")));
        }
        self.kept.push(name.trim().to_owned());
        Ok(())
    }
}
