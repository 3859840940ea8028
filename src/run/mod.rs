//! The one run, on top of the ordered map: inputs in, and batches with their plays out to a sink.

mod emitter;
mod event;
mod file;
mod folder;
mod job;
mod max_bad;
mod options;
mod plan;
mod probe;
mod request;
mod scored;
mod scoring;
mod sink;
mod summary;
mod surveys;
mod try_each;
mod values;

pub use event::{Event, tell_skipped};
pub use file::{FileOptions, FileRun, FileSummary, score_file};
pub use folder::{
    FileState, FolderError, FolderOptions, FolderSummary, PlannedFile, Stale, score_folder,
};
pub use max_bad::MaxBad;
pub use options::ScoreOptions;
pub use probe::{Probe, Stage};
pub use scoring::{Scoring, probe, score_stream, stop_after, with_restart};
pub use summary::Summary;
pub use try_each::try_score_each;
pub use values::{parse_board, read_sets, score_each};
