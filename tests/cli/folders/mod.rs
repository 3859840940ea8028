//! `docs/folders.md`.

mod update;
