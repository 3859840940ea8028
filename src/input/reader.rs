//! The seam between an input and the run.

use std::sync::Arc;

use super::label::Label;
use super::settings::Settings;
use crate::error::Error;
use crate::ordered::Turn;
use crate::record::{Batch, Doubt, Heading, Typed};
use crate::source::{Block, Cut};

/// The part of an input that has yet to be read.
pub(crate) type Lane<'a> = Box<dyn Reader<'a> + 'a>;

pub(crate) trait Reader<'a>: Send {
    /// Fills the batch with the next records. If more follow, it passes itself on before it does
    /// any work that another thread need not wait for.
    fn read(self: Box<Self>, visit: &mut Visit<'_, 'a>) -> Result<(), Error>;
}

/// One thread's visit to an input.
pub(crate) struct Visit<'v, 'a> {
    pub settings: &'v Settings,
    pub turn: &'v dyn Turn<Lane<'a>>,
    /// The thread's own buffer for text.
    pub block: &'v mut Block,
    pub batch: &'v mut Batch,
    pub news: &'v mut News,
}

/// What a visit learns about the input, apart from its records.
#[derive(Default)]
pub(crate) struct News {
    pub label: Label,
    pub is_first: bool,
    /// A pipe has paused for a while in its opening.
    pub is_awaited: bool,
    pub opened: Option<Opened>,
    pub cut: Cut,
}

/// What is known once an input's layout is.
pub(crate) struct Opened {
    /// How it is read, for people.
    pub description: String,
    pub may_have_expected: bool,
    /// Each with its line, counted from 1.
    pub doubts: Vec<(u64, Doubt)>,
    /// The fields of its first records, if the output has yet to learn its columns.
    pub headings: Option<Arc<Vec<Heading>>>,
    /// Empty columns of the types that its fields have.
    pub types: Typed,
}
