//! The `bounce` binary, run through a real shell as its users run it. Each module tests the page
//! of its name in `docs`.
#![cfg(all(feature = "cli", unix))]

mod bench;
mod explain;
mod folders;
mod generate;
mod input;
mod model;
mod output;
mod parquet;
mod performance;
mod recipes;
mod support;
mod test;
