//! The columns of the results.

use super::table::{Cell, Columns, Kind, Table};
use crate::batch::{Batch, Heading, Position, RENAMED, Record, Value};
use crate::error::Error;
use crate::game::Play;
use crate::parquet::ParquetRows;
use crate::text::syntax::names::normalise;
use crate::wording::printable;

/// A batch with the best play of each record.
#[derive(Clone, Copy)]
pub(crate) struct Scored<'a> {
    pub batch: &'a Batch,
    pub plays: &'a [Play],
    pub file: &'a str,
    /// `None` while earlier batches are still being counted.
    pub before: Option<Position>,
    pub parquet: Option<&'a ParquetRows>,
}

pub(crate) use row::ResultRow;

/// It is a module so that a column can reach nothing but what these methods give.
mod row {
    use super::*;

    /// What a column can show of one record. The tiles are gone by the time that it is written.
    pub(crate) struct ResultRow<'a> {
        batch: &'a Batch,
        record: &'a Record,
        before: Option<Position>,
        pub file: &'a str,
        pub play: &'a Play,
    }

    impl<'a> ResultRow<'a> {
        #[inline(always)]
        pub(super) fn all(
            Scored { batch, plays, file, before, .. }: Scored<'a>,
        ) -> impl Iterator<Item = Self> {
            batch.records.iter().zip(plays).map(move |(record, play)| Self {
                batch,
                record,
                before,
                file,
                play,
            })
        }

        /// The record's own id, or else its number.
        #[inline(always)]
        pub fn id(&self) -> Cell<'a> {
            match self.batch.value(self.record.id) {
                Value::Missing => self.before.map_or(Cell::Pending, |before| {
                    Cell::Number(before.number(self.record.ordinal).into())
                }),
                id => Cell::Value(id),
            }
        }

        #[inline(always)]
        pub fn line(&self) -> Cell<'a> {
            self.before
                .map_or(Cell::Pending, |before| Cell::Number(before.line(self.record.line).into()))
        }

        #[inline(always)]
        pub fn expected(&self) -> Value<'a> {
            self.batch.value(self.record.expected)
        }

        #[inline(always)]
        pub fn matches(&self) -> Option<bool> {
            self.batch.matches(self.record, self.play.score)
        }

        #[inline(always)]
        pub fn kept(&self, index: usize) -> Value<'a> {
            self.batch.kept_value(self.record, index)
        }

        pub fn all_fields(&self) -> impl Iterator<Item = (&'a Heading, Value<'a>)> {
            self.batch.all_fields(self.record)
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct ResultColumns {
    pub check: bool,
    pub source: bool,
    pub kept: Vec<String>,
    /// If each row goes on with its record's own fields, the names that those may not take.
    pub taken: Option<Vec<String>>,
}

impl Table for ResultColumns {
    type Rows<'a> = Scored<'a>;
    type Row<'a> = ResultRow<'a>;

    #[inline(always)]
    fn rows<'a>(scored: Self::Rows<'a>) -> impl Iterator<Item = Self::Row<'a>> {
        ResultRow::all(scored)
    }

    #[inline(always)]
    fn describe<'a>(&self, columns: &mut impl Columns<ResultRow<'a>>) {
        columns.add("id", Kind::Id, |row| row.id());
        columns.add("score", Kind::Score, |row| Cell::Number(row.play.score));
        columns.add("start", Kind::Integer, |row| Cell::Number(row.play.start as u128));
        columns.add("direction", Kind::Text, |row| Cell::Word(row.play.direction.as_str()));
        if self.check {
            columns.add("expected", Kind::Score, |row| Cell::Value(row.expected()));
            columns.add("match", Kind::Boolean, |row| match row.matches() {
                Some(matches) => Cell::Value(Value::Json(if matches { b"true" } else { b"false" })),
                None => Cell::Value(Value::Missing),
            });
        }
        if self.source {
            columns.add("file", Kind::Text, |row| Cell::Value(Value::Text(row.file.as_bytes())));
            columns.add("line", Kind::Integer, |row| row.line());
        }
        for (index, name) in self.kept.iter().enumerate() {
            columns.add(name, Kind::Kept(index), |row| Cell::Value(row.kept(index)));
        }
    }

    fn origin<'a>(scored: Self::Rows<'a>) -> Option<Scored<'a>> {
        Some(scored)
    }

    #[inline(always)]
    fn write_members(&self, row: &ResultRow<'_>, out: &mut Vec<u8>) {
        if let Some(taken) = &self.taken {
            write_fields(row, taken, out);
        }
    }
}

/// Appends a record's own fields as members of a JSON object.
fn write_fields(row: &ResultRow, taken: &[String], out: &mut Vec<u8>) {
    for (heading, value) in row.all_fields() {
        out.push(b',');
        if taken.contains(&heading.name) {
            let mut name = heading.clone();
            while name.name == heading.name
                || row.all_fields().any(|(other, _)| other.name == name.name)
            {
                name = Heading::new(&(RENAMED.to_owned() + &name.spelt));
            }
            Value::Text(name.spelt.as_bytes()).write_json(out);
        } else {
            Value::Text(heading.spelt.as_bytes()).write_json(out);
        }
        out.push(b':');
        value.write_json(out);
    }
}

impl ResultColumns {
    pub fn names(&self) -> Vec<String> {
        self.list().into_iter().map(|(name, _)| name).collect()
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
        if self.names().iter().any(|taken| normalise(taken) == normalise(name)) {
            let name = printable(name);
            return Err(Error::Usage(format!("--keep {name}: the output has that column already")));
        }
        self.kept.push(name.trim().to_owned());
        Ok(())
    }
}
