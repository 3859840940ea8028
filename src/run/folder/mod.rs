//! A run into a folder: one output for each input, and only where one is needed.
//! `docs/folders.md` states the rules.

mod context;
mod dry_run;
mod earlier_table;
mod entries;
mod existing;
mod file_report;
mod file_scorer;
mod fingerprint;
mod folder_run;
mod options;
mod outcome;
mod part_headers;
mod refusal;
mod scope;
mod score;
mod shared_table;
mod stale;
mod target_files;
mod targets;
mod type_changes;

pub use options::{FolderOptions, Stale};
pub use outcome::{FileState, FolderError, FolderSummary, PlannedFile};
pub use score::score_folder;
