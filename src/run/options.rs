//! The settings of a scoring run.

use std::num::NonZeroUsize;

use crate::error::Error;
use crate::format::{Compression, Format};
use crate::input::{Input, Preview, ReadOptions, Settings};
use crate::output::{FileOptions, ResultColumns};
use crate::text::syntax::names::normalise;

/// The settings of a scoring run. Start from the default, and set the fields that you need.
#[derive(Clone, Debug, Default)]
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
    /// In Parquet results, makes the tiles of a text input a list of integers, and lets the fields
    /// of JSON keep their types. Otherwise those are all strings.
    pub typed: bool,
}

impl ScoreOptions {
    pub(super) fn file(&self) -> FileOptions {
        FileOptions {
            format: self.format,
            compression: self.compression,
            is_verbatim: self.verbatim,
            has_decimal_scores: self.decimal_scores,
            is_typed: self.typed,
        }
    }

    pub(super) fn columns(&self) -> Result<ResultColumns, Error> {
        let mut columns =
            ResultColumns { check: self.check, source: self.source, ..ResultColumns::default() };
        self.keep.iter().try_for_each(|name| columns.keep(name))?;
        if self.keep_all && !self.keep.is_empty() {
            return Err(Error::Usage("--keep-all keeps every field, so drop --keep".into()));
        }
        if self.keep_all && self.format == Format::Jsonl {
            columns.add_own_fields();
        }
        Ok(columns)
    }

    pub(super) fn settings(&self) -> Result<Settings, Error> {
        let mut settings = Settings::new(&self.read)?;
        let rules = &mut settings.rules;
        rules.wanted.keep = self.keep.iter().map(normalise).collect();
        rules.wanted.check = self.check;
        rules.wanted.keep_all = self.keep_all;
        rules.strict = self.strict;
        rules.require_ids = self.require_ids;
        rules.skip_bad = self.skip_bad;
        Ok(settings)
    }
}

impl ScoreOptions {
    /// Sets the format and the compression of the results to those of an input. Any JSON gives
    /// JSONL, and delimited text gives TSV if it has tabs, or else CSV. They stay as they are if
    /// the input is blank, or cannot be read. Nothing is lost from the input, even from a pipe.
    ///
    /// ```
    /// use ellys_bounce::{Format, Input, ScoreOptions};
    ///
    /// let mut options = ScoreOptions::default();
    /// options.write_as(&mut Input::file("data/examples.jsonl"))?;
    /// assert_eq!(options.format, Format::Jsonl);
    /// # Ok::<(), ellys_bounce::Error>(())
    /// ```
    pub fn write_as(&mut self, input: &mut Input) -> Result<(), Error> {
        if let Some(Preview { format: Some(format), compression, .. }) =
            input.preview(&self.settings()?, 1, &mut || {})
        {
            self.format = format;
            self.compression = compression;
        }
        Ok(())
    }
}
