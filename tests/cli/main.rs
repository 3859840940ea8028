//! The `bounce` binary, run through a real shell as its users run it.
#![cfg(all(feature = "cli", unix))]

mod bench;
mod docs;
mod doubts;
mod explain;
mod exports;
mod files;
mod folders;
mod generate;
mod input;
mod limits;
mod memory;
mod nightly;
mod parquet;
mod pipes;
mod quotes;
mod score;
mod solvers;
mod support;
mod values;
