//! The seam between an input and the run.

use std::sync::Arc;

use super::label::Label;
use super::settings::ReadSettings;
use super::survey::{Depth, Survey};
use crate::batch::{Batch, Schema};
use crate::error::{Error, Remark};
use crate::fault::Notice;
use crate::format::{Compression, Format};
use crate::ordered::{Follower, Scheduler};
use crate::text::layout::OtherCells;
use crate::text::source::{Block, ReadStats};

/// The part of an input that has yet to be read.
pub(crate) type Task<'a> = Box<dyn Reader<'a> + 'a>;

pub(crate) trait Reader<'a>: Send {
    /// Fills the batch with the next records. If more follow, it passes itself on before it does
    /// any work that another thread need not wait for.
    fn read(self: Box<Self>, context: &mut ReadContext<'_, 'a>) -> Result<(), Error>;
}

impl<'a, F: FnOnce(&mut ReadContext) -> Result<(), Error> + Send> Reader<'a> for F {
    fn read(self: Box<Self>, context: &mut ReadContext<'_, 'a>) -> Result<(), Error> {
        self(context)
    }
}

/// An input whose format is known, and of which no record has been taken.
pub(crate) trait OpenInput<'a>: Reader<'a> {
    /// Looks at its opening or its footer. It calls `on_wait` if a pipe keeps it waiting.
    fn preview(
        &mut self,
        settings: &ReadSettings,
        depth: Depth,
        on_wait: &mut dyn FnMut(),
    ) -> Result<Preview, Error>;

    /// Whether a preview tells all that its records could.
    fn has_footer(&self) -> bool {
        false
    }
}

/// What an input shows before the run, so that the output's columns can be settled first.
#[derive(Default)]
pub(crate) struct Preview {
    /// The nearest format that we write, unless the input is blank.
    pub format: Option<Format>,
    pub compression: Compression,
    /// The input is known to have no records, but for bad ones that are skipped.
    pub is_empty: bool,
    pub other_cells: OtherCells,
    /// What the footer shows, or the first records.
    pub survey: Survey,
    /// A few of the names in its header or footer, for a message.
    pub columns: String,
    /// Some sets were good, and no fewer than were bad.
    pub is_mostly_good: bool,
}

/// What a reader is given to fill one batch.
pub(crate) struct ReadContext<'v, 'a> {
    pub settings: &'v ReadSettings,
    pub schema: &'v Arc<Schema>,
    pub scheduler: &'v dyn Scheduler<Task<'a>>,
    /// The thread's own buffer for text.
    pub block: &'v mut Block,
    pub batch: &'v mut Batch,
    pub status: &'v mut InputStatus,
}

impl<'a> ReadContext<'_, 'a> {
    /// Leaves some records to `parse`, which is given a later batch.
    pub fn leave_to(
        &mut self,
        follower: Follower,
        parse: impl FnOnce(&mut ReadContext) -> Result<(), Error> + Send + 'a,
    ) {
        // What ended the reading comes after the last record.
        let stats = std::mem::take(&mut self.status.stats);
        let label = self.status.label.clone();
        let task = move |context: &mut ReadContext| {
            *context.status = InputStatus { label, stats, ..InputStatus::default() };
            parse(context)
        };
        self.scheduler.add(follower, Box::new(task));
    }
}

/// What the reading of one batch shows about the input, apart from its records.
#[derive(Default)]
pub(crate) struct InputStatus {
    pub label: Label,
    pub is_first: bool,
    pub skipped: SkippedNames,
    /// A pipe has paused for a while in its opening.
    pub is_awaited: bool,
    pub opened: Option<Opened>,
    /// The opening has just shown that its rows hold one bare tile each.
    pub has_single_tiles: bool,
    pub stats: ReadStats,
}

/// What the listing of a folder has to say. The folder's first input carries it.
#[derive(Default)]
pub(crate) struct SkippedNames {
    pub notes: Vec<Remark>,
    pub warnings: Vec<Remark>,
}

/// What is known once an input's layout is.
pub(crate) struct Opened {
    /// How it is read, for people.
    pub description: String,
    pub is_compressed: bool,
    pub may_have_expected: bool,
    /// With its line, counted from 1, if it is about one.
    pub notice: Option<(Option<u64>, Notice)>,
    pub other_cells: OtherCells,
}
