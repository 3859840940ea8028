//! `docs/output.md`.

mod fields;
mod files;
mod results;
