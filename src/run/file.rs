//! A run into one file.

use std::path::{Path, PathBuf};

use super::event::{Event, OnEvent, tell_skipped};
use super::max_bad::MaxBad;
use super::options::ScoreOptions;
use super::request::Request;
use super::scoring::{Scoring, with_restart};
use super::summary::Summary;
use crate::data_set::DataSet;
use crate::error::Error;
use crate::files::Destination;
use crate::format::{Compression, Format};

/// The settings of [`score_file`]. Start from the default, and set the fields that you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FileOptions {
    /// How the records are scored. Its `format` and `compression` do not choose those of the results,
    /// so it is wrong usage to set them to others.
    pub score: ScoreOptions,
    /// The format of the results. By default it follows the output's name, as compression does.
    pub format: Option<Format>,
    /// Patterns for the files to leave out, such as `*.bak`, by name or by path below their folder.
    pub exclude: Vec<String>,
    /// Goes on past bad records, and writes them to this file.
    pub rejects: Option<PathBuf>,
    /// Goes on past bad records, but fails if there are more than this.
    pub max_bad: Option<MaxBad>,
    /// When scores are checked, lets the check pass even if some records expect none.
    pub allow_unchecked: bool,
    /// A file that the caller will write, such as a summary. It must clash with no other.
    pub report: Option<PathBuf>,
}

/// How a run into one file went.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FileSummary {
    /// The counts of the records.
    pub scored: Summary,
    /// Why the check of the scores has failed, if it has. The results are written all the same.
    pub failed_check: Option<String>,
}

/// Scores the `inputs` into one `output` file, as `bounce score -o FILE` does. An input may be a
/// file or a folder, and `-` is a standard stream.
///
/// The file appears only once it is complete. If a late record needs other columns, the run starts
/// again. Bad input leaves the rejects so far, and any earlier results.
///
/// ```
/// use ellys_bounce::{FileOptions, score_file};
///
/// let mut options = FileOptions::default();
/// options.score.check = true;
///
/// let folder = tempfile::tempdir()?;
/// let output = folder.path().join("scored.jsonl.gz");
/// let summary = score_file(&["data/examples.csv"], &output, &options, |_event| {})?;
/// assert_eq!((summary.scored.checked, summary.failed_check), (5, None));
/// assert!(output.exists());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// It fails on options that do not go together, on bad input, and if reading or writing fails. A
/// failed check is no error, and is told in the summary.
pub fn score_file(
    inputs: &[impl AsRef<Path>],
    output: impl AsRef<Path>,
    options: &FileOptions,
    mut on_event: impl FnMut(Event) + Send,
) -> Result<FileSummary, Error> {
    let mut run = FileRun::start(inputs, output.as_ref(), options, &mut on_event)?;
    let scored = run.score(on_event);
    let summary = run.commit()?;
    scored.map(|()| summary)
}

/// The steps of [`score_file`], for a program that has something to do between them.
#[derive(Debug)]
pub struct FileRun<'a> {
    output: &'a Path,
    options: &'a FileOptions,
    scoring: ScoreOptions,
    data: DataSet,
    results: Destination,
    rejects: Option<Destination>,
    summary: FileSummary,
    /// `Some(false)` after bad input. `None` before scoring or after another failure: no file
    /// then takes effect.
    has_succeeded: Option<bool>,
}

impl<'a> FileRun<'a> {
    /// Lists the inputs, refuses files that clash, and makes sure that all can be opened.
    ///
    /// # Errors
    ///
    /// It fails on options that do not go together, on a clash, and on a file that cannot be
    /// opened.
    pub fn start(
        inputs: &[impl AsRef<Path>],
        output: &'a Path,
        options: &'a FileOptions,
        on_event: impl FnMut(Event) + Send,
    ) -> Result<Self, Error> {
        let scoring = ScoreOptions {
            format: match options.format {
                Some(format) => format,
                None => Format::for_output(output)?,
            },
            compression: Compression::of_path(output),
            skip_bad: options.score.skip_bad || options.max_bad.is_some(),
            ..options.score.clone()
        };
        options.score.check_agrees_with(&scoring)?;
        let mut data = DataSet::list(inputs, &scoring.read, &options.exclude)?;
        let (rejects, report) = (options.rejects.as_deref(), options.report.as_deref());
        Request { scoring: &scoring, output, rejects, report }.check(&data)?;
        data.check_openable()?;
        tell_skipped(&data, on_event);
        let (results, rejects) = destinations(output, options)?;
        let summary = FileSummary::default();
        Ok(Self { output, options, scoring, data, results, rejects, summary, has_succeeded: None })
    }

    /// The number of input files, and their bytes if they are all regular files.
    #[must_use]
    pub fn size(&self) -> (usize, Option<u64>) {
        (self.data.files.len(), self.data.size())
    }

    /// Whether the results go to a terminal.
    #[must_use]
    pub fn writes_to_terminal(&self) -> bool {
        self.results.is_terminal()
    }

    /// Scores all the inputs. Call it once.
    ///
    /// # Errors
    ///
    /// It fails on bad input, on too many bad records, and if reading or writing fails.
    pub fn score(&mut self, mut on_event: impl FnMut(Event) + Send) -> Result<(), Error> {
        let outcome = with_restart(|surveys| self.attempt(surveys, &mut on_event))
            .map_err(|error| self.results.failure(error))
            .and_then(|()| self.summary.scored.require_few_bad(self.options.max_bad, ""));
        let has_verdict = outcome.as_ref().err().is_none_or(Error::is_about_data);
        self.has_succeeded = if has_verdict { Some(outcome.is_ok()) } else { None };
        let needs_all = self.scoring.check && !self.options.allow_unchecked;
        self.summary.failed_check = self.summary.scored.failed_check(needs_all, "the rows");
        outcome
    }

    fn attempt(&mut self, surveys: bool, on_event: OnEvent) -> Result<(), Error> {
        if surveys {
            on_event(Event::Restarted);
            (self.results, self.rejects) = destinations(self.output, self.options)?;
        }
        let mut scoring = Scoring::new(&mut self.results, &self.scoring)?;
        if let Some((file, path)) = self.rejects.as_mut().zip(self.options.rejects.as_deref()) {
            scoring.write_rejects(file, Compression::of_path(path));
        }
        if surveys {
            scoring.survey(self.data.inputs());
        }
        let outcome = scoring.score_all(self.data.inputs(), on_event);
        self.summary.scored = scoring.summary().clone();
        drop(scoring);
        outcome.map_err(|error| match error {
            Error::Misfit(remark) if !self.can_start_again() => Error::Input(remark),
            error => error,
        })
    }

    /// Nothing may have come from a pipe, or gone to one.
    fn can_start_again(&self) -> bool {
        let has_sent_rejects = self.summary.scored.rejected > 0
            && self.rejects.as_ref().is_some_and(Destination::is_in_place);
        self.data.is_repeatable() && !self.results.is_in_place() && !has_sent_rejects
    }

    /// How the scoring has gone. It is valid after an error too.
    #[must_use]
    pub fn summary(&self) -> &FileSummary {
        &self.summary
    }

    /// Puts the results in place after a success, and the rejects after bad input too.
    ///
    /// # Errors
    ///
    /// It fails if a file cannot be synced or renamed.
    pub fn commit(self) -> Result<FileSummary, Error> {
        let Some(has_succeeded) = self.has_succeeded else { return Ok(self.summary) };
        if let Some(rejects) = self.rejects {
            rejects.commit()?;
        }
        if has_succeeded {
            self.results.commit()?;
        }
        Ok(self.summary)
    }
}

/// The results and the rejects of one attempt.
fn destinations(
    output: &Path,
    options: &FileOptions,
) -> Result<(Destination, Option<Destination>), Error> {
    let results = Destination::create_with_folder(output)?;
    Ok((results, options.rejects.as_deref().map(Destination::create).transpose()?))
}
