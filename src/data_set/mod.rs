//! The inputs of a run: one of any kind, and the files that some paths stand for.

mod input;
mod listing;
mod other_files;

pub use input::Input;
pub(crate) use listing::is_hidden;
pub use listing::{ListedFile, Listing};
