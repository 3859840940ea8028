//! Files as the system has them: reading one, replacing one safely, and telling two apart.

mod checksum;
mod clash;
mod raw;
mod whole_file;

pub use checksum::Checksum;
pub use clash::{Identity, Named, find_clash};
pub(crate) use raw::{Raw, StoredFile};
pub use whole_file::{OutputFile, follow_links};
