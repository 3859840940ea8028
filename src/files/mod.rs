//! Files as the system has them: reading one, replacing one safely, telling two apart, and keeping
//! a ledger of those that we wrote.

mod contents;
mod destination;
pub(crate) mod identity;
mod input_paths;
pub(crate) mod ledger;
mod ledger_v1;
pub(crate) mod mark;
pub(crate) mod marked_file;
mod raw;
pub(crate) mod real_path;
pub(crate) mod state;
mod sync;
pub(crate) mod taken_paths;
mod whole_file;

pub use destination::Destination;
pub(crate) use raw::{Raw, StoredFile};
pub(crate) use state::{stable_hash, unstable_hash};
pub use whole_file::is_standard;
pub(crate) use whole_file::is_temporary;
