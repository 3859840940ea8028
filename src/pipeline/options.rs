//! The settings of a scoring run.

use std::num::NonZeroUsize;

use crate::input::{ReadOptions, Rules, normalise};
use crate::text::printable;
use crate::{Compression, Error, Format};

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
    /// Makes a set of more than [`crate::CONTEST_TILES`] tiles a bad record.
    pub strict: bool,
    /// Makes a record with no id of its own a bad record, instead of numbering it.
    pub require_ids: bool,
    /// Goes on past bad records.
    pub skip_bad: bool,
    /// Leaves text as it is even where a spreadsheet would run it as a formula.
    pub verbatim: bool,
}

impl ScoreOptions {
    /// The names of the output's columns.
    pub(super) fn columns(&self) -> Result<Vec<&str>, Error> {
        let mut columns = vec!["id", "score", "start", "direction"];
        columns.extend(["expected", "match"].iter().filter(|_| self.check));
        columns.extend(["file", "line"].iter().filter(|_| self.source));
        for name in &self.keep {
            let normalised = normalise(name);
            if normalised.is_empty() {
                return Err(Error::Usage("--keep has an empty name".into()));
            }
            if columns.iter().any(|column| normalise(column) == normalised) {
                let name = printable(name);
                return Err(Error::Usage(format!(
                    "--keep {name}: the output has that column already"
                )));
            }
            columns.push(name.trim());
        }
        Ok(columns)
    }

    pub(crate) fn rules(&self) -> Result<Rules, Error> {
        let keep = self.keep.iter().map(normalise).collect();
        let Self { check, strict, require_ids, skip_bad, .. } = *self;
        Ok(Rules { keep, check, strict, require_ids, skip_bad, ..Rules::new(&self.read)? })
    }
}
