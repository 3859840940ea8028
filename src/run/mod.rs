//! Scoring, on top of the ordered map: inputs in, plays out.

mod emitter;
mod input_checks;
mod job;
mod options;
mod plan;
mod scoring;
mod summary;
mod try_each;
mod values;

use std::time::Duration;

use crate::error::Remark;
pub use options::ScoreOptions;
pub use scoring::{Scoring, score_stream};
pub use summary::Summary;
pub use try_each::try_score_each;
pub use values::{parse_board, read_sets, score_each};

/// What a run tells its caller as it goes, in input order.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// An input's layout is decided. The message describes it.
    Opened(&'a Remark),
    /// Something harmless was skipped, such as a title.
    Note(&'a Remark),
    /// The input may not mean what it was read as.
    Warning(&'a Remark),
    /// A bad record was skipped.
    Skipped(&'a Remark),
    /// A score differs from the expected one. Only the first five of a run are told.
    Mismatch(&'a Remark),
    /// More results are out. These are the totals so far.
    Progress(&'a Summary),
}

/// An [`Event`] that can be stored, or sent to another thread.
///
/// ```
/// use ellys_bounce::{Event, OwnedEvent, Summary};
///
/// let stored = OwnedEvent::from(Event::Progress(&Summary::default()));
/// assert!(matches!(stored.get(), Event::Progress(summary) if summary.scored == 0));
/// ```
#[derive(Clone, Debug)]
pub struct OwnedEvent(EventData);

#[derive(Clone, Debug)]
enum EventData {
    Remark(fn(&Remark) -> Event, Remark),
    Progress(Box<Summary>),
}

impl OwnedEvent {
    /// The event that it was made from.
    pub fn get(&self) -> Event<'_> {
        match &self.0 {
            EventData::Remark(event, remark) => event(remark),
            EventData::Progress(summary) => Event::Progress(summary),
        }
    }
}

impl From<Event<'_>> for OwnedEvent {
    fn from(event: Event) -> Self {
        Self(match event {
            Event::Opened(remark) => {
                EventData::Remark(|remark| Event::Opened(remark), remark.clone())
            }
            Event::Note(remark) => EventData::Remark(|remark| Event::Note(remark), remark.clone()),
            Event::Warning(remark) => {
                EventData::Remark(|remark| Event::Warning(remark), remark.clone())
            }
            Event::Skipped(remark) => {
                EventData::Remark(|remark| Event::Skipped(remark), remark.clone())
            }
            Event::Mismatch(remark) => {
                EventData::Remark(|remark| Event::Mismatch(remark), remark.clone())
            }
            Event::Progress(summary) => EventData::Progress(Box::new(summary.clone())),
        })
    }
}

/// How far a pass takes each batch. Benchmarks stop early to see where the time goes.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Stage {
    /// Only reads the text, and cuts it into blocks.
    Read,
    /// Also finds the records.
    Parse,
    /// Also finds the best plays.
    Solve,
    /// Also writes them.
    Write,
}

/// How a run went about its work.
#[derive(Clone, Debug, Default)]
pub struct Probe {
    /// Good records that took the general path.
    pub slow_records: u64,
    /// The place of the first of them.
    pub first_slow: Option<Remark>,
    /// The time spent on what only one thread can do at once, for all inputs.
    pub emitting: Duration,
    /// The longest that any one input was held, so that no other thread could read it.
    pub reading: Duration,
}
