//! A run into a folder: one output for each input, and only where one is needed.
//! `docs/folders.md` states the rules.

mod earlier;
mod earlier_table;
mod layouts;
mod options;
mod outcome;
mod part;
mod parts;
mod score;
mod shared_table;
mod targets;
mod work;

pub use options::{FolderOptions, Stale};
pub use outcome::{FileState, FolderError, FolderSummary, PlannedFile};
pub use score::score_folder;

pub use targets::unnamed_input;
