//! What a run tells its caller.

use super::summary::Summary;
use crate::error::Remark;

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
