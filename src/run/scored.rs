//! One batch with all that a worker has made of it.

use super::summary::Summary;
use crate::batch::{Batch, NumberedBatch, Position};
use crate::game::Play;
use crate::input::Survey;
use crate::input::reader::InputStatus;
use crate::output::{Encoded, EncodedText};

#[derive(Default)]
pub(super) struct ScoredBatch {
    pub status: InputStatus,
    pub batch: Batch,
    /// The batch's first tile. The others may have been given back by the time that it is emitted.
    pub first_tile: Option<u32>,
    pub plays: Vec<Play>,
    pub summary: Summary,
    pub results: Encoded,
    pub rejects: EncodedText,
    pub survey: Survey,
}

impl ScoredBatch {
    pub fn weight(&self) -> usize {
        size_of::<Self>()
            + self.batch.weight()
            + self.plays.capacity() * size_of::<Play>()
            + self.results.weight()
            + self.rejects.weight()
    }

    /// Whether no batch of its input follows it.
    pub fn ends_input(&self) -> bool {
        self.status.stats.is_last || self.status.stats.failure.is_some() || self.batch.ends_run()
    }

    pub fn numbered(&self, before: Position) -> NumberedBatch<'_> {
        NumberedBatch { batch: &self.batch, file: &self.status.label.name, before }
    }

    pub fn share(&self) -> Total {
        let position = Position { records: self.batch.count(), lines: self.batch.lines };
        Total { position, ends_input: self.status.stats.is_last }
    }
}

/// What some batches hold together.
#[derive(Clone, Copy, Default)]
pub(super) struct Total {
    pub position: Position,
    ends_input: bool,
}

impl Total {
    pub fn add(&mut self, share: Self) {
        let Position { records, lines } = &mut self.position;
        *records += share.position.records;
        *lines = if share.ends_input { 0 } else { *lines + share.position.lines };
    }
}
