//! Tells whether an earlier run's results are those that this run would give.

use std::fs::Metadata;
use std::path::Path;

use super::options::FolderOptions;
use super::targets::Target;
use crate::files::ledger::Ledger;
use crate::files::mark::Mark;
use crate::files::state::{input_state, output_state};
use crate::files::unstable_hash;
use crate::format::answers_path;
use crate::run::summary::Summary;

/// All about a run that can change a result.
pub(super) struct RunFingerprint {
    hash: u64,
    /// The input's name is written in its results.
    shows_input: bool,
}

impl RunFingerprint {
    pub fn new(options: &FolderOptions, output: &Path) -> Self {
        let flags = (options.scoring(), options.format, options.rejects.is_some());
        Self {
            hash: unstable_hash((env!("CARGO_PKG_VERSION"), flags, partitions(output))),
            shows_input: options.score.source,
        }
    }

    /// The state of all that is read for a target, whose input is this `file`.
    pub fn state_of_input(target: &Target, file: &Metadata) -> u64 {
        let path = &target.input.path;
        let answers = answers_path(path).and_then(|answers| answers.metadata().ok());
        unstable_hash((input_state(file), answers.as_ref().map(input_state), partitions(path)))
    }

    /// What a `mark` holds as its work, given the states of the input and of any rejects.
    pub fn hash(&self, target: &Target, input: u64, rejects: Option<u64>, mark: &Mark) -> u64 {
        let shows_name = self.shows_input || rejects.is_some();
        let name = if shows_name { Some(target.input.path.as_os_str()) } else { None };
        let counts = [mark.scored, mark.rejected, mark.checked, mark.mismatched];
        unstable_hash((self.hash, input, rejects, name, counts))
    }

    /// The mark of a target's results, if they are up to date.
    pub fn finished(&self, target: &Target, ledger: &Ledger) -> Option<Mark> {
        let state = output_state(target.results.earlier.as_ref()?);
        let mark = ledger.mark(target.results.key, state)?;
        let input = Self::state_of_input(target, target.input.metadata.as_ref()?);
        let rejects =
            target.rejects.as_ref().and_then(|rejects| rejects.earlier.as_ref()).map(output_state);
        let holds = mark.state == state
            && mark.contents.is_some()
            && mark.input.path == target.place.path
            && ledger.is_durable(&mark)
            && mark.work == self.hash(target, input, rejects, &mark);
        if holds { Some(mark) } else { None }
    }
}

/// A path matters only for the fields that its folders give.
fn partitions(path: &Path) -> Vec<&std::ffi::OsStr> {
    path.iter().filter(|name| name.as_encoded_bytes().contains(&b'=')).collect()
}

/// A mark that has the counts of a `summary`.
pub(super) fn with_counts(summary: &Summary) -> Mark {
    let Summary { scored, rejected, checked, mismatched, .. } = *summary;
    let lacks = summary.has_kept.iter().zip(0..u32::BITS).filter(|(is_had, _)| !**is_had);
    Mark {
        scored,
        rejected,
        checked,
        mismatched,
        lacking: lacks.map(|(_, bit)| 1 << bit).sum(),
        ..Mark::default()
    }
}

/// The counts of a `mark`, in a run that keeps this many named fields.
pub(super) fn counts(mark: &Mark, kept: usize) -> Summary {
    let Mark { scored, rejected, checked, mismatched, lacking, .. } = *mark;
    let is_had = |bit| lacking.checked_shr(bit as u32).is_none_or(|bits| bits & 1 == 0);
    let has_kept = if scored > 0 { (0..kept).map(is_had).collect() } else { Vec::new() };
    Summary { scored, rejected, checked, mismatched, has_kept, ..Summary::default() }
}
