//! What makes a record good, and what is read from it.

use crate::kernel::Kernel;
use crate::syntax::names::Wanted;
use crate::syntax::tile::Padding;

#[derive(Clone, Debug)]
pub(crate) struct Rules {
    pub wanted: Wanted,
    pub padding: Padding,
    pub max_record_size: usize,
    pub strict: bool,
    pub require_ids: bool,
    pub skip_bad: bool,
    /// `None` sends every record down the general path.
    pub kernel: Option<Kernel>,
}
