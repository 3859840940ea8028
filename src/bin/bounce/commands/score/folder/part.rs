//! Scores one input into its own files.

use std::fs;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::Path;

use ellys_bounce::{Compression, Error, Event, Format, OwnedEvent, ScoreOptions, Scoring, Summary};

use super::finished::{Entry, Settings, Written};
use super::targets::Target;
use crate::arguments::streams::Destination;
use crate::commands::score::max_bad::MaxBad;
use crate::commands::score::report::MOST_SHOWN;
use crate::console::exit::{Exit, shown};

/// What is the same for every input.
pub(super) struct PartScorer {
    pub options: ScoreOptions,
    /// Each output has its input's format, in place of that in the options.
    pub keeps_format: bool,
    pub max_bad: Option<MaxBad>,
    pub settings: Settings,
}

/// What there is to say about one input. It is said in the order of the inputs.
#[derive(Default)]
pub(super) struct PartReport {
    pub summary: Summary,
    pub events: Vec<OwnedEvent>,
    /// All the bad records that were skipped. Only the first are among the events.
    pub skipped: u64,
    pub failure: Option<Exit>,
}

impl PartScorer {
    /// `advance` is told of each further amount of bytes and records.
    pub fn score(
        &self,
        target: &Target,
        threads: NonZeroUsize,
        advance: &(dyn Fn(u64, u64) + Sync),
    ) -> (PartReport, Option<Written>) {
        let mut report = PartReport::default();
        let written = self
            .write(target, threads, advance, &mut report)
            .map_err(|exit| report.failure = Some(exit));
        (report, written.ok())
    }

    fn write(
        &self,
        target: &Target,
        threads: NonZeroUsize,
        advance: &(dyn Fn(u64, u64) + Sync),
        report: &mut PartReport,
    ) -> Result<Written, Exit> {
        let path = &target.results.path;
        let mut options = self.options.clone();
        let mut input = target.input.input().without_fields_of(path);
        options.threads = Some(threads);
        options.compression = Compression::of_path(path);
        if self.keeps_format {
            options.format = Format::of_path(path).unwrap_or_default();
            options.write_as(&mut input)?;
        }
        if options.format == Format::Parquet {
            options.compression = Compression::None;
        }
        let mut results = create(path)?;
        let mut rejects =
            target.rejects.as_ref().map(|rejects| LazyFile { path: &rejects.path, file: None });
        let mut scoring = Scoring::new(&mut results, &options).map_err(|error| match error {
            // Without the feature, a Parquet input asks for an output that cannot be written.
            Error::Usage(why) if self.keeps_format => {
                Exit::Input(format!("{}: {why}", shown(&target.input.path)))
            }
            error => error.into(),
        })?;
        if let Some(rejects) = &mut rejects {
            scoring.write_rejects(rejects, Compression::None);
        }
        let mut so_far = (0, 0);
        let outcome = scoring.score_part(input, |event| match event {
            Event::Progress(summary) => {
                advance(summary.bytes - so_far.0, summary.read() - so_far.1);
                so_far = (summary.bytes, summary.read());
            }
            event => report.add(event),
        });
        report.summary = scoring.summary().clone();
        drop(scoring);

        let too_many = |why| Exit::Input(format!("{}: {why}", shown(&target.input.path)));
        let outcome = match outcome.map_err(|error| results.failure(error)) {
            Ok(()) => {
                self.max_bad.map_or(Ok(()), |limit| limit.check(&report.summary).map_err(too_many))
            }
            Err(Exit::Input(message)) => Err(Exit::Input(message)),
            Err(failure) => return Err(failure),
        };
        let mut paths = vec![path.clone()];
        let mut rejects_file = None;
        match rejects {
            Some(LazyFile { path, file: Some(file) }) => {
                rejects_file = Some(put_in_place(file, path)?);
                paths.push(path.to_owned());
            }
            Some(LazyFile { path, file: None })
                if outcome.is_ok()
                    && target.rejects.iter().any(|rejects| rejects.earlier.is_some()) =>
            {
                fs::remove_file(path).map_err(|cause| Exit::file("remove", path, &cause))?;
                paths.push(path.to_owned());
            }
            _ => {}
        }
        let results = outcome.and_then(|()| put_in_place(results, path))?;
        let entry = Entry::new(
            target,
            &report.summary,
            [Some(&results), rejects_file.as_ref()],
            &self.settings,
        );
        Ok(Written { entry, paths })
    }
}

impl PartReport {
    fn add(&mut self, event: Event) {
        self.skipped += u64::from(matches!(event, Event::Skipped(_)));
        if !matches!(event, Event::Skipped(_)) || self.skipped <= MOST_SHOWN {
            self.events.push(event.into());
        }
    }
}

fn create(path: &Path) -> Result<Destination, Exit> {
    Destination::create(path).or_else(|_| {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder).map_err(|cause| Exit::file("create", folder, &cause))?;
        Destination::create(path)
    })
}

fn put_in_place(file: Destination, path: &Path) -> Result<fs::Metadata, Exit> {
    file.commit_unsynced()?;
    path.metadata().map_err(|cause| Exit::file("write", path, &cause))
}

/// A file that is made, with its folder, only if something is written to it.
struct LazyFile<'a> {
    path: &'a Path,
    file: Option<Destination>,
}

impl Write for LazyFile<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let file = self.file.take().map_or_else(|| create(self.path), Ok);
        self.file
            .insert(file.map_err(|exit| io::Error::other(exit.message().to_owned()))?)
            .write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
