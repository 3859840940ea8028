//! What a run tells its caller.

use super::summary::Summary;
use crate::data_set::DataSet;
use crate::error::Remark;
use crate::input::reader::SkippedNames;

/// What a run tells its caller as it goes, in input order.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// An input's layout is decided. The message describes it.
    Opened(&'a Remark),
    /// Something harmless was skipped, such as a title.
    Note(&'a Remark),
    /// Something needs attention, though the results are right.
    Warning(&'a Remark),
    /// A bad record was skipped.
    Skipped(&'a Remark),
    /// A score differs from the expected one. Only the first five of a run are told.
    Mismatch(&'a Remark),
    /// A run into a folder is about to score this many files, of this size in all. If it comes
    /// again, the progress starts again.
    Planned {
        /// The number of files.
        files: u64,
        /// Their size before decompression.
        bytes: u64,
    },
    /// A run into one file starts again, because a late record did not fit its columns. What has
    /// been told so far will be told again.
    Restarted,
    /// More results are out. These are the totals so far.
    Progress(&'a Summary),
}

pub(super) type OnEvent<'e> = &'e mut (dyn FnMut(Event) + Send);

/// Tells what was left out of the input folders.
pub fn tell_skipped(data: &DataSet, on_event: impl FnMut(Event)) {
    tell_names(&data.listing.skipped(), on_event);
}

pub(super) fn tell_names(
    SkippedNames { notes, warnings }: &SkippedNames,
    on_event: impl FnMut(Event),
) {
    notes.iter().map(Event::Note).chain(warnings.iter().map(Event::Warning)).for_each(on_event);
}

/// An event that is told later, or on another thread.
pub(super) enum HeldEvent {
    Remark(fn(&Remark) -> Event, Remark),
    Planned { files: u64, bytes: u64 },
    Restarted,
    Progress(Box<Summary>),
}

impl HeldEvent {
    pub fn new(event: Event) -> Self {
        match event {
            Event::Opened(remark) => Self::Remark(|remark| Event::Opened(remark), remark.clone()),
            Event::Note(remark) => Self::Remark(|remark| Event::Note(remark), remark.clone()),
            Event::Warning(remark) => Self::Remark(|remark| Event::Warning(remark), remark.clone()),
            Event::Skipped(remark) => Self::Remark(|remark| Event::Skipped(remark), remark.clone()),
            Event::Mismatch(remark) => {
                Self::Remark(|remark| Event::Mismatch(remark), remark.clone())
            }
            Event::Planned { files, bytes } => Self::Planned { files, bytes },
            Event::Restarted => Self::Restarted,
            Event::Progress(summary) => Self::Progress(Box::new(summary.clone())),
        }
    }

    pub fn get(&self) -> Event<'_> {
        match self {
            Self::Remark(event, remark) => event(remark),
            &Self::Planned { files, bytes } => Event::Planned { files, bytes },
            Self::Restarted => Event::Restarted,
            Self::Progress(summary) => Event::Progress(summary),
        }
    }
}
