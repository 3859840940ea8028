//! `docs/folders.md`.

mod names;
mod nights;
mod stale;
mod table;
mod update;
