//! The settings of a scoring run.

use std::collections::HashSet;
use std::num::NonZeroUsize;

use crate::batch::{Heading, Schema};
use crate::dispatch::Columns;
use crate::error::Error;
use crate::format::{Compression, Format};
use crate::input::{Depth, MOST_JSON_FIELDS, ReadOptions, ReadSettings, Survey};
use crate::output::{Content, Guard, OutputSettings, Table, USUAL};
use crate::syntax::names::normalise;
use crate::wording::{grouped, printable};

/// The settings of a scoring run. Start from the default, and set the fields that you need.
///
/// A run that hands its results to a closure writes nothing, so the fields about the format and
/// the columns of the results have no meaning there.
#[derive(Clone, Debug, Default, Hash)]
#[non_exhaustive]
pub struct ScoreOptions {
    /// How the inputs are read.
    pub read: ReadOptions,
    /// The format of the results.
    pub format: Format,
    /// The compression of the results.
    pub compression: Compression,
    /// The number of threads. By default, the cores available.
    pub threads: Option<NonZeroUsize>,
    /// Compares each score with the record's `expected`, and adds the columns `expected` and
    /// `match`. A mismatch is counted in the summary, and is not an error.
    pub check: bool,
    /// Adds the columns `file` and `line`.
    pub source: bool,
    /// Input fields to carry into the results, after the other columns.
    pub keep: Vec<String>,
    /// Carries every input field but the id into the results, in place of `keep`.
    pub keep_all: bool,
    /// Makes a set of more than [`crate::CONTEST_TILES`] tiles a bad record.
    pub strict: bool,
    /// Makes a record with no id of its own a bad record, instead of numbering it.
    pub require_ids: bool,
    /// Goes on past bad records.
    pub skip_bad: bool,
    /// Leaves text as it is even where a spreadsheet would run it as a formula.
    pub verbatim: bool,
    /// Gives Parquet scores the type `DECIMAL(38, 0)`, which holds any, instead of 64 bits.
    pub decimal_scores: bool,
    /// In Parquet results, makes numbers and booleans of CSV cells and of `key=value` names, unless
    /// a cell of the column would lose by it.
    pub typed: bool,
}

impl ScoreOptions {
    pub(super) fn file(&self) -> OutputSettings {
        OutputSettings {
            format: self.format,
            compression: self.compression,
            guard: if self.verbatim { Guard::Nothing } else { Guard::All },
            has_decimal_scores: self.decimal_scores,
            is_typed: self.typed,
            keeps_all: self.keep_all,
            loses_rows: self.skip_bad || self.read.skip_lines > 0,
        }
    }

    /// Validates the options, but for the format of the results.
    pub(crate) fn settings(&self) -> Result<ReadSettings, Error> {
        self.check_kept_names()?;
        let mut settings = ReadSettings::new(&self.read)?;
        let rules = &mut settings.rules;
        rules.wanted.keep = self.keep.iter().map(normalise).collect();
        rules.wanted.check = self.check;
        rules.wanted.keep_all = self.keep_all;
        rules.strict = self.strict;
        rules.require_ids = self.require_ids;
        rules.skip_bad = self.skip_bad;
        Ok(settings)
    }

    /// Refuses a format or a compression that has been set here, if a run into files has `settled`
    /// on another.
    pub(super) fn check_agrees_with(&self, settled: &Self) -> Result<(), Error> {
        let Self { format, compression, .. } = *self;
        if format != Format::default() && format != settled.format {
            return Err(Error::Usage(format!(
                "`score.format` is {format}, but it does not choose the format of files; set `format` instead"
            )));
        }
        if compression != Compression::default() && compression != settled.compression {
            return Err(Error::Usage(format!(
                "`score.compression` is {compression}, but a file's compression follows its name; leave it unset"
            )));
        }
        Ok(())
    }

    fn check_kept_names(&self) -> Result<(), Error> {
        let mut taken: HashSet<_> = self.own_table().names.into_iter().collect();
        for name in &self.keep {
            if normalise(name).is_empty() {
                return Err(Error::Usage("--keep has an empty name".into()));
            }
            if !taken.insert(normalise(name)) {
                let name = printable(name);
                return Err(Error::Usage(format!(
                    "--keep {name}: the output has that column already"
                )));
            }
        }
        if self.keep_all && !self.keep.is_empty() {
            return Err(Error::Usage("--keep-all keeps every field, so drop --keep".into()));
        }
        Ok(())
    }

    /// How far the inputs must be looked into to settle the columns of this `format`.
    pub(super) fn depth(&self, format: Format) -> Depth {
        match format {
            Format::Parquet => Depth::Types,
            Format::Csv | Format::Tsv if self.keep_all => Depth::Names,
            _ => Depth::Format,
        }
    }

    /// The columns that hold no kept field.
    pub(super) fn own_table(&self) -> Table {
        let mut table = Table::default();
        for (name, content) in USUAL {
            table.push(name, content);
        }
        if self.check {
            table.push("expected", Content::Expected);
            table.push("match", Content::Match);
        }
        if self.source {
            table.push("file", Content::File);
            table.push("line", Content::Line);
        }
        // The field that fills one of our columns under its own name is not kept beside it.
        let chosen = [("id", &self.read.id), ("expected", &self.read.expected)];
        let is_same_field = |name: &String| {
            chosen.iter().any(|(usual, chosen)| {
                usual == name && chosen.iter().all(|chosen| normalise(chosen) == *name)
            })
        };
        table.taken = table.names.iter().filter(|name| !is_same_field(name)).cloned().collect();
        table
    }

    /// The schema of an output that is no table, or that has only the fields which are named.
    pub(super) fn schema_without_survey(&self) -> Schema {
        if self.keep_all {
            return Schema::open();
        }
        Schema::new(self.keep.iter().map(|name| Heading::new(&normalise(name))), &self.tiles_name())
    }

    pub(super) fn tiles_name(&self) -> String {
        normalise(self.read.tiles.as_deref().unwrap_or("tiles"))
    }

    /// Settles the columns of a `file` for the inputs of this `survey`.
    pub(super) fn columns(&self, file: &OutputSettings, survey: &Survey) -> Result<Columns, Error> {
        let mut table = self.own_table();
        if !self.keep_all || file.format == Format::Jsonl {
            for (column, name) in self.keep.iter().enumerate() {
                table.push(name.trim(), Content::Kept(column));
            }
            let mut schema = self.schema_without_survey();
            for (key, column) in &mut schema.columns {
                let field = survey.fields.get(key);
                column.heading.tile_position = field.and_then(|field| field.heading.tile_position);
            }
            return Columns::settle(table, schema, file, survey);
        }
        if survey.json_fields > MOST_JSON_FIELDS {
            let message = format!(
                "the records have over {} different keys, which is too many columns; \
                 name the fields with --keep, or pass --to jsonl",
                grouped(MOST_JSON_FIELDS)
            );
            return Err(Error::input(message));
        }
        let headings = || survey.fields.values().map(|field| &field.heading);
        for (column, heading) in headings().enumerate() {
            table.push(heading.output_name(&table.taken), Content::Kept(column));
        }
        Columns::settle(table, Schema::new(headings().cloned(), &self.tiles_name()), file, survey)
    }
}
