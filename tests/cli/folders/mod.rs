//! `docs/folders.md`.

mod nights;
mod stale;
mod table;
mod update;
