//! The text that a parser is given.

use crate::text::source::Ending;

/// Some whole records of a block.
#[derive(Clone, Copy)]
pub(crate) struct Records<'t> {
    pub text: &'t [u8],
    /// No record comes before this text.
    pub is_first: bool,
    pub ending: Ending,
    pub sets_before: usize,
}
