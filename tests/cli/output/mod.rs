//! `docs/output.md`.

mod files;
mod results;
