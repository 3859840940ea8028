//! Scores boards of TopCoder's EllysBounceGame exactly, one at a time or in bulk.
//!
//! A board is a row of tiles, each from 1 to 1,000,000,000. A hero walks along it collecting their
//! numbers, and turns round at each odd tile, which then grows by 1. The board's score is that of
//! the best starting tile and direction.
//!
//! # One board
//!
//! ```
//! use ellys_bounce::{Direction, solve};
//!
//! let best = solve(&[42, 13, 17, 17])?;
//! assert_eq!((best.score, best.start, best.direction), (139, 2, Direction::Right));
//! # Ok::<(), ellys_bounce::BoardError>(())
//! ```
//!
//! # A stream
//!
//! Any reader of CSV or JSON will do. Records are scored in parallel and written in order.
//!
//! ```
//! use ellys_bounce::{ScoreOptions, score_stream};
//!
//! let sets = "id,tiles\na,\"42,13,17,17\"\nb,1337\n";
//! let mut results = Vec::new();
//! let summary = score_stream(sets.as_bytes(), &mut results, &ScoreOptions::default())?;
//! assert_eq!(results, b"id,score,start,direction\na,139,2,right\nb,1337,0,right\n");
//! assert_eq!(summary.scored, 2);
//! # Ok::<(), ellys_bounce::Error>(())
//! ```
//!
//! [`try_score_each`] and [`score_each`] give the results as values instead of text, [`read_sets`]
//! reads without scoring, and [`Scoring`] takes many inputs, such as those of [`Input::folder`].
//! [`score_file`] scores some paths into one safely written file, and [`score_folder`] keeps a
//! folder of results up to date with a folder of inputs.
//! [`Workload::write`] writes random sets, and [`solve_all`] takes boards that are in memory.
//!
//! The library never prints or exits. The `cli` feature, on by default, adds the `bounce` binary
//! and its dependencies. The `parquet` feature, off by default, reads and writes Parquet.
//!
//! # The panic hook
//!
//! The `parquet` crate panics on a few damaged files, which this crate reports as bad input. So the
//! first time that Parquet is read, it installs a [panic hook](std::panic::set_hook). The hook is
//! silent only about a panic in another crate while Parquet is being decoded on that thread. Every
//! other panic goes to the hook that was there before. With `panic = "abort"`, such a file ends
//! the process.

// Some shared code serves only Parquet. The build with that feature still finds what is dead.
#![cfg_attr(not(feature = "parquet"), allow(dead_code, unused_imports))]

mod batch;
#[cfg(any(test, fuzzing))]
pub mod checks;
mod code;
mod data_set;
mod digits;
mod dispatch;
mod error;
mod fault;
mod files;
mod format;
mod game;
mod input;
mod kernel;
mod named;
mod ordered;
mod output;
#[cfg(feature = "parquet")]
mod parquet;
mod random;
mod run;
#[doc(hidden)]
pub mod support;
mod syntax;
mod text;
mod wording;
mod workload;

pub use batch::{BadSet, Set};
pub use code::Code;
pub use data_set::Input;
pub use error::{Error, Remark};
pub use files::Destination;
pub use format::{Compression, Format};
pub use game::{
    BoardError, CONTEST_TILES, Direction, Leg, MAX_TILE, Play, Solver, Turn, Turns, legs, play,
    scores_facing, solve, solve_all, turns,
};
pub use input::{DEFAULT_MAX_RECORD_SIZE, ReadOptions, kernel_name};
pub use named::UnknownName;
pub use run::{
    Event, FileOptions, FileRun, FileState, FileSummary, FolderError, FolderOptions, FolderSummary,
    MaxBad, PlannedFile, ScoreOptions, Scoring, Stale, Summary, parse_board, read_sets, score_each,
    score_file, score_folder, score_stream, try_score_each,
};
pub use workload::{Amount, Pattern, Shape, Workload, WriteOptions, Written};

/// Every file of this crate is below the folder of this one, as the compiler spells it.
const ROOT_FILE: &str = file!();
