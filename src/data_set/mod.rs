//! The inputs of a run: one of any kind, and the files that some paths stand for.

mod files;
mod input;
mod linked;
mod listing;
mod other_files;

pub(crate) use files::DataFile;
pub use files::DataSet;
pub use input::Input;
pub(crate) use listing::is_hidden;
