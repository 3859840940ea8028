//! `docs/input.md`.

mod exports;
mod folders;
mod layouts;
mod limits;
mod pipes;
mod quotes;
mod refusals;
