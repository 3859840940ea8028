//! Scoring, on top of the ordered map: inputs in, plays out.

mod emitter;
mod event;
mod input_checks;
mod job;
mod options;
mod plan;
mod probe;
mod scoring;
mod summary;
mod values;

pub use event::Event;
pub use options::ScoreOptions;
pub use probe::{Probe, Stage};
pub use scoring::{Scoring, score_stream};
pub use summary::Summary;
pub use values::{parse_board, read_sets, score_each};
