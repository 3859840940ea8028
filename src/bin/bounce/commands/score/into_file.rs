//! `bounce score` with one file, or standard output, for all the results.

use std::path::Path;

use ellys_bounce::support::answers_file;
use ellys_bounce::{Compression, Error, ScoreOptions, Scoring, Summary};

use super::args::Args;
use super::report::Report;
use super::summary_file::SummaryFile;
use super::verdict::verdict;
use crate::arguments::data_set::DataSet;
use crate::arguments::streams::{Destination, refuse_clashes};
use crate::console::exit::Exit;
use crate::console::{Console, Goal};

/// The files of one try.
struct Outputs {
    results: Destination,
    rejects: Option<Destination>,
}

pub(super) fn run(args: &Args, paths: &[&Path]) -> Result<(), Exit> {
    let mut summary_file = SummaryFile::new(args.summary.as_deref());
    let mut options = args.options();
    options.format = args.output.format()?;
    options.compression = Compression::of_path(args.output.path());
    let (data, listed) = DataSet::list(paths, args.work.listing(&options.read)?);
    let written = [
        ("-o", Some(args.output.path())),
        ("--rejects", args.rejects.as_deref()),
        ("--summary", args.summary.as_deref()),
    ];
    data.refuse_clashes(&written)?;
    let answers: Vec<_> =
        data.files.iter().filter_map(|file| answers_file(&file.path, &options)).collect();
    refuse_clashes(&answers.iter().map(|path| &**path).collect::<Vec<_>>(), &written)?;
    let started = listed.and_then(|()| data.check_openable()).and_then(|()| {
        data.report_skipped(args.output.quiet);
        let outputs = Outputs::create(args)?;
        summary_file.create().map(|()| outputs)
    });
    let mut outputs =
        started.map_err(|exit| summary_file.save_failure(&Summary::default(), exit))?;

    let goal = data.size().map_or(Goal::Unknown, Goal::Bytes);
    let console = Console::new(goal, args.output.quiet, outputs.results.is_terminal());
    let mut report = Report::new(console, data.files.len(), data.size().is_some());
    let (mut outcome, mut summary) = outputs.score(args, &options, &data, false, &mut report)?;
    if outcome.as_ref().is_err_and(Error::needs_survey)
        && data.can_be_read_again()
        && outputs.can_be_taken_back(&summary)
    {
        report.start_again();
        outputs =
            Outputs::create(args).map_err(|exit| summary_file.save_failure(&summary, exit))?;
        (outcome, summary) = outputs.score(args, &options, &data, true, &mut report)?;
    }
    report.show_repeats();

    let outcome = match outcome.map_err(|error| outputs.results.failure(error)) {
        Ok(()) => args
            .max_bad
            .and_then(|limit| limit.excess(&summary))
            .map_or(Ok(()), |why| Err(Exit::Input(why))),
        Err(Exit::ClosedPipe) if summary.mismatched > 0 => return Err(Exit::Check(String::new())),
        Err(Exit::Input(message)) => Err(Exit::Input(message)),
        Err(failure) => return Err(summary_file.save_failure(&summary, failure)),
    };
    // The results take effect last, so that no failure can follow the loss of an earlier file.
    let is_complete = outcome.is_ok();
    let outcome = outcome.and_then(|()| verdict(&summary, args.work.check, "the rows"));
    summary_file.save(&summary, &outcome)?;
    outputs.commit(is_complete).map_err(|exit| summary_file.save_failure(&summary, exit))?;
    report.close(&summary, summary_file.seconds(), args.rejects.as_deref(), is_complete);
    outcome
}

impl Outputs {
    fn create(args: &Args) -> Result<Self, Exit> {
        Ok(Self {
            results: Destination::create_with_folder(args.output.path())?,
            rejects: args.rejects.as_deref().map(Destination::create).transpose()?,
        })
    }

    /// It fails itself only for wrong options. If it `surveys`, it reads the data twice.
    fn score(
        &mut self,
        args: &Args,
        options: &ScoreOptions,
        data: &DataSet,
        surveys: bool,
        report: &mut Report,
    ) -> Result<(Result<(), Error>, Summary), Exit> {
        let mut scoring = Scoring::new(&mut self.results, options)?;
        if let Some((file, path)) = self.rejects.as_mut().zip(args.rejects.as_deref()) {
            scoring.write_rejects(file, Compression::of_path(path));
        }
        if surveys {
            scoring.survey(data.inputs());
        }
        let outcome = scoring.score_all(data.inputs(), |event| report.show(event));
        Ok((outcome, scoring.summary().clone()))
    }

    /// Whether nothing of a try with this `summary` has reached a pipe or a device.
    fn can_be_taken_back(&self, summary: &Summary) -> bool {
        let has_sent_rejects =
            summary.rejected > 0 && self.rejects.as_ref().is_some_and(Destination::is_in_place);
        !self.results.is_in_place() && !has_sent_rejects
    }

    /// The results take effect only if they `are_complete`.
    fn commit(self, are_complete: bool) -> Result<(), Exit> {
        self.rejects.map_or(Ok(()), Destination::commit)?;
        if are_complete { self.results.commit() } else { Ok(()) }
    }
}
